#include "cli/arguments.h"
#include "os/sys.h"

int main(int argc, char **argv)
{
    struct list words = {0};
    struct console console;
    struct err e = {0};
    sys_init(argc ? argv[0] : "ocl-setup");
    json_init();
    bool is_step = argc > 1 && str_equal(argv[1], ACTOR_COMMAND);
    for (int i = is_step ? 2 : 1; i < argc; i++)
        list_add(&words, argv[i]);
    if (is_step) {
        bool done = actor_serve(&words, &e);
        if (!done)
            fprintf(stderr, "%s\n", e.message);
        return done ? 0 : (int)e.kind;
    }

    struct invocation call;
    struct app app;
    bool ok = arguments_parse(&words, &call, &e);
    console_init(&console, call.options.json, call.options.quiet, call.options.verbose);
    if (ok && call.help)
        help_print(call.command);
    else if (ok && call.version)
        puts("ocl-setup " OCL_SETUP_VERSION);
    else if (ok && app_init(&app, &call.options, &console.events, &e))
        return call.command->run(&app, &console);
    if (!e.kind)
        return 0;
    int status = console_finish(&console, NULL, &e);
    return call.command && call.command->takes_command ? EXIT_OWN_ERROR : status;
}
