#include <oneapi/mkl/stats.hpp>

CHECK(stats)
{
    namespace stats = oneapi::mkl::stats;
    sycl::queue queue;
    float *values = shared<float>(queue, {1, 2, 3, 6}), *mean = shared<float>(queue, {0});
    stats::mean(queue, stats::make_dataset<stats::layout::row_major>(1, 4, values), mean)
        .wait_and_throw();
    return near(mean, {3});
}
