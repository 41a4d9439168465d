#include "probe/probe.h"

#include "base/path.h"
#include "guest/probe/capabilities.h"
#include "guest/probe/like.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/thread.h"
#include "probe/ask.h"
#include "probe/launch.h"
#include "probe/require.h"

#include <stdlib.h>

bool probe_open(struct probe *probe, struct err *e)
{
    conditions_relax();
    return fs_make_scratch(&probe->scratch, e) &&
           probe_launcher(probe->scratch, &probe->launcher, e);
}

void probe_close(struct probe *probe)
{
    fs_drop_scratch(probe->scratch);
    probe->scratch = NULL;
}

static const char *type_name(unsigned long bits)
{
    /* A simulator may claim every type. */
    return bits & 2 ? "CPU" : bits & 4 ? "GPU" : bits & 8 ? "accelerator" : "other";
}

static void add_extensions(struct device *device, const char *text)
{
    static const char *const SHORT_NAMES[][2] = {{"cl_khr_fp64", "fp64"},
                                                 {"cl_khr_fp16", "fp16"},
                                                 {"cl_intel_unified_shared_memory", "usm"}};
    struct strings names = str_split(text, " \n");
    list_extend(&device->features, &names);
    for (size_t i = 0; i < COUNT(SHORT_NAMES); i++)
        if (str_listed(&names, SHORT_NAMES[i][0]))
            list_add(&device->features, SHORT_NAMES[i][1]);
}

static void describe_device(struct device *device, const struct record *record)
{
    if (str_equal(record->key, "type"))
        device->type = type_name(strtoul(record->value, NULL, 10));
    else if (str_equal(record->key, "driver_version"))
        device->driver_version = record->value;
    else if (str_equal(record->key, "version"))
        device->version = str_trim(record->value);
    else if (str_equal(record->key, "extensions"))
        add_extensions(device, record->value);
    else if (str_equal(record->key, "feature"))
        list_add(&device->features, record->value);
    else if (str_equal(record->key, "like"))
        device->like = profile_from_lines(record->value);
    else if (str_equal(record->key, "unmatched"))
        device->unmatched = str_split(record->value, "\n");
    else if (str_equal(record->key, "property"))
        list_add(&device->properties, record->value);
}

void probe_list(const struct probe *probe, struct listing *out)
{
    struct proc proc = ask_command(probe, false, "list");
    struct record_list records = {0};
    struct platform *platform = NULL;
    struct device *device = NULL;
    *out = (struct listing){.outcome = ask_one(probe, &proc, &records)};
    LIST_EACH (const struct record, record, &records) {
        if (str_equal(record->key, "loader")) {
            out->loader = record->value;
        } else if (str_equal(record->key, "interceptor")) {
            out->interceptor = record->value;
        } else if (str_equal(record->key, "loader_name")) {
            out->loader_name = record->value;
        } else if (str_equal(record->key, "platform")) {
            list_add(&out->platforms, platform = MEM_NEW(struct platform));
            *platform = (struct platform){record->value, .library = ""};
        } else if (platform && str_equal(record->key, "library")) {
            platform->library = record->value;
        } else if (platform && str_equal(record->key, "device")) {
            list_add(&out->devices, device = MEM_NEW(struct device));
            *device = (struct device){
                platform,     platform->device_count++, str_trim(record->value), "other", "",
                .version = ""};
        } else if (device) {
            describe_device(device, record);
        }
    }
}

struct pass {
    const struct probe *probe;
    struct device *device;
    bool cxx;

    struct strings capabilities;
    struct test_list tests;
    struct strings unexercised, signals;
};
LIST_TYPE(pass_list, struct pass);

static struct test *add_test(struct pass *pass, const char *name)
{
    struct test *test = MEM_NEW(struct test);
    *test = (struct test){name, pass->cxx, {FAULT_ERROR, "the test reported no result", ""}};
    list_add(&pass->tests, test);
    return test;
}

