#include "ci/service.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/systems.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

/* GitHub cuts an annotation at 4096 characters, and the fix comes last. */
enum { LONGEST_CAUSE = 3000 };

static const char *value_of(const char *variable)
{
    return variable ? sys_env(variable) : NULL;
}

/* The current system's row. Outside CI, it is a row with no facilities. */
static const struct ci_system *current(void)
{
    static const struct ci_system NONE = {0};
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems)
        if (system->is_active ? system->is_active() : sys_env(system->marker) != NULL)
            return system;
    return &NONE;
}

bool ci_detected(void)
{
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems) {
        const char *value = sys_env(system->marker);
        if (value && !str_equal(value, "0") && !str_equal(str_lower(value), "false"))
            return true;
    }
    return false;
}

bool ci_is_single_use(void)
{
    struct strings variables = sys_environment();
    return current()->single_use && str_listed(&variables, current()->single_use);
}

const char *ci_passes_variables(void)
{
    const struct ci_system *system = current();
    const char *file = system->variables.file_variable;
    bool open = system->variables.format && (!file || sys_env(file));
    return open && !system->exports_between_stages ? system->name : NULL;
}

struct strings ci_result_file_variables(void)
{
    struct strings names = {0};
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems) {
        if (system->outputs.file_variable)
            list_add(&names, system->outputs.file_variable);
        if (system->summary_variable)
            list_add(&names, system->summary_variable);
    }
    return names;
}

static bool append(const char *variable, const char *text, struct err *e)
{
    return !sys_env(variable) || fs_append(sys_env(variable), text, e);
}

static bool send_to(const struct ci_channel *channel, const struct strings *variables,
                    struct strings *log, struct err *e)
{
    const char *text = NULL;
    if (!channel->format)
        return true;
    if (!shell_format(channel->format, variables, &text, e))
        return false;
    if (channel->file_variable)
        return append(channel->file_variable, text, e);
    list_add(log, text);
    return true;
}

bool ci_export(const struct strings *variables, struct strings *log, struct err *e)
{
    /* Export only the folder that was added to PATH. Exporting the whole value would undo what the
     * step's other commands add. */
    const char *rest = current()->path.format && sys_env("PATH")
                           ? str_format("%s%s", sys_target()->list_separator, sys_env("PATH"))
                           : NULL;
    struct strings others = {0};
    LIST_EACH (const char, variable, variables) {
        if (!rest || !str_starts(variable, "PATH=") || !str_ends(variable, rest))
            list_add(&others, variable);
        else if (!ci_add_to_path(str_slice(variable, strlen(variable) - strlen(rest)) +
                                     strlen("PATH="),
                                 log, e))
            return false;
    }
    return send_to(&current()->variables, &others, log, e);
}

bool ci_add_to_path(const char *folder, struct strings *log, struct err *e)
{
    folder = sys_native_path(folder);
    if (strpbrk(folder, "\r\n"))
        return err_set(e, ERR_USAGE, "a folder with a line break cannot join PATH: %s", folder);
    struct strings addition = {0};
    list_add(&addition, str_format("PATH=%s", folder));
    return send_to(&current()->path, &addition, log, e);
}

bool ci_set_outputs(const struct strings *outputs, struct strings *log, struct err *e)
{
    return send_to(&current()->outputs, outputs, log, e);
}

bool ci_add_summary(const char *markdown, struct strings *log, struct err *e)
{
    const struct ci_system *system = current();
    if (system->summary_variable)
        return append(system->summary_variable, markdown, e);
    if (!system->upload_summary || !ci_job_folder())
        return true;
    const char *path = str_format("%s/%lu/ocl-setup.md", ci_job_folder(), sys_process());
    if (!fs_make_folders(path_parent(path), e) || !fs_write(path, markdown, strlen(markdown), e))
        return false;
    list_add(log, system->upload_summary(sys_native_path(path)));
    return true;
}

void ci_annotate(const char *level, const char *cause, const char *fix, struct source_line place,
                 struct strings *log)
{
    cause = text_redact(cause);
    if (strlen(cause) > LONGEST_CAUSE)
        cause = str_format("%.*s...", LONGEST_CAUSE, cause);
    const char *text =
        text_inert_lines(fix ? str_format("%s\nFix: %s", cause, text_redact(fix)) : cause);
    const struct ci_system *system = current();
    /* Drop a file name that is not safe to log. Made safe, it would name a different file. */
    if (place.file && !str_equal(place.file, text_inert(place.file)))
        place.file = NULL;
    if (system->annotate)
        list_add(log, system->annotate(level, text, place));
}

const char *ci_workspace(void)
{
    return value_of(current()->workspace_variable);
}

const char *ci_job_folder(void)
{
    const char *temp = value_of(current()->temp_variable);
    return temp ? fs_resolve(path_join(temp, "ocl-setup")) : NULL;
}

static struct strings job_identity(void)
{
    struct strings parts = {0};
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems) {
        struct strings names = str_split(system->identity_variables, " ");
        LIST_EACH (const char, name, &names)
            list_add(&parts, sys_env(name) ? sys_env(name) : "");
    }
    return parts;
}

const char *ci_job_id(void)
{
    struct strings parts = job_identity();
    return *str_join(&parts, "") ? sha256_of_text(str_join(&parts, "\n")) : NULL;
}

const char *ci_job_marker(void)
{
    struct strings parts = job_identity();
    const char *folder = ci_job_folder(), *digest = sha256_of_text(str_join(&parts, "\n"));
    return folder ? str_format("%s/job-%.16s", folder, digest) : NULL;
}

/* Try every system's variable, since a container may get this one and no other. */
const char *ci_tool_cache(void)
{
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems)
        if (value_of(system->tool_cache_variable))
            return value_of(system->tool_cache_variable);
    return NULL;
}

const char *ci_annotation_start(const char *level)
{
    struct strings log = {0};
    ci_annotate(level, "", NULL, (struct source_line){0}, &log);
    return log.count ? str_before(log.items[0], "\n") : NULL;
}
