#include "probe/probe.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/launch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct record {
    const char *key, *value;
};

bool probe_open(struct probe *probe, struct err *e)
{
    return fs_make_scratch(&probe->scratch, e) &&
           probe_launcher(probe->scratch, &probe->launcher, e);
}

void probe_close(struct probe *probe)
{
    fs_drop_scratch(probe->scratch);
    probe->scratch = NULL;
}

const char *probe_kernel_cache(const struct list *env, const char **variable)
{
    static const char *const PLACES[][2] = {
        {"POCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/pocl"}, {"HOME", "/.cache/pocl"}};
    for (size_t i = 0; i < COUNT(PLACES); i++) {
        const char *value = proc_variable(env, *variable = PLACES[i][0]);
        if (value && *value)
            return str_format("%s%s", value, PLACES[i][1]);
    }
    *variable = NULL;
    return "/tmp/pocl";
}

/* A warm cache hides a compiler or linker that no longer works, and the user's is not ours to
 * fill. But one that cannot be used must fail here as it would there. */
static void use_empty_caches(const struct probe *probe, struct list *env)
{
    static atomic_uint serial;
    const char *variable = NULL, *folder = probe_kernel_cache(&probe->env, &variable);
    list_add(env, fs_holds_programs(folder)
                      ? str_format("POCL_CACHE_DIR=%s/cache-%u", probe->scratch, serial++)
                      : "POCL_KERNEL_CACHE=0");
    struct list others = str_split(
        "CUDA_CACHE_DISABLE=1 NEO_CACHE_PERSISTENT=0 MESA_SHADER_CACHE_DISABLE=true", " ");
    list_extend(env, &others);
}

static void add_libraries(struct proc *proc, const char *option, const struct list *libraries)
{
    LIST_EACH (const char, library, libraries)
        proc_args(proc, option, library, NULL);
}

static struct proc command(const struct probe *probe, bool cxx, const char *verb)
{
    struct proc proc = {.timeout = probe->timeout, .split = true};
    list_extend(&proc.argv, &probe->launcher);
    add_libraries(&proc, "--preload", &probe->preload);
    add_libraries(&proc, "--driver", &probe->drivers);
    if (probe->loader)
        proc_args(&proc, "--loader", probe->loader, NULL);
    proc_args(&proc, cxx ? "c++" : "c", verb, NULL);
    list_extend(&proc.env, &probe->env);
    use_empty_caches(probe, &proc.env);
    return proc;
}

static enum fault fault_named(const char *key)
{
    static const char *const KEYS[] = {
        [FAULT_ERROR] = "error", [FAULT_NO_LOADER] = "no_loader", [FAULT_ABSENT] = "absent",
        [FAULT_ZEROS] = "zeros", [FAULT_WRONG] = "wrong",
    };
    for (size_t i = 0; i < COUNT(KEYS); i++)
        if (str_equal(key, KEYS[i]))
            return (enum fault)i;
    return FAULT_NONE;
}

/* Runs a child and collects its records. The outcome tells only how the child itself ended. */
static struct outcome ask(const struct probe *probe, struct proc *proc, struct list *records)
{
    struct err e = {0};
    if (!proc_run(proc, &e))
        return (struct outcome){
            FAULT_ERROR,
            str_format("%s%s", sys_is("linux") ? "the check needs glibc: " : "", e.message), ""};
    const char *stage = "starting",
               *log = probe->whole_log ? proc->log : text_last_lines(proc->log, 6);
    struct list lines = str_split(proc->output, "\n");
    LIST_EACH (char, line, &lines) {
        char *tab = strchr(line, '\t');
        if (!tab)
            continue;
        *tab = '\0';
        struct record *record = MEM_NEW(struct record);
        *record = (struct record){line, str_replace(tab + 1, "\x1e", "\n")};
        list_add(records, record);
        if (str_equal(line, "stage"))
            stage = record->value;
    }
    if (!records->count && !proc->timed_out)
        return (struct outcome){FAULT_ERROR,
                                str_format("the check's own program did not start: %s", log), ""};
    if (proc->timed_out)
        return (struct outcome){
            FAULT_HANG, str_format("hung while %s (no answer in %g s)", stage, proc->timeout), log};
    if (proc->signal)
        return (struct outcome){FAULT_CRASH,
                                str_format("crashed while %s (%s)", stage, proc->signal), log};
    if (proc->status != 0 || !str_equal(stage, "exiting"))
        return (struct outcome){
            FAULT_CRASH,
            str_format("ended the program while %s (exit status %d)", stage, proc->status), log};
    return (struct outcome){.log = log};
}

