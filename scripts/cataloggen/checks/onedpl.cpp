#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>

CHECK(sort)
{
    sycl::queue queue;
    int *values = sycl::malloc_shared<int>(64, queue), next = 0;
    for (int i = 0; i < 64; i++)
        values[i] = i * 37 % 64;
    oneapi::dpl::sort(oneapi::dpl::execution::make_device_policy(queue), values, values + 64);
    return std::all_of(values, values + 64, [&](int value) { return value == next++; });
}
