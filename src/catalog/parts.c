#include "catalog/parts.h"

struct strings parts_of(const struct release *release)
{
    struct strings parts = {0};
    LIST_EACH (const struct package, package, &release->packages)
        if (package->parts.count)
            str_list_once(&parts, package->parts.items[0]);
    return parts;
}

struct strings parts_offered(const struct runtime *runtime)
{
    struct strings parts = {0};
    LIST_EACH (const struct release, release, &runtime->releases) {
        struct strings own = parts_of(release);
        parts = str_union(&parts, &own);
    }
    return parts;
}

const struct release *parts_select(const struct release *release, const struct strings *parts)
{
    if (!release || !parts->count)
        return release;
    struct release *some = MEM_COPY(release);
    some->packages = (struct package_list){0};
    some->for_old_hosts = parts_select(release->for_old_hosts, parts);
    LIST_EACH (const struct package, package, &release->packages) {
        bool needed = !package->parts.count;
        LIST_EACH (const char, part, parts)
            needed |= str_listed(&package->parts, part);
        if (needed)
            list_add(&some->packages, package);
    }
    return some;
}

bool parts_cover(const struct release *release, const struct release *wanted)
{
    struct strings have = parts_of(release), need = parts_of(wanted);
    return str_union(&have, &need).count == have.count;
}

struct strings parts_words(const struct release *release)
{
    struct strings parts = parts_of(release), words = {0};
    LIST_EACH (const char, part, &parts)
        list_add(&words, str_format("%s-%s@%s", release->runtime, part, release->version));
    if (!parts.count)
        list_add(&words, str_format("%s@%s", release->runtime, release->version));
    return words;
}
