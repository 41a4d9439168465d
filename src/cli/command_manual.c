/* The man page, from the command table. */
#include "cli/table.h"

#include <stdio.h>

static const char *roff(const char *text)
{
    text = str_replace(str_replace(text, "\\", "\\e"), "-", "\\-");
    return str_replace(str_replace(text, "'", "\\(aq"), "`", "\\(ga");
}

static void print_command(const struct command *command)
{
    struct strings names = {0};
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            list_add(&names, str_format("\\fB%s\\fR", roff(option->name)));
    printf(".SS %s %s\n%s.\n", command->name, roff(command->operands), roff(command->summary));
    if (names.count)
        printf(".PP\nOptions: %s\n", str_join(&names, ", "));
    printf(".PP\n.RS 4\n.EX\n%s\n.EE\n.RE\n", roff(table_text(command->examples)));
}

int command_manual(struct app *app, const struct options *options, struct console *console)
{
    (void)app, (void)options;
    printf(".TH OCL\\-SETUP 1 \"\" \"ocl\\-setup " OCL_SETUP_VERSION "\"\n.nh\n.ad l\n"
           ".SH NAME\nocl\\-setup \\- set up a CPU OpenCL runtime, and prove that it computes\n"
           ".SH SYNOPSIS\n.B ocl\\-setup\n.I COMMAND\n.RI [ OPTIONS ]\n"
           ".SH DESCRIPTION\nAfter an install your own program computes correctly, or the install "
           "fails and names the cause and the fix.\n.PP\n%s\n.SH COMMANDS\n",
           roff(table_text(ABOUT_RUNTIMES)));
    for (const struct command *command = COMMANDS; command->name; command++)
        print_command(command);
    puts(".SH OPTIONS\nA name in brackets is a variable that sets the option too.");
    for (const struct option_spec *option = OPTIONS; option->name; option++)
        printf(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s.\n", roff(option->name),
               option->value ? option->value : "", roff(table_text(option->help)));
    printf(".SH EXIT STATUS\n%s\n.SH SEE ALSO\n.BR clinfo (1),\nand the manual in\n.IR "
           "share/doc/ocl\\-setup/docs .\n",
           roff(ABOUT_STATUS));
    return console_finish(console, NULL, NULL);
}
