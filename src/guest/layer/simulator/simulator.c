/* The stage for a runtime that simulates kernels and reports their faults in a log. It gives each
 * context a log of ours, and reads that after each call that can have run a kernel. */
#include "guest/layer/commands.h"
#include "guest/layer/objects.h"
#include "guest/layer/prelude.h"
#include "guest/layer/settings.h"
#include "guest/layer/simulator/reports.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

struct log {
    struct log *next;
    struct unnamed_file file;
    struct object *context;
    char *users_file; /* the log file that the user asked for, which gets a copy; or NULL */
};

/* A variable's value from before we changed it. */
struct saved {
    struct saved *next;
    char *name, *value;
};

static struct api next;
static struct log *logs; /* under LOCK_SIMULATOR */

static void read_log(const struct log *log)
{
    FILE *file = log->file.file, *copy = NULL;
    struct text report = {0};
    char part[4096];
    bool at_line_start = true;
    for (clearerr(file); fgets(part, sizeof part, file); at_line_start = strchr(part, '\n')) {
        if (log->users_file && !copy)
            copy = system_open_file(log->users_file, "a");
        if (copy)
            fputs(part, copy);
        /* Only a report's first line is not indented. */
        if (at_line_start && *part != '\t' && *part != '\n' && report.size) {
            reports_take(report.data);
            report.size = 0;
        }
        if (report.size || *part != '\n')
            text_add_bytes(&report, part, strlen(part));
    }
    if (report.size) {
        reports_take(report.data);
        system_discard(&log->file, (uint64_t)ftell(file));
    }
    if (copy)
        fclose(copy);
    free(report.data);
}

static bool release_if_last(struct object *context)
{
    system_lock(LOCK_OBJECTS);
    bool is_last = context->holders == 1;
    if (is_last)
        objects_release_locked(context);
    system_unlock(LOCK_OBJECTS);
    return is_last;
}

/* Returns `status`. */
static cl_int read_logs(cl_int status)
{
    system_lock(LOCK_SIMULATOR);
    for (struct log **at = &logs, *log; (log = *at);) {
        read_log(log);
        if (!release_if_last(log->context)) {
            at = &log->next;
            continue;
        }
        *at = log->next;
        fclose(log->file.file);
        free(log->users_file);
        free(log);
    }
    system_unlock(LOCK_SIMULATOR);
    return status;
}

static char *copy_of_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? text_copy(value, strlen(value)) : NULL;
}

static void set_variable(struct saved **all, const char *name, size_t length, const char *value,
                         bool overrides)
{
    struct saved *saved = zeroed(sizeof *saved);
    *saved = (struct saved){*all, .name = text_copy(name, length)};
    saved->value = copy_of_variable(saved->name);
    *all = saved;
    if (overrides || !saved->value || !*saved->value)
        system_set_variable(saved->name, value);
}

static void set_variables(struct saved **all, const struct lines *lines, bool overrides)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i], *equals = strchr(line, '=');
        if (equals)
            set_variable(all, line, (size_t)(equals - line), equals + 1, overrides);
    }
}

/* The simulator reads its variables when it creates a context. We set them only during that call,
 * so the program and its children see their own values. */
struct creation {
    struct log *log;
    struct saved *saved;
};

static bool begin_context(struct creation *creation, cl_int *errcode_ret)
{
    const char *variable = settings.simulator.log_variable;
    struct log *log = zeroed(sizeof *log);
    if (!system_make_unnamed(&log->file)) {
        fputs(
            "ocl-setup: cannot make a file for the simulator's reports; it needs /tmp and /proc\n",
            stderr);
        free(log);
        return !fails(errcode_ret, CL_OUT_OF_RESOURCES);
    }
    *creation = (struct creation){.log = log};
    system_lock(LOCK_SIMULATOR);
    log->users_file = copy_of_variable(variable);
    set_variable(&creation->saved, variable, strlen(variable), log->file.path, true);
    set_variables(&creation->saved, &settings.simulator.checks, false);
    set_variables(&creation->saved, &settings.simulator.overrides, true);
    return true;
}

