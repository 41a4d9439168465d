/* Releases that the catalogue does not list. */
#include "catalog/catalog.h"

/* What came from an index or the command line passes the same checks as a stored release. */
static bool checked(const struct release *draft, const cJSON *overrides, struct release *out,
                    struct err *e)
{
    static const char *const KEYS[] = {"library", "licence_path", "derived"};
    cJSON *json = release_to_json(draft);
    for (size_t i = 0; i < COUNT(KEYS); i++)
        if (json_get(overrides, KEYS[i]))
            cJSON_ReplaceItemInObject(json, KEYS[i],
                                      cJSON_Duplicate(json_get(overrides, KEYS[i]), true));
    return release_parse(json, draft->runtime, out, e) ||
           err_wrap(e, "cannot pin %s %s", draft->runtime, draft->version);
}

bool catalog_untested(const struct runtime *runtime, const struct recipe *recipe,
                      const struct lookup *lookup, const struct package_list *packages,
                      struct release *out, struct err *e)
{
    struct release draft = {runtime->name,  lookup->version,  lookup->target->name,
                            lookup->origin, .untested = true, .addon = runtime->addon};
    draft.corrections = recipe->corrections;
    LIST_EACH (const struct package, given, packages) {
        struct package *package = MEM_COPY(given);
        LIST_EACH (const struct member, rule, &recipe->rules) {
            struct member *member = MEM_NEW(struct member);
            *member = (struct member){
                rule->from, .to = str_replace(rule->to, "@", package->name ? package->name : "")};
            list_add(&package->members, member);
        }
        list_add(&draft.packages, package);
    }
    struct release_list listed =
        catalog_candidates(&(struct request){.runtime = runtime}, lookup->target);
    LIST_EACH (const struct release, model, &listed) {
        if (model->origin != lookup->origin)
            continue;
        draft.library = model->library;
        draft.licence_path = model->licence_path;
        draft.derived = model->derived;
        LIST_EACH (const struct package, package, &model->packages)
            if (str_listed(&recipe->reuse, package->name))
                list_add(&draft.packages, package);
        break;
    }
    return checked(&draft, recipe->json, out, e);
}

/* NULL if the catalogue has no such release, and no recipe for one. */
static const struct strings *corrections_for(const struct runtime *runtime,
                                             const struct release *release)
{
    LIST_EACH (const struct release, listed, &runtime->releases)
        if (listed->origin == release->origin && str_equal(listed->target, release->target) &&
            str_equal(listed->version, release->version))
            return &listed->corrections;
    LIST_EACH (const struct recipe, recipe, &runtime->recipes)
        if (recipe->lookup.origin == release->origin &&
            str_glob_any(&recipe->targets, release->target) &&
            (!recipe->lookup.version || str_equal(recipe->lookup.version, release->version)))
            return &recipe->corrections;
    return NULL;
}

const char *catalog_faults(const struct runtime *runtime, const struct release *release)
{
    const struct strings *corrections =
        corrections_for(runtime->unlocked ? runtime->unlocked : runtime, release);
    struct strings faults = {0};
    if (!corrections)
        return NULL;
    LIST_EACH (const char, correction, corrections)
        if (!str_listed(&release->corrections, correction))
            list_add(&faults, correction);
    return faults.count ? str_join(&faults, "; ") : NULL;
}

static void add_shim(struct release *release, const char *from, const char *to)
{
    struct derived *shim = MEM_NEW(struct derived);
    *shim = (struct derived){DERIVED_SHIM, from, .to = to};
    list_add(&release->derived, shim);
}

/* Windows finds a driver's libraries only beside it, so there the archives become one folder. */
static struct member_list archive_members(const struct runtime *runtime,
                                          const struct package *package, bool flat)
{
    struct member_list members = {0};
    struct member *rest = MEM_NEW(struct member);
    *rest = (struct member){"**", .to = flat ? "lib/" : str_format("%s/**", package->name)};
    if (flat)
        list_extend(&members, &runtime->archive.flat_members);
    list_add(&members, rest);
    return members;
}

bool catalog_archives(const struct request *request, const struct package_list *packages,
                      const struct target *target, struct release *out, struct err *e)
{
    const struct runtime *runtime = request->runtime;
    bool flat = target->library_search == SEARCH_LOAD_LIBRARY;
    if (!runtime->archive_library || (flat && !runtime->archive.flat_library))
        return err_set(e, ERR_USAGE, "--url knows no archive layout for %s", runtime->name);
    /* The digests become part of the version, so a tree from other archives is never mistaken for
     * this one. */
    struct strings digests = {0};
    struct release draft = {runtime->name,    request->version ? request->version : "url",
                            target->name,     ORIGIN_ARCHIVE,
                            .untested = true, .library = "front/libdriver.so"};
    LIST_EACH (const struct package, given, packages) {
        struct package *package = MEM_COPY(given);
        package->name = str_format("archive-%.8s", package->sha256);
        package->version = draft.version;
        package->members = archive_members(runtime, package, flat);
        list_add(&draft.packages, package);
        list_add(&digests, str_slice(package->sha256, 8));
    }
    str_sort(&digests);
    draft.version = str_format("%s.%s", draft.version, str_join(&digests, "."));
    if (flat) {
        draft.library = runtime->archive.flat_library;
    } else {
        add_shim(&draft, runtime->archive_library, draft.library);
        add_shim(&draft, "**/libOpenCL.so*", str_format(LOADER_FOLDER "/%s", target->loader));
    }
    return checked(&draft, NULL, out, e);
}
