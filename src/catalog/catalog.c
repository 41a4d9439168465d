#include "catalog/catalog.h"

#include "base/path.h"
#include "catalog/parts.h"
#include "catalog/traits.h"

#include <string.h>

enum { FORMAT = 1 };

extern const unsigned char catalog_data[];

const char *catalog_builtin(void)
{
    return (const char *)catalog_data;
}

/* Releases of the same version keep the catalogue's order, which says which origin is preferred. A
 * runtime's releases are in one array, so their addresses give that order. */
static int newest_first(const void *a, const void *b)
{
    const struct release *x = *(const struct release *const *)a,
                         *y = *(const struct release *const *)b;
    int order = version_compare(y->version, x->version);
    return order ? order : (x > y) - (x < y);
}

static bool recipe_parse(const cJSON *json, struct recipe *out, struct err *e)
{
    out->json = json;
    out->lookup.version = json_text(json, "version");
    out->lookup.seeds = json_texts(json_get(json, "seeds"));
    out->lookup.names = json_texts(json_get(json, "names"));
    out->lookup.extras = json_texts(json_get(json, "extras"));
    out->targets = json_texts(json_get(json, "targets"));
    out->reuse = json_texts(json_get(json, "reuse"));
    out->corrections = json_texts(json_get(json, "corrections"));
    if (!origin_parse(json_text(json, "origin"), &out->lookup.origin) ||
        out->lookup.origin >= ORIGIN_ARCHIVE)
        return err_set(e, ERR_USAGE, "an \"untested\" recipe has no valid \"origin\"");
    return members_parse(json_get(json, "rules"), &out->rules, e);
}

static bool runtime_parse(const cJSON *json, const cJSON *builtin, bool addon, struct runtime *out,
                          struct err *e)
{
    *out = (struct runtime){
        .name = json_text(json, "name"),
        .title = json_text(json, "title"),
        .licence = json_text(json, "licence"),
        .addon = addon,
        .known_bad = json_get(json, "known_bad"),
    };
    if (!out->name || !out->title || !out->licence)
        return err_set(e, ERR_USAGE, "a runtime lacks its \"name\", \"title\" or \"licence\"");
    if (!traits_parse(json, builtin, out, e))
        return err_wrap(e, "%s", out->name);
    const cJSON *listed = json_get(json, "releases");
    struct release *releases = mem_array((size_t)cJSON_GetArraySize(listed), sizeof *releases);
    JSON_EACH (item, listed) {
        struct release *release = &releases[out->releases.count];
        if (!release_parse(item, out->name, release, e) ||
            (release->origin >= ORIGIN_ARCHIVE &&
             !err_set(e, ERR_USAGE, "its \"origin\" must be wheel, conda or apt")))
            return err_wrap(e, "%s, release %zu", out->name, out->releases.count + 1);
        release->addon = addon;
        list_add(&out->releases, release);
    }
    list_sort(&out->releases, newest_first);
    JSON_EACH (item, json_get(json, "untested")) {
        struct recipe *recipe = MEM_NEW(struct recipe);
        if (!recipe_parse(item, recipe, e))
            return err_wrap(e, "%s", out->name);
        list_add(&out->recipes, recipe);
    }
    return true;
}

static const cJSON *entry_named(const cJSON *array, const char *name)
{
    JSON_EACH (item, array)
        if (str_equal(json_text(item, "name"), name))
            return item;
    return NULL;
}

static bool runtimes_parse(const cJSON *array, const cJSON *builtins, bool addons,
                           struct runtime_list *out, struct err *e)
{
    JSON_EACH (item, array) {
        struct runtime *runtime = MEM_NEW(struct runtime);
        if (!runtime_parse(item, entry_named(builtins, json_text(item, "name")), addons, runtime,
                           e))
            return false;
        list_add(out, runtime);
    }
    return true;
}

/* Reads only the traits of built-in entries. */
static bool add_known(const cJSON *array, struct runtime_list *known, struct err *e)
{
    JSON_EACH (item, array) {
        struct runtime *runtime = MEM_NEW(struct runtime);
        *runtime =
            (struct runtime){json_text(item, "name"), json_text(item, "title"), .licence = ""};
        if (!traits_parse(item, NULL, runtime, e))
            return false;
        list_add(known, runtime);
    }
    return true;
}

bool catalog_parse(const char *text, struct catalog *out, struct err *e)
{
    cJSON *json = NULL;
    *out = (struct catalog){0};
    if (!json_parse_versioned(text, FORMAT, &json, e))
        return false;
    const cJSON *builtin = text == catalog_builtin() ? json : cJSON_Parse(catalog_builtin());
    const cJSON *runtimes = json_get(builtin, "runtimes"), *addons = json_get(builtin, "addons");
    const cJSON *own_addons = json_get(json, "addons");
    if (!runtimes_parse(json_get(json, "runtimes"), runtimes, false, &out->runtimes, e) ||
        !runtimes_parse(own_addons ? own_addons : addons, addons, true, &out->addons, e))
        return false;
    if (!out->runtimes.count)
        return err_set(e, ERR_USAGE, "it lists no \"runtimes\"");
    list_extend(&out->known, &out->runtimes);
    return (builtin == json || add_known(runtimes, &out->known, e)) &&
           add_known(json_get(builtin, "other_drivers"), &out->known, e);
}

