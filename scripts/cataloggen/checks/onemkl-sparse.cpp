#include <oneapi/mkl/spblas.hpp>

CHECK(sparse)
{
    namespace sparse = oneapi::mkl::sparse;
    sycl::queue queue;
    int *rows = shared<int>(queue, {0, 1, 2}), *columns = shared<int>(queue, {1, 0});
    float *values = shared<float>(queue, {2, 3}), *y = shared<float>(queue, {0, 0});
    sparse::matrix_handle_t matrix = nullptr;
    sparse::init_matrix_handle(&matrix);
    sparse::set_csr_data(queue, matrix, 2, 2, 2, oneapi::mkl::index_base::zero, rows, columns,
                         values)
        .wait_and_throw();
    sparse::gemv(queue, oneapi::mkl::transpose::nontrans, 1.f, matrix, shared<float>(queue, {5, 7}),
                 0.f, y)
        .wait_and_throw();
    sparse::release_matrix_handle(queue, &matrix).wait_and_throw();
    return near(y, {14, 15});
}
