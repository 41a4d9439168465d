#include "plan/holders.h"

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
