/* Lists SYCL's devices through libsycl's own C++ functions, so that its selector and its choice of
 * adapters apply. Their names and calling conventions have been stable since oneAPI 2025.0. */
#include "probe/child/opencl.h"
#include "probe/child/report.h"
#include "probe/child/stacks.h"
#include "probe/child/system.h"

enum { ALL_DEVICES = 2, BACKEND_OPENCL = 1 };

/* std::vector */
struct vector {
    void **begin, **end, **limit;
};

struct sycl {
    struct vector (*get_devices)(uint32_t type);
    char (*backend)(void *device);
    bool (*is_cpu)(void *device), (*is_gpu)(void *device);
    handle (*native)(void *device);
};

static bool bind(void *library, void *function, const char *itanium, const char *microsoft)
{
    void *symbol = system_symbol(library, itanium);
    *(void **)function = symbol ? symbol : system_symbol(library, microsoft);
    return *(void **)function;
}

static bool bind_all(void *library, struct sycl *sycl)
{
    return bind(
               library, &sycl->get_devices,
               "_ZN4sycl3_V16device11get_devicesENS0_4info11device_typeE",
               "?get_devices@device@_V1@sycl@@SA?AV?$vector@Vdevice@_V1@sycl@@V?$allocator@Vdevice@"
               "_V1@sycl@@@std@@@std@@W4device_type@info@23@@Z") &&
           bind(library, &sycl->backend, "_ZNK4sycl3_V16device11get_backendEv",
                "?get_backend@device@_V1@sycl@@QEBA?AW4backend@23@XZ") &&
           bind(library, &sycl->is_cpu, "_ZNK4sycl3_V16device6is_cpuEv",
                "?is_cpu@device@_V1@sycl@@QEBA_NXZ") &&
           bind(library, &sycl->is_gpu, "_ZNK4sycl3_V16device6is_gpuEv",
                "?is_gpu@device@_V1@sycl@@QEBA_NXZ") &&
           bind(library, &sycl->native, "_ZNK4sycl3_V16device3getEv",
                "?get@device@_V1@sycl@@QEBAPEAU_cl_device_id@@XZ");
}

static void report_device(const struct sycl *sycl, void *device)
{
    static const char *const BACKENDS[] = {"host",  "opencl", "level_zero", "cuda",
                                           "other", "other",  "hip",        "native_cpu"};
    unsigned backend = (unsigned char)sycl->backend(device);
    char name[256] = "";
    if (backend == BACKEND_OPENCL) {
        handle native = sycl->native(device);
        struct opencl cl;
        opencl_bind_driver(&cl, native);
        cl.GetDeviceInfo(native, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    }
    report("device", "%s:%s %s",
           backend < sizeof BACKENDS / sizeof *BACKENDS ? BACKENDS[backend] : "other",
           sycl->is_cpu(device)   ? "cpu"
           : sycl->is_gpu(device) ? "gpu"
                                  : "other",
           name);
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
    /* A device is one pointer, or before 2026 a shared_ptr, whose second half has a vtable. */
    int stride =
        devices.end - devices.begin > 1 && system_file_holding(*(void **)devices.begin[1]) ? 2 : 1;
    for (void **device = devices.begin; device < devices.end; device += stride)
        report_device(&sycl, (void *)device);
}