const struct runtime *catalog_runtime(const struct catalog *catalog, const char *name)
{
    LIST_EACH (const struct runtime, runtime, &catalog->runtimes)
        if (str_equal(runtime->name, name))
            return runtime;
    LIST_EACH (const struct runtime, addon, &catalog->addons)
        if (str_equal(addon->name, name))
            return addon;
    return NULL;
}

static void find_part(const struct catalog *catalog, const char *name, struct request *out)
{
    LIST_EACH (const struct runtime, addon, &catalog->addons) {
        struct strings parts = parts_offered(addon);
        LIST_EACH (const char, part, &parts)
            if (str_equal(name, str_format("%s-%s", addon->name, part))) {
                out->runtime = addon;
                list_add(&out->parts, part);
            }
    }
}

static bool unknown_name(const struct catalog *catalog, const char *name, struct err *e)
{
    struct strings names = str_split("auto", " ");
    LIST_EACH (const struct runtime, runtime, &catalog->runtimes)
        list_add(&names, runtime->name);
    LIST_EACH (const struct runtime, addon, &catalog->addons) {
        struct strings parts = parts_offered(addon);
        list_add(&names, str_equal(addon->name, BUILD_KIT) ? "none" : addon->name);
        LIST_EACH (const char, part, &parts)
            if (str_starts(name, addon->name) || str_equal(name, part))
                list_add(&names, str_format("%s-%s", addon->name, part));
    }
    err_set(e, ERR_USAGE, "unknown runtime '%s'%s", name, str_suggest(name, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}

bool catalog_request(const struct catalog *catalog, const char *word, struct request *out,
                     struct err *e)
{
    word = str_lower(word);
    const char *name = str_before(word, "@"), *at = strchr(word, '@');
    *out = (struct request){catalog_runtime(catalog, str_equal(name, "none") ? BUILD_KIT : name),
                            .version = at ? at + 1 : NULL};
    if (!out->runtime)
        find_part(catalog, name, out);
    if (str_equal(out->version, "latest") || str_equal(out->version, ""))
        out->version = NULL;
    if (out->version && !path_is_plain_name(out->version))
        return err_set(e, ERR_USAGE, "'%s' is not a version", out->version);
    if (str_equal(name, "auto"))
        return !out->version || err_set(e, ERR_USAGE, "auto takes no version; name a runtime");
    return out->runtime || unknown_name(catalog, name, e);
}

struct runtime_list catalog_auto(const struct catalog *catalog, const struct target *target)
{
    struct runtime_list order = {0};
    for (int rank = 1; rank <= LAST_AUTO_RANK; rank++) {
        LIST_EACH (const struct runtime, runtime, &catalog->runtimes) {
            const cJSON *own = traits_for_target(runtime->auto_rank, target);
            if (own && own->valueint == rank)
                list_add(&order, runtime);
        }
    }
    if (!order.count)
        list_add(&order, catalog->runtimes.items[0]);
    return order;
}

struct strings catalog_install_folders(const struct catalog *catalog, const struct target *target)
{
    struct strings folders = {0};
    LIST_EACH (const struct runtime, runtime, &catalog->known) {
        struct strings own = json_texts(traits_for_target(runtime->install_folders, target));
        list_extend(&folders, &own);
    }
    return str_unique(&folders);
}

const struct runtime *catalog_recognise(const struct catalog *catalog, const char *library)
{
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (runtime->library_mark && strstr(path_name(library), runtime->library_mark))
            return runtime;
    return NULL;
}

struct strings catalog_leaks(const struct runtime *runtime, const char *version)
{
    JSON_EACH (entry, runtime->leaks)
        if (str_glob(entry->string, version))
            return json_texts(entry);
    return (struct strings){0};
}

const char *catalog_hint(const struct runtime *runtime, int status)
{
    return json_text(runtime->hints, str_format("%d", status));
}

const char *catalog_known_bad(const struct runtime *runtime, const char *version)
{
    JSON_EACH (entry, runtime->known_bad)
        if (version && entry->string && version_extends(version, entry->string))
            return cJSON_GetStringValue(entry);
    return NULL;
}

struct release_list catalog_candidates(const struct request *request, const struct target *target)
{
    struct release_list found = {0};
    LIST_EACH (const struct release, release, &request->runtime->releases)
        if (str_equal(release->target, target->name) &&
            (!request->version || version_extends(release->version, request->version)) &&
            !catalog_known_bad(request->runtime, release->version))
            list_add(&found, release);
    return found;
}

const struct runtime *catalog_simulator(const struct catalog *catalog, const struct target *target)
{
    LIST_EACH (const struct runtime, runtime, &catalog->runtimes) {
        /* Look past a lock file: one that lacks this target must not leave --sanitize with no
         * simulator. */
        const struct request listed = {.runtime = runtime->unlocked ? runtime->unlocked : runtime};
        if (runtime->simulator.log_variable && catalog_candidates(&listed, target).count)
            return runtime;
    }
    return NULL;
}

const char *catalog_versions(const struct runtime *runtime, const struct target *target)
{
    struct strings versions = {0};
    struct release_list releases =
        catalog_candidates(&(struct request){.runtime = runtime}, target);
    LIST_EACH (const struct release, release, &releases)
        list_add(&versions, release->version);
    LIST_EACH (const struct recipe, recipe, &runtime->recipes)
        if (recipe->lookup.version && str_glob_any(&recipe->targets, target->name))
            list_add(&versions, recipe->lookup.version);
    versions = str_unique(&versions);
    return str_join(&versions, ", ");
}