static const char *explain(const struct pass *pass, const struct test *test, const char *message)
{
    return test && str_listed(&pass->capabilities, test->name)
               ? str_format("it lists %s, but that does not work: %s", test->name, message)
               : message;
}

static void run_pass(void *item)
{
    struct pass *pass = item;
    const struct platform *platform = pass->device->platform;
    struct proc proc = ask_command(pass->probe, pass->cxx, "test");
    proc_args(&proc, platform->library, platform->name, str_format("%u", pass->device->index),
              NULL);
    list_extend(&proc.argv, &pass->capabilities);
    struct record_list records = {0};
    struct outcome ending = ask(pass->probe, &proc, &records);
    struct test *open = NULL;
    LIST_EACH (const struct record, record, &records) {
        enum fault fault = ask_fault(record->key);
        if (str_equal(record->key, "test")) {
            open = add_test(pass, record->value);
        } else if (str_equal(record->key, "unexercised")) {
            list_add(&pass->unexercised, record->value);
        } else if (str_equal(record->key, "signals")) {
            pass->signals = str_split(record->value, " ");
        } else if (fault || str_equal(record->key, "pass")) {
            (open ? open : add_test(pass, "load"))->outcome = (struct outcome){
                fault, fault ? explain(pass, open, record->value) : NULL, ending.log};
            open = NULL;
        }
    }
    if (ending.fault)
        (open ? open : add_test(pass, pass->tests.count ? "exit" : "load"))->outcome = ending;
}

/* The loader silently drops a driver that fails to load. Load it directly, to learn why. */
static void explain_absence(const struct pass *pass, struct test *test)
{
    struct probe alone = *pass->probe;
    alone.drivers = str_split(test->outcome.message, "");
    struct proc proc = ask_command(&alone, pass->cxx, "list");
    struct outcome outcome = ask_one(&alone, &proc, &(struct record_list){0});
    test->outcome.message =
        str_format("the driver does not load: %s",
                   outcome.fault ? outcome.message : "it offers no device this time");
}

static bool loads_cxx(const struct probe *probe)
{
    LIST_EACH (const char, library, &probe->preload)
        if (str_starts(path_name(library), "libstdc++") ||
            str_starts(str_lower(path_name(library)), "msvcp"))
            return true;
    return false;
}

void probe_test(const struct probe *probe, const struct device_list *devices)
{
    struct pass_list passes = {0};
    LIST_EACH (struct device, device, devices) {
        for (int cxx = 0; cxx < 2; cxx++) {
            struct pass *pass = MEM_NEW(struct pass);
            *pass = (struct pass){probe, device, cxx,
                                  .capabilities = require_to_show(&probe->require, device)};
            if (device->like)
                list_add(&pass->capabilities, LIKE_CAPABILITY);
            if (probe->one_program ? cxx == loads_cxx(probe)
                                   : !(cxx ? probe->skip_cxx : probe->skip_c))
                list_add(&passes, pass);
        }
    }
    thread_each(&passes, sys_cores() < 4 ? 2 : 4, run_pass);
    LIST_EACH (struct pass, pass, &passes) {
        LIST_EACH (struct test, test, &pass->tests)
            if (test->outcome.fault == FAULT_ABSENT)
                explain_absence(pass, test);
        list_extend(&pass->device->tests, &pass->tests);
        pass->device->unexercised = pass->unexercised;
        pass->device->replaced_signals = str_union(&pass->device->replaced_signals, &pass->signals);
    }
}

struct outcome probe_stack_use(const struct probe *probe, const struct device *device)
{
    struct device copy = {device->platform, .index = device->index};
    struct pass pass = {probe, &copy, .capabilities = str_split(STACK_CAPABILITY, "")};
    run_pass(&pass);
    copy.tests = pass.tests;
    return probe_failed_test(&copy) ? probe_failed_test(&copy)->outcome
                                    : (struct outcome){.log = ""};
}

const struct test *probe_failed_test(const struct device *device)
{
    LIST_EACH (const struct test, test, &device->tests)
        if (test->outcome.fault)
            return test;
    return NULL;
}
