#include "catalog/release.h"

#include "base/path.h"

#include <string.h>

/* Bounds the cost of parsing, which checks each member against each span. */
enum { SPAN_LIMIT = 1000 };

static const char *const ORIGINS[] = {"wheel", "conda", "apt", "archive", "found"};

static const char *const DERIVED_KINDS[] = {
    "patch", "front", "text", "link", "import_library", "wrapper", "level_zero_driver"};

const char *origin_name(enum origin origin)
{
    return ORIGINS[origin];
}

bool origin_parse(const char *name, enum origin *out)
{
    for (size_t i = 0; i < COUNT(ORIGINS); i++) {
        if (str_equal(name, ORIGINS[i])) {
            *out = (enum origin)i;
            return true;
        }
    }
    return false;
}

bool sha256_is_valid(const char *hex)
{
    return hex && strlen(hex) == 64 && strspn(hex, "0123456789abcdef") == 64;
}

static bool bad_field(struct err *e, const char *name)
{
    return err_set(e, ERR_INTEGRITY, "\"%s\" is missing or not valid", name);
}

static bool get_checked(const cJSON *json, const char *key, bool (*valid)(const char *),
                        const char **out, struct err *e)
{
    *out = json_text(json, key);
    return (*out && valid(*out)) || bad_field(e, key);
}

static bool is_destination(const char *to)
{
    return !*to || path_is_confined(str_ends(to, "/") ? path_join(to, "name") : to);
}

/* A package's version reaches a client's command line, so it must not look like an option. */
static bool is_word(const char *text)
{
    return *text && *text != '-' && !strpbrk(text, " \t\r\n/");
}

bool members_parse(const cJSON *array, struct member_list *out, struct err *e)
{
    JSON_EACH (item, array) {
        struct member *member = MEM_NEW(struct member);
        if (!get_checked(item, "from", path_is_confined, &member->from, e) ||
            !get_checked(item, "to", is_destination, &member->to, e))
            return false;
        member->sha256 = json_text(item, "sha256");
        member->size = json_size(item, "size");
        member->offset = json_size(item, "offset");
        member->packed = json_size(item, "packed");
        member->stored = json_flag(item, "stored");
        list_add(out, member);
    }
    return true;
}

static bool spans_parse(const cJSON *array, struct package *out, struct err *e)
{
    JSON_EACH (item, array) {
        struct span *span = MEM_NEW(struct span);
        *span = (struct span){json_size(item, "offset"), json_size(item, "size"),
                              json_text(item, "sha256")};
        if (!span->size || !sha256_is_valid(span->sha256))
            return bad_field(e, "spans");
        if (out->spans.count == SPAN_LIMIT)
            return err_set(e, ERR_INTEGRITY, "it is over the limit of %d spans", SPAN_LIMIT);
        list_add(&out->spans, span);
    }
    LIST_EACH (const struct member, member, &out->members) {
        size_t holders = 0;
        LIST_EACH (const struct span, span, &out->spans)
            holders += span_holds(span, member);
        if (out->spans.count && (holders != 1 || !member->sha256 || !path_is_confined(member->to)))
            return bad_field(e, "spans");
    }
    return true;
}

static bool package_parse(const cJSON *json, struct package *out, struct err *e)
{
    out->size = json_size(json, "size");
    out->url = json_text(json, "url");
    out->supplies = json_text(json, "supplies");
    out->parts = json_texts(json_get(json, "parts"));
    LIST_EACH (const char, part, &out->parts)
        if (!path_is_plain_name(part))
            return bad_field(e, "parts");
    return get_checked(json, "name", path_is_plain_name, &out->name, e) &&
           get_checked(json, "version", is_word, &out->version, e) &&
           (!json_get(json, "build") || get_checked(json, "build", is_word, &out->build, e)) &&
           get_checked(json, "file", is_word, &out->file, e) &&
           (path_is_confined(out->file) || bad_field(e, "file")) &&
           get_checked(json, "sha256", sha256_is_valid, &out->sha256, e) &&
           members_parse(json_get(json, "members"), &out->members, e) &&
           spans_parse(json_get(json, "spans"), out, e);
}

