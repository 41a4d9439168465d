#include "check/stacks.h"

#include "base/path.h"
#include "catalog/level_zero.h"
#include "catalog/partners.h"
#include "check/libraries.h"
#include "host/libraries.h"
#include "host/oneapi.h"
#include "like/layer_names.h"
#include "os/proc.h"
#include "os/sys.h"
#include "os/thread.h"

struct task {
    const struct probe *probe;
    struct stack question;
    const struct stack *answer;
};
LIST_TYPE(task_list, const struct task);

static void run_task(void *item)
{
    struct task *task = item;
    task->answer = probe_stack(task->probe, &task->question, NULL);
}

static struct stack *add(struct task_list *tasks, const struct probe *probe, enum stack_kind kind,
                         const char *file)
{
    struct task *task = MEM_NEW(struct task);
    *task = (struct task){probe, .question = {kind, .file = file}};
    list_add(tasks, task);
    return &task->question;
}

static const char *sycl_library(const struct subject *subject, const struct compiler *compiler)
{
    LIST_EACH (const struct module, module, &subject->process.modules)
        if (str_starts(path_name(module->path), "libsycl.so") ||
            str_glob("sycl*.dll", path_name(module->path)))
            return module->path;
    struct strings beside = str_split(compiler->prefix, "");
    struct strings prefixes = subject->program ? str_union(&subject->prefixes, &beside)
                                               : str_union(&beside, &subject->prefixes);
    return oneapi_sycl_library(&prefixes);
}

/* Whether some listed device belongs to a runtime that can run OpenMP's target regions. */
static bool can_offload(const struct catalog *catalog, const struct listing *listing)
{
    const struct runtime *addon = catalog_runtime(catalog, SYCL);
    LIST_EACH (const struct device, device, &listing->devices) {
        const struct runtime *runtime = catalog_recognise(catalog, device->platform->library);
        const struct partner *partner =
            addon && runtime ? partners_find(addon, runtime->name) : NULL;
        if (partner && partner->offload)
            return true;
    }
    return false;
}

/* OpenMP is optional for a compiler that we did not install, since its user may not need it. */
static void add_compiler(struct task_list *tasks, const struct probe *probe,
                         const struct compiler *compiler, const struct listing *listing)
{
    bool is_ours = is_runtime_tree(compiler->prefix);
    const char *libraries = is_ours ? NULL : host_library_folder(compiler->prefix);
    add(tasks, probe, STACK_SYCL_COMPILER, compiler->cxx)->libraries = libraries;
    if (!is_ours && !compiler->offloads)
        return;
    struct stack *openmp = add(tasks, probe, STACK_OPENMP, compiler->c);
    openmp->libraries = libraries;
    openmp->optional = !is_ours || !can_offload(probe->catalog, listing);
}

static void add_libraries(struct task_list *tasks, const struct probe *probe,
                          const struct check_request *request, const char *compiler)
{
    const struct library_tree_list libraries = libraries_in(probe->catalog, &probe->env);
    LIST_EACH (const struct library_tree, library, &libraries) {
        bool named = false;
        LIST_EACH (const struct request, addon, &request->addons)
            named |= addon->runtime == library->addon;
        if (!named && request->skips_other_libraries)
            continue;
        struct stack *question = add(tasks, probe, STACK_LIBRARY, compiler);
        question->addon = library->addon;
        question->source = libraries_check_source(library);
        question->optional = !named && request->addons.count;
    }
}

/* The loader that the program would get in the environment under test, which may have variables
 * that ours lacks. */
static const char *level_zero_loader(const struct checker *checker, const struct subject *subject)
{
    struct level_zero facts =
        oneapi_level_zero(checker->request.level_zero_loader, &subject->prefixes);
    struct process process = linker_fork(&subject->process);
    const struct module *loader = linker_open(&process, facts.name, NULL);
    if (loader || checker->request.level_zero_loader)
        return loader ? loader->path : facts.name;
    return facts.loader;
}

