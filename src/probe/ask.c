#include "probe/ask.h"

#include "base/text.h"
#include "like/layer_names.h"
#include "os/sys.h"
#include "probe/caches.h"

#include <string.h>

struct proc ask_command(const struct probe *probe, bool cxx, const char *verb)
{
    struct proc proc = {
        .timeout = probe->timeout, .split = true, .as_caller = true, .reset = probe->reset};
    struct strings caches = caches_for_child(probe);
    list_extend(&proc.argv, &probe->launcher);
    LIST_EACH (const char, library, &probe->preload)
        proc_args(&proc, str_listed(&probe->opened, library) ? "--open" : "--preload", library,
                  NULL);
    LIST_EACH (const char, library, &probe->drivers)
        proc_args(&proc, "--driver", library, NULL);
    if (probe->loader)
        proc_args(&proc, "--loader", probe->loader, NULL);
    proc_args(&proc, cxx ? "c++" : "c", verb, NULL);
    list_extend(&proc.env, &probe->env);
    list_extend(&proc.env, &caches);
    list_add(&proc.env, OWN_CHECK_VARIABLE "=1");
    return proc;
}

enum fault ask_fault(const char *key)
{
    static const char *const KEYS[] = {
        [FAULT_ERROR] = "error", [FAULT_NO_LOADER] = "no_loader", [FAULT_ABSENT] = "absent",
        [FAULT_ZEROS] = "zeros", [FAULT_WRONG] = "wrong",         [FAULT_LOOKUP] = "lookup",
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
