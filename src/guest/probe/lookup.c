#include "guest/probe/lookup.h"

#include "guest/probe/report.h"

static bool is_given(const char *function, const char *type, const void *object, cl_int status)
{
    if (object && !status)
        return true;
    report("test", "lookup");
    report("lookup", "%s gives nothing for %s (error %d)", function, type, status);
    return false;
}

static bool finds(const struct session *s, cl_device_type type, const char *name)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)s->platform, 0};
    cl_device_id device = NULL;
    report("stage", "asking for %s", name);
    cl_int status = s->cl->GetDeviceIDs(s->platform, type, 1, &device, NULL);
    if (!is_given("clGetDeviceIDs", name, device, status))
        return false;
    /* If the driver lacks this function, a loader would call a null pointer and crash. */
    if (!opencl_table_of(s->platform)->clCreateContextFromType)
        return true;
    cl_context context = s->cl->CreateContextFromType(properties, type, NULL, NULL, &status);
    if (context)
        s->cl->ReleaseContext(context);
    return is_given("clCreateContextFromType", name, context, status);
}

void lookup_test(const struct session *s)
{
    static const struct {
        cl_device_type type;
        const char *name;
    } TYPES[] = {{CL_DEVICE_TYPE_DEFAULT, "CL_DEVICE_TYPE_DEFAULT"},
                 {CL_DEVICE_TYPE_CPU, "CL_DEVICE_TYPE_CPU"},
                 {CL_DEVICE_TYPE_GPU, "CL_DEVICE_TYPE_GPU"},
                 {CL_DEVICE_TYPE_ACCELERATOR, "CL_DEVICE_TYPE_ACCELERATOR"}};
    cl_device_type own = 0;
    s->cl->GetDeviceInfo(s->device, CL_DEVICE_TYPE, sizeof own, &own, NULL);
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (TYPES[i].type & (own | CL_DEVICE_TYPE_DEFAULT) &&
            !finds(s, TYPES[i].type, TYPES[i].name))
            return;
}
