#include "catalog/traits.h"

#include "base/path.h"

#include <string.h>

struct reader {
    const cJSON *json, *builtin;
    const char *wrong, *expected; /* the first malformed trait, and what it should be */
};

static void require(struct reader *reader, bool ok, const char *key, const char *expected)
{
    if (!ok && !reader->wrong) {
        reader->wrong = key;
        reader->expected = expected;
    }
}

/* A trait that is null is not inherited. */
static const cJSON *trait(struct reader *reader, const char *key, cJSON_bool (*is)(const cJSON *),
                          const char *expected)
{
    const cJSON *value =
        json_get(json_get(reader->json, key) ? reader->json : reader->builtin, key);
    require(reader, !value || cJSON_IsNull(value) || is(value), key, expected);
    return is(value) ? value : NULL;
}

static const char *text(struct reader *reader, const char *key)
{
    return cJSON_GetStringValue(trait(reader, key, cJSON_IsString, "a string"));
}

static struct strings texts(struct reader *reader, const char *key)
{
    return json_texts(trait(reader, key, cJSON_IsArray, "a list of strings"));
}

static const cJSON *object(struct reader *reader, const char *key)
{
    return trait(reader, key, cJSON_IsObject, "an object");
}

/* These names reach shells unquoted. */
static const char *variable_name(struct reader *reader, const char *key, const char *name)
{
    require(reader, !name || str_is_variable_name(name), key, "the name of a variable");
    return name;
}

/* {"NAME": "value"} as "NAME=value". */
static struct strings assignments(struct reader *reader, const char *key, const cJSON *json)
{
    struct strings variables = {0};
    JSON_EACH (item, json) {
        bool ok = item->string && str_is_variable_name(item->string) && cJSON_IsString(item) &&
                  !strpbrk(item->valuestring, "\r\n");
        require(reader, ok, key, "an object that gives each variable a string of one line");
        if (ok)
            list_add(&variables, str_format("%s=%s", item->string, item->valuestring));
    }
    return variables;
}

static void read_variables(struct reader *reader, struct runtime *out)
{
    out->variables = assignments(reader, "variables", object(reader, "variables"));
    out->advised_variables =
        assignments(reader, "advised_variables", object(reader, "advised_variables"));
    out->sanitize_variables =
        assignments(reader, "sanitize_variables", object(reader, "sanitize_variables"));
    out->real_drivers = texts(reader, "real_drivers");
    out->settings = texts(reader, "settings");
    out->unsafe_settings = texts(reader, "unsafe_settings");
    out->variable_prefix = text(reader, "variable_prefix");
    out->cores_variable = variable_name(reader, "cores_variable", text(reader, "cores_variable"));
    const cJSON *cache = object(reader, "kernel_cache");
    out->kernel_cache = (struct kernel_cache){
        .variable = variable_name(reader, "kernel_cache", json_text(cache, "variable")),
        .places = json_texts(json_get(cache, "places")),
        .off = assignments(reader, "kernel_cache", json_get(cache, "off")),
        .entry_file = json_text(cache, "entry_file"),
        .keyed_by = json_texts(json_get(cache, "keyed_by")),
        .bypassed_by = json_texts(json_get(cache, "bypassed_by")),
        .settings_file = json_text(cache, "settings_file"),
    };
    JSON_EACH (item, object(reader, "cpu_targets")) {
        struct cpu_setting *setting = MEM_NEW(struct cpu_setting);
        *setting = (struct cpu_setting){item->string, assignments(reader, "cpu_targets", item)};
        list_add(&out->cpu_targets, setting);
    }
}

static void read_linker(struct reader *reader, struct runtime *out)
{
    const cJSON *linker = object(reader, "linker");
    out->linker =
        (struct kernel_linker){json_text(linker, "folder"), json_texts(json_get(linker, "lost_on")),
                               variable_name(reader, "linker", json_text(linker, "moved_by"))};
    require(reader, !linker || (out->linker.folder && path_is_confined(out->linker.folder)),
            "linker", "a \"folder\" within the tree");
}

static void read_simulator(struct reader *reader, struct simulator *out)
{
    out->log_variable = variable_name(reader, "log_variable", text(reader, "log_variable"));
    out->checks = assignments(reader, "checks", object(reader, "checks"));
    out->overrides = assignments(reader, "log_overrides", object(reader, "log_overrides"));
    out->replay = assignments(reader, "replay_settings", object(reader, "replay_settings"));
    out->counts_variable =
        variable_name(reader, "counts_variable", text(reader, "counts_variable"));
    out->reports = texts(reader, "reports");
    LIST_EACH (const char, report, &out->reports)
        require(reader, !strpbrk(report, "\r\n"), "reports", "strings of one line");
}

