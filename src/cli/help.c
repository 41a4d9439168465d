#include "cli/arguments.h"

#include <stdio.h>

static void print_examples(const char *examples)
{
    printf("\nExamples:\n  %s\n", str_replace(examples, "\n", "\n  "));
}

static void print_overview(void)
{
    puts("Sets up a CPU OpenCL runtime, and proves that it computes.\n\n"
         "Usage: ocl-setup COMMAND [OPTIONS]\n\nCommands:");
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("  %-36s%s\n", str_format("%s %s", command->name, command->operands),
               command->summary);
    puts("\nRuntimes: auto, intel, pocl, oclgrind, none (only the build kit), and the add-on "
         "level-zero.");
    print_examples("ocl-setup install\n"
                   "eval \"$(ocl-setup env)\"\n"
                   "ocl-setup run pocl -- pytest");
    puts(
        "\nExit status: 0 success, 1 check failed, 2 usage, 3 download, 4 integrity,\n"
        "5 permission or disk. `run` and `reproduce` pass on their command's; their own is 125.\n\n"
        "`ocl-setup COMMAND --help` lists a command's options. --version prints the version.");
}

void help_print(const struct command *command)
{
    if (!command) {
        print_overview();
        return;
    }
    printf("%s.\n\nUsage: ocl-setup %s [OPTIONS] %s\n\nOptions:\n", command->summary, command->name,
           command->operands);
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            printf("  %-26s%s\n",
                   str_format("%s %s", option->name, option->value ? option->value : ""),
                   option->help);
    print_examples(command->examples);
}
