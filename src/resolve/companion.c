#include "resolve/companion.h"

/* Whether no source has that version. A source that fails does not count as lacking it, since a bad
 * network must not decide the version. */
static bool is_lacking(const struct resolver *resolver, const struct runtime *runtime,
                       const char *version)
{
    bool unavailable = false;
    return !resolve_release(resolver, &(struct request){runtime, .version = version},
                            &(struct tree){0}, &unavailable, &(struct err){0}) &&
           unavailable;
}

/* The best version in which both can be had; else the best version of the add-on alone; else
 * NULL. */
static const char *best_version(const struct resolver *resolver, const struct runtime *addon,
                                const struct runtime *companion)
{
    struct strings versions = str_split(catalog_versions(addon, resolver->target), ", ");
    const char *alone = NULL;
    LIST_EACH (const char, version, &versions) {
        if (is_lacking(resolver, addon, version))
            continue;
        if (addon->locked || !is_lacking(resolver, companion, version)) {
            if (alone)
                say_step(resolver->events, "Taking %s@%s, since no source has the %s for %s.",
                         addon->name, version, companion->title, alone);
            return version;
        }
        alone = alone ? alone : version;
    }
    return alone;
}

static struct request *find(const struct request_list *requests, const struct runtime *runtime)
{
    LIST_EACH (const struct request, request, requests)
        if (runtime && request->runtime == runtime)
            return (struct request *)request;
    return NULL;
}

struct request_list companion_match(const struct resolver *resolver,
                                    const struct request_list *requests)
{
    struct request_list matched = {0};
    LIST_EACH (const struct request, request, requests)
        list_add(&matched, MEM_COPY(request));
    LIST_EACH (const struct runtime, addon, &resolver->catalog->addons) {
        const struct runtime *companion = catalog_runtime(resolver->catalog, addon->companion);
        struct request *own = find(&matched, addon), *other = find(&matched, companion);
        if (!own || !companion || (other && (other->version || companion->locked)))
            continue;
        struct release_list listed = catalog_candidates(own, resolver->target);
        if (!own->version)
            own->version = best_version(resolver, addon, companion);
        else if (listed.count)
            own->version = listed.items[0]->version;
        if (other)
            other->version = own->version;
    }
    return matched;
}

struct request companion_request(const struct catalog *catalog, const struct release *release,
                                 const struct request_list *requests)
{
    const struct runtime *companion =
        catalog_runtime(catalog, catalog_runtime(catalog, release->runtime)->companion);
    return (struct request){find(requests, companion) ? NULL : companion,
                            .version = release->version};
}

const char *companion_warning(const struct request *companion, const struct err *e)
{
    /* The resolver reports a version that no source lists as a usage error. Here the user did not
     * name that version, so word it differently. */
    return str_format("going on without the %s: %s", companion->runtime->title,
                      e->kind == ERR_USAGE
                          ? str_format("no source has them in version %s", companion->version)
                          : e->message);
}