static void read_compiler(struct reader *reader, struct runtime *out)
{
    const cJSON *compilers = object(reader, "compilers");
    out->c_compiler = json_text(compilers, "c");
    out->cxx_compiler = json_text(compilers, "c++");
    require(reader,
            !compilers || (out->c_compiler && path_is_confined(out->c_compiler) &&
                           out->cxx_compiler && path_is_confined(out->cxx_compiler)),
            "compilers", "a path within the tree for \"c\" and for \"c++\"");
    out->offload_variable =
        variable_name(reader, "offload_variable", text(reader, "offload_variable"));
    out->without_offload =
        assignments(reader, "without_offload", object(reader, "without_offload"));
    out->options_variables = texts(reader, "options_variables");
    LIST_EACH (const char, name, &out->options_variables)
        variable_name(reader, "options_variables", name);
    JSON_EACH (item, object(reader, "partners"))
        list_add(&out->partners,
                 MEM_COPY((&(struct partner){item->string, json_texts(json_get(item, "versions")),
                                             json_flag(item, "offload")})));
}

static void read_library(struct reader *reader, struct compiler_library *out)
{
    const cJSON *json = object(reader, "for_compiler");
    *out = (struct compiler_library){
        .root_variable = variable_name(reader, "for_compiler", json_text(json, "root_variable")),
        .link_folder = json_text(json, "link_folder"),
        .check_flags = json_texts(json_get(json, "check_flags")),
        .checks = json_get(json, "checks"),
    };
    bool ok = out->root_variable && (!out->link_folder || path_is_confined(out->link_folder)) &&
              cJSON_IsObject(out->checks);
    JSON_EACH (check, out->checks)
        ok = ok && cJSON_IsString(check) && path_is_confined(check->string);
    require(reader, !json || ok, "for_compiler",
            "a \"root_variable\", \"checks\", and only paths within the tree");
}

/* These traits have always been in the format, so a catalogue that leaves one out does so on
 * purpose, and does not inherit it. */
static void read_uninherited(const cJSON *json, struct runtime *out)
{
    out->platform = json_text(json, "platform");
    out->drivers = json_texts(json_get(json, "drivers"));
    out->package = json_text(json, "package");
    out->companion = json_text(json, "companion");
    out->unfit_characters = json_text(json, "unfit_characters");
    out->archive_library = json_text(json, "archive_library");
}

bool traits_parse(const cJSON *json, const cJSON *builtin, struct runtime *out, struct err *e)
{
    struct reader reader = {.json = json, .builtin = builtin};
    read_uninherited(json, out);
    read_variables(&reader, out);
    read_linker(&reader, out);
    read_simulator(&reader, &out->simulator);
    read_compiler(&reader, out);
    read_library(&reader, &out->for_compiler);
    out->requires = texts(&reader, "requires");
    out->leaks = object(&reader, "leaks");
    out->hints = object(&reader, "hints");
    out->elsewhere = text(&reader, "elsewhere");
    out->auto_rank = object(&reader, "auto");
    JSON_EACH (rank, out->auto_rank)
        require(&reader,
                cJSON_IsNumber(rank) && rank->valueint >= 0 && rank->valueint <= LAST_AUTO_RANK,
                "auto", "a rank from 0 to 9 for each target");
    out->library_mark = text(&reader, "library_mark");
    out->install_folders = object(&reader, "install_folders");
    out->python_packages = texts(&reader, "python_packages");
    out->platform_version = text(&reader, "platform_version");
    out->pip_package = text(&reader, "pip_package");
    out->needs_sdk = cJSON_IsTrue(trait(&reader, "needs_sdk", cJSON_IsBool, "true or false"));
    const cJSON *archive = object(&reader, "archive"), *members = json_get(archive, "flat_members");
    out->archive.description = json_text(archive, "description");
    out->archive.flat_library = json_text(archive, "flat_library");
    if (reader.wrong)
        return err_set(e, ERR_USAGE, "its \"%s\" needs %s", reader.wrong, reader.expected);
    return !members || members_parse(members, &out->archive.flat_members, e);
}

const cJSON *traits_for_target(const cJSON *object, const struct target *target)
{
    JSON_EACH (item, object)
        if (str_glob(item->string, target->name))
            return item;
    return NULL;
}
