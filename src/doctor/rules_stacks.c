#include "doctor/rules.h"

#include "base/path.h"
#include "catalog/selectors.h"
#include "doctor/experiment.h"
#include "host/copies.h"
#include "host/libraries.h"
#include "host/oneapi.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/caches.h"
#include "store/hook.h"
#include "store/wiring.h"

#include <string.h>

/* Whether one of the missing libraries is in `folder`. */
static bool holds_missed(const char *folder, const struct link_fault_list *faults)
{
    LIST_EACH (const struct link_fault, fault, faults)
        if (fault->kind == LINK_MISSING &&
            fs_kind_followed(path_join(folder, fault->name)) == FS_FILE)
            return true;
    return false;
}

bool rule_dll_directory(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct python *python = diagnosis->subject->python;
    const struct stack *failed = first_failed_stack(diagnosis);
    if (!python || sys_target()->library_search != SEARCH_LOAD_LIBRARY ||
        fs_kind(hook_path(python)) != FS_MISSING)
        return false;
    LIST_EACH (const char, prefix, &python->prefixes) {
        const char *folder = host_library_folder(prefix);
        bool import_fails = failed && failed->outcome.fault &&
                            strstr(failed->outcome.message, "DLL load failed") &&
                            fs_kind_followed(folder) == FS_FOLDER;
        if (!import_fails &&
            (diagnosis->healthy || !holds_missed(folder, &diagnosis->subject->process.faults)))
            continue;
        finding->severity = SEVERITY_ERROR;
        finding->remedy = (struct remedy){REMEDY_HOOK, .path = hook_path(python)};
        return found(finding, folder,
                     "the libraries in %s are needed, and Python does not search that folder%s%s",
                     sys_native_path(folder), import_fails ? "; " : "",
                     import_fails ? advice_stack(failed) : "") &&
               fixed_by(finding, "run `ocl-setup wire --python %s`", advice_word(python->command));
    }
    return false;
}

static bool selector_hides(const struct diagnosis *diagnosis, const struct stack *stack,
                           const char *name, struct finding *finding)
{
    const char *value = proc_variable(&diagnosis->probe->env, name);
    const struct stack *open =
        value ? probe_stack(stack_is_python(stack) ? diagnosis->interpreter : diagnosis->probe,
                            stack, name)
              : NULL;
    struct strings hidden = {0};
    LIST_EACH (const char, device, open ? &open->devices : &hidden)
        if (!str_listed(&stack->devices, device))
            list_add(&hidden, device);
    if (!hidden.count || (!stack_failed(stack) && stack->kind != STACK_SYCL))
        return false;
    bool malformed = str_equal(name, "ONEAPI_DEVICE_SELECTOR") &&
                     (!strchr(value, ':') || stack->outcome.fault == FAULT_CRASH);
    finding->severity = stack_failed(stack) ? SEVERITY_ERROR : SEVERITY_NOTE;
    /* A SYCL program on a machine with a GPU may well want its CPU. */
    struct strings cpu = str_split(str_format("%s=*:cpu", name), "");
    bool take_cpu =
        str_equal(name, "ONEAPI_DEVICE_SELECTOR") &&
        experiment_passes(diagnosis, &(struct variation){.stack = stack, .env = cpu}, NULL);
    const struct variation fix = {.stack = stack, .env = take_cpu ? cpu : str_split(name, "")};
    return found(finding, name, "%s is '%s', which %shides %s from %s", name, value,
                 malformed ? "is not of the form BACKEND:DEVICE, and " : "",
                 str_join(&hidden, ", "), stack_name(stack->kind)) &&
           fixed_by_variables(finding, fix.env,
                              stack_failed(stack) && experiment_confirms(diagnosis, &fix, NULL));
}

static const struct selector *selector_of(const struct stack *stack)
{
    return stack->kind == STACK_PYOPENCL ? &SELECTORS[SELECT_PYOPENCL]
           : stack->kind == STACK_OPENCV ? &SELECTORS[SELECT_OPENCV]
           : stack->kind == STACK_SYCL || stack->kind == STACK_DPCTL ||
                   stack->kind == STACK_SYCL_COMPILER
               ? &SELECTORS[SELECT_SYCL]
               : NULL;
}

bool rule_selector(const struct diagnosis *diagnosis, struct finding *finding)
{
    LIST_EACH (const struct stack, stack, &diagnosis->stacks) {
        const struct selector *selector = selector_of(stack);
        if (!selector || (!stack_failed(stack) && stack->kind != STACK_SYCL) ||
            (stack_is_compiled(stack) && !stack->program))
            continue;
        struct strings names = selector_choosers(selector);
        /* Our own selector hides the other CPU runtimes on purpose, so blame it only for a
         * failure. */
        for (size_t i = names.count; i--;)
            if ((stack_failed(stack) || !str_equal(names.items[i], selector->names)) &&
                selector_hides(diagnosis, stack, names.items[i], finding))
                return true;
    }
    return false;
}

