#include <oneapi/mkl/experimental/data_fitting.hpp>

CHECK(data_fitting)
{
    namespace fitting = oneapi::mkl::experimental::data_fitting;
    sycl::queue queue;
    float *y = shared<float>(queue, {0});
    fitting::spline<float, fitting::linear_spline::default_type> line(queue);
    line.set_partitions(shared<float>(queue, {0, 1, 2}), 3)
        .set_function_values(shared<float>(queue, {0, 2, 6}))
        .set_coefficients(shared<float>(queue, {0, 0, 0, 0}));
    line.construct().wait_and_throw();
    fitting::interpolate(line, shared<float>(queue, {1.5}), 1, y).wait_and_throw();
    return near(y, {4});
}
