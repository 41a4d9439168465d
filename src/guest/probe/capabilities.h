/* Tests that a device has a capability, by running a kernel that uses it. */
#ifndef GUEST_PROBE_CAPABILITIES_H
#define GUEST_PROBE_CAPABILITIES_H

#include "guest/probe/compute.h"

/* A capability that --require does not take: a kernel that needs half of the usual stack on a CPU
 * runtime's threads. It runs in place of the usual kernels. */
#define STACK_CAPABILITY "stack"

/* `word` is one that --require takes. Reports a test of that name, or reports "unexercised" if we
 * have no kernel for it. */
void capability_test(const struct session *s, const char *word);

#endif
