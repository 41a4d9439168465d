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
        OPTION_AMOUNT, /* a number given after `=`; the option alone means 1 */
        OPTION_SUPPRESS
    } kind;
    size_t field;        /* offset in struct options */
    const char *choices; /* its usual values, or NULL */
};
LIST_TYPE(option_spec_list, const struct option_spec);

struct command {
    const char *name, *operands, *summary;
    const char *options; /* the names of its options, besides the common ones */
    const char *examples;
    size_t fewest_runtimes, most_runtimes;
    const char *choices; /* if set, each operand must be one of these words */
    bool takes_files;    /* its operands are not runtimes */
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

/* Returns a text from these tables with its placeholders filled in. They are {targets}, {runtimes}
 * and {libraries}. For examples, {first} and {second} are runtimes of the built-in catalogue, and
 * {first@older} and {second@older} add a version. NULL gives "". */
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
