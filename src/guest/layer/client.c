#include "guest/layer/client.h"

#include "guest/layer/api.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "like/layer_names.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALLERS = 16 };

/* Parts of the names of SYCL's and OpenMP's libraries. Any of them may be the caller, since
 * releases differ in which libraries they link into one. */
static const struct {
    const char *library;
    enum client client;
} RUNTIMES[] = {
    {"omptarget", CLIENT_OPENMP},
    {"ur_adapter", CLIENT_SYCL},
    {"ur_loader", CLIENT_SYCL},
    {"pi_opencl", CLIENT_SYCL},
    {"sycl", CLIENT_SYCL},
    {"DPCTLSycl", CLIENT_SYCL},
    {LEVEL_ZERO_DRIVER_MARK, CLIENT_SYCL},
};

bool client_may_offload(void)
{
    static _Atomic uint64_t searched_at;
    static atomic_bool found;
    uint64_t libraries = found ? 0 : system_library_count();
    for (size_t i = 0; !found && libraries != searched_at && i < COUNT(RUNTIMES); i++)
        if (system_has_library(RUNTIMES[i].library))
            found = true;
    searched_at = libraries;
    return found;
}

enum client client_calling(void)
{
    void *callers[MOST_CALLERS];
    char name[LONGEST_FILE_NAME] = "";
    size_t count = client_may_offload() ? system_callers(callers, MOST_CALLERS) : 0;
    for (size_t i = 0; i < count; i++) {
        system_library_at(callers[i], name);
        /* Skip the first frame, which can be a sanitizer's wrapper of backtrace(). */
        if (i && !strstr(name, LAYER_MARK) && !strstr(name, "OpenCL"))
            break;
    }
    for (size_t i = 0; i < COUNT(RUNTIMES); i++)
        if (strstr(name, RUNTIMES[i].library))
            return RUNTIMES[i].client;
    return CLIENT_OPENCL;
}

/* oneMKL and SYCL's sanitizers have code for CPUs and for Intel's GPUs, but none for a CPU that
 * claims to be a GPU. Returns the name of the one that the process uses, or NULL. */
static const char *find_cpu_only(void)
{
    const char *layers = getenv("UR_ENABLE_LAYERS");
    if (system_has_library("mkl_sycl"))
        return "oneMKL";
    /* The compiler gives each sanitized device image the property "sanUsed". We look for that too,
     * since before 2026 the sanitizers have no library of their own. */
    if (system_has_library("sanitizer_layer") || (layers && strstr(layers, "SAN")) ||
        system_program_has("sanUsed"))
        return "SYCL's sanitizer";
    return NULL;
}

/* SYCL asks for a device's type once, so the whole process gets the first answer. */
static bool sycl_needs_cpu(void)
{
    enum { UNDECIDED, TOLD_GPU, TOLD_CPU, TOO_LATE };
    static atomic_int state;
    static _Atomic uint64_t searched_at;
    int before = state;
    uint64_t libraries = system_library_count();
    if (before > TOLD_GPU || (before == TOLD_GPU && libraries == searched_at))
        return before == TOLD_CPU;
    const char *part = find_cpu_only();
    int now = !part ? TOLD_GPU : before == UNDECIDED ? TOLD_CPU : TOO_LATE;
    searched_at = libraries;
    if (!atomic_compare_exchange_strong(&state, &before, now) || !part || settings.is_quiet)
        return state == TOLD_CPU;
    if (now == TOLD_CPU)
        fprintf(stderr,
                "ocl-setup: this program has %s, so SYCL sees a CPU with the GPU's limits\n", part);
    else
        fprintf(stderr,
                "ocl-setup: %s cannot work here, since SYCL has seen a GPU already. Load it "
                "before SYCL lists its devices; in Python, import dpnp first\n",
                part);
    return now == TOLD_CPU;
}

bool client_needs_cpu(void)
{
    enum client client = client_calling();
    return client == CLIENT_OPENMP || (client == CLIENT_SYCL && sycl_needs_cpu());
}
