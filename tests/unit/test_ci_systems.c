/* Each CI system's row: how it is detected, and what it is told. */
#include "expect.h"

#include "ci/service.h"
#include "ci/systems.h"
#include "os/sys.h"

#include <stdlib.h>
#include <string.h>

static void set_environment(const char *text)
{
    struct strings old = sys_environment(), variables = str_split(text, " ");
    LIST_EACH (const char, variable, &old)
        unsetenv(str_before(variable, "="));
    LIST_EACH (const char, variable, &variables)
        setenv(str_before(variable, "="), strchr(variable, '=') + 1, 1);
}

static void test_detection(void)
{
    static const struct {
        const char *env;
        bool detected;
        const char *passes, *folder, *cache;
    } ROWS[] = {
        {"", .detected = false},
        {"CI=False", .detected = false},
        {"CI=1", .detected = true},
        {"JENKINS_URL=x BASH_ENV=f", .detected = true},
        {"RUNNER_TOOL_CACHE=/c RUNNER_TEMP=/t", .cache = "/c"},
        {"GITHUB_ACTIONS=true RUNNER_TEMP=/t", true, .folder = "/t/ocl-setup"},
        {"GITHUB_ACTIONS=true GITHUB_ENV=f CIRCLECI=1 BASH_ENV=f", true,
         .passes = "GitHub Actions"},
        {"TF_BUILD=True AGENT_TEMPDIRECTORY=/t AGENT_TOOLSDIRECTORY=/c", true, "Azure Pipelines",
         "/t/ocl-setup", "/c"},
        {"CIRCLECI=true", .detected = true},
        {"CIRCLECI=true BASH_ENV=f", true, .passes = "CircleCI"},
        {"GITLAB_CI=true GITLAB_ENV=f", .detected = true},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        set_environment(ROWS[i].env);
        expect(ci_detected() == ROWS[i].detected, ROWS[i].env, __LINE__);
        EXPECT_TEXT(ci_passes_variables(), ROWS[i].passes);
        EXPECT_TEXT(ci_job_folder(), ROWS[i].folder);
        EXPECT_TEXT(ci_tool_cache(), ROWS[i].cache);
    }
}

static const char *line(const struct ci_channel *channel, const char *name, const char *value)
{
    const char *file = channel->file_variable ? channel->file_variable : "log";
    return channel->format ? str_format("%s: %s", file, channel->format(name, value)) : NULL;
}

static void test_lines(void)
{
    static const struct {
        const char *name, *variable, *path, *output, *annotation;
    } ROWS[] = {
        {"GitHub Actions", "GITHUB_ENV: A=5% x\n", "GITHUB_PATH: /a b\n", "GITHUB_OUTPUT: o=1\n",
         "::error title=ocl-setup::a%0Ab\n"},
        {"Azure Pipelines", "log: ##vso[task.setvariable variable=A]5%AZP25 x\n",
         "log: ##vso[task.prependpath]/a b\n",
         "log: ##vso[task.setvariable variable=o;isOutput=true]1\n",
         "##vso[task.logissue type=error]a%0Ab\n"},
        {"CircleCI", "BASH_ENV: export A='5% x'\n",
         .path = "BASH_ENV: export PATH='/a b':\"$PATH\"\n"},
        {"GitLab CI", .variable = "GITLAB_ENV: A=5% x\n"},
        {.name = "Jenkins"},
        {.name = "CI"},
    };
    struct ci_system_list systems = ci_systems();
    EXPECT(systems.count == COUNT(ROWS));
    for (size_t i = 0; i < COUNT(ROWS) && i < systems.count; i++) {
        const struct ci_system *system = systems.items[i];
        EXPECT_TEXT(system->name, ROWS[i].name);
        EXPECT_TEXT(line(&system->variables, "A", "5% x"), ROWS[i].variable);
        EXPECT_TEXT(line(&system->path, "PATH", "/a b"), ROWS[i].path);
        EXPECT_TEXT(line(&system->outputs, "o", "1"), ROWS[i].output);
        EXPECT_TEXT(system->annotate ? system->annotate("error", "a\nb", (struct source_line){0})
                                     : NULL,
                    ROWS[i].annotation);
    }
}

static void test_workspaces(void)
{
    static const char *const ROWS[] = {
        "GITHUB_ACTIONS=true GITHUB_WORKSPACE=/w", "TF_BUILD=True BUILD_SOURCESDIRECTORY=/w",
        "GITLAB_CI=true CI_PROJECT_DIR=/w", "JENKINS_URL=x WORKSPACE=/w"};
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        set_environment(ROWS[i]);
        EXPECT_TEXT(ci_workspace(), "/w");
        set_environment(strchr(ROWS[i], ' '));
        EXPECT(!ci_workspace());
    }
}

static void test_each_identity_variable_changes_the_marker(void)
{
    struct ci_system_list systems = ci_systems();
    LIST_EACH (const struct ci_system, system, &systems) {
        struct strings names = str_split(system->identity_variables, " ");
        EXPECT(system->marker && (!system->temp_variable || names.count));
        LIST_EACH (const char, name, &names) {
            set_environment(str_format("%s=true %s=/t", system->marker,
                                       system->temp_variable ? system->temp_variable : "UNUSED"));
            EXPECT(!ci_job_id());
            const char *without = ci_job_marker();
            setenv(name, "1", 1);
            expect(ci_job_id() && (!system->temp_variable ||
                                   (without && !str_equal(without, ci_job_marker()))),
                   name, __LINE__);
        }
    }
}

int main(void)
{
    test_detection();
    test_lines();
    test_workspaces();
    test_each_identity_variable_changes_the_marker();
    return failures != 0;
}
