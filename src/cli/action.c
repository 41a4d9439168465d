#include "cli/action.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/service.h"
#include "cli/action_inputs.h"
#include "cli/action_kernels.h"
#include "cli/action_parts.h"
#include "cli/publish.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

/* A runner downloads every remote action that a composite names, whatever its `if` says, and fails
 * the job if it cannot. So action.yml names this local one, and we put it in the workspace when the
 * cache is wanted. It removes itself. */
#define CACHE_ACTION ".ocl-setup-cache"

bool action_words(const char *step, struct strings *words, struct err *e)
{
    return action_inputs(str_equal(step, "prepare") ? "install" : step, words, e);
}

static bool copy_cache_action(struct err *e)
{
    const char *workspace = sys_env("GITHUB_WORKSPACE"), *action = sys_env("GITHUB_ACTION_PATH");
    if (!workspace || !action)
        return err_set(e, ERR_DISK, "the action's own files or the workspace are missing");
    const char *to = path_join(workspace, CACHE_ACTION);
    return writer_write_text((struct writer){0}, path_join(to, ".gitignore"), "*\n", e) &&
           fs_copy(path_join(action, "actions/lib/cache/action.yml"), path_join(to, "action.yml"),
                   false, e);
}

static const char *cache_key(const struct options *options)
{
    struct strings parts = {0};
    LIST_EACH (const struct request, request, &options->requests) {
        list_add(&parts, str_format("%s@%s", request->runtime ? request->runtime->name : "auto",
                                    request->version ? request->version : ""));
        list_extend(&parts, &request->parts);
    }
    if (!parts.count)
        list_add(&parts, "auto@");
    list_extend(&parts, &options->digests);
    list_add(&parts, options->build_kit ? BUILD_KIT : "");
    if (options->rules.sanitize)
        list_add(&parts, "sanitize");
    list_add(&parts, catalog_builtin());
    if (options->lock && fs_read_text(options->lock))
        list_add(&parts, fs_read_text(options->lock));
    return str_format("ocl-setup-%s-%.20s", sys_target()->name,
                      sha256_of_text(str_join(&parts, "\n")));
}

/* Sets the output that makes the next step restore or save the cache. */
static void ask_for_cache(const struct options *options, struct console *console,
                          const char *output)
{
    struct err e = {0};
    struct strings outputs = {0};
    if (copy_cache_action(&e))
        list_add(&outputs, str_format("%s=%s", output, sys_native_path(options->cache)));
    else
        say_warning(&console->events, "cannot use the cache: %s", e.message);
    publish(console, &outputs, NULL);
}

static int prepare(const struct options *options, struct console *console)
{
    struct strings outputs = {0};
    list_add(&outputs, str_format("cache-key=%s", cache_key(options)));
    struct err e = {0};
    if (options->kernel_cache &&
        !action_kernels_prepare(options->kernel_cache, cache_key(options), &outputs, &e))
        say_warning(&console->events, "the kernel cache will not be restored or saved: %s",
                    e.message);
    publish(console, &outputs, NULL);
    if (options->cache)
        ask_for_cache(options, console, "restore");
    return 0;
}

/* The job's record, or NULL if no install has started one. */
static const char *job_record(void)
{
    const char *folder = path_join(ci_job_folder(), RECORD_FOLDER);
    return rules_read(folder, &(struct rules){0}) ? folder : NULL;
}

/* Makes later calls of ocl-setup in this job use the same root, record and sources. Sources that
 * contain a password are not exported. */
static bool export_settings(const struct app *app, const struct options *options,
                            struct console *console, struct err *e)
{
    struct strings variables = {0}, sources = {0}, log = {0};
    LIST_EACH (const char, source, &options->from)
        list_add(&sources, strstr(source, "://") ? source : sys_native_path(fs_resolve(source)));
    const char *from = str_join(&sources, "\n");
    if (*from && !sys_env("OCL_SETUP_FROM") && str_equal(from, text_redact(from)))
        list_add(&variables, str_format("OCL_SETUP_FROM=%s", from));
    if (app->root)
        list_add(&variables, str_format("OCL_SETUP_ROOT=%s", sys_native_path(app->root)));
    if (job_record())
        list_add(&variables, str_format(RECORD_VARIABLE "=%s", job_record()));
    bool ok = ci_export(&variables, &log, e);
    console_commands(console, &log);
    return ok;
}

/* Adds the post step that judges the job. Without it, inputs such as `strict` would have no
 * effect. */
static bool ask_for_summary(struct console *console, struct err *e)
{
    const char *place = NULL;
    if (!job_record())
        return true;
    if (!action_part_place("summary", &(struct strings){0}, &place, e)) {
        err_wrap(e, "cannot add the step that judges the job when it ends");
        return err_fix(e, "run `ocl-setup install` and `ocl-setup summary` in steps of your own");
    }
    struct strings outputs = str_split(str_format("judge=%s", place), "");
    publish(console, &outputs, NULL);
    return true;
}

int action_run(const char *step, const struct command *command, struct app *app,
               const struct options *options, struct console *console)
{
    if (str_equal(step, "prepare"))
        return prepare(options, console);
    if (!str_equal(step, "install"))
        return command->run(app, options, console);
    struct err e = {0};
    /* If the restore step could not even start, it did not remove itself. */
    if (options->cache && sys_env("GITHUB_WORKSPACE"))
        fs_remove_tree(path_join(sys_env("GITHUB_WORKSPACE"), CACHE_ACTION), &e);
    if (options->kernel_cache)
        action_kernels_restored();
    bool restored = options->cache && fs_list(options->cache).count;
    int status = command->run(app, options, console);
    if (status)
        return status;
    if ((!options->no_export && !export_settings(app, options, console, &e)) ||
        !ask_for_summary(console, &e))
        return console_finish(console, NULL, &e);
    if (options->cache && !restored && fs_list(options->cache).count)
        ask_for_cache(options, console, "save");
    return 0;
}
