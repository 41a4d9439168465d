// What the check builds with a SYCL compiler. It answers as the probe does (guest/probe/report.h).
#include <sycl/sycl.hpp>

#include <cstdio>

static void report(const char *key, std::string value)
{
    std::replace(value.begin(), value.end(), '\n', '\x1e');
    std::printf("%s\t%s\n", key, value.c_str());
    std::fflush(stdout);
}

static void compute()
{
    constexpr int COUNT = 256;
    sycl::queue queue{
        [](const sycl::exception_list &all) { std::rethrow_exception(*all.begin()); }};
    std::vector<int> values(COUNT);
    int *squares = sycl::malloc_device<int>(COUNT, queue);
    report("stage", "running a SYCL kernel");
    queue.parallel_for(COUNT, [=](sycl::id<1> i) { squares[i] = static_cast<int>(i * i); }).wait();
    {
        sycl::buffer<int> buffer(values);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor out(buffer, handler, sycl::write_only);
            handler.parallel_for(COUNT, [=](sycl::id<1> i) { out[i] = squares[i] + 1; });
        });
    }
    queue.wait_and_throw();
    sycl::free(squares, queue);
    for (int i = 0; i < COUNT; i++)
        if (values[i] != i * i + 1)
            return report("wrong", "the kernel gave a wrong result at index " + std::to_string(i));
    report("device", queue.get_device().get_info<sycl::info::device::name>());
}

int main()
{
    report("stage", "choosing a SYCL device");
    try {
        compute();
    } catch (const sycl::exception &error) {
        report("error", error.what());
    }
    report("stage", "exiting");
}