/* For a child with one job: its own complaint counts as the outcome too. */
static struct outcome ask_one(const struct probe *probe, struct proc *proc, struct list *records)
{
    struct outcome outcome = ask(probe, proc, records);
    LIST_EACH (const struct record, record, records)
        if (!outcome.fault && fault_named(record->key))
            outcome = (struct outcome){fault_named(record->key), record->value, outcome.log};
    return outcome;
}

static const char *type_name(unsigned long bits)
{
    return bits & 4 ? "GPU" : bits & 2 ? "CPU" : bits & 8 ? "accelerator" : "other";
}

static void add_extensions(struct device *device, const char *text)
{
    static const char *const SHORT_NAMES[][2] = {{"cl_khr_fp64", "fp64"},
                                                 {"cl_khr_fp16", "fp16"},
                                                 {"cl_intel_unified_shared_memory", "usm"}};
    struct list names = str_split(text, " \n");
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
}

void probe_list(const struct probe *probe, struct listing *out)
{
    struct proc proc = command(probe, false, "list");
    struct list records = {0};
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

    struct list tests;
};

static struct test *add_test(struct pass *pass, const char *name)
{
    struct test *test = MEM_NEW(struct test);
    *test = (struct test){name, pass->cxx, {FAULT_ERROR, "it gave no result", ""}};
    list_add(&pass->tests, test);
    return test;
}

static void run_pass(void *item)
{
    struct pass *pass = item;
    const struct platform *platform = pass->device->platform;
    struct proc proc = command(pass->probe, pass->cxx, "test");
    proc_args(&proc, platform->library, platform->name, str_format("%u", pass->device->index),
              NULL);
    struct list records = {0};
    struct outcome ending = ask(pass->probe, &proc, &records);
    struct test *open = NULL;
    LIST_EACH (const struct record, record, &records) {
        enum fault fault = fault_named(record->key);
        if (str_equal(record->key, "test")) {
            open = add_test(pass, record->value);
        } else if (fault || str_equal(record->key, "pass")) {
            (open ? open : add_test(pass, "load"))->outcome =
                (struct outcome){fault, fault ? record->value : NULL, ending.log};
            open = NULL;
        }
    }
    if (ending.fault)
        (open ? open : add_test(pass, pass->tests.count ? "exit" : "load"))->outcome = ending;
}

/* The loader drops a driver that fails to load, and says nothing. */
static void explain_absence(const struct pass *pass, struct test *test)
{
    struct probe alone = *pass->probe;
    alone.drivers = str_split(test->outcome.message, "");
    struct proc proc = command(&alone, pass->cxx, "list");
    struct outcome outcome = ask_one(&alone, &proc, &(struct list){0});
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

void probe_test(const struct probe *probe, const struct list *devices)
{
    struct list passes = {0};
    LIST_EACH (struct device, device, devices) {
        for (int cxx = 0; cxx < 2; cxx++) {
            struct pass *pass = MEM_NEW(struct pass);
            *pass = (struct pass){probe, device, .cxx = cxx};
            if (!probe->one_program || cxx == loads_cxx(probe))
                list_add(&passes, pass);
        }
    }
    sys_parallel(&passes, sys_cores() < 4 ? 2 : 4, run_pass);
    LIST_EACH (struct pass, pass, &passes) {
        LIST_EACH (struct test, test, &pass->tests)
            if (test->outcome.fault == FAULT_ABSENT)
                explain_absence(pass, test);
        list_extend(&pass->device->tests, &pass->tests);
    }
}

const struct test *probe_failed_test(const struct device *device)
{
    LIST_EACH (const struct test, test, &device->tests)
        if (test->outcome.fault)
            return test;
    return NULL;
}
