#include "cli/arguments.h"

#include "base/path.h"
#include "os/sys.h"
#include "probe/require.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT = 120, LONGEST_TIMEOUT = 1000000, MOST_JOBS = 256, LONGEST_AMOUNT = 15 };

static bool pick(const char *what, const char *value, const char *choices, size_t *index,
                 struct err *e)
{
    struct strings names = str_split(table_text(choices), " ");
    for (*index = 0; *index < names.count; ++*index)
        if (str_equal(value, names.items[*index]))
            return true;
    err_set(e, ERR_USAGE, "unknown %s '%s'%s", what, value, str_suggest(value, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}

static bool add_modules(const char *text, struct strings *modules, struct err *e)
{
    struct strings names = str_split(text, ",; \t\r\n");
    LIST_EACH (const char, name, &names) {
        if (strpbrk(name, "-/\\=<>\"'") || *name == '.')
            return err_set(e, ERR_USAGE, "--import needs names as `import` takes them, not '%s'",
                           name);
        str_list_once(modules, name);
    }
    return true;
}

static bool store_option(const struct option_spec *option, const char *value,
                         struct options *options, struct err *e)
{
    void *field = (char *)options + option->field;
    double *seconds = field;
    size_t index = 0;
    char *end = NULL;
    switch (option->kind) {
    case OPTION_SWITCH:
        *(bool *)field = true;
        return true;
    case OPTION_TEXT:
        *(const char **)field = value;
        return true;
    case OPTION_LIST:
        list_add((struct strings *)field, value);
        return true;
    case OPTION_REQUIRE:
        return require_parse(value, &options->require, e);
    case OPTION_MODULES:
        return add_modules(value, field, e);
    case OPTION_SCOPE:
        if (!pick("scope", str_lower(value), option->choices, &index, e))
            return false;
        options->scope = (enum scope)index;
        return true;
    case OPTION_COUNT:
        index = strtoul(value, &end, 10);
        options->jobs = (unsigned)index;
        return (!*end && index && index <= MOST_JOBS) ||
               err_set(e, ERR_USAGE, "--jobs needs a number from 1 to %d, not '%s'", MOST_JOBS,
                       value);
    case OPTION_AMOUNT:
        *(uint64_t *)field = *value ? strtoull(value, NULL, 10) : 1;
        return (*(uint64_t *)field && strlen(value) <= LONGEST_AMOUNT &&
                !value[strspn(value, "0123456789")]) ||
               err_set(e, ERR_USAGE, "%s needs a whole number of at least 1, not '%s'",
                       option->name, value);
    case OPTION_SUPPRESS:
        list_add((struct strings *)field, value);
        return rules_check_suppression(value, e);
    case OPTION_SECONDS:
        options->timeout_given |= field == &options->timeout;
        *seconds = strtod(value, &end);
        return (!*end && *seconds > 0 && *seconds <= LONGEST_TIMEOUT) ||
               err_set(e, ERR_USAGE, "%s needs a positive number of seconds, not '%s'",
                       option->name, value);
    }
    return true;
}

static const struct option_spec *find_option(const char *name)
{
    name = str_equal(name, "--output") ? "-o" : name;
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (str_equal(option->name, name))
            return option;
    return NULL;
}

static bool unknown_option(const struct command *command, const char *name, struct err *e)
{
    struct strings names = {0};
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (!command || command_takes(command, option))
            list_add(&names, option->name);
    list_add(&names, "--help");
    if (command && find_option(name))
        return err_set(e, ERR_USAGE, "%s does not take %s", command->name, name);
    return err_set(e, ERR_USAGE, "unknown option '%s'%s", name, str_suggest(name, &names));
}

static bool find_command(const char *name, struct invocation *out, struct err *e)
{
    struct strings names = {0};
    for (const struct command *command = COMMANDS; command->name; command++) {
        if (str_equal(command->name, name))
            out->command = command;
        list_add(&names, command->name);
    }
    return out->command ||
           err_set(e, ERR_USAGE, "unknown command '%s'%s", name, str_suggest(name, &names));
}

/* Whether a word that looks like an option is the value of --with, as in --with '--group dev' or
 * --with --pre. */
static bool is_for_pip(const char *option, const char *word)
{
    return str_equal(option, "--with") && !str_equal(word, "--") &&
           !find_option(str_before(word, "="));
}

/* Reads the option at `*at`, and its value. */
static bool take_option(const struct strings *words, size_t *at, struct invocation *out,
                        struct option_spec_list *seen, struct err *e)
{
    const char *word = words->items[*at], *equals = strchr(word, '=');
    const char *name = str_before(word, "="), *value = equals ? equals + 1 : NULL;
    const struct option_spec *option = find_option(name);
    if (!option)
        return unknown_option(out->command, name, e);
    if (option->value && !value && *at + 1 < words->count &&
        (!str_starts(words->items[*at + 1], "--") || is_for_pip(name, words->items[*at + 1])))
        value = words->items[++*at];
    if (option->value && (!value || !*value))
        return err_set(e, ERR_USAGE, "%s needs a value: %s %s", name, name, option->value);
    if (!option->value && value && option->kind != OPTION_AMOUNT)
        return err_set(e, ERR_USAGE, "%s takes no value", name);
    list_add(seen, option);
    return store_option(option, value ? value : "", &out->options, e);
}

static void add_runtimes(struct options *options, const char *word)
{
    struct strings names = str_split(word, ", \t\r\n");
    list_extend(&options->runtimes, &names);
}

static bool check_archives(struct options *options, struct err *e)
{
    if (options->urls.count != options->digests.count)
        return err_set(e, ERR_USAGE, "each --url needs one --sha256");
    if (options->urls.count && options->runtimes.count > 1)
        return err_set(e, ERR_USAGE, "--url gives the archives of one runtime");
    for (size_t i = 0; i < options->digests.count; i++) {
        const char *digest = options->digests.items[i] =
            str_lower(str_trim(options->digests.items[i]));
        if (!sha256_is_valid(digest))
            return err_set(e, ERR_USAGE, "--sha256 needs 64 hex digits, not '%s'", digest);
    }
    return true;
}

static bool check_whole(const struct command *command, struct options *options, struct err *e)
{
    const struct strings *operands = command->takes_files ? &options->files : &options->runtimes;
    size_t runtimes = operands->count, index = 0;
    if (options->emit &&
        !pick("CI system", str_lower(options->emit), find_option("--emit")->choices, &index, e))
        return false;
    if (options->lock && options->urls.count)
        return err_set(e, ERR_USAGE, "give --lock or --url, not both");
    if (command->needs_command && !options->command.count && !options->emit)
        return err_set(e, ERR_USAGE, "%s needs `--` and then a command", command->name);
    if (runtimes > command->most_runtimes)
        return err_set(e, ERR_USAGE, "%s does not expect '%s'", command->name,
                       (const char *)operands->items[command->most_runtimes]);
    if (runtimes < command->fewest_runtimes ||
        (command->needs &&
         !*(const char **)((char *)options + find_option(command->needs)->field)) ||
        (command_takes(command, find_option("--all")) && options->all == (runtimes > 0)))
        return err_set(e, ERR_USAGE, "usage: ocl-setup %s %s", command->name, command->operands);
    if (command->choices &&
        !pick("shell", str_lower(operands->items[0]), command->choices, &index, e))
        return false;
    if (options->no_check && options->require.count)
        return err_set(e, ERR_USAGE, "--require is part of the check, which --no-check skips");
    const char *loader = options->level_zero_loader;
    if (loader &&
        (!path_is_plain_name(path_name(loader)) || strpbrk(loader, " \t\r\n\"'$`;&|<>()")))
        return err_set(e, ERR_USAGE, "--level-zero-loader needs a library's name, not '%s'",
                       loader);
    if (options->imports.count && !options->python)
        return err_set(e, ERR_USAGE, "--import needs --python EXE");
    if (options->program && options->python)
        return err_set(e, ERR_USAGE, "give --for or --python, not both");
    if (options->json && options->markdown)
        return err_set(e, ERR_USAGE, "give --json or --markdown, not both");
    if (!options->root)
        options->root = sys_env("OCL_SETUP_ROOT");
    const char *download_timeout = sys_env("OCL_SETUP_DOWNLOAD_TIMEOUT");
    if (!options->download_timeout &&
        !store_option(find_option("--download-timeout"),
                      download_timeout ? download_timeout : "1800", options, e))
        return false;
    if (!options->from.count)
        options->from = str_split(sys_env("OCL_SETUP_FROM"), "\r\n");
    return check_archives(options, e) &&
           (!options->target ||
            pick("target", options->target, find_option("--target")->choices, &index, e));
}

static bool parse(const struct strings *words, struct invocation *out, struct err *e)
{
    struct option_spec_list seen = {0};
    bool after_dashes = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool ok = true;
        if (after_dashes && out->command->takes_command)
            list_add(&out->options.command, word);
        else if (out->command && out->command->takes_files && (after_dashes || *word != '-'))
            list_add(&out->options.files, word);
        else if (after_dashes || (out->command && *word != '-'))
            add_runtimes(&out->options, word);
        else if (out->command && str_equal(word, "--"))
            after_dashes = true;
        else if (str_equal(word, "--help") || str_equal(word, "-h") || str_equal(word, "help"))
            out->help = true;
        else if (str_equal(word, "--version") && !out->command)
            out->version = true;
        else
            ok = *word == '-' ? take_option(words, &i, out, &seen, e) : find_command(word, out, e);
        if (!ok)
            return false;
    }
    if (out->help || out->version)
        return true;
    if (!out->command)
        return err_set(e, ERR_USAGE,
                       "no command was given; to get a device, run `ocl-setup install`");
    LIST_EACH (const struct option_spec, option, &seen)
        if (!command_takes(out->command, option))
            return unknown_option(out->command, option->name, e);
    return check_whole(out->command, &out->options, e);
}

bool arguments_parse(const struct strings *words, struct invocation *out, struct err *e)
{
    *out = (struct invocation){.options.timeout = DEFAULT_TIMEOUT};
    if (parse(words, out, e))
        return true;
    /* A script that asked for JSON gets it, even if the mistake came first. */
    for (size_t i = 0; i < words->count && !str_equal(words->items[i], "--"); i++)
        out->options.json |= str_equal(words->items[i], "--json");
    if (!e->fix)
        err_fix(e, "see `ocl-setup %s--help`",
                out->command ? str_format("%s ", out->command->name) : "");
    return false;
}
