/* The static build's C library lacks this header. In these tests no caller is SYCL's or OpenMP's.
 */
#ifndef TESTS_LAYER_EXECINFO_H
#define TESTS_LAYER_EXECINFO_H

static inline int backtrace(void **addresses, int most)
{
    (void)addresses, (void)most;
    return 0;
}

#endif
