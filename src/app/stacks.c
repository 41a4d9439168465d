#include "app/stacks.h"

#include "base/path.h"
#include "host/libraries.h"
#include "host/oneapi.h"
#include "os/proc.h"
#include "os/sys.h"
#include "os/thread.h"

struct errand {
    const struct probe *probe;
    struct stack question;
    const struct stack *answer;
};

static void run_errand(void *item)
{
    struct errand *errand = item;
    errand->answer = probe_stack(errand->probe, &errand->question, NULL);
}

static struct stack *add(struct list *errands, const struct probe *probe, enum stack_kind kind,
                         const char *file)
{
    struct errand *errand = MEM_NEW(struct errand);
    *errand = (struct errand){probe, .question = {kind, .file = file}};
    list_add(errands, errand);
    return &errand->question;
}

static const char *sycl_library(const struct subject *subject)
{
    LIST_EACH (const struct module, module, &subject->process.modules)
        if (str_starts(path_name(module->path), "libsycl.so") ||
            str_glob("sycl*.dll", path_name(module->path)))
            return module->path;
    return oneapi_sycl_library(&subject->prefixes);
}

/* What the program would get for that name in the environment under test, which may be ahead of
 * ours. */
static const char *level_zero_loader(const struct app *app, const struct subject *subject)
{
    struct level_zero facts =
        oneapi_level_zero(app->options->level_zero_loader, &subject->prefixes);
    struct process process = linker_fork(&subject->process);
    const struct module *loader = linker_open(&process, facts.name, NULL);
    if (loader || app->options->level_zero_loader)
        return loader ? loader->path : facts.name;
    return facts.loader;
}

bool stacks_check(const struct app *app, struct exam *exam)
{
    const struct subject *subject = exam->subject;
    const struct python *python = subject->python;
    /* The real interpreter needs nothing that stands in for it, and must show its own hook's work.
     */
    struct probe plain = {exam->env, exam->probe->timeout, .scratch = exam->probe->scratch,
                          .launcher = exam->probe->launcher};
    struct probe *own = MEM_NEW(struct probe);
    struct list errands = {0};
    *own = plain;
    if (exam->healthy && python && python->pyopencl)
        add(&errands, own, STACK_PYOPENCL, python->command);
    if (exam->healthy && python && python->dpctl)
        add(&errands, own, STACK_DPCTL, python->command);
    /* SYCL finds its own ICD loader, which need not be pyopencl's. */
    struct probe sycl = *exam->probe;
    if (python && python->pyopencl)
        sycl.preload = (struct list){0};
    if (app->options->sycl) {
        struct stack *question = add(&errands, &sycl, STACK_SYCL, sycl_library(subject));
        if (question->file)
            question->adapters = oneapi_adapters(question->file);
    }
    const char *loader = level_zero_loader(app, subject);
    exam->needs_level_zero_driver = str_listed(&app->options->require, "level-zero");
    exam->needs_level_zero |= exam->needs_level_zero_driver;
    if (loader || exam->needs_level_zero)
        add(&errands, exam->probe, STACK_LEVEL_ZERO, loader);
    thread_each(&errands, 2, run_errand);
    bool ok = true;
    LIST_EACH (const struct errand, errand, &errands) {
        const struct stack *stack = errand->answer;
        list_add(&exam->stacks, stack);
        if (stack->kind != STACK_LEVEL_ZERO)
            ok &= !stack_failed(stack);
        else if (exam->needs_level_zero)
            ok &= !stack_failed(stack) && (stack->drivers || !exam->needs_level_zero_driver);
    }
    return ok;
}
