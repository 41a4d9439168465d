#include "resolve/fallback.h"

bool resolve_with_fallback(const struct resolver *resolver, const struct request *request,
                           runtime_attempt *attempt, void *context, struct err *e)
{
    bool try_another = false;
    if (request->runtime)
        return attempt(context, request, &try_another, e);
    struct runtime_list order = catalog_auto(resolver->catalog, resolver->target);
    size_t count = resolver->sources->urls.count ? 1 : order.count;
    struct err first = {0};
    for (size_t i = 0; i < count; i++) {
        try_another = false;
        if (attempt(context, &(struct request){.runtime = order.items[i]}, &try_another, e))
            break;
        /* Report one error only: the first, unless a later one is a failed check or ends the
         * search. Only a failed check replaces a failed check. */
        if (!first.kind || e->kind == ERR_CHECK || (!try_another && first.kind != ERR_CHECK))
            first = *e;
        if (!try_another || i + 1 == count)
            return err_store(e, first);
        const struct runtime *next = order.items[i + 1];
        if (e->kind == ERR_CHECK)
            say_warning(resolver->events, "%s\nTrying %s instead.", e->message, next->title);
        else
            say_detail(resolver->events, "%s; trying %s", e->message, next->title);
    }
    return true;
}
