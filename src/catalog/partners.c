#include "catalog/partners.h"

const struct runtime *partners_compiler(const struct request_list *requests)
{
    LIST_EACH (const struct request, request, requests)
        if (request->runtime && request->runtime->cxx_compiler)
            return request->runtime;
    return NULL;
}

const struct runtime *partners_addon(const struct request_list *requests)
{
    if (partners_compiler(requests))
        return partners_compiler(requests);
    LIST_EACH (const struct request, request, requests)
        if (request->runtime && request->runtime->partners.count)
            return request->runtime;
    return NULL;
}

static bool any_runtime(const struct request_list *requests)
{
    LIST_EACH (const struct request, request, requests)
        if (!request->runtime || !request->runtime->addon)
            return true;
    return false;
}

struct request_list partners_complete(const struct request_list *requests)
{
    struct request_list all = {0};
    list_extend(&all, requests);
    if (partners_addon(requests) && !any_runtime(requests))
        list_add(&all, MEM_NEW(struct request));
    return all;
}

const struct partner *partners_find(const struct runtime *addon, const char *runtime)
{
    LIST_EACH (const struct partner, partner, &addon->partners)
        if (str_equal(partner->runtime, runtime))
            return partner;
    return NULL;
}

bool partners_tested(const struct partner *partner, const char *version)
{
    LIST_EACH (const char, tested, &partner->versions)
        if (version_extends(version, tested))
            return true;
    return false;
}

void partners_prefer(const struct catalog *catalog, const struct runtime *addon)
{
    LIST_EACH (const struct partner, partner, &addon->partners) {
        struct runtime *runtime = (struct runtime *)catalog_runtime(catalog, partner->runtime);
        struct release_list ordered = {0};
        if (!runtime || !partner->versions.count)
            continue;
        /* Move the releases of the best version to the front. The rest stay newest first. */
        for (int best = 1; best >= 0; best--)
            LIST_EACH (const struct release, release, &runtime->releases)
                if (version_extends(release->version, partner->versions.items[0]) == best)
                    list_add(&ordered, release);
        runtime->releases = ordered;
    }
}

const char *partners_text(const struct runtime *addon)
{
    struct strings words = {0};
    LIST_EACH (const struct partner, partner, &addon->partners)
        if (partner->versions.count)
            list_add(&words, str_format("%s@%s", partner->runtime, partner->versions.items[0]));
    return str_join(&words, " or ");
}

bool partners_allow(const struct request_list *requests, struct err *e)
{
    const struct runtime *addon = partners_addon(requests), *other = NULL;
    LIST_EACH (const struct request, request, requests) {
        if (!addon || !request->runtime || partners_find(addon, request->runtime->name))
            return true;
        if (!request->runtime->addon)
            other = request->runtime;
    }
    if (!other)
        return true;
    err_set(e, ERR_USAGE,
            addon->cxx_compiler ? "programs that %s builds do not run on %s"
                                : "%s cannot compute on %s",
            addon->name, other->name);
    return err_fix(e, "name %s in the same command", partners_text(addon));
}

void partners_warn(const struct runtime *addon, const struct release *release,
                   struct events *events)
{
    const struct partner *partner = addon ? partners_find(addon, release->runtime) : NULL;
    if (partner && !partners_tested(partner, release->version))
        say_warning(events, "%s is not tested with %s %s; it is tested with %s", addon->name,
                    release->runtime, release->version, partners_text(addon));
}
