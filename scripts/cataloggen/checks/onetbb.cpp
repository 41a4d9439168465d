#include <oneapi/tbb/parallel_for.h>

CHECK(parallel_for)
{
    std::vector<int> squares(1000);
    oneapi::tbb::parallel_for(0, 1000, [&](int i) { squares[i] = i * i; });
    return std::accumulate(squares.begin(), squares.end(), 0) == 332833500;
}