/* Whether the environment names our Level Zero driver, and a runtime that the driver supports. */
static bool expects_our_device(const struct catalog *catalog, const struct strings *env)
{
    const struct runtime *addon = catalog_runtime(catalog, LEVEL_ZERO_DEVICE);
    if (addon && level_zero_our_driver(proc_variable(env, LEVEL_ZERO_DRIVERS_VARIABLE)))
        LIST_EACH (const struct runtime, runtime, &catalog->runtimes)
            if (partners_find(addon, runtime->name) && runtime->platform &&
                str_equal(runtime->platform, proc_variable(env, LEVEL_ZERO_PLATFORM_VARIABLE)))
                return true;
    return false;
}

bool stacks_check(const struct checker *checker, const struct listing *listing,
                  struct diagnosis *diagnosis)
{
    const struct subject *subject = diagnosis->subject;
    const struct python *python = subject->python;
    /* The real interpreter gets none of the libraries and variables by which the probe imitates it.
     * It must show that its start-up hook works by itself. */
    struct probe plain = {diagnosis->env,
                          diagnosis->probe->timeout,
                          .scratch = diagnosis->probe->scratch,
                          .launcher = diagnosis->probe->launcher,
                          .imports = checker->request.imports,
                          .catalog = checker->catalog};
    struct probe *own = MEM_NEW(struct probe);
    struct task_list tasks = {0};
    *own = plain;
    diagnosis->interpreter = own;
    if (diagnosis->healthy && python && python->pyopencl)
        add(&tasks, own, STACK_PYOPENCL, python->command);
    if (diagnosis->healthy && python && python->dpctl)
        add(&tasks, own, STACK_DPCTL, python->command);
    if (diagnosis->healthy && python && str_listed(&own->imports, "cv2"))
        add(&tasks, own, STACK_OPENCV, python->command);
    if (diagnosis->healthy && python && own->imports.count && !tasks.count)
        add(&tasks, own, STACK_IMPORTS, python->command);
    /* SYCL finds its own ICD loader, which need not be pyopencl's. */
    struct probe sycl = *diagnosis->probe;
    if (python && python->pyopencl)
        sycl.preload = (struct strings){0};
    if (checker->request.sycl) {
        const struct compiler compiler = oneapi_compiler(&diagnosis->env);
        struct stack *question = add(&tasks, &sycl, STACK_SYCL, sycl_library(subject, &compiler));
        if (question->file)
            question->adapters = oneapi_adapters(question->file);
        if (diagnosis->healthy && compiler.cxx &&
            (!subject->program || (python && is_runtime_tree(compiler.prefix)))) {
            add_compiler(&tasks, own, &compiler, listing);
            add_libraries(&tasks, own, &checker->request, compiler.cxx);
        }
    }
    const char *loader = level_zero_loader(checker, subject);
    diagnosis->needs_level_zero_device =
        checker->request.level_zero_device ||
        (diagnosis->healthy && expects_our_device(checker->catalog, &diagnosis->env));
    bool requires_all = str_listed(&checker->request.require, "level-zero");
    diagnosis->needs_level_zero_driver = requires_all || diagnosis->needs_level_zero_device;
    diagnosis->needs_level_zero |= diagnosis->needs_level_zero_driver;
    if (loader || diagnosis->needs_level_zero)
        add(&tasks, diagnosis->probe, STACK_LEVEL_ZERO, loader)->computes =
            requires_all                         ? ""
            : diagnosis->needs_level_zero_device ? LEVEL_ZERO_DEVICE_NAME
                                                 : NULL;
    thread_each(&tasks, 2, run_task);
    bool ok = true;
    LIST_EACH (const struct task, task, &tasks) {
        const struct stack *stack = task->answer;
        list_add(&diagnosis->stacks, stack);
        if (stack->kind != STACK_LEVEL_ZERO)
            ok &= stack->optional || !stack_failed(stack);
        else if (diagnosis->needs_level_zero)
            ok &= !stack_failed(stack) && (stack->computed || !stack->computes) &&
                  (stack_has_our_device(stack) || !diagnosis->needs_level_zero_device);
    }
    return ok;
}