bool rule_copies(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *failed = first_failed_stack(diagnosis);
    LIST_EACH (const char, prefix, &diagnosis->subject->prefixes) {
        const char *folder = host_library_folder(prefix);
        struct copy_list copies = host_find_copies(folder, "libur_*");
        struct strings names = {0};
        LIST_EACH (const struct copy, copy, &copies)
            list_add(&names, str_format("%s of %s", path_name(copy->path), copy->original));
        if (!copies.count)
            continue;
        /* Most releases of SYCL work despite the copies, so this is never an error. */
        finding->severity = failed && selector_of(failed) == &SELECTORS[SELECT_SYCL]
                                ? SEVERITY_WARNING
                                : SEVERITY_NOTE;
        finding->remedy = (struct remedy){REMEDY_JOIN_COPIES, .path = folder};
        return found(finding, copies.items[0]->path,
                     "in %s, pip has left copies where there should be links (%s), so code that "
                     "loads one name and looks up the other misses it",
                     folder, str_join(&names, ", ")) &&
               fixed_by(finding, "run `ocl-setup wire --prefix %s`", advice_word(prefix));
    }
    return false;
}

/* Whether the file contains the string `name`, but not `name`.1 to fall back on. */
static bool opens_only(const char *path, const char *name)
{
    struct fs_view view = {0};
    const char *versioned = str_format("%s.1", name);
    bool opens = fs_map(path, &view) && bytes_find(view.data, view.size, name, strlen(name) + 1) &&
                 !bytes_find(view.data, view.size, versioned, strlen(versioned) + 1);
    fs_unmap(&view);
    return opens;
}

bool rule_unversioned(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *const names[] = {sys_target()->level_zero_alias, "libOpenCL.so"};
    const struct subject *subject = diagnosis->subject;
    struct process process = linker_fork(&subject->process);
    if (subject->python && subject->python->dpctl)
        linker_open(&process, path_join(subject->python->dpctl, sys_target()->dpctl_library), NULL);
    for (size_t i = 0;
         subject->program && sys_target()->library_search == SEARCH_LD_SO && i < COUNT(names);
         i++) {
        LIST_EACH (const struct module, module, &process.modules) {
            struct process trial = linker_fork(&process);
            const struct module *real = NULL;
            if (!opens_only(module->path, names[i]) || linker_open(&trial, names[i], module) ||
                !(real = linker_open(&trial, str_format("%s.1", names[i]), module)))
                continue;
            const char *alias = path_join(path_parent(real->path), names[i]);
            finding->severity =
                module->needed_by || subject->python ? SEVERITY_WARNING : SEVERITY_ERROR;
            finding->remedy = (struct remedy){REMEDY_ALIAS, alias, path_name(real->path)};
            return found(finding, names[i], "%s opens %s, and only %s exists", module->path,
                         names[i], real->path) &&
                   fixed_by(finding, "%s",
                            advice_as_admin(str_format("ln -s %s %s", path_name(real->path),
                                                       advice_word(alias)),
                                            alias));
        }
    }
    return false;
}

/* The stack that has failed though it is installed and OpenCL itself works; or NULL. */
static const struct stack *unexplained(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = diagnosis->healthy ? first_failed_stack(diagnosis) : NULL;
    finding->severity = SEVERITY_ERROR;
    return stack && stack->file && (stack->program || !stack_is_compiled(stack)) &&
                   !(stack->outcome.fault && str_starts(stack->outcome.message, "cannot import"))
               ? stack
               : NULL;
}

bool rule_python_cache(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = unexplained(diagnosis, finding);
    const char *folder = caches_python_folder(&diagnosis->env);
    struct variation fix = {.stack = stack, .fresh_python_cache = folder && fs_can_write(folder)};
    finding->any_runtime = true;
    if (!fix.fresh_python_cache)
        list_add(&fix.env, "PYOPENCL_NO_CACHE=1");
    return stack && stack->kind == STACK_PYOPENCL && folder &&
           experiment_confirms(diagnosis, &fix, NULL) &&
           found(finding, folder,
                 "pyopencl's cache %s is damaged, or this user cannot write it: %s", folder,
                 advice_stack(stack)) &&
           (fix.fresh_python_cache
                ? (finding->tested = fixed_by(finding, "rm -rf %s", advice_word(folder)))
                : fixed_by_variables(finding, fix.env, true));
}

bool rule_import_conflict(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = unexplained(diagnosis, finding);
    struct strings modules = {0};
    if (stack && stack_is_python(stack))
        modules = experiment_libraries(diagnosis, (struct variation){.stack = stack});
    if (!modules.count)
        return false;
    const char *names = str_join(&modules, ", ");
    (void)found(finding, names, "a device works without `import %s`, and not after it: %s", names,
                advice_stack(stack));
    finding->tested = stack->kind != STACK_IMPORTS; /* that stack launches no kernel */
    if (experiment_confirms(diagnosis, &(struct variation){.stack = stack, .imports_last = true},
                            NULL))
        return fixed_by(finding, "make your script choose its device before it imports %s", names);
    return fixed_by(finding, "do not import %s in the process that uses the device", names);
}

