#include "apply/registration.h"
#include "cli/action.h"
#include "cli/action_kernels.h"
#include "cli/arguments.h"
#include "os/conditions.h"
#include "os/sys.h"
#include "os/thread.h"
#include "probe/launch.h"

/* The commands that ocl-setup runs for itself. */
static bool serve_hidden(const struct strings *words, int *status)
{
    const char *name = words->count ? words->items[0] : NULL;
    if (str_equal(name, SAVE_KERNELS_COMMAND) && words->count <= 2) {
        struct console console;
        console_init(&console, false, false, false);
        action_kernels_end(words->count == 2 ? words->items[1] : NULL, &console.events);
        return true;
    }
    bool step = str_equal(name, WRITER_COMMAND);
    if (!step && !str_equal(name, REGISTRATION_COMMAND))
        return probe_serve(words, status);
    struct err e = {0};
    struct strings operands = {words->items + 1, .count = words->count - 1};
    bool done = step ? writer_serve(&operands, &e) : registration_watch(&e);
    if (!done)
        fprintf(stderr, "%s\n", e.message);
    *status = done ? 0 : (int)e.kind;
    return true;
}

static int serve(struct strings words)
{
    int status = 0;
    json_init();
    if (serve_hidden(&words, &status))
        return status;

    struct console console;
    struct err e = {0};
    struct invocation call = {0};
    struct options *options = &call.options;
    struct app app;
    const char *step =
        words.count == 2 && str_equal(words.items[0], ACTION_COMMAND) ? words.items[1] : NULL;
    bool ok = (!step || action_words(step, &words, &e)) && arguments_parse(&words, &call, &e);
    console_init(&console, options->json, options->quiet, options->verbose);
    if (ok && call.help)
        help_print(call.command);
    else if (ok && call.version)
        puts("ocl-setup " OCL_SETUP_VERSION);
    else if (ok && app_init(&app, options->root, options->catalog, &console.events, &e) &&
             app_read_runtimes(&app, &options->runtimes, options->lock, &options->requests, &e)) {
        app.arguments = words;
        return step ? action_run(step, call.command, &app, options, &console)
                    : call.command->run(&app, options, &console);
    }
    if (!e.kind)
        return 0;
    status = console_finish(&console, NULL, &e);
    return call.command && call.command->passes_status ? EXIT_OWN_ERROR : status;
}

struct call {
    struct strings words;
    int status;
};

static void serve_call(void *argument)
{
    struct call *call = argument;
    call->status = serve(call->words);
}

int main(int argc, char **argv)
{
    struct call call = {.words = sys_init(argc, argv)};
    struct thread thread = {serve_call, .argument = &call};
    /* If `ulimit -s` is too low for us, run on a thread, whose stack does not depend on it. We can
     * then report that limit instead of crashing. */
    if (conditions_lack_stack() && thread_start(&thread))
        thread_join(&thread);
    else
        serve_call(&call);
    return call.status;
}
