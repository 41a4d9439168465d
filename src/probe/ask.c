#include "probe/ask.h"

#include "base/map.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/sys.h"

#include <stdatomic.h>
#include <string.h>

const char *probe_kernel_cache(const struct kernel_cache *cache, const struct strings *env,
                               const char **variable)
{
    struct strings places = {0};
    if (cache->variable) {
        list_add(&places, str_format("$%s", cache->variable));
        list_extend(&places, &cache->places);
    }
    LIST_EACH (const char, place, &places) {
        *variable = *place == '$' ? str_before(place + 1, "/") : NULL;
        if (!*variable)
            return place;
        const char *value = proc_variable(env, *variable);
        if (value && *value)
            return str_format("%s%s", value, place + 1 + strlen(*variable));
    }
    *variable = NULL;
    return NULL;
}

/* The check uses an empty kernel cache: a warm one would hide a broken compiler or linker, and we
 * should not write to the user's. But if the user's cache folder is unusable, the check keeps that
 * folder, so that it fails as the user's program would. */
static void use_empty_caches(const struct probe *probe, struct strings *env)
{
    static atomic_uint serial;
    struct map seen = {0};
    LIST_EACH (const struct runtime, runtime, &probe->catalog->known) {
        const struct kernel_cache *cache = &runtime->kernel_cache;
        if (!map_add(&seen, runtime->name, runtime))
            continue;
        const char *variable = NULL, *folder = probe_kernel_cache(cache, &probe->env, &variable);
        if (cache->variable && (!folder || fs_holds_programs(folder)))
            list_add(env, str_format("%s=%s/cache-%u", cache->variable, probe->scratch, serial++));
        else
            list_extend(env, &cache->off);
    }
}

static void add_libraries(struct proc *proc, const char *option, const struct strings *libraries)
{
    LIST_EACH (const char, library, libraries)
        proc_args(proc, option, library, NULL);
}

struct proc ask_command(const struct probe *probe, bool cxx, const char *verb)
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

enum fault ask_fault(const char *key)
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

struct outcome ask(const struct probe *probe, struct proc *proc, struct record_list *records)
{
    struct err e = {0};
    if (!proc_run(proc, &e))
        return (struct outcome){
            FAULT_ERROR,
            str_format("%s%s", sys_target()->glibc_linker ? "the check needs glibc: " : "",
                       e.message),
            ""};
    const char *stage = "starting",
               *log = probe->whole_log ? proc->log : text_last_lines(proc->log, 6);
    struct strings lines = str_split(proc->output, "\n");
    LIST_EACH (const char, line, &lines) {
        const char *tab = strchr(line, '\t');
        if (!tab)
            continue;
        struct record *record = MEM_NEW(struct record);
        *record = (struct record){str_before(line, "\t"), str_replace(tab + 1, "\x1e", "\n")};
        list_add(records, record);
        if (str_equal(record->key, "stage"))
            stage = record->value;
    }
    if (!records->count && !proc->timed_out)
        return (struct outcome){FAULT_ERROR,
                                str_format("the check's probe program did not start: %s", log), ""};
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

struct outcome ask_one(const struct probe *probe, struct proc *proc, struct record_list *records)
{
    struct outcome outcome = ask(probe, proc, records);
    LIST_EACH (const struct record, record, records)
        if (!outcome.fault && ask_fault(record->key))
            outcome = (struct outcome){ask_fault(record->key), record->value, outcome.log};
    return outcome;
}
