#include "report/lock.h"

enum { FORMAT = 1 };

cJSON *lock_to_json(const struct release_list *releases)
{
    cJSON *json = cJSON_CreateObject(), *array = NULL;
    cJSON_AddNumberToObject(json, "format", FORMAT);
    json_put(json, "kind", "lock");
    cJSON *runtimes = cJSON_AddArrayToObject(json, "runtimes");
    const char *name = NULL;
    LIST_EACH (const struct release, release, releases) {
        if (!str_equal(name, release->runtime)) {
            cJSON *item = json_append_object(runtimes);
            json_put(item, "name", name = release->runtime);
            array = cJSON_AddArrayToObject(item, "releases");
        }
        cJSON_AddItemToArray(array, release_to_json(release));
    }
    return json;
}

bool lock_parse(const cJSON *json, struct release_list *releases, struct err *e)
{
    *releases = (struct release_list){0};
    if (!cJSON_IsArray(json_get(json, "runtimes")))
        return err_set(e, ERR_INTEGRITY, "it has no \"runtimes\"");
    JSON_EACH (runtime, json_get(json, "runtimes")) {
        JSON_EACH (item, json_get(runtime, "releases")) {
            struct release *release = MEM_NEW(struct release);
            if (!release_parse(item, json_text(runtime, "name"), release, e))
                return false;
            if (release->found)
                return err_set(e, ERR_INTEGRITY, "it pins no packages for %s", release->runtime);
            list_add(releases, release);
        }
    }
    return true;
}

bool lock_apply(struct catalog *catalog, const struct release_list *releases,
                struct request_list *requests, struct err *e)
{
    struct runtime *runtime = NULL;
    LIST_EACH (const struct release, locked, releases) {
        struct release *release = MEM_COPY(locked);
        if (!runtime || !str_equal(runtime->name, release->runtime)) {
            runtime = (struct runtime *)catalog_runtime(catalog, release->runtime);
            if (!runtime) {
                err_set(e, ERR_USAGE, "it names the runtime %s, which this version does not know",
                        release->runtime);
                return err_fix(e, "use a newer ocl-setup");
            }
            if (!runtime->locked)
                runtime->unlocked = MEM_COPY(runtime);
            runtime->releases = (struct release_list){0};
            runtime->recipes = (struct recipe_list){0};
            runtime->known_bad = NULL;
            runtime->locked = true;
            struct request *request = MEM_NEW(struct request);
            request->runtime = runtime;
            list_add(requests, request);
        }
        release->addon = runtime->addon;
        list_add(&runtime->releases, release);
    }
    return true;
}
