#include "cli/action_kernels.h"

#include "app/kernel_cache.h"
#include "apply/kernel_cache.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "store/kernels.h"

#include <string.h>

#define LAST_STEP_ACTION ".ocl-setup-kernels"
#define PIN_MARK "actions/cache/restore@"
enum { SAVE_SECONDS = 900 };

bool action_copy_part(const char *part, const char *name, struct err *e)
{
    const char *workspace = sys_env("GITHUB_WORKSPACE"), *action = sys_env("GITHUB_ACTION_PATH");
    const char *from = action ? str_format("%s/actions/lib/%s", action, part) : NULL;
    struct strings files = from ? fs_list(from) : (struct strings){0};
    if (!workspace || !files.count)
        return err_set(e, ERR_DISK, "the action's own files or the workspace are missing");
    const char *to = path_join(workspace, name);
    if (!writer_write_text((struct writer){0}, path_join(to, ".gitignore"), "*\n", e))
        return false;
    LIST_EACH (const char, file, &files)
        if (!fs_copy(path_join(from, file), path_join(to, file), false, e))
            return false;
    return true;
}

static const char *note_path(void)
{
    return path_join(ci_job_folder(), "kernel-cache.json");
}

static bool write_note(const cJSON *note, struct err *e)
{
    return writer_write_text((struct writer){0}, note_path(), json_print(note), e);
}

bool action_kernels_prepare(const char *named, const char *key, struct strings *outputs,
                            struct err *e)
{
    const struct cache_goal *goal = NULL;
    if (!app_cache_goal(named, &goal, e) || !action_copy_part("kernels", LAST_STEP_ACTION, e))
        return false;
    const char *folder = path_join(goal->folder, KERNELS_FOLDER), *job = sys_env("GITHUB_JOB");
    const char *any_cpu = str_format("%s-kernels-%s-", key, job ? job : "");
    const char *this_cpu = str_format("%s%.8s-", any_cpu, sha256_of_text(goal->cpu_facts));
    /* A saved cache never changes, so each job has a key of its own. */
    const char *own = str_format(
        "%s%.16s", this_cpu,
        sha256_of_text(str_format("%s %f %lu", ci_job_marker(), sys_seconds(), sys_process())));
    cJSON *note = cJSON_CreateObject();
    cJSON_AddNumberToObject(note, "format", 1);
    cJSON_AddNumberToObject(note, "limit", (double)goal->limit);
    json_put(note, "folder", folder);
    json_put(note, "key", own);
    json_put(note, "action", fs_resolve(sys_env("GITHUB_ACTION_PATH")));
    list_add(outputs, str_format("kernels=%s", sys_native_path(folder)));
    list_add(outputs, str_format("kernels-key=%s", own));
    list_add(outputs, str_format("kernels-keys=%s\n%s", this_cpu, any_cpu));
    return write_note(note, e);
}

static uint64_t tidy(const cJSON *note, struct events *events)
{
    return kernel_cache_close(json_text(note, "folder"), NULL, json_size(note, "limit"), events);
}

void action_kernels_restored(struct events *events)
{
    cJSON *note = NULL;
    struct err e = {0};
    if (json_file_read(note_path(), 1, &note, &e)) {
        cJSON_AddNumberToObject(note, "size", (double)tidy(note, events));
        write_note(note, &e);
    }
}

/* actions/cache has no last step that runs after a failure, so we run the script of its `save`. The
 * runner has put it near our own action, for the step that restored the folder. */
static const char *find_saver(const char *action)
{
    const char *text = fs_read_text(path_join(action, "actions/lib/cache/action.yml"));
    const char *mark = text ? strstr(text, PIN_MARK) : NULL;
    const char *pin = mark ? str_before(mark + strlen(PIN_MARK), " \r\n") : NULL;
    struct strings layouts = str_split("actions/cache/ actions-cache-restore@ actions-cache@", " ");
    const char *up = action;
    /* Ours is at OWNER/NAME/VERSION, or under act one folder down. */
    for (int levels = 3; pin && levels; levels--) {
        up = path_parent(up);
        LIST_EACH (const char, layout, &layouts) {
            const char *script = str_format("%s/%s%s/dist/save-only/index.js", up, layout, pin);
            if (fs_kind_followed(script) == FS_FILE)
                return script;
        }
    }
    return NULL;
}

static bool save(const char *node, struct events *events, struct err *e)
{
    cJSON *note = NULL;
    if (!json_file_read(note_path(), 1, &note, e))
        return false;
    const char *script = find_saver(json_text(note, "action"));
    if (tidy(note, events) == json_size(note, "size")) {
        say_step(events, "The kernel cache has nothing new to save.");
        return true;
    }
    if (!script)
        return err_set(e, ERR_DISK, "this runner has no copy of actions/cache");
    struct proc proc = {.timeout = SAVE_SECONDS};
    proc_args(&proc, node, script, NULL);
    list_add(&proc.env, str_format("INPUT_PATH=%s", sys_native_path(json_text(note, "folder"))));
    list_add(&proc.env, str_format("INPUT_KEY=%s", json_text(note, "key")));
    if (!proc_run(&proc, e))
        return false;
    say_step(events, "%s", proc.log);
    return !proc.status || err_set(e, ERR_DOWNLOAD, "actions/cache failed");
}

void action_kernels_save(const char *node, struct events *events)
{
    struct err e = {0};
    if (ci_job_folder() && !save(node, events, &e))
        say_warning(events, "the kernel cache was not saved: %s", e.message);
}
