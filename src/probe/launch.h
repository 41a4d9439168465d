/* How the probe is started. CMake picks launch_embedded.c for Linux, where a static binary cannot
 * load drivers, and launch_self.c elsewhere. */
#ifndef PROBE_LAUNCH_H
#define PROBE_LAUNCH_H

#include "base/err.h"

/* Sets `argv` to the first words of the probe's command line. */
bool probe_launcher(const char *scratch, struct strings *argv, struct err *e);

/* If this process was started as the probe, runs the probe, sets `status` and returns true. */
bool probe_serve(const struct strings *words, int *status);

#endif
