#include "doctor/rules.h"

#include "base/path.h"
#include "base/text.h"
#include "catalog/settings.h"
#include "host/drivers.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "store/store.h"

#include <string.h>

const char *advice_word(const char *path)
{
    return sys_target()->advice_syntax == SYNTAX_POWERSHELL ? text_pwsh_word(sys_native_path(path))
                                                            : text_shell_word(path);
}

const char *advice_set(const char *name, const char *value)
{
    return str_format(sys_target()->advice_syntax == SYNTAX_POWERSHELL ? "$env:%s = %s"
                                                                       : "export %s=%s",
                      name, advice_word(value));
}

const char *advice_unset(const struct strings *names)
{
    if (sys_target()->advice_syntax == SYNTAX_POWERSHELL)
        return str_format("Remove-Item env:%s", str_join(names, ", env:"));
    return str_format("unset %s", str_join(names, " "));
}

bool fixed_by_variables(struct finding *finding, struct strings changes, bool tested)
{
    struct strings commands = {0}, unset = {0};
    LIST_EACH (const char, change, &changes) {
        const char *equals = strchr(change, '=');
        list_add(equals ? &commands : &unset,
                 equals ? advice_set(str_before(change, "="), equals + 1) : change);
    }
    if (unset.count)
        list_add(&commands, advice_unset(&unset));
    finding->trial_env = changes;
    finding->tested = tested;
    return fixed_by(
        finding, "%s",
        str_join(&commands, sys_target()->advice_syntax == SYNTAX_POWERSHELL ? "; " : " && "));
}

bool found_conditions(struct finding *finding, const struct strings *names, const char *observed)
{
    struct condition_list conditions = conditions_of_caller();
    struct strings titles = {0}, meanings = {0}, fixes = {0};
    LIST_EACH (const struct condition, condition, &conditions) {
        if (!str_listed(names, condition->name))
            continue;
        list_add(&titles, condition->title);
        list_add(&meanings, condition->meaning);
        list_add(&fixes, condition->fix);
    }
    return titles.count &&
           found(finding, str_join(&titles, ", "), "%s. With that setting, %s",
                 str_join(&meanings, "; and "), observed) &&
           fixed_by(finding, "%s", str_join(&fixes, " && "));
}

const struct runtime *device_runtime(const struct diagnosis *diagnosis, const struct device *device)
{
    LIST_EACH (const struct runtime, runtime, &diagnosis->probe->catalog->known)
        if (str_equal(runtime->platform, device->platform->name))
            return runtime;
    return NULL;
}

const struct stack *first_failed_stack(const struct diagnosis *diagnosis)
{
    LIST_EACH (const struct stack, stack, &diagnosis->stacks)
        if (stack_failed(stack) && !stack->optional &&
            (stack->kind != STACK_LEVEL_ZERO || diagnosis->needs_level_zero))
            return stack;
    return NULL;
}

const char *advice_stack(const struct stack *stack)
{
    const struct outcome *outcome = &stack->outcome;
    return str_format("%s: %s%s%s", stack_label(stack),
                      outcome->fault ? outcome->message
                      : stack->addon ? "none of its installed parts can be tested"
                                     : "it lists no device",
                      outcome->fault && *outcome->log ? "\n" : "",
                      outcome->fault ? outcome->log : "");
}

const char *advice_as_admin(const char *command, const char *path)
{
    return str_format(
        "%s%s", !sys_target()->has_sudo || fs_can_write(path_parent(path)) ? "" : "sudo ", command);
}

const char *advice_register(const struct diagnosis *diagnosis, const char *library)
{
    if (sys_target()->registration == REGISTER_REGISTRY)
        return sys_is_root() ? str_format("reg add %s /v %s /t REG_DWORD /d 0 /f", VENDORS_KEY,
                                          advice_word(library))
                             : advice_set("OCL_ICD_FILENAMES", library);
    const char *folder = diagnosis->loader.place ? diagnosis->loader.place : SYSTEM_VENDORS;
    const char *stem = str_slice(path_name(library), strcspn(path_name(library), "."));
    const char *file = str_format("%s/%s.icd", folder, stem);
    return str_format(
        "%s && echo %s | %s", advice_as_admin(str_format("mkdir -p %s", advice_word(folder)), file),
        advice_word(library), advice_as_admin(str_format("tee %s", advice_word(file)), file));
}

const struct runtime *entry_runtime(const struct diagnosis *diagnosis, const struct entry *entry)
{
    const struct catalog *catalog = diagnosis->probe->catalog;
    const struct runtime *runtime = catalog_recognise(catalog, entry->meant);
    LIST_EACH (const char, file, &entry->files)
        runtime = runtime ? runtime : catalog_recognise(catalog, file);
    return runtime;
}

/* The tree of ours that holds a file, or NULL. */
static const char *tree_of(const char *path)
{
    for (; !str_equal(path, path_parent(path)); path = path_parent(path))
        if (is_runtime_tree(path))
            return path;
    return NULL;
}

