/* The probe's side of --like. */
#ifndef GUEST_PROBE_LIKE_H
#define GUEST_PROBE_LIKE_H

#include "guest/probe/compute.h"

/* Not for --require: the device is a GPU whose memory is not the host's. */
#define LIKE_CAPABILITY "like"

/* Reports a device's profile: the one that it imitates if it has a layer, else a GPU's own. */
void like_report(const struct opencl *cl, cl_device_id device, bool has_layer);
void like_test(const struct session *s);

#endif
