/* What the profile's GPU reports and allows, and the findings that follow from that. */
#ifndef GUEST_LAYER_LIMITS_GPU_H
#define GUEST_LAYER_LIMITS_GPU_H

#include "guest/layer/objects.h"
#include "guest/layer/settings.h"
#include "like/record_format.h"

/* The profile's value, or all ones if it sets no bounds for that client. */
uint64_t gpu_reports(enum client client, enum property_index index);
/* The same, unless the GPU is known to allow more. */
uint64_t gpu_allows(enum client client, enum property_index index);

bool gpu_has_extension(enum client client, const char *name);
/* A feature of OpenCL C, by its macro. */
bool gpu_has_feature(enum client client, const char *name);
bool gpu_has_il(enum client client);
bool gpu_has_version(enum client client, unsigned version);

/* What a finding is about: a kernel, or else a call. */
struct subject {
    const char *name;
    bool is_kernel;
};
#define CALL(function) ((struct subject){.name = #function})

/* Gives `status`. */
cl_int gpu_refuse(cl_int status, enum finding_kind kind, struct subject subject, const char *format,
                  ...) __attribute__((format(printf, 4, 5)));
/* For what the GPU allows beyond its own report. */
void gpu_warn(enum finding_kind kind, struct subject subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Success if it `has` the feature; else it refuses with `status`. */
cl_int gpu_need(bool has, cl_int status, struct subject subject, const char *feature);

/* An amount that one of the GPU's properties bounds. */
struct demand { /* NOLINT(clang-analyzer-optin.performance.Padding): it reads as a sentence */
    enum property_index limit;
    uint64_t amount;
    const char *what;
    enum finding_kind kind;
};
/* Success if the GPU allows it, with a warning if its report does not; else it refuses. */
cl_int gpu_admit(enum client client, struct subject subject, struct demand demand, cl_int status);

#endif
