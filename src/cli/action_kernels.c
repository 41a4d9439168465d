#include "cli/action_kernels.h"

#include "app/kernel_cache.h"
#include "ci/service.h"
#include "cli/action_parts.h"
#include "host/cpu.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

#define PART "kernels"

static const char *own_file(const char *name)
{
    return path_join(action_part_scripts(PART), name);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool write_note(const cJSON *note, struct err *e)
{
    return writer_write_text((struct writer){0}, own_file("note.json"), json_print(note), e);
}

/* Each leg of a matrix restores its own newest cache, or else another leg's. The key includes the
 * CPU, since a cache from another CPU would have no hits. A saved cache cannot be changed, so each
 * job saves under a new key. */
static const char *add_keys(const char *request, struct strings *blanks)
{
    struct cpu cpu = host_cpu();
    const char *any_leg =
        str_format("%s-kernels-%s-%.8s-", request, or_empty(sys_env("GITHUB_JOB")),
                   sha256_of_text(str_format("%s %s", cpu.model, str_join(&cpu.features, " "))));
    const char *this_leg =
        str_format("%s%.12s-", any_leg,
                   sha256_of_text(str_format("%s\n%s", or_empty(sys_env("GITHUB_WORKFLOW")),
                                             or_empty(sys_env("OCL_SETUP_KERNELS_KEY")))));
    const char *own = str_format(
        "%s%.16s", this_leg,
        sha256_of_text(str_format("%s %f %lu", ci_job_marker(), sys_seconds(), sys_process())));
    action_part_fill(blanks, "__KEY__", own);
    action_part_fill(blanks, "__RESTORE_KEYS__", str_format("%s\n%s", this_leg, any_leg));
    return own;
}

bool action_kernels_prepare(const char *named, const char *key, struct strings *outputs,
                            struct err *e)
{
    const struct layer_cache *cache = NULL;
    struct strings blanks = {0};
    if (!sys_env("GITHUB_WORKSPACE") || !ci_job_folder())
        return err_set(e, ERR_DISK, "the job has no workspace");
    if (!app_cache_goal(named, &cache, e))
        return false;
    const char *folder = path_join(cache->folder, KERNELS_FOLDER);
    cJSON *note = cJSON_CreateObject();
    cJSON_AddNumberToObject(note, "format", 1);
    /* A second use of the action in one job shares this note, and so cannot tell what is new. */
    cJSON_AddBoolToObject(note, "is_first", fs_kind(own_file("note.json")) == FS_MISSING);
    json_put(note, "folder", folder);
    json_put(note, "key", add_keys(key, &blanks));
    action_part_fill(&blanks, "__NODE_OPTIONS__",
                     str_format("%s --require %s", or_empty(sys_env("NODE_OPTIONS")),
                                str_trim(json_print(cJSON_CreateString(own_file("where.js"))))));
    action_part_fill(&blanks, "__PATH__", sys_native_path(folder));
    const char *place = NULL;
    if (!write_note(note, e) || !action_part_place(PART, &blanks, &place, e))
        return false;
    list_add(outputs, str_format("kernels=%s", place));
    return true;
}

static const char *state_of(const char *folder)
{
    const char *tally = path_join(folder, KERNELS_TALLY);
    return str_format("%llu %llu", (unsigned long long)fs_size(tally),
                      (unsigned long long)fs_changed_at(tally));
}

void action_kernels_restored(void)
{
    cJSON *note = NULL;
    struct err e = {0};
    if (json_file_read(own_file("note.json"), 1, &note, &e) && json_flag(note, "is_first")) {
        json_put(note, "restored", state_of(json_text(note, "folder")));
        write_note(note, &e);
    }
}

/* The program that the manifest of actions/cache/save names, or NULL. */
static const char *find_saver(void)
{
    const char *restorer = fs_read_text(own_file("where.txt"));
    if (!restorer)
        return NULL;
    for (const char *up = fs_resolve(restorer); !str_equal(up, path_parent(up));
         up = path_parent(up)) {
        const char *manifest = fs_read_text(path_join(up, "save/action.yml"));
        const char *runs = manifest ? strstr(manifest, "runs") : NULL;
        const char *name = runs ? strstr(runs, "main") : NULL;
        if (!name)
            continue;
        name += strlen("main");
        return str_format("%s/save/%s", up, str_before(name + strspn(name, "\"': "), "\"'\r\n"));
    }
    return NULL;
}

/* The saver prints straight to the runner, so that its masking commands and warnings arrive. */
static bool save(const char *node, const cJSON *note, struct err *e)
{
    const char *saver = find_saver();
    struct proc proc = {0};
    int status = 0;
    if (!saver)
        return err_set(e, ERR_DISK, "actions/cache has not run");
    proc_args(&proc, node, saver, NULL);
    list_add(&proc.env, str_format("INPUT_PATH=%s", sys_native_path(json_text(note, "folder"))));
    list_add(&proc.env, str_format("INPUT_KEY=%s", json_text(note, "key")));
    return proc_hand_over(&proc, &status, e) &&
           (!status || err_set(e, ERR_DOWNLOAD, "actions/cache failed"));
}

static bool end(const char *node, struct events *events, struct err *e)
{
    cJSON *note = NULL;
    if (!json_file_read(own_file("note.json"), 1, &note, e))
        return false;
    const char *folder = json_text(note, "folder");
    if (!str_equal(state_of(folder), json_text(note, "restored")))
        return !node || save(node, note, e);
    say_step(events, "The kernel cache has nothing new to save.");
    /* actions/cache uploads the folder if it exists, so remove it, unless it is the user's own. */
    return node || !path_within(folder, fs_resolve(ci_job_folder())) || fs_remove_tree(folder, e);
}

void action_kernels_end(const char *node, struct events *events)
{
    struct err e = {0};
    if (ci_job_folder() && !end(node, events, &e))
        say_warning(events, "the kernel cache was not saved: %s", e.message);
}
