#include <oneapi/mkl/blas.hpp>

CHECK(blas)
{
    sycl::queue queue;
    float *a = shared<float>(queue, {1, 2, 3, 4}), *c = shared<float>(queue, {0, 0, 0, 0});
    const auto as_is = oneapi::mkl::transpose::nontrans;
    oneapi::mkl::blas::row_major::gemm(queue, as_is, as_is, 2, 2, 2, 1.f, a, 2, a, 2, 0.f, c, 2)
        .wait_and_throw();
    return near(c, {7, 10, 15, 22});
}
