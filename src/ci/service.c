#include "ci/service.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/shell.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

/* GitHub cuts an annotation at 4096 characters, and the fix comes last. */
enum { LONGEST_CAUSE = 3000 };

enum service { SERVICE_NONE, SERVICE_GITHUB, SERVICE_AZURE, SERVICE_CIRCLE, SERVICE_GITLAB };

static enum service current(void)
{
    if (sys_env("GITHUB_ENV") || str_equal(sys_env("GITHUB_ACTIONS"), "true"))
        return SERVICE_GITHUB;
    if (sys_env("TF_BUILD"))
        return SERVICE_AZURE;
    if (sys_env("CIRCLECI") && sys_env("BASH_ENV"))
        return SERVICE_CIRCLE;
    return sys_env("GITLAB_CI") ? SERVICE_GITLAB : SERVICE_NONE;
}

const char *ci_passes_variables(void)
{
    switch (current()) {
    case SERVICE_GITHUB:
        return sys_env("GITHUB_ENV") ? "GitHub Actions" : NULL;
    case SERVICE_AZURE:
        return "Azure Pipelines";
    case SERVICE_CIRCLE:
        return "CircleCI";
    default: /* GitLab reads its file between stages, not between the lines of a script */
        return NULL;
    }
}

static bool append(const char *variable, const char *text, struct err *e)
{
    return !sys_env(variable) || fs_append(sys_env(variable), text, e);
}

static const char *escape(const char *text, const char *percent)
{
    return str_replace(str_replace(str_replace(text, "%", percent), "\r", "%0D"), "\n", "%0A");
}

static const char *azure_command(const char *command, const char *value)
{
    return str_format("##vso[task.%s]%s\n", command, escape(value, "%AZP25"));
}

static const char *for_github(const char *name, const char *value)
{
    if (!strpbrk(value, "\r\n"))
        return str_format("%s=%s\n", name, value);
    const char *end = "OCL_SETUP_END";
    while (strstr(value, end))
        end = str_format("%s_", end);
    return str_format("%s<<%s\n%s\n%s\n", name, end, value, end);
}

static const char *for_azure(const char *name, const char *value)
{
    return azure_command(str_format("setvariable variable=%s", name), value);
}

static const char *for_azure_output(const char *name, const char *value)
{
    return for_azure(str_format("%s;isOutput=true", name), value);
}

static bool print(format_line *format, const struct strings *variables, struct strings *log,
                  struct err *e)
{
    const char *text = NULL;
    if (!shell_format(format, variables, &text, e))
        return false;
    list_add(log, text);
    return true;
}

bool ci_export(const struct strings *variables, struct strings *log, struct err *e)
{
    const char *text = NULL;
    switch (current()) {
    case SERVICE_GITHUB:
        return shell_format(for_github, variables, &text, e) && append("GITHUB_ENV", text, e);
    case SERVICE_AZURE:
        return print(for_azure, variables, log, e);
    case SERVICE_CIRCLE:
        return shell_script("sh", variables, &text, e) && append("BASH_ENV", text, e);
    case SERVICE_GITLAB:
        return shell_script("dotenv", variables, &text, e) && append("GITLAB_ENV", text, e);
    default:
        return true;
    }
}

bool ci_add_to_path(const char *folder, struct strings *log, struct err *e)
{
    folder = sys_native_path(folder);
    if (strpbrk(folder, "\r\n"))
        return err_set(e, ERR_USAGE, "a folder with a line break cannot join PATH: %s", folder);
    if (current() == SERVICE_AZURE)
        list_add(log, azure_command("prependpath", folder));
    if (current() == SERVICE_CIRCLE)
        return append("BASH_ENV", str_format("export PATH=%s:\"$PATH\"\n", text_shell_word(folder)),
                      e);
    return current() != SERVICE_GITHUB || append("GITHUB_PATH", str_format("%s\n", folder), e);
}

bool ci_set_outputs(const struct strings *outputs, struct strings *log, struct err *e)
{
    const char *text = NULL;
    if (current() == SERVICE_AZURE)
        return print(for_azure_output, outputs, log, e);
    return current() != SERVICE_GITHUB ||
           (shell_format(for_github, outputs, &text, e) && append("GITHUB_OUTPUT", text, e));
}

bool ci_add_summary(const char *markdown, struct strings *log, struct err *e)
{
    if (current() == SERVICE_GITHUB)
        return append("GITHUB_STEP_SUMMARY", markdown, e);
    if (current() != SERVICE_AZURE || !ci_job_folder())
        return true;
    const char *path = str_format("%s/%lu/ocl-setup.md", ci_job_folder(), sys_process());
    if (!fs_make_folders(path_parent(path), e) || !fs_write(path, markdown, strlen(markdown), e))
        return false;
    list_add(log, azure_command("uploadsummary", sys_native_path(path)));
    return true;
}

void ci_annotate(const char *level, const char *cause, const char *fix, struct strings *log)
{
    cause = text_redact(cause);
    if (strlen(cause) > LONGEST_CAUSE)
        cause = str_format("%.*s...", LONGEST_CAUSE, cause);
    const char *text =
        text_inert_lines(fix ? str_format("%s\nFix: %s", cause, text_redact(fix)) : cause);
    /* act would take the last `::` for the start of the message. */
    if (current() == SERVICE_GITHUB)
        list_add(log, str_format(
                          "::%s title=ocl-setup::%s\n", level,
                          escape(str_replace(str_replace(text, "::", ": :"), "::", ": :"), "%25")));
    if (current() == SERVICE_AZURE)
        list_add(log, azure_command(str_format("logissue type=%s", level), text));
}

const char *ci_job_folder(void)
{
    const char *temp = current() == SERVICE_GITHUB  ? sys_env("RUNNER_TEMP")
                       : current() == SERVICE_AZURE ? sys_env("AGENT_TEMPDIRECTORY")
                                                    : NULL;
    return temp ? fs_resolve(path_join(temp, "ocl-setup")) : NULL;
}

const char *ci_job_marker(void)
{
    static const char *const NAMES[] = {"GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT", "GITHUB_JOB",
                                        "RUNNER_NAME", "SYSTEM_JOBID"};
    struct strings parts = {0};
    for (size_t i = 0; i < COUNT(NAMES); i++)
        list_add(&parts, sys_env(NAMES[i]) ? sys_env(NAMES[i]) : "");
    const char *folder = ci_job_folder(), *digest = sha256_of_text(str_join(&parts, "\n"));
    return folder ? str_format("%s/job-%.16s", folder, digest) : NULL;
}
