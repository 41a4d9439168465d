/* Asking for a device by its type, as most programs do. */
#ifndef GUEST_PROBE_LOOKUP_H
#define GUEST_PROBE_LOOKUP_H

#include "guest/probe/compute.h"

/* Reports a failed test, "lookup", unless the platform gives a device and a context both for the
 * default type and for this device's own. */
void lookup_test(const struct session *s);

#endif
