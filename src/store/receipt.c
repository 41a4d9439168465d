#include "store/receipt.h"

#include "base/path.h"
#include "os/fs.h"

#include <string.h>

enum { FORMAT = 1 };

const char *receipt_path(const char *root, const char *id)
{
    return path_join(root, str_format("receipts/%s.json", id));
}

const char *receipt_usual_tree(const char *root, const char *id)
{
    return path_join(root, path_join("runtimes", id));
}

bool receipt_may_divert_to(const char *id, const char *tree)
{
    return path_is_plain_name(id) && str_glob(str_format("**/diverted/%s-*", id), tree);
}

const char *receipt_text(const struct receipt *receipt)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", FORMAT);
    json_put(json, "runtime", receipt->release.runtime);
    json_put(json, "diverted_to", receipt->diverted ? receipt->tree : NULL);
    cJSON_AddItemToObject(json, "release", release_to_json(&receipt->release));
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    LIST_EACH (const struct tree_file, file, &receipt->files) {
        cJSON *item = json_append_object(files);
        json_put(item, "path", file->path);
        json_put(item, file->link ? "link" : "sha256", file->link ? file->link : file->sha256);
        if (!file->link)
            cJSON_AddNumberToObject(item, "size", (double)file->size);
    }
    return json_print(json);
}

static bool parse(const char *text, const char *id, struct receipt *out, struct err *e)
{
    cJSON *json = NULL;
    if (!json_parse_versioned(text, FORMAT, &json, e) ||
        !release_parse(json_get(json, "release"), json_text(json, "runtime"), &out->release, e))
        return false;
    const char *diverted = json_text(json, "diverted_to");
    out->diverted = diverted;
    out->tree = diverted ? diverted : receipt_usual_tree(out->root, id);
    if (!str_equal(release_id(&out->release), id) ||
        (diverted && !receipt_may_divert_to(id, diverted)))
        return err_set(e, ERR_INTEGRITY, "it describes another tree");
    JSON_EACH (item, json_get(json, "files")) {
        struct tree_file *file = MEM_NEW(struct tree_file);
        *file = (struct tree_file){json_text(item, "path"), json_text(item, "sha256"),
                                   json_text(item, "link"), json_size(item, "size")};
        if (!file->path || !path_is_confined(file->path))
            return err_set(e, ERR_INTEGRITY, "a file's path is not valid");
        list_add(&out->files, file);
    }
    return out->release.found || receipt_find(out, out->release.library) ||
           err_set(e, ERR_INTEGRITY, "it lists no driver");
}

bool receipt_read(const char *root, const char *id, struct receipt *out, struct err *e)
{
    *out = (struct receipt){.root = root};
    const char *path = receipt_path(root, id);
    struct buf text = {0};
    bool read = fs_read(path, &text, e);
    const char *content = buf_finish(&text);
    return read && (parse(content, id, out, e) || err_wrap(e, "cannot use %s", path));
}

static void foresee(struct receipt *receipt, const char *path)
{
    struct tree_file *file = MEM_NEW(struct tree_file);
    file->path = path;
    list_add(&receipt->files, file);
}

void receipt_foresee(struct receipt *receipt)
{
    LIST_EACH (const struct package, package, &receipt->release.packages)
        LIST_EACH (const struct member, member, &package->members)
            if (member->sha256)
                foresee(receipt, member->to);
    LIST_EACH (const struct derived, derived, &receipt->release.derived)
        if (receipt->release.untested)
            foresee(receipt, derived->from);
}

struct strings receipt_ids(const char *root)
{
    struct strings ids = {0}, names = fs_list(path_join(root, "receipts"));
    LIST_EACH (const char, name, &names)
        if (str_ends(name, ".json") && path_is_plain_name(name))
            list_add(&ids, str_slice(name, strlen(name) - strlen(".json")));
    return ids;
}

const char *receipt_find_unpacked(const struct receipt *receipt, const char *pattern)
{
    /* If both libx.so and libx.so.1 match, take the longer name. Skip links. */
    const char *best = NULL;
    LIST_EACH (const struct tree_file, file, &receipt->files)
        if (!file->link && str_glob(pattern, file->path) && !str_ends(file->path, ".py") &&
            (!best || strlen(file->path) > strlen(best)))
            best = file->path;
    return best;
}

const char *receipt_find(const struct receipt *receipt, const char *pattern)
{
    LIST_EACH (const struct derived, derived, &receipt->release.derived)
        if (str_equal(pattern, derived->to))
            return receipt_find_unpacked(receipt, derived->from) ? derived->to : NULL;
    return receipt_find_unpacked(receipt, pattern);
}

const char *receipt_library(const struct receipt *receipt)
{
    const char *pattern = receipt->release.library, *found = receipt_find(receipt, pattern);
    if (!found && receipt->release.found)
        return receipt->release.found;
    return path_join(receipt->tree, found ? found : pattern);
}

const char *receipt_loader(const struct receipt *receipt)
{
    const char *path = receipt_find_unpacked(receipt, LOADER_FOLDER "/*");
    LIST_EACH (const struct derived, derived, &receipt->release.derived)
        if (path_within(derived->to, LOADER_FOLDER))
            path = receipt_find(receipt, derived->to);
    return path ? path_join(receipt->tree, path) : NULL;
}

const char *receipt_vendors(const struct receipt *receipt)
{
    return path_join(receipt->tree, "vendors");
}

bool is_runtime_tree(const char *folder)
{
    struct strings icds = fs_list(receipt_vendors(&(struct receipt){.tree = folder}));
    return (icds.count == 1 && str_glob(icd_file_name("*"), icds.items[0])) ||
           fs_kind(path_join(folder, ADDON_MARK)) == FS_FILE;
}

const char *icd_file_name(const char *runtime)
{
    return str_format("ocl-setup-%s.icd", runtime);
}
