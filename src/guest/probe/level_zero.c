/* Opens a Level Zero loader, and lists its drivers and their devices. */
#include "guest/probe/report.h"
#include "guest/probe/stacks.h"
#include "guest/probe/system.h"
#include <stdint.h>
#include <string.h>

typedef void *ze_handle;

enum { MOST = 64, DEVICE_PROPERTIES = 3, INIT_DRIVER_TYPE = 0x00020021, NO_DRIVER = 0x78000001 };

/* An NPU runs neural networks, not kernels. */
enum { DEVICE_NPU = 5 };

struct properties {
    uint32_t type;
    void *next;
    uint32_t device_type;
    char others[92], name[256];
};

struct driver_types {
    uint32_t type;
    void *next;
    uint32_t flags;
};

static uint32_t get_drivers(void *loader, ze_handle *drivers)
{
    uint32_t (*init_drivers)(uint32_t *, ze_handle *, struct driver_types *) = NULL;
    uint32_t (*init)(uint32_t) = NULL, (*get)(uint32_t *, ze_handle *) = NULL;
    *(void **)&init_drivers = system_symbol(loader, "zeInitDrivers");
    *(void **)&init = system_symbol(loader, "zeInit");
    *(void **)&get = system_symbol(loader, "zeDriverGet");
    if (!init || !get) {
        report("error", "it is not a Level Zero loader");
        return 0;
    }
    struct driver_types all = {INIT_DRIVER_TYPE, NULL, UINT32_MAX};
    uint32_t count = 0, older = 0;
    if (!init_drivers || init_drivers(&count, NULL, &all) != 0 || !count || count > MOST ||
        init_drivers(&count, drivers, &all) != 0)
        count = 0;
    /* Call zeInit too, as SYCL does. Older loaders lack zeInitDrivers, and older drivers do not
     * answer it. */
    uint32_t status = init(0);
    bool has_older = status == 0 && get(&older, NULL) == 0 && older > count && older <= MOST;
    report("part", count && !has_older ? "zeInitDrivers" : "zeInit");
    if (status != 0 && !count)
        report("part_error", "%#x%s", status, status == NO_DRIVER ? ", no driver" : "");
    return has_older && get(&older, drivers) == 0 ? older : count;
}

void level_zero_list(const char *name, const char *wanted)
{
    report("stage", "loading the Level Zero loader");
    void *loader = system_open(name, false);
    if (!loader) {
        report("error", "%s", system_error());
        return;
    }
    ze_handle drivers[MOST], devices[MOST];
    uint32_t (*get_devices)(ze_handle, uint32_t *, ze_handle *) = NULL;
    uint32_t (*describe)(ze_handle, struct properties *) = NULL;
    *(void **)&get_devices = system_symbol(loader, "zeDeviceGet");
    *(void **)&describe = system_symbol(loader, "zeDeviceGetProperties");
    report("stage", "starting Level Zero's drivers");
    for (uint32_t i = 0, total = get_drivers(loader, drivers); i < total; i++) {
        uint32_t count = 0;
        report("driver", "%u", i);
        if (!get_devices || !describe || get_devices(drivers[i], &count, NULL) != 0 ||
            count > MOST || get_devices(drivers[i], &count, devices) != 0)
            continue;
        for (uint32_t k = 0; k < count; k++) {
            struct properties properties = {.type = DEVICE_PROPERTIES};
            describe(devices[k], &properties);
            report("device", "%.255s", properties.name);
            if (wanted && strncmp(properties.name, wanted, strlen(wanted)) == 0 &&
                properties.device_type != DEVICE_NPU)
                level_zero_compute(loader, drivers[i], devices[k]);
        }
    }
}
