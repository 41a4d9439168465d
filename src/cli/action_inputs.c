#include "cli/action_inputs.h"

#include "base/json.h"
#include "base/path.h"
#include "ci/service.h"
#include "cli/table.h"
#include "os/sys.h"

#include <string.h>

#define INPUTS_VARIABLE "OCL_SETUP_INPUTS"
#define RUNNER_VARIABLE "OCL_SETUP_RUNNER"

static const struct input {
    const char *commands, *name, *option;
    enum {
        INPUT_TEXT,
        INPUT_LINES,        /* the option is repeated for each line */
        INPUT_IF_TRUE,      /* a switch; false by default */
        INPUT_AMOUNT,       /* the same, but it also takes a number */
        INPUT_UNLESS_FALSE, /* a switch; true by default */
        INPUT_IF_FALSE,     /* a switch that turns something off; true by default */
    } kind;
} INPUTS[] = {
    {"install", "version-file", "--lock", INPUT_TEXT},
    {"matrix", "runtime", "--runtime", INPUT_TEXT},
    {"matrix", "with", "--with", INPUT_TEXT},
    {"matrix", "lock", "--lock", INPUT_TEXT},
    {"matrix", "build-kit", "--build-kit", INPUT_IF_TRUE},
    {"install matrix summary", "strict", "--strict", INPUT_IF_TRUE},
    {"matrix", "jobs", "--jobs", INPUT_TEXT},
    {"matrix", "timeout", "--timeout", INPUT_TEXT},
    {"matrix", "junit", "--junit", INPUT_TEXT},
    {"install matrix", "from", "--from", INPUT_LINES},
    {"install matrix", "sanitize", "--sanitize", INPUT_IF_TRUE},
    {"install matrix", "like", "--like", INPUT_TEXT},
    {"install matrix summary", "expect-kernels", "--expect-kernels", INPUT_AMOUNT},
    {"install matrix", "suppress", "--suppress", INPUT_LINES},
    {"install", "url", "--url", INPUT_LINES},
    {"install", "sha256", "--sha256", INPUT_LINES},
    {"install", "scope", "--scope", INPUT_TEXT},
    {"install", "only", "--only", INPUT_IF_TRUE},
    {"install check", "require", "--require", INPUT_TEXT},
    {"install", "check", "--no-check", INPUT_IF_FALSE},
    {"install", "verify", "--no-check", INPUT_IF_FALSE},
    {"install", "require-fp64", "--require=fp64", INPUT_IF_TRUE},
    {"install", "build-kit", "--build-kit", INPUT_UNLESS_FALSE},
    {"install", "update-environment", "--no-export", INPUT_IF_FALSE},
    {"check doctor", "for", "--for", INPUT_TEXT},
    {"install check doctor report matrix", "python", "--python", INPUT_TEXT},
    {"install check doctor", "import", "--import", INPUT_TEXT},
    {"install", "prefix", "--prefix", INPUT_TEXT},
    {"install", "level-zero-loader", "--level-zero-loader", INPUT_TEXT},
    {"check doctor", "sycl", "--sycl", INPUT_IF_TRUE},
    {"doctor", "fix", "--fix", INPUT_IF_TRUE},
    {"install check doctor report matrix summary cleanup", "install-dir", "--root", INPUT_TEXT},
};

static const char *text_of(const cJSON *inputs, const char *name)
{
    /* The runner keeps the case in which the workflow spells a name. */
    const cJSON *value = cJSON_GetObjectItem(inputs, name);
    if (!value || cJSON_IsNull(value))
        return "";
    return str_trim(cJSON_IsString(value) ? value->valuestring : cJSON_PrintUnformatted(value));
}

/* `*value` holds the default on entry. */
static bool flag_of(const cJSON *inputs, const char *name, bool *value, struct err *e)
{
    struct strings yes = str_split("true yes on 1", " "), no = str_split("false no off 0", " ");
    const char *text = text_of(inputs, name), *word = str_lower(text);
    if (*word)
        *value = str_listed(&yes, word);
    return !*word || *value || str_listed(&no, word) ||
           err_set(e, ERR_USAGE, "the input %s must be true or false, not '%s'", name, text);
}

/* In a container job, expressions such as runner.temp give the host's paths. The runner translates
 * a variable that starts with such a path, but not our inputs, since they are inside JSON. */
static const char *as_seen_here(const char *value)
{
    static const char *const PLACES[][2] = {{"temp", "RUNNER_TEMP"},
                                            {"tool_cache", "RUNNER_TOOL_CACHE"},
                                            {"workspace", "RUNNER_WORKSPACE"}};
    const cJSON *runner = cJSON_Parse(sys_env(RUNNER_VARIABLE));
    for (size_t i = 0; i < COUNT(PLACES); i++) {
        const char *there = text_of(runner, PLACES[i][0]), *here = sys_env(PLACES[i][1]);
        if (*there && here && path_within(value, there))
            return str_format("%s%s", here, value + strlen(there));
    }
    return value;
}

/* With `=`, a value that looks like an option is still a value. */
static bool add_option(const cJSON *inputs, const struct input *input, struct strings *words,
                       struct err *e)
{
    if (input->kind == INPUT_TEXT || input->kind == INPUT_LINES) {
        struct strings values =
            str_split(text_of(inputs, input->name), input->kind == INPUT_LINES ? "\r\n" : "");
        LIST_EACH (const char, value, &values)
            if (*str_trim(value))
                list_add(words, str_format("%s=%s", input->option, as_seen_here(str_trim(value))));
        return true;
    }
    const char *text = text_of(inputs, input->name);
    if (input->kind == INPUT_AMOUNT && strspn(text, "123456789")) {
        list_add(words, str_format("%s=%s", input->option, text));
        return true;
    }
    bool value = input->kind != INPUT_IF_TRUE && input->kind != INPUT_AMOUNT;
    if (!flag_of(inputs, input->name, &value, e))
        return false;
    if (value == (input->kind != INPUT_IF_FALSE))
        list_add(words, input->option);
    return true;
}

