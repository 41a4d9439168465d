#include "plan/dependents.h"

#include "catalog/requires.h"

/* Whether `going` removes that version of the runtime. `version` is "" for any. */
static bool goes(const struct request_list *going, const char *runtime, const char *version)
{
    LIST_EACH (const struct request, request, going)
        if (str_equal(request->runtime->name, runtime) &&
            (!request->version || !*version || version_extends(version, request->version)))
            return true;
    return false;
}

static bool loses_a_requirement(const struct request_list *going, const struct runtime *addon)
{
    LIST_EACH (const struct request, request, going) {
        const char *version = requires_version(addon, request->runtime->name);
        if (version && goes(going, request->runtime->name, version))
            return true;
    }
    return false;
}

static bool loses_its_use(const struct request_list *going, const struct wiring *wiring,
                          const struct wired *entry)
{
    bool had_one = false;
    LIST_EACH (const struct wired, user, &wiring->addons) {
        if (!user->traits || !requires_version(user->traits, entry->runtime))
            continue;
        if (!goes(going, user->runtime, user->version))
            return false;
        had_one = true;
    }
    return had_one;
}

struct request_list dependents_add(const struct catalog *catalog, const struct request_list *named,
                                   const struct wiring *wiring)
{
    struct request_list going = {0};
    list_extend(&going, named);
    for (size_t before = 0; before < going.count;) {
        before = going.count;
        LIST_EACH (const struct runtime, addon, &catalog->addons) {
            const struct wired *entry = wiring_find(wiring, addon->name);
            if (goes(&going, addon->name, entry ? entry->version : ""))
                continue;
            if (loses_a_requirement(&going, addon))
                list_add(&going, MEM_COPY((&(struct request){.runtime = addon})));
            else if (entry && entry->brought_by && loses_its_use(&going, wiring, entry))
                list_add(&going, MEM_COPY((&(struct request){addon, .version = entry->version})));
        }
    }
    return going;
}
