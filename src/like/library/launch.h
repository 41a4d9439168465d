/* Launching kernels: within the profile's limits, and counted. */
#ifndef LIKE_LIBRARY_LAUNCH_H
#define LIKE_LIBRARY_LAUNCH_H

#include <stdint.h>

void launch_open_counter(void);
/* Counts a launch that has succeeded. Gives `status`. */
int32_t launch_count(int32_t status);

#endif
