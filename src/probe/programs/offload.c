/* What the check builds for OpenMP offload. It answers as the probe does (guest/probe/report.h). */
#include <omp.h>
#include <stdio.h>

enum { COUNT = 256 };

int main(void)
{
    int on_host = 1, values[COUNT] = {0}, right = 0;
    puts("stage\trunning an OpenMP target region");
    fflush(stdout);
#pragma omp target teams distribute parallel for map(from : on_host, values)
    for (int i = 0; i < COUNT; i++) {
        values[i] = i * i + 1;
        if (!i)
            on_host = omp_is_initial_device();
    }
    for (int i = 0; i < COUNT; i++)
        right += values[i] == i * i + 1;
    if (on_host)
        puts("absent\tthe target region ran on the host, not on a device");
    else if (right < COUNT)
        puts("wrong\tthe target region gave a wrong result");
    else
        printf("device\t%d of %d\n", omp_get_default_device() + 1, omp_get_num_devices());
    puts("stage\texiting");
    return 0;
}