static const char *library_of(const struct entry *entry)
{
    return entry->library ? entry->library : entry->meant;
}

static const char *our_runtime(const struct entry *entry)
{
    const char *tree = tree_of(library_of(entry));
    return tree ? str_before(path_name(tree), "-") : NULL;
}

/* With no receipt, a tree counts as damaged. */
static bool is_damaged(const struct diagnosis *diagnosis, const char *tree)
{
    LIST_EACH (const char, root, &diagnosis->roots) {
        struct strings ids = receipt_ids(root);
        struct receipt receipt;
        LIST_EACH (const char, id, &ids)
            if (receipt_read(root, id, &receipt, &(struct err){0}) &&
                str_equal(fs_resolve(receipt.tree), fs_resolve(tree)))
                return store_damage(&receipt, true);
    }
    return true;
}

const char *advice_other_runtime(const struct diagnosis *diagnosis, const struct entry *entry)
{
    static const char VERSION[] = "try another version (`ocl-setup list --available`)";
    const char *ours = our_runtime(entry), *other = NULL;
    if (!ours)
        return "run `ocl-setup install` for a tested runtime" OR "update that driver";
    /* Suggest the last runtime that `auto` tries, since that asks the least of a machine. */
    const struct catalog known = {.runtimes = diagnosis->probe->catalog->known};
    struct runtime_list order = catalog_auto(&known, sys_target());
    LIST_EACH (const struct runtime, runtime, &order)
        if (!str_equal(runtime->name, ours))
            other = runtime->name;
    return other ? str_format("run `ocl-setup install %s`" OR "%s", other, VERSION) : VERSION;
}

const char *advice_reinstall(const struct diagnosis *diagnosis, const struct entry *entry)
{
    if (!entry)
        return "install the package that has that library, or reinstall the program";
    if (!our_runtime(entry))
        return "reinstall that software" OR
               "run `ocl-setup install` for a runtime that is complete";
    /* Installing a sound tree again would give the same files. */
    return is_damaged(diagnosis, tree_of(library_of(entry)))
               ? str_format("run `ocl-setup install %s --verify`", our_runtime(entry))
               : advice_other_runtime(diagnosis, entry);
}

const char *advice_reinstall_sycl(const struct diagnosis *diagnosis, const char *file)
{
    const char *tree = tree_of(fs_resolve(file));
    if (!tree)
        return "reinstall that compiler" OR "run `ocl-setup install " SYCL "` for a tested one";
    return is_damaged(diagnosis, tree) ? "run `ocl-setup install " SYCL " --verify`" : REPORT_IT;
}

const char *advice_library_path_without(const struct diagnosis *diagnosis,
                                        const struct strings *folders)
{
    const char *variable = sys_target()->library_variable;
    struct strings all = str_split(proc_variable(&diagnosis->env, variable), ":"), gone = {0},
                   kept = {0};
    LIST_EACH (const char, folder, folders)
        list_add(&gone, fs_resolve(folder));
    LIST_EACH (const char, folder, &all)
        if (!str_listed(&gone, fs_resolve(folder)))
            list_add(&kept, folder);
    return kept.count ? str_format("%s=%s", variable, str_join(&kept, ":")) : variable;
}

const char *advice_loader(const struct diagnosis *diagnosis)
{
    return str_format("the loader %s (%s)", sys_native_path(diagnosis->loader.path),
                      diagnosis->loader.khronos ? "Khronos's" : "ocl-icd");
}

const char *advice_observed(const struct entry *entry, const struct trial *trial)
{
    const char *library = sys_native_path(entry->library), *log = trial->failure.log;
    const char *text = NULL;
    if (trial->device)
        text = str_format("%s (%s): %s%s", trial->device->name, library,
                          trial->cxx ? "in a C++ program, " : "", trial->failure.message);
    else if (trial->failure.fault)
        text = str_format("the driver %s %s%s", library,
                          trial->failure.fault == FAULT_ERROR ? "does not load: " : "",
                          trial->failure.message);
    else if (trial->listing.platforms.count)
        text = str_format("the platform %s (%s) has no device",
                          trial->listing.platforms.items[0]->name, library);
    else
        text = str_format("the driver %s offers no platform", library);
    return log && *log ? str_format("%s\nThe driver printed:\n%s", text, log) : text;
}

const char *advice_variables(const struct diagnosis *diagnosis, const struct strings *names)
{
    /* Users paste a diagnosis into bug reports, so show the values only of OpenCL's own
     * settings. */
    struct strings shown = {0};
    LIST_EACH (const char, name, names) {
        const char *value = proc_variable(&diagnosis->probe->env, name);
        list_add(&shown, value && settings_is_known(diagnosis->probe->catalog, name)
                             ? str_format("%s=%s", name, value)
                             : name);
    }
    return str_join(&shown, " and ");
}
