/* The commands and their options. Parsing, help, the man page and completions come from these
 * tables. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/console.h"
#include "cli/options.h"

enum { EXIT_OWN_ERROR = 125 };

struct option_spec {
    const char *name;
    const char *value; /* its placeholder in help; NULL for a switch */
    const char *help;
    enum {
        OPTION_SWITCH,
        OPTION_TEXT,
        OPTION_LIST,
        OPTION_REQUIRE,
        OPTION_MODULES,
        OPTION_SCOPE,
        OPTION_SECONDS,
        OPTION_COUNT,
        OPTION_AMOUNT, /* a switch that stands for 1, and takes another number after `=` */
        OPTION_SUPPRESS
    } kind;
    size_t field;        /* offset in struct options */
    const char *choices; /* its usual values, or NULL */
};
LIST_TYPE(option_spec_list, const struct option_spec);

struct command {
    const char *name, *operands, *summary;
    const char *options; /* their names, beyond the common ones */
    const char *examples;
    size_t fewest_runtimes, most_runtimes;
    const char *choices; /* if set, its operands, as many as those limits say, are these words */
    bool takes_files;    /* or they are files */
    bool takes_command, needs_command;
    bool bare;          /* it takes none of the common options */
    bool passes_status; /* its own errors exit with EXIT_OWN_ERROR */
    const char *needs;  /* an option that must be given, or NULL */
    /* Prints its own results, and returns the exit status. */
    int (*run)(struct app *app, const struct options *options, struct console *console);
};

/* Both end with an entry that has no name. */
extern const struct option_spec OPTIONS[];
extern const struct command COMMANDS[];

extern const char ABOUT_RUNTIMES[], ABOUT_STATUS[];

/* A text from these tables, with these filled in: {targets}, {runtimes}, {libraries}, and for
 * examples the built-in catalogue's {first} and {second} runtime, and {first@older} and
 * {second@older} with a version. NULL gives "". */
const char *table_text(const char *text);

bool command_takes(const struct command *command, const struct option_spec *option);

int command_install(struct app *app, const struct options *options, struct console *console);
int command_check(struct app *app, const struct options *options, struct console *console);
int command_doctor(struct app *app, const struct options *options, struct console *console);
int command_wire(struct app *app, const struct options *options, struct console *console);
int command_lock(struct app *app, const struct options *options, struct console *console);
int command_report(struct app *app, const struct options *options, struct console *console);
int command_reproduce(struct app *app, const struct options *options, struct console *console);
int command_diff(struct app *app, const struct options *options, struct console *console);
int command_matrix(struct app *app, const struct options *options, struct console *console);
int command_env(struct app *app, const struct options *options, struct console *console);
int command_run(struct app *app, const struct options *options, struct console *console);
int command_summary(struct app *app, const struct options *options, struct console *console);
int command_list(struct app *app, const struct options *options, struct console *console);
int command_uninstall(struct app *app, const struct options *options, struct console *console);
int command_fetch(struct app *app, const struct options *options, struct console *console);
int command_completions(struct app *app, const struct options *options, struct console *console);
int command_manual(struct app *app, const struct options *options, struct console *console);

#endif
