/* Lists SYCL's devices and makes a queue on each. It calls libsycl's own C++ functions, so that
 * SYCL's device selector and choice of adapters apply. Those functions' names and calling
 * conventions have been stable since oneAPI 2025.0. */
#include "guest/probe/capabilities.h"
#include "guest/probe/opencl.h"
#include "guest/probe/report.h"
#include "guest/probe/stacks.h"
#include "guest/probe/system.h"

#include <stdio.h>

enum { ALL_DEVICES = 2, BACKEND_OPENCL = 1, BACKEND_COUNT = 8 };

/* std::vector */
struct vector {
    void **begin, **end, **limit;
};

struct sycl {
    struct vector (*get_devices)(uint32_t type);
    char (*backend)(void *device);
    bool (*is_cpu)(void *device), (*is_gpu)(void *device);
    cl_device_id (*native)(void *device);
    void (*make_queue)(void *queue, void *device, void *error_handler, void *properties);
    cl_command_queue (*native_queue)(void *queue);
};

static bool find_function(void *library, void *function, const char *itanium, const char *microsoft)
{
    void *symbol = system_symbol(library, itanium);
    *(void **)function = symbol ? symbol : system_symbol(library, microsoft);
    return *(void **)function;
}

static bool bind_all(void *library, struct sycl *sycl)
{
    return find_function(
               library, &sycl->get_devices,
               "_ZN4sycl3_V16device11get_devicesENS0_4info11device_typeE",
               "?get_devices@device@_V1@sycl@@SA?AV?$vector@Vdevice@_V1@sycl@@V?$allocator@Vdevice@"
               "_V1@sycl@@@std@@@std@@W4device_type@info@23@@Z") &&
           find_function(library, &sycl->backend, "_ZNK4sycl3_V16device11get_backendEv",
                         "?get_backend@device@_V1@sycl@@QEBA?AW4backend@23@XZ") &&
           find_function(library, &sycl->is_cpu, "_ZNK4sycl3_V16device6is_cpuEv",
                         "?is_cpu@device@_V1@sycl@@QEBA_NXZ") &&
           find_function(library, &sycl->is_gpu, "_ZNK4sycl3_V16device6is_gpuEv",
                         "?is_gpu@device@_V1@sycl@@QEBA_NXZ") &&
           find_function(library, &sycl->native, "_ZNK4sycl3_V16device3getEv",
                         "?get@device@_V1@sycl@@QEBAPEAU_cl_device_id@@XZ") &&
           find_function(
               library, &sycl->make_queue,
               "_ZN4sycl3_V15queueC1ERKNS0_6deviceERKSt8functionIFvNS0_14exception_listEEERKNS0_"
               "13property_listE",
               "??0queue@_V1@sycl@@QEAA@AEBVdevice@12@AEBV?$function@$$A6AXVexception_list@_V1@"
               "sycl@@@Z@std@@AEBVproperty_list@12@@Z") &&
           find_function(library, &sycl->native_queue, "_ZNK4sycl3_V15queue3getEv",
                         "?get@queue@_V1@sycl@@QEBAPEAU_cl_command_queue@@XZ");
}

/* With no compiler we have no SYCL kernel to submit. Instead we run a SPIR-V kernel, like those
 * that a compiler emits, on the OpenCL context and queue that SYCL has made. */
static void compute(const struct sycl *sycl, void *device, struct session *session)
{
    /* An empty std::function and an empty property_list are all zeros. */
    void *queue[4] = {0}, *empty[16] = {0};
    __typeof__(clGetCommandQueueInfo) *describe = OPENCL_FIND(session->cl, clGetCommandQueueInfo);
    report("stage", "making a SYCL queue");
    sycl->make_queue(queue, device, empty, empty);
    session->queue = sycl->native_queue(queue);
    if (describe && compute_called("clGetCommandQueueInfo",
                                   describe(session->queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                            &session->context, NULL)))
        capability_test(session, "spirv");
}

static bool takes_spirv(const struct session *session)
{
    size_t size = 0;
    return session->cl->GetDeviceInfo(session->device, CL_DEVICE_IL_VERSION, 0, NULL, &size) == 0 &&
           size > sizeof "SPIR";
}

/* `counts` says how many devices of each backend have been visited so far. */
static void visit(const struct sycl *sycl, void *device, unsigned counts[BACKEND_COUNT])
{
    static const char *const BACKENDS[BACKEND_COUNT] = {
        "host", "opencl", "level_zero", "cuda", "other", "other", "hip", "native_cpu"};
    unsigned backend = (unsigned char)sycl->backend(device);
    const char *type = sycl->is_cpu(device) ? "cpu" : sycl->is_gpu(device) ? "gpu" : "other";
    char name[256] = "", platform[256] = "", version[256] = "", driver[256] = "",
         details[1100] = "";
    struct opencl cl;
    struct session session = {.cl = &cl};
    if (backend >= BACKEND_COUNT)
        backend = 4;
    if (backend == BACKEND_OPENCL) {
        opencl_bind_driver(&cl, session.device = sycl->native(device));
        cl.GetDeviceInfo(session.device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                         &session.platform, NULL);
        cl.GetPlatformInfo(session.platform, CL_PLATFORM_NAME, sizeof platform - 1, platform, NULL);
        cl.GetDeviceInfo(session.device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        cl.GetDeviceInfo(session.device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
        cl.GetDeviceInfo(session.device, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
        snprintf(details, sizeof details, " %s, %s %s [%s]", platform, name, version, driver);
    }
    report("device", "%s:%s %s", BACKENDS[backend], type, name);
    report("listed", "[%s:%s][%s:%u]%s", BACKENDS[backend], type, BACKENDS[backend],
           counts[backend]++, details);
    /* Skip a GPU whose OpenCL driver takes no SPIR-V. It is not the device that the user asked
     * about. */

    if (session.device && (sycl->is_cpu(device) || takes_spirv(&session)))
        compute(sycl, device, &session);
}

void sycl_list(const char *path, char **adapters)
{
    struct sycl sycl;
    report("stage", "loading the SYCL runtime");
    void *library = system_open(path, false);
    if (!library || !bind_all(library, &sycl)) {
        report("error", "%s", system_error());
        return;
    }
    for (; *adapters; adapters++) {
        report("part", "%s", *adapters);
        if (!system_open(*adapters, false))
            report("part_error", "%s", system_error());
    }
    report("stage", "listing SYCL devices");
    struct vector devices = sycl.get_devices(ALL_DEVICES);
    /* A sycl::device is one pointer, or before 2026 a shared_ptr of two. We recognise the latter by
     * its control block, whose vtable lies in a library. */
    int stride =
        devices.end - devices.begin > 1 && system_file_holding(*(void **)devices.begin[1]) ? 2 : 1;
    unsigned counts[BACKEND_COUNT] = {0};
    for (void **device = devices.begin; device < devices.end; device += stride)
        visit(&sycl, (void *)device, counts);
}
