#include "guest/probe/like.h"

#include "guest/probe/report.h"
#include "like/layer_names.h"
#include "like/properties.h"

#include <stdio.h>
#include <string.h>

static union {
    char text[1 << 15];
    uint64_t number; /* every target is little-endian */
    size_t sizes[32];
    cl_name_version names[256];
} answer;

/* Returns the answer's size, or 0 if the query fails. */
static size_t ask(const struct opencl *cl, cl_device_id device, cl_device_info what)
{
    size_t size = 0;
    memset(&answer, 0, sizeof answer);
    return cl->GetDeviceInfo(device, what, sizeof answer - 1, &answer, &size) == 0 ? size : 0;
}

static void report_property(const struct property *property, size_t size)
{
    char names[sizeof answer.names + 1] = "";
    switch (property->type) {
    case AS_TEXT:
        report("property", "%s=%s", property->name, answer.text);
        break;
    case AS_SIZES:
        report("property", "%s=%zu %zu %zu", property->name, answer.sizes[0], answer.sizes[1],
               answer.sizes[2]);
        break;
    case AS_SIZE_LIST:
        for (size_t i = 0, used = 0;
             i < size / sizeof(size_t) && i < sizeof answer.sizes / sizeof(size_t); i++)
            used += (size_t)snprintf(names + used, sizeof names - used, "%zu ", answer.sizes[i]);
        report("property", "%s=%s", property->name, names);
        break;
    case AS_NAMES:
        for (size_t i = 0, used = 0; i < size / sizeof *answer.names && used < sizeof names; i++)
            used +=
                (size_t)snprintf(names + used, sizeof names - used, "%.63s ", answer.names[i].name);
        report("property", "%s=%s", property->name, names);
        break;
    default:
        report("property", "%s=%llu", property->name, (unsigned long long)answer.number);
    }
}

static bool is_gpu(const struct opencl *cl, cl_device_id device)
{
    return ask(cl, device, CL_DEVICE_TYPE) && (answer.number | CL_DEVICE_TYPE_DEFAULT) ==
                                                  (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);
}

void like_report(const struct opencl *cl, cl_device_id device, bool has_layer)
{
    if (has_layer && ask(cl, device, LAYER_DEVICE_PROFILE))
        report("like", "%s", answer.text);
    if (has_layer && ask(cl, device, LAYER_DEVICE_UNMATCHED))
        report("unmatched", "%s", answer.text);
    if (has_layer || !is_gpu(cl, device))
        return;
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        size_t size = ask(cl, device, PROPERTY_TABLE[i].number);
        if (size)
            report_property(&PROPERTY_TABLE[i], size);
    }
}

void like_test(const struct session *s)
{
    static _Alignas(4096) uint32_t host[1024];
    const struct opencl *cl = s->cl;
    uint32_t sent = 1, back = 0;
    cl_int status = 0;
    report("test", LIKE_CAPABILITY);
    report("stage", "testing that memory is separate");
    cl_mem buffer = cl->CreateBuffer(s->context, CL_MEM_USE_HOST_PTR, sizeof host, host, &status);
    __typeof__(clEnqueueWriteBuffer) *write = OPENCL_FIND(cl, clEnqueueWriteBuffer);
    if (!compute_called("clCreateBuffer", status) || !write ||
        !compute_called("clEnqueueWriteBuffer",
                        write(s->queue, buffer, true, 0, sizeof sent, &sent, 0, NULL, NULL)) ||
        !compute_called(
            "clEnqueueReadBuffer",
            cl->EnqueueReadBuffer(s->queue, buffer, true, 0, sizeof back, &back, 0, NULL, NULL)))
        return;
    cl->ReleaseMemObject(buffer);
    if (is_gpu(cl, s->device) && back == sent && host[0] != sent)
        report("pass", LIKE_CAPABILITY);
    else
        report("wrong", "it is not a GPU with memory of its own");
}
