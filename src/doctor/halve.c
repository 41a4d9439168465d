#include "doctor/halve.h"

static bool passes_with(halve_test *passes, const void *context, const struct strings *made,
                        const struct strings *more)
{
    struct strings both = str_union(made, more);
    return passes(context, &both);
}

/* The test is known to pass with the changes `made` and all of `suspects`. */
static struct strings narrow(halve_test *passes, const void *context, const struct strings *made,
                             const struct strings *suspects)
{
    if (suspects->count < 2)
        return *suspects;
    struct strings halves[2] = {{0}};
    for (size_t i = 0; i < suspects->count; i++)
        list_add(&halves[2 * i >= suspects->count], suspects->items[i]);
    for (size_t i = 0; i < 2; i++)
        if (passes_with(passes, context, made, &halves[i]))
            return narrow(passes, context, made, &halves[i]);
    /* Each half holds a part of the cause. */
    struct strings others = str_union(made, &halves[1]);
    struct strings first = narrow(passes, context, &others, &halves[0]);
    others = str_union(made, &first);
    struct strings second = narrow(passes, context, &others, &halves[1]);
    return str_union(&first, &second);
}

struct strings halve(halve_test *passes, const void *context, const struct strings *changes)
{
    const struct strings none = {0};
    return changes->count && passes(context, changes) ? narrow(passes, context, &none, changes)
                                                      : none;
}