bool rule_default_device(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = unexplained(diagnosis, finding);
    const struct selector *selector = stack ? selector_of(stack) : NULL;
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices) {
        if (!selector || probe_failed_test(device))
            continue;
        const struct runtime *runtime = catalog_recognise(
            diagnosis->probe->catalog, device->platform->library ? device->platform->library : "");
        struct strings chosen = selector_variables(
            selector,
            (struct selected){device->platform->name, runtime ? runtime->platform_version : NULL,
                              str_equal(device->type, "GPU")});
        if (experiment_confirms(diagnosis, &(struct variation){.stack = stack, .env = chosen},
                                NULL))
            return found(finding, str_before(selector->names, " "),
                         "%s works on %s, but does not choose that by itself. %s", selector->client,
                         device->platform->name, advice_stack(stack)) &&
                   fixed_by_variables(finding, chosen, true);
    }
    return false;
}

bool rule_stack_variables(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = unexplained(diagnosis, finding);
    struct strings names = {0};
    if (stack && diagnosis->thorough)
        names = experiment_variables(diagnosis, (struct variation){.stack = stack});
    return names.count &&
           found(finding, str_join(&names, ", "), "with %s, %s\nIt works without that",
                 advice_variables(diagnosis, &names), advice_stack(stack)) &&
           fixed_by_variables(finding, names, true);
}

static bool lacks_module(const struct stack *stack)
{
    struct strings signs = str_split("**ImportError:** **ModuleNotFoundError:**", " ");
    return stack->outcome.fault && str_glob_any(&signs, stack->outcome.message);
}

static const char *fix_for_library(const struct diagnosis *diagnosis, const struct runtime *addon)
{
    const struct runtime *compiler = catalog_runtime(diagnosis->probe->catalog, SYCL);
    LIST_EACH (const char, name, compiler ? &compiler->options_variables : &(struct strings){0}) {
        const char *file = proc_variable(&diagnosis->env, name);
        if (file && !str_equal(path_name(file), LINK_OPTIONS_FILE))
            return str_format("unset %s, which hides our options from the compiler, and install "
                              "again",
                              name);
    }
    return str_format(
        "repeat the install of %s with --verify" OR
        "run `ocl-setup install intel %s`, since other runtimes get some of its kernels wrong",
        addon->name, addon->name);
}

static const char *fix_for(const struct diagnosis *diagnosis, const struct stack *stack)
{
    if (stack->outcome.fault && str_starts(stack->outcome.message, "cannot import"))
        return "install that module, or take it out of --import";
    switch (stack->kind) {
    case STACK_PYOPENCL:
        return "run `pip install --force-reinstall pyopencl`, then `ocl-setup install --python` "
               "with that interpreter";
    case STACK_DPCTL:
        return str_format("%srun `pip install --upgrade dpctl intel-sycl-rt`",
                          lacks_module(stack)
                              ? ""
                              : "run `ocl-setup install intel --python` with that interpreter" OR);
    case STACK_SYCL:
        return "run `ocl-setup install " SYCL "`" OR
               "name the SYCL runtime's environment with --python or --for";
    case STACK_LEVEL_ZERO:
        return stack->drivers && !stack_has_our_device(stack)
                   ? "update the graphics driver, whose device does not compute"
               : stack->drivers || diagnosis->needs_level_zero_device
                   ? "run `ocl-setup install " LEVEL_ZERO_DEVICE "`"
                   : "run `ocl-setup install " LEVEL_ZERO "`";
    case STACK_OPENCV:
        return "use a build of OpenCV that has OpenCL, such as pip's opencv-python-headless";
    case STACK_IMPORTS:
        return "find out why that import fails, or take it out of --import";
    case STACK_LIBRARY:
        return fix_for_library(diagnosis, stack->addon);
    default:
        return advice_reinstall_sycl(diagnosis, stack->file);
    }
}

bool rule_stack_fails(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = first_failed_stack(diagnosis);
    if (!stack)
        return false;
    finding->severity = SEVERITY_ERROR;
    (void)found(finding, stack->file ? stack->file : stack_name(stack->kind), "%s",
                advice_stack(stack));
    LIST_EACH (const struct stack_part, part, &stack->parts)
        if (part->error)
            finding->cause =
                str_format("%s\n%s: %s", finding->cause, path_name(part->name), part->error);
    finding->any_runtime = lacks_module(stack) || !stack->file;
    return fixed_by(finding, "%s", fix_for(diagnosis, stack));
}
