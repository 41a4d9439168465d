#include "ci/systems.h"

#include "base/text.h"
#include "os/sys.h"

#include <string.h>

static const char *escape(const char *text, const char *percent)
{
    return str_replace(str_replace(str_replace(text, "%", percent), "\r", "%0D"), "\n", "%0A");
}

static bool github_is_active(void)
{
    return sys_env("GITHUB_ENV") || str_equal(sys_env("GITHUB_ACTIONS"), "true");
}

static const char *github_variable(const char *name, const char *value)
{
    if (!strpbrk(value, "\r\n"))
        return str_format("%s=%s\n", name, value);
    const char *end = "OCL_SETUP_END";
    while (strstr(value, end))
        end = str_format("%s_", end);
    return str_format("%s<<%s\n%s\n%s\n", name, end, value, end);
}

static const char *github_path(const char *name, const char *folder)
{
    (void)name;
    return str_format("%s\n", folder);
}

static const char *github_annotation(const char *level, const char *text, struct source_line place)
{
    /* act would take the last `::` for the start of the message. */
    text = str_replace(str_replace(text, "::", ": :"), "::", ": :");
    const char *where = "";
    if (place.file)
        where =
            str_format("file=%s,line=%lu,",
                       str_replace(str_replace(escape(place.file, "%25"), ":", "%3A"), ",", "%2C"),
                       place.line);
    return str_format("::%s %stitle=ocl-setup::%s\n", level, where, escape(text, "%25"));
}

static const char *azure_command(const char *command, const char *value)
{
    return str_format("##vso[task.%s]%s\n", command, escape(value, "%AZP25"));
}

static const char *azure_variable(const char *name, const char *value)
{
    return azure_command(str_format("setvariable variable=%s", name), value);
}

static const char *azure_output(const char *name, const char *value)
{
    return azure_variable(str_format("%s;isOutput=true", name), value);
}

static const char *azure_path(const char *name, const char *folder)
{
    (void)name;
    return azure_command("prependpath", folder);
}

static const char *azure_summary(const char *path)
{
    return azure_command("uploadsummary", path);
}

static const char *azure_annotation(const char *level, const char *text, struct source_line place)
{
    const char *where = "";
    if (place.file)
        where = str_format(
            ";sourcepath=%s;linenumber=%lu",
            str_replace(str_replace(escape(place.file, "%AZP25"), ";", "%3B"), "]", "%5D"),
            place.line);
    return azure_command(str_format("logissue type=%s%s", level, where), text);
}

static bool circle_is_active(void)
{
    return sys_env("CIRCLECI") && sys_env("BASH_ENV");
}

static const char *sh_path(const char *name, const char *folder)
{
    return str_format("export %s=%s:\"$%s\"\n", name, text_shell_word(folder), name);
}

static const struct ci_system SYSTEMS[] = {
    {
        .name = "GitHub Actions",
        .marker = "GITHUB_ACTIONS",
        .is_active = github_is_active,
        .variables = {github_variable, "GITHUB_ENV"},
        .path = {github_path, "GITHUB_PATH"},
        .outputs = {github_variable, "GITHUB_OUTPUT"},
        .summary_variable = "GITHUB_STEP_SUMMARY",
        .annotate = github_annotation,
        .single_use = "RUNNER_ENVIRONMENT=github-hosted",
        .temp_variable = "RUNNER_TEMP",
        .identity_variables = "GITHUB_RUN_ID GITHUB_RUN_ATTEMPT GITHUB_JOB RUNNER_NAME",
        .tool_cache_variable = "RUNNER_TOOL_CACHE",
        .workspace_variable = "GITHUB_WORKSPACE",
    },
    {
        .name = "Azure Pipelines",
        .marker = "TF_BUILD",
        .variables = {azure_variable, NULL},
        .path = {azure_path, NULL},
        .outputs = {azure_output, NULL},
        .upload_summary = azure_summary,
        .annotate = azure_annotation,
        .temp_variable = "AGENT_TEMPDIRECTORY",
        .identity_variables = "SYSTEM_JOBID",
        .tool_cache_variable = "AGENT_TOOLSDIRECTORY",
        .workspace_variable = "BUILD_SOURCESDIRECTORY",
    },
    {
        .name = "CircleCI",
        .marker = "CIRCLECI",
        .is_active = circle_is_active,
        .variables = {shell_line_sh, "BASH_ENV"},
        .path = {sh_path, "BASH_ENV"},
    },
    {
        .name = "GitLab CI",
        .marker = "GITLAB_CI",
        .identity_variables = "CI_JOB_ID",
        .workspace_variable = "CI_PROJECT_DIR",
        .variables = {shell_line_dotenv, "GITLAB_ENV"},
        .exports_between_stages = true,
    },
    {.name = "Jenkins",
     .marker = "JENKINS_URL",
     .identity_variables = "BUILD_TAG",
     .workspace_variable = "WORKSPACE"},
    /* Most other systems set this, and so do most of those above. Keep it last. */
    {.name = "CI", .marker = "CI"},
};

struct ci_system_list ci_systems(void)
{
    struct ci_system_list systems = {0};
    for (size_t i = 0; i < COUNT(SYSTEMS); i++)
        list_add(&systems, &SYSTEMS[i]);
    return systems;
}
