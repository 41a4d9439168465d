#include <oneapi/mkl/dft.hpp>

CHECK(dft)
{
    namespace dft = oneapi::mkl::dft;
    sycl::queue queue;
    float *pairs = shared<float>(queue, {1, 0, 2, 0, 3, 0, 4, 0});
    dft::descriptor<dft::precision::SINGLE, dft::domain::COMPLEX> plan(4);
    plan.commit(queue);
    dft::compute_forward(plan, pairs).wait_and_throw();
    return near(pairs, {10, 0, -2, 2, -2, 0, -2, -2});
}