static bool is_named(const char *runtimes, const char *name)
{
    struct strings words = str_split(str_lower(runtimes), ", \t\r\n");
    LIST_EACH (const char, word, &words)
        if (str_equal(str_before(word, "@"), name))
            return true;
    return false;
}

static bool read_libraries(const cJSON *inputs, struct strings *out, struct err *e)
{
    struct catalog catalog;
    *out = str_split(text_of(inputs, "sycl-libraries"), ", \t\r\n");
    if (out->count && !catalog_parse(catalog_builtin(), &catalog, e))
        return false;
    LIST_EACH (const char, word, out) {
        struct request request;
        if (!catalog_request(&catalog, word, &request, e) || !is_library(request.runtime)) {
            err_set(e, ERR_USAGE, "the input sycl-libraries does not know '%s'", word);
            return err_fix(e, "%s", table_text("name some of {libraries}, or their parts"));
        }
    }
    return true;
}

static bool add_runtimes(const cJSON *inputs, bool is_install, struct strings *words, struct err *e)
{
    const char *runtime = text_of(inputs, "runtime"), *version = text_of(inputs, "version");
    bool versioned = *version && !str_equal(str_lower(version), "latest");
    if (versioned && (!*runtime || strpbrk(runtime, "@, \t\r\n"))) {
        err_set(e, ERR_USAGE, "the input version needs one runtime, named without @VERSION");
        return err_fix(e, "%s",
                       table_text("set runtime to {first} or {second}, or write runtime: "
                                  "{first@older}, {second@older}"));
    }
    list_add(words, "--");
    list_add(words, versioned ? str_format("%s@%s", runtime, version) : runtime);
    bool has_runtime = *runtime;
    struct strings libraries = {0};
    if (is_install && !read_libraries(inputs, &libraries, e))
        return false;
    struct strings addons = str_split(is_install ? LEVEL_ZERO " " SYCL : LEVEL_ZERO, " ");
    bool with_device = str_equal(str_lower(text_of(inputs, LEVEL_ZERO)), "device");
    if (with_device)
        list_add(&addons, LEVEL_ZERO_DEVICE);
    LIST_EACH (const char, addon, &addons) {
        bool wanted = with_device && str_starts(addon, LEVEL_ZERO);
        if (!wanted && !flag_of(inputs, addon, &wanted, e))
            return str_equal(addon, LEVEL_ZERO) && err_fix(e, "or set it to device");
        wanted |= libraries.count && str_equal(addon, SYCL);
        if (!wanted || is_named(runtime, addon))
            continue;
        list_add(words, has_runtime ? addon : str_format("auto %s", addon));
        has_runtime = true;
    }
    list_extend(words, &libraries);
    return true;
}

/* The command is the workflow's own code, so it goes to a shell as a `run` step's would. */
static void add_script(const char *script, struct strings *words)
{
    list_add(words, *script ? "--" : "--emit=github");
    struct strings shell = target_items(*script ? sys_target()->script_command : NULL);
    list_extend(words, &shell);
    if (*script)
        list_add(words, str_format("%s%s%s", sys_target()->script_start, script,
                                   sys_target()->script_end));
}

bool action_inputs(const char *command, struct strings *words, struct err *e)
{
    const cJSON *inputs = cJSON_Parse(sys_env(INPUTS_VARIABLE));
    if (!cJSON_IsObject(inputs) || !ci_job_folder())
        return err_set(e, ERR_USAGE, "`action` is for the composite actions' own use");
    bool cleanup = str_equal(command, "cleanup"), cache = false;
    *words = str_split(cleanup ? "uninstall --all --keep-preinstalled" : command, " ");
    for (size_t i = 0; i < COUNT(INPUTS); i++) {
        struct strings commands = str_split(INPUTS[i].commands, " ");
        if (str_listed(&commands, command) && !add_option(inputs, &INPUTS[i], words, e))
            return false;
    }
    if (str_equal(command, "install") && !flag_of(inputs, "cache", &cache, e))
        return false;
    if (cache)
        list_add(words, str_format("--cache=%s", path_join(ci_job_folder(), "cache")));
    const char *kernels = str_equal(command, "install") || str_equal(command, "matrix")
                              ? text_of(inputs, "kernel-cache")
                              : "";
    bool wanted = false;
    if (!flag_of(inputs, "kernel-cache", &wanted, &(struct err){0}) && *kernels)
        list_add(words, str_format("--kernel-cache=%s", as_seen_here(kernels)));
    else if (wanted && *kernels)
        list_add(words, str_format("--kernel-cache=%s", path_join(ci_job_folder(), "kernels")));
    const char *report = as_seen_here(text_of(inputs, "path"));
    if (str_equal(command, "install") || str_equal(command, "report"))
        list_add(words, str_format("%s=%s", str_equal(command, "report") ? "-o" : "--report",
                                   *report ? report
                                           : path_join(ci_job_folder(), "ocl-setup-report.json")));
    if (str_equal(command, "matrix")) {
        add_script(text_of(inputs, "run"), words);
        return true;
    }
    return cleanup || str_equal(command, "doctor") || str_equal(command, "summary") ||
           add_runtimes(inputs, str_equal(command, "install"), words, e);
}
