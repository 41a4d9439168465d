/* Asking for a device by its type, as most programs do. */
#ifndef GUEST_PROBE_LOOKUP_H
#define GUEST_PROBE_LOOKUP_H

#include "guest/probe/compute.h"

/* Reports a failed test named "lookup" unless the platform gives both a device and a context when
 * asked for the default type, and when asked for this device's type. */
void lookup_test(const struct session *s);

#endif
