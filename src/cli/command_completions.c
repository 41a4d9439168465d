/* Completion scripts, made from the command table. Names there need no quoting, but help texts
 * do. */
#include "base/text.h"
#include "cli/table.h"

#include <stdio.h>
#include <string.h>

static const char *command_names(void)
{
    struct strings names = {0};
    for (const struct command *command = COMMANDS; command->name; command++)
        list_add(&names, command->name);
    return str_join(&names, " ");
}

static const char *option_names(const struct command *command)
{
    struct strings names = {0};
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            list_add(&names, option->name);
    return str_format("%s --help", str_join(&names, " "));
}

/* The words to complete as operands; "" if the command takes none, or takes files. */
static const char *operands(const struct app *app, const struct command *command)
{
    if (command->choices || command->takes_files || !command->most_runtimes)
        return command->choices ? command->choices : "";
    struct strings names = str_split("auto none level-zero level-zero-device", " ");
    LIST_EACH (const struct runtime, runtime, &app->catalog.runtimes)
        if (!runtime->addon)
            list_add(&names, runtime->name);
    LIST_EACH (const struct runtime, addon, &app->catalog.addons)
        if (needs_runtime(addon))
            list_add(&names, addon->name);
    return str_join(&names, " ");
}

static void for_bash(const struct app *app)
{
    printf("_ocl_setup() {\n"
           "    local current=${COMP_WORDS[COMP_CWORD]} options='--help --version' words='%s'\n"
           "    COMPREPLY=()\n"
           "    [[ \" ${COMP_WORDS[*]:0:$COMP_CWORD} \" != *' -- '* ]] || return 0\n"
           "    [[ $COMP_CWORD == 1 ]] || case ${COMP_WORDS[1]} in\n",
           command_names());
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("    %s) options='%s' words='%s' ;;\n", command->name, option_names(command),
               operands(app, command));
    puts("    esac\n    case ${COMP_WORDS[COMP_CWORD - 1]} in");
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (option->value)
            printf("    %s) words='%s' ;;\n", option->name, table_text(option->choices));
    puts("    esac\n"
         "    [[ $current != -* ]] || words=$options\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
         "}\n"
         "complete -o default -F _ocl_setup ocl-setup");
}

static void for_zsh(const struct app *app)
{
    puts("(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\n"
         "autoload -U bashcompinit && bashcompinit");
    for_bash(app);
}

static void for_fish(const struct app *app)
{
    for (const struct command *command = COMMANDS; command->name; command++) {
        const char *start = str_format("complete -c ocl-setup -n '__fish_seen_subcommand_from %s; "
                                       "and not contains -- -- (commandline -opc)'",
                                       command->name);
        printf("complete -c ocl-setup -n __fish_use_subcommand -f -a %s -d %s\n", command->name,
               text_shell_word(command->summary));
        if (command->choices || !command->takes_files)
            printf("%s -f -a '%s'\n", start, operands(app, command));
        for (const struct option_spec *option = OPTIONS; option->name; option++) {
            size_t dashes = strspn(option->name, "-");
            const char *value = option->choices
                                    ? str_format(" -x -a '%s'", table_text(option->choices))
                                : option->value ? " -r -F"
                                                : "";
            if (command_takes(command, option))
                printf("%s -%c %s%s -d %s\n", start, dashes == 1 ? 's' : 'l', option->name + dashes,
                       value, text_shell_word(table_text(option->help)));
        }
    }
}

static void for_pwsh(const struct app *app)
{
    printf("Register-ArgumentCompleter -Native -CommandName ocl-setup -ScriptBlock {\n"
           "    param($current, $line, $cursor)\n"
           "    $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor "
           "} |\n"
           "        ForEach-Object { $_.Extent.Text })\n"
           "    if ($before -contains '--') { return }\n"
           "    $options, $words = '--help --version', '%s'\n"
           "    switch ($before[1]) {\n",
           command_names());
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("        '%s' { $options, $words = '%s', '%s' }\n", command->name,
               option_names(command), operands(app, command));
    puts("    }\n    switch ($before[-1]) {");
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (option->value)
            printf("        '%s' { $words = '%s' }\n", option->name, table_text(option->choices));
    puts("    }\n"
         "    if ($current.StartsWith('-')) { $words = $options }\n"
         "    $words.Split(' ') | Where-Object { $_ -and $_.StartsWith($current) }\n"
         "}");
}

int command_completions(struct app *app, const struct options *options, struct console *console)
{
    static const struct {
        const char *name;
        void (*print)(const struct app *app);
    } SHELLS[] = {{"bash", for_bash}, {"zsh", for_zsh}, {"fish", for_fish}, {"pwsh", for_pwsh}};
    for (size_t i = 0; i < COUNT(SHELLS); i++)
        if (str_equal(str_lower(options->files.items[0]), SHELLS[i].name))
            SHELLS[i].print(app);
    return console_finish(console, NULL, NULL);
}
