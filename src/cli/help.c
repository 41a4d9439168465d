#include "cli/arguments.h"

#include <stdio.h>

static void print_examples(const char *examples)
{
    printf("\nExamples:\n  %s\n", str_replace(table_text(examples), "\n", "\n  "));
}

static void print_overview(void)
{
    puts("Sets up a CPU OpenCL runtime, and proves that it computes.\n\n"
         "Usage: ocl-setup COMMAND [OPTIONS]\n\nCommands:");
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("  %-36s%s\n", str_format("%s %s", command->name, command->operands),
               command->summary);
    printf("\n%s\n", table_text(ABOUT_RUNTIMES));
    print_examples("ocl-setup install\n"
                   "eval \"$(ocl-setup env)\"\n"
                   "ocl-setup run {second} -- pytest");
    printf("\nExit status: %s\n\n`ocl-setup COMMAND --help` lists a command's options. --version "
           "prints the version.\n",
           ABOUT_STATUS);
}

void help_print(const struct command *command)
{
    if (!command) {
        print_overview();
        return;
    }
    printf("%s.\n\nUsage: ocl-setup %s %s%s\n%s", command->summary, command->name,
           command->bare ? "" : "[OPTIONS] ", command->operands,
           command->bare ? "" : "\nOptions:\n");
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            printf("  %-28s%s\n",
                   str_format("%s %s", option->name, option->value ? option->value : ""),
                   table_text(option->help));
    print_examples(command->examples);
}