static bool derived_parse(const cJSON *json, struct derived *out, struct err *e)
{
    while (!str_equal(json_text(json, "kind"), DERIVED_KINDS[out->kind]))
        if (++out->kind == COUNT(DERIVED_KINDS))
            return bad_field(e, "kind");
    out->text = json_text(json, "text");
    if ((out->kind == DERIVED_TEXT && !out->text) ||
        (out->kind == DERIVED_LINK && (!out->text || !path_is_plain_name(out->text))))
        return bad_field(e, "text");
    if (out->kind == DERIVED_WRAPPER &&
        (!get_checked(json, "files", path_is_confined, &out->files, e) ||
         (json_get(json, "header") &&
          !get_checked(json, "header", path_is_confined, &out->header, e))))
        return false;
    out->prefix = json_flag(json, "prefix");
    out->by_name = json_flag(json, "by_name");
    out->machine = json_texts(json_get(json, "machine"));
    out->isolate = json_texts(json_get(json, "isolate"));
    out->rename = json_get(json, "rename");
    JSON_EACH (name, out->rename)
        if (!name->string || !*name->string || !cJSON_IsString(name) ||
            strlen(name->string) != strlen(name->valuestring))
            return bad_field(e, "rename");
    return get_checked(json, "from", path_is_confined, &out->from, e) &&
           get_checked(json, "to", path_is_confined, &out->to, e);
}

static bool derived_list_parse(const cJSON *json, struct derived_list *out, struct err *e)
{
    *out = (struct derived_list){0};
    JSON_EACH (item, json_get(json, "derived")) {
        struct derived *derived = MEM_NEW(struct derived);
        if (!derived_parse(item, derived, e))
            return false;
        list_add(out, derived);
    }
    return true;
}

static const cJSON *host_of(const cJSON *json)
{
    return cJSON_IsObject(json_get(json, "host")) ? json_get(json, "host") : NULL;
}

static bool old_hosts_parse(const cJSON *json, struct release *release, struct err *e)
{
    if (!json)
        return true;
    struct release *other = MEM_COPY(release);
    other->host = host_of(json);
    other->packages = (struct package_list){0};
    /* An old machine has the library that this package supplies, but in too old a version. So it
     * always needs the package. */
    LIST_EACH (const struct package, listed, &release->packages) {
        struct package *package = MEM_COPY(listed);
        if (package->supplies && json_get(release->host, package->supplies))
            package->supplies = NULL;
        list_add(&other->packages, package);
    }
    release->for_old_hosts = other;
    return derived_list_parse(json, &other->derived, e);
}

bool release_parse(const cJSON *json, const char *runtime, struct release *out, struct err *e)
{
    *out = (struct release){
        .runtime = runtime,
        .untested = json_flag(json, "untested"),
        .addon = json_flag(json, "addon"),
        .packages_target = json_text(json, "packages_target"),
        .licence_path = json_text(json, "licence_path"),
        .corrections = json_texts(json_get(json, "corrections")),
        .host = host_of(json),
    };
    if (!runtime || !path_is_plain_name(runtime))
        return bad_field(e, "name");
    if (!origin_parse(json_text(json, "origin"), &out->origin))
        return bad_field(e, "origin");
    if (out->origin == ORIGIN_FOUND) {
        out->found = json_text(json, "found");
        out->search_folders = json_texts(json_get(json, "search_folders"));
    }
    if (!get_checked(json, "version", path_is_plain_name, &out->version, e) ||
        !get_checked(json, "target", path_is_plain_name, &out->target, e) ||
        !get_checked(json, "library", path_is_confined, &out->library, e))
        return false;
    JSON_EACH (item, json_get(json, "packages")) {
        struct package *package = MEM_NEW(struct package);
        if (!package_parse(item, package, e))
            return err_wrap(e, "package %zu", out->packages.count + 1);
        list_add(&out->packages, package);
    }
    return derived_list_parse(json, &out->derived, e) &&
           old_hosts_parse(json_get(json, "for_old_hosts"), out, e) &&
           (out->packages.count || out->found || bad_field(e, "packages"));
}

static void put_digest(cJSON *json, uint64_t size, const char *sha256)
{
    if (!sha256)
        return;
    cJSON_AddNumberToObject(json, "size", (double)size);
    json_put(json, "sha256", sha256);
}

