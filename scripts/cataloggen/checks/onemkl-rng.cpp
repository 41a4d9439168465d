#include <oneapi/mkl/rng.hpp>

CHECK(rng)
{
    namespace rng = oneapi::mkl::rng;
    sycl::queue queue;
    float *values = sycl::malloc_shared<float>(4096, queue);
    rng::philox4x32x10 engine(queue, 1);
    rng::generate(rng::uniform<float>(2, 4), engine, 4096, values).wait_and_throw();
    return std::abs(std::accumulate(values, values + 4096, 0.0) / 4096 - 3) < 0.05;
}
