#include "report/stored.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/sys.h"
#include "unpack/zip_text.h"

#include <string.h>

enum { FORMAT = 1, NAMES_SHOWN = 20 };

static const cJSON *part_of(const cJSON *json, const char *kind)
{
    const cJSON *part =
        str_equal(kind, "lock") && json_get(json, "lock") ? json_get(json, "lock") : json;
    return str_equal(json_text(part, "kind"), kind) ? part : NULL;
}

static bool read_zipped(const char *zip, const char *member, const char *kind, cJSON **out,
                        struct err *e)
{
    struct zipped_list files = {0}, fitting = {0}, failed = {0};
    if (!zip_read_json(zip, JSON_SIZE_LIMIT, &files, e))
        return err_wrap(e, "cannot use %s", zip);
    LIST_EACH (const struct zipped, file, &files) {
        const cJSON *json = !*member || str_equal(file->name, member)
                                ? json_parse(file->text, &(struct err){0})
                                : NULL;
        if (part_of(json, kind))
            list_add(&fitting, file);
        if (part_of(json, kind) && cJSON_IsFalse(json_get(json_get(json, "cell"), "ok")))
            list_add(&failed, file);
    }
    const struct zipped_list *chosen = failed.count ? &failed : &fitting;
    if (chosen->count == 1)
        return json_parse_versioned(chosen->items[0]->text, FORMAT, out, e) ||
               err_wrap(e, "cannot use %s", path_join(zip, chosen->items[0]->name));
    if (!chosen->count)
        return err_set(e, ERR_USAGE, "%s holds no %s%s%s", zip, kind, *member ? " named " : "",
                       member);
    struct strings names = {0};
    for (size_t i = 0; i < chosen->count && i < NAMES_SHOWN; i++)
        list_add(&names, chosen->items[i]->name);
    err_set(e, ERR_USAGE, "%s holds %zu %ss%s: %s", zip, chosen->count, kind,
            failed.count ? " of failed cells" : "", str_join(&names, ", "));
    return err_fix(e, "name one, as in %s", path_join(zip, chosen->items[0]->name));
}

bool stored_read(const char *path, const char *kind, const cJSON **out, struct err *e)
{
    const char *given = sys_target()->drive_letters ? str_replace(path, "\\", "/") : path,
               *zip = given;
    while (fs_kind_followed(zip) == FS_MISSING && strchr(zip, '/') &&
           !str_equal(zip, path_parent(zip)))
        zip = path_parent(zip);
    const char *member =
        str_starts(given, zip) ? given + strlen(zip) + strspn(given + strlen(zip), "/") : "";
    cJSON *json = NULL;
    if (!(zip_is_one(zip) ? read_zipped(zip, member, kind, &json, e)
                          : json_file_read(path, FORMAT, &json, e))) {
        e->kind = e->kind == ERR_DISK ? ERR_USAGE : e->kind;
        return false;
    }
    if ((*out = part_of(json, kind)))
        return true;
    err_set(e, ERR_USAGE, "%s is not a %s", path, kind);
    return err_fix(e, "make one with `ocl-setup %s -o FILE`", kind);
}
