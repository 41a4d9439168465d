#include "plan/dropped.h"

static void compare_layers(const struct wired *old, const struct wired *now,
                           struct strings *dropped)
{
    if (old->like && !now->like)
        str_list_once(dropped, str_format("--like, with the profile %s", profile_name(old->like)));
    if (old->sanitizes && !now->sanitizes)
        str_list_once(dropped, "--sanitize");
}

/* `run` and the selectors follow the main runtime, and so do the variables of the kernel cache. */
static void compare_mains(const struct wired *old, const struct wired *now, struct strings *dropped)
{
    if (!str_equal(old->runtime, now->runtime))
        list_add(dropped, str_format("%s as the main runtime", old->runtime));
    compare_layers(old, now, dropped);
    if (old->kernel_cache && !now->kernel_cache)
        list_add(dropped, str_format("--kernel-cache %s", old->kernel_cache));
}

struct strings dropped_between(const struct view *before, const struct view *after)
{
    struct strings dropped = {0};
    const struct wiring *old = &before->wiring, *now = &after->wiring;
    if (view_main(before) && view_main(after))
        compare_mains(view_main(before), view_main(after), &dropped);
    struct wired_list entries = wiring_entries(old);
    LIST_EACH (const struct wired, entry, &entries) {
        const struct wired *successor = wiring_find(now, entry->runtime);
        if (!successor || !str_equal(entry->version, successor->version))
            list_add(&dropped, str_format("%s@%s", entry->runtime, entry->version));
        if (successor)
            compare_layers(entry, successor, &dropped);
    }
    if (old->only && !now->only)
        list_add(&dropped, "--only");
    if (old->level_zero_name && !str_equal(old->level_zero_name, now->level_zero_name))
        list_add(&dropped, str_format("the name %s for Level Zero's loader", old->level_zero_name));
    return dropped;
}
