#include <oneapi/mkl/vm.hpp>

CHECK(vm)
{
    sycl::queue queue;
    float *roots = shared<float>(queue, {0, 0, 0});
    oneapi::mkl::vm::sqrt(queue, 3, shared<float>(queue, {4, 9, 16}), roots).wait_and_throw();
    return near(roots, {2, 3, 4});
}
