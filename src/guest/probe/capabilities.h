/* Shows that a device has a capability, by a kernel that uses it. */
#ifndef GUEST_PROBE_CAPABILITIES_H
#define GUEST_PROBE_CAPABILITIES_H

#include "guest/probe/compute.h"

/* Not for --require: a kernel that needs half of the usual stack on a CPU runtime's threads. It
 * runs in place of the usual kernels. */
#define STACK_CAPABILITY "stack"

/* `word` is one that --require takes. It reports a test of that name, or "unexercised" if no kernel
 * can show it. */
void capability_test(const struct session *s, const char *word);

#endif
