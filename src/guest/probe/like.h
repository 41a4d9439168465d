/* The probe's side of --like. */
#ifndef GUEST_PROBE_LIKE_H
#define GUEST_PROBE_LIKE_H

#include "guest/probe/compute.h"

/* A capability that --require does not take: the device is a GPU with memory of its own. */
#define LIKE_CAPABILITY "like"

/* Reports a device's profile: the one that it imitates if it has a layer, or a real GPU's own. */
void like_report(const struct opencl *cl, cl_device_id device, bool has_layer);
void like_test(const struct session *s);

#endif
