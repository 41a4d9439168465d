#include "plan/holders.h"

#include "state/view.h"

#define MACHINE "machine"

static struct strings remaining(const struct machine *machine, const struct wired *entry,
                                const char *leaving)
{
    struct strings holders = {0};
    LIST_EACH (const char, holder, &entry->holders)
        if (!str_equal(holder, leaving) && !str_listed(&machine->ended_jobs, holder))
            list_add(&holders, holder);
    return holders;
}

struct strings holders_leave(const struct machine *machine, const struct wired *entry)
{
    return remaining(machine, entry, machine->job);
}

struct strings holders_join(const struct machine *machine, const struct wired *earlier)
{
    struct strings holders = earlier ? remaining(machine, earlier, NULL) : (struct strings){0};
    if (!machine->job || (earlier && holders_include_the_machine(earlier)))
        str_list_once(&holders, MACHINE);
    if (machine->job)
        str_list_once(&holders, machine->job);
    return holders;
}

bool holders_include_a_job(const struct strings *holders)
{
    return holders->count > (size_t)str_listed(holders, MACHINE);
}

bool holders_include_the_machine(const struct wired *entry)
{
    return !entry->holders.count || str_listed(&entry->holders, MACHINE);
}

static const char *profile_text(const struct wired *entry)
{
    return entry->like ? json_print(profile_to_json(entry->like)) : NULL;
}

/* Checks that other jobs keep their entries in `record`. `seen` is the wiring that those jobs would
 * get after this install. */
static bool keeps_entries(const struct machine *machine, const struct wiring *record, bool system,
                          const struct wiring *seen, struct err *e)
{
    struct wired_list entries = wiring_entries(record);
    LIST_EACH (const struct wired, entry, &entries) {
        const struct wired *now = wiring_find(seen, entry->runtime);
        struct strings others = holders_leave(machine, entry);
        if (entry->system != system || !now || !holders_include_a_job(&others))
            continue;
        const char *changed = !str_equal(now->version, entry->version)             ? "version"
                              : !str_equal(profile_text(now), profile_text(entry)) ? "GPU profile"
                              : now->sanitizes != entry->sanitizes ? "use of --sanitize"
                                                                   : NULL;
        if (!changed)
            continue;
        err_set(e, ERR_DISK, "another running job uses %s %s, and this install would change its %s",
                entry->runtime, entry->version, changed);
        return err_fix(e, "pass --scope job and a --root of this job's own (in the action, scope "
                          "and install-dir), or use `ocl-setup run`");
    }
    return true;
}

bool holders_keep_theirs(const struct state *before, const struct state *after, struct err *e)
{
    const struct machine *machine = &before->machine;
    if (!machine->job)
        return true;
    LIST_EACH (const struct root, root, &before->roots) {
        struct view view = view_of(after, state_root(after, root->path));
        if (!keeps_entries(machine, &root->wiring, false, &view.wiring, e))
            return false;
    }
    return keeps_entries(machine, &before->system, true, &after->system, e);
}
