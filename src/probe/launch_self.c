#include "guest/probe/child.h"
#include "os/sys.h"
#include "probe/launch.h"

#define PROBE_COMMAND "as-probe"

bool probe_launcher(const char *scratch, struct strings *argv, struct err *e)
{
    (void)scratch, (void)e;
    list_add(argv, sys_self());
    list_add(argv, PROBE_COMMAND);
    return true;
}

bool probe_serve(const struct strings *words, int *status)
{
    if (!words->count || !str_equal(words->items[0], PROBE_COMMAND))
        return false;
    *status = probe_child((int)words->count, (char **)words->items);
    return true;
}
