#include "cli/action_parts.h"

#include "base/json.h"
#include "base/path.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/writer.h"

#include <string.h>

#define MANIFEST "action.yml"

const char *action_part_scripts(const char *part)
{
    return str_format("%s/actions/%s", ci_job_folder(), part);
}

/* The text is quoted for YAML, and escaped so that the runner sees no expression in it. */
void action_part_fill(struct strings *blanks, const char *word, const char *text)
{
    list_add(blanks, word);
    list_add(blanks,
             str_trim(json_print(cJSON_CreateString(str_replace(text, "${{", "${{ '${{' }}")))));
}

/* The relative path from `from` to `to`. The runner needs a script's path relative to its
 * action. */
static const char *way_to(const char *to, const char *from)
{
    struct buf way = {0};
    for (; !path_within(to, from) && !str_equal(from, path_parent(from)); from = path_parent(from))
        buf_adds(&way, "../");
    if (!path_within(to, from))
        return to;
    buf_adds(&way, to + strlen(from) + (to[strlen(from)] == '/'));
    return buf_finish(&way);
}

static bool write_text(const char *path, const char *text, struct err *e)
{
    return writer_write_text((struct writer){0}, path, text, e);
}

struct copy {
    const char *part, *from;
    const char *here; /* the copy's path from the workspace */
    const struct strings *blanks;
};

static bool copy_manifest(const struct copy *copy, const char *name, struct err *e)
{
    const char *text = fs_read_text(path_join(copy->from, name)),
               *scripts = fs_resolve(action_part_scripts(copy->part)),
               *to = fs_resolve(
                   str_format("%s/%s/%s", sys_env("GITHUB_WORKSPACE"), copy->here, name));
    struct strings blanks = {0}, names = fs_list(scripts);
    if (!text)
        return err_set(e, ERR_DISK, "the action's own files are missing");
    LIST_EACH (const char, script, &names)
        action_part_fill(&blanks, str_format("__SCRIPTS__/%s", script),
                         path_join(way_to(scripts, path_parent(to)), script));
    list_extend(&blanks, copy->blanks);
    text = str_replace(text, "__HERE__", copy->here);
    for (size_t i = 0; i < blanks.count; i += 2)
        text = str_replace(text, blanks.items[i], blanks.items[i + 1]);
    return write_text(to, text, e);
}

static bool copy_manifests(const struct copy *copy, struct err *e)
{
    struct strings names = fs_list(copy->from);
    LIST_EACH (const char, name, &names)
        if (fs_kind(path_join(copy->from, name)) == FS_FOLDER &&
            !copy_manifest(copy, path_join(name, MANIFEST), e))
            return false;
    return copy_manifest(copy, MANIFEST, e) &&
           write_text(str_format("%s/%s/.gitignore", sys_env("GITHUB_WORKSPACE"), copy->here),
                      "*\n", e);
}

bool action_part_place(const char *part, const struct strings *blanks, const char **place,
                       struct err *e)
{
    if (!sys_env("GITHUB_WORKSPACE") || !sys_env("GITHUB_ACTION_PATH"))
        return err_set(e, ERR_DISK, "the action's own files or the workspace are missing");
    const char *from = str_format("%s/actions/lib/%s", sys_env("GITHUB_ACTION_PATH"), part);
    struct strings names = fs_list(from);
    if (!fs_make_folders(action_part_scripts(part), e))
        return false;
    LIST_EACH (const char, name, &names)
        if (str_ends(name, ".js") &&
            !fs_copy(path_join(from, name), path_join(action_part_scripts(part), name), false, e))
            return false;
    const struct copy inside = {part, from, str_format(".ocl-setup-%s", part), blanks},
                      beside = {part, from, path_join("..", inside.here), blanks};
    /* act finds a local action only inside the workspace. That is safe there, since act does not
     * read the manifest again for the post step. */
    bool is_beside = !sys_env("ACT") && copy_manifests(&beside, &(struct err){0});
    *place = is_beside ? "beside" : "inside";
    return is_beside || copy_manifests(&inside, e);
}