static cl_context end_context(const struct creation *creation, cl_context context)
{
    struct log *log = creation->log;
    for (struct saved *saved = creation->saved, *rest; saved; saved = rest) {
        rest = saved->next;
        system_set_variable(saved->name, saved->value);
        free(saved->name), free(saved->value), free(saved);
    }
    /* Create the user's log even if no report comes. Append to it, so that no process erases
     * another's reports. */
    FILE *users = log->users_file ? system_open_file(log->users_file, "a") : NULL;
    if (users)
        fclose(users);
    if (context) {
        objects_retain(context, OBJECT_CONTEXT);
        log->context = objects_find(context, OBJECT_CONTEXT);
        log->next = logs;
        logs = log;
    } else {
        fclose(log->file.file);
        free(log->users_file), free(log);
    }
    system_unlock(LOCK_SIMULATOR);
    return context;
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties,
                                             cl_uint num_devices, const cl_device_id *devices,
                                             context_callback notify, void *user_data,
                                             cl_int *errcode_ret)
{
    struct creation creation;
    if (!begin_context(&creation, errcode_ret))
        return NULL;
    return end_context(&creation, next.core.clCreateContext(properties, num_devices, devices,
                                                            notify, user_data, errcode_ret));
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type type, context_callback notify,
                                                       void *user_data, cl_int *errcode_ret)
{
    struct creation creation;
    if (!begin_context(&creation, errcode_ret))
        return NULL;
    return end_context(&creation, next.core.clCreateContextFromType(properties, type, notify,
                                                                    user_data, errcode_ret));
}

#define DEFINE_TRANSFER(name, parameters, arguments)                                               \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        cl_int status = next.core.name(queue, UNWRAP arguments EVENTS);                            \
        return blocking ? read_logs(status) : status;                                              \
    }
TRANSFER_COMMANDS(DEFINE_TRANSFER)

#define DEFINE_MAP(name, parameters, arguments)                                                    \
    static void *CL_API_CALL on_##name(cl_command_queue queue, UNWRAP parameters EVENT_PARAMETERS, \
                                       cl_int *errcode_ret)                                        \
    {                                                                                              \
        void *pointer = next.core.name(queue, UNWRAP arguments EVENTS, errcode_ret);               \
        read_logs(CL_SUCCESS);                                                                     \
        return pointer;                                                                            \
    }
MAP_COMMANDS(DEFINE_MAP)

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    return read_logs(next.core.clFlush(queue));
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    return read_logs(next.core.clFinish(queue));
}

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *events)
{
    return read_logs(next.core.clWaitForEvents(num_events, events));
}

/* Releasing a queue runs its remaining commands. Keep its context in the table until their reports
 * have been read. */
static cl_int CL_API_CALL release_queue(cl_command_queue queue)
{
    const struct object *object = objects_find(queue, OBJECT_QUEUE);
    struct object *context = object ? object->parent : NULL;
    system_lock(LOCK_OBJECTS);
    if (context)
        context->holders++;
    system_unlock(LOCK_OBJECTS);
    cl_int status = read_logs(next.core.clReleaseCommandQueue(queue));
    system_lock(LOCK_OBJECTS);
    objects_release_locked(context);
    system_unlock(LOCK_OBJECTS);
    return status;
}

static cl_int CL_API_CALL release_context(cl_context context)
{
    return read_logs(next.core.clReleaseContext(context));
}

/* Programs key their binary caches by the driver's version. Change it, so that they do not reuse a
 * binary that was built without the prelude. */
static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name,
                                          QUERY_PARAMETERS)
{
    struct text own, version = {0};
    if (name != CL_DRIVER_VERSION || settings.is_quiet)
        return next.core.clGetDeviceInfo(device, name, QUERY);
    ASK(&own, next.core.clGetDeviceInfo, device, name);
    text_add(&version, "%s (ocl-setup)", own.data);
    free(own.data);
    return answer_text(&version, QUERY);
}

void simulator_attach(struct api *api)
{
    next = *api;
    prelude_add(WIDE_FENCES);
    REPLACE(api->core.clGetDeviceInfo, get_device_info);
    REPLACE(api->core.clCreateContext, create_context);
    REPLACE(api->core.clCreateContextFromType, create_context_from_type);
    REPLACE(api->core.clReleaseContext, release_context);
    REPLACE(api->core.clReleaseCommandQueue, release_queue);
    REPLACE(api->core.clFlush, flush);
    REPLACE(api->core.clFinish, finish);
    REPLACE(api->core.clWaitForEvents, wait_for_events);
    TRANSFER_COMMANDS(REPLACE_COMMAND)
    MAP_COMMANDS(REPLACE_COMMAND)
}
