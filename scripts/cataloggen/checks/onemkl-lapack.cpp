#include <oneapi/mkl/lapack.hpp>

CHECK(lapack)
{
    namespace lapack = oneapi::mkl::lapack;
    sycl::queue queue;
    const auto lower = oneapi::mkl::uplo::lower;
    float *a = shared<float>(queue, {4, 2, 2, 10});
    std::int64_t size = lapack::potrf_scratchpad_size<float>(queue, lower, 2, 2);
    lapack::potrf(queue, lower, 2, a, 2, sycl::malloc_shared<float>(size + 1, queue), size)
        .wait_and_throw();
    return near(a, {2, 1}) && near(a + 3, {3});
}
