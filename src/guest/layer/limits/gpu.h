/* What the profile's GPU reports and allows, and the findings that follow from that. */
#ifndef GUEST_LAYER_LIMITS_GPU_H
#define GUEST_LAYER_LIMITS_GPU_H

#include "guest/layer/objects.h"
#include "guest/layer/settings.h"
#include "like/record_format.h"

/* The profile's value, or UINT64_MAX if the profile sets no limit for that client. */
uint64_t gpu_reports(enum client client, enum property_index index);
/* The same, or the measured value if the GPU is known to allow more than it reports. */
uint64_t gpu_allows(enum client client, enum property_index index);

bool gpu_has_extension(enum client client, const char *name);
/* `name` is the macro of an OpenCL C feature, such as __opencl_c_fp64. */
bool gpu_has_feature(enum client client, const char *name);
bool gpu_has_il(enum client client);
bool gpu_has_version(enum client client, unsigned version);

/* What a finding is about: a kernel, or else a call. */
struct subject {
    const char *name;
    bool is_kernel;
};
#define CALL(function) ((struct subject){.name = #function})

/* Records a refusal, and returns `status`. */
cl_int gpu_refuse(cl_int status, enum finding_kind kind, struct subject subject, const char *format,
                  ...) __attribute__((format(printf, 4, 5)));
/* Records a warning, for something that the GPU allows although it exceeds what the GPU reports. */
void gpu_warn(enum finding_kind kind, struct subject subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns CL_SUCCESS if `has` is true. Otherwise it refuses the call with `status`. */
cl_int gpu_need(bool has, cl_int status, struct subject subject, const char *feature);

/* An amount that the program asks for, and the GPU property that limits it. */
struct demand { /* NOLINT(clang-analyzer-optin.performance.Padding): it reads as a sentence */
    enum property_index limit;
    uint64_t amount;
    const char *what;
    enum finding_kind kind;
};
/* Refuses with `status` if the GPU does not allow the amount. Otherwise it returns CL_SUCCESS, with
 * a warning if the amount is over the limit that the GPU reports. */
cl_int gpu_admit(enum client client, struct subject subject, struct demand demand, cl_int status);

#endif