static void package_to_json(const struct package *package, cJSON *json)
{
    json_put(json, "name", package->name);
    json_put(json, "version", package->version);
    if (package->build)
        json_put(json, "build", package->build);
    if (package->supplies)
        json_put(json, "supplies", package->supplies);
    if (package->parts.count)
        json_put_texts(json, "parts", &package->parts);
    json_put(json, "file", package->file);
    if (package->url)
        json_put(json, "url", package->url);
    put_digest(json, package->size, package->sha256);
    cJSON *members = cJSON_AddArrayToObject(json, "members");
    LIST_EACH (const struct member, member, &package->members) {
        cJSON *item = json_append_object(members);
        json_put(item, "from", member->from);
        json_put(item, "to", member->to);
        put_digest(item, member->size, member->sha256);
        if (!package->spans.count)
            continue;
        cJSON_AddNumberToObject(item, "offset", (double)member->offset);
        cJSON_AddNumberToObject(item, "packed", (double)member->packed);
        if (member->stored)
            cJSON_AddTrueToObject(item, "stored");
    }
    cJSON *spans = package->spans.count ? cJSON_AddArrayToObject(json, "spans") : NULL;
    LIST_EACH (const struct span, span, &package->spans) {
        cJSON *item = json_append_object(spans);
        cJSON_AddNumberToObject(item, "offset", (double)span->offset);
        put_digest(item, span->size, span->sha256);
    }
}

static void put_host_and_derived(const struct release *release, cJSON *json)
{
    if (release->host)
        cJSON_AddItemToObject(json, "host", cJSON_Duplicate(release->host, true));
    cJSON *array = cJSON_AddArrayToObject(json, "derived");
    LIST_EACH (const struct derived, derived, &release->derived) {
        cJSON *item = json_append_object(array);
        json_put(item, "kind", DERIVED_KINDS[derived->kind]);
        json_put(item, "from", derived->from);
        json_put(item, "to", derived->to);
        if (derived->text)
            json_put(item, "text", derived->text);
        if (derived->files)
            json_put(item, "files", derived->files);
        if (derived->header)
            json_put(item, "header", derived->header);
        if (derived->prefix)
            cJSON_AddTrueToObject(item, "prefix");
        if (derived->by_name)
            cJSON_AddTrueToObject(item, "by_name");
        if (derived->machine.count)
            json_put_texts(item, "machine", &derived->machine);
        if (derived->isolate.count)
            json_put_texts(item, "isolate", &derived->isolate);
        if (derived->rename)
            cJSON_AddItemToObject(item, "rename", cJSON_Duplicate(derived->rename, true));
    }
}

cJSON *release_to_json(const struct release *release)
{
    cJSON *json = cJSON_CreateObject();
    json_put(json, "version", release->version);
    json_put(json, "target", release->target);
    json_put(json, "origin", origin_name(release->origin));
    cJSON_AddBoolToObject(json, "untested", release->untested);
    if (release->found) {
        json_put(json, "found", release->found);
        json_put_texts(json, "search_folders", &release->search_folders);
    }
    if (release->addon)
        cJSON_AddTrueToObject(json, "addon");
    if (release->packages_target)
        json_put(json, "packages_target", release->packages_target);
    json_put(json, "library", release->library);
    json_put(json, "licence_path", release->licence_path);
    put_host_and_derived(release, json);
    if (release->corrections.count)
        json_put_texts(json, "corrections", &release->corrections);
    if (release->for_old_hosts)
        put_host_and_derived(release->for_old_hosts,
                             cJSON_AddObjectToObject(json, "for_old_hosts"));
    cJSON *array = cJSON_AddArrayToObject(json, "packages");
    LIST_EACH (const struct package, package, &release->packages)
        package_to_json(package, json_append_object(array));
    return json;
}

const struct target *release_packages_target(const struct release *release)
{
    return target_or_unknown(release->packages_target ? release->packages_target : release->target);
}

enum origin release_package_origin(const struct release *release, const struct package *package)
{
    return release->origin == ORIGIN_CONDA && str_ends(package->file, ".whl") ? ORIGIN_WHEEL
                                                                              : release->origin;
}

const char *release_own_version(const struct release *release)
{
    const char *version = release->version,
               *mark = release->found ? strstr(version, "found.") : NULL;
    return mark ? str_slice(version, (size_t)(mark - version) - (mark > version)) : version;
}

bool release_within(const struct release *some, const struct release *all)
{
    LIST_EACH (const struct package, package, &some->packages) {
        bool listed = false;
        LIST_EACH (const struct package, other, &all->packages)
            listed |= str_equal(package->sha256, other->sha256);
        if (!listed)
            return false;
    }
    return some->origin == all->origin;
}

bool release_derives_more(const struct release *newer, const struct release *old)
{
    struct strings made = {0};
    bool more = false;
    LIST_EACH (const struct derived, derived, &old->derived)
        list_add(&made, derived->to);
    LIST_EACH (const struct derived, derived, &newer->derived)
        more |= !str_listed(&made, derived->to);
    return more && newer->origin == old->origin && str_equal(newer->version, old->version);
}

char *release_id(const struct release *release)
{
    return str_format("%s-%s", release->runtime, release->version);
}
