#include "plan/variables.h"

#include "base/path.h"
#include "catalog/partners.h"
#include "catalog/selectors.h"
#include "like/layer_names.h"

#include <string.h>

const char *variables_value(const struct strings *changes, const char *name)
{
    const char *start = str_format("%s=", name), *value = NULL;
    LIST_EACH (const char, change, changes)
        if (str_starts(change, start))
            value = change + strlen(start);
    return value;
}

static void add_folder(const struct machine *machine, struct strings *changes, const char *name,
                       const char *folder, bool first)
{
    const char *separator = machine->target->list_separator,
               *value = variables_value(changes, name);
    if (!value)
        value = machine_variable(machine, name);
    struct strings others = {0}, folders = str_split(value, separator);
    LIST_EACH (const char, change, changes)
        if (!str_starts(change, str_format("%s=", name)))
            list_add(&others, change);
    folder = target_path(machine->target, folder);
    if (!str_listed(&folders, folder))
        value =
            value ? str_format("%s%s%s", first ? folder : value, separator, first ? value : folder)
                  : folder;
    list_add(&others, str_format("%s=%s", name, value));
    *changes = others;
}

void variables_append(const struct machine *machine, struct strings *changes, const char *name,
                      const char *folder)
{
    add_folder(machine, changes, name, folder, false);
}

void variables_prepend(const struct machine *machine, struct strings *changes, const char *name,
                       const char *folder)
{
    add_folder(machine, changes, name, folder, true);
}

void variables_set_vendors(const struct machine *machine, struct strings *changes,
                           const char *folder)
{
    list_add(changes, str_format("OCL_ICD_VENDORS=%s",
                                 machine->loader_needs_slash ? path_join(folder, "") : folder));
}

void variables_add_needed(const struct machine *machine, struct strings *changes,
                          const struct strings *needed)
{
    LIST_EACH (const char, variable, needed) {
        const char *name = str_before(variable, "="), *own = machine_variable(machine, name);
        if (!variables_value(changes, name) &&
            (!own || str_equal(own, variables_value(needed, name))))
            list_add(changes, variable);
    }
}

void variables_add_kernel_cache(const struct machine *machine, struct strings *changes,
                                const char *folder)
{
    struct strings needed = str_split(NO_PYTHON_CACHE, "");
    list_add(changes,
             str_format(KERNEL_CACHE_VARIABLE "=%s", target_path(machine->target, folder)));
    variables_add_needed(machine, changes, &needed);
}

void variables_add_linker(const struct machine *machine, struct strings *changes,
                          const struct wired *driver)
{
    const struct kernel_linker *linker = driver->traits ? &driver->traits->linker : NULL;
    if (linker && linker->folder && machine->lacks_linker &&
        (str_glob_any(&linker->lost_on, machine->target->name) ||
         (linker->moved_by && machine_variable(machine, linker->moved_by))))
        variables_append(machine, changes, "PATH", path_join(wired_tree(driver), linker->folder));
}

static void append_if_there(const struct machine *machine, struct strings *changes,
                            const char *name, const char *folder)
{
    if (!str_listed(&machine->lacking_in_addons, folder))
        variables_append(machine, changes, name, folder);
}

static void add_build_folders(const struct machine *machine, struct strings *changes,
                              const char *prefix, const char *link_folder)
{
    const char *include = path_join(prefix, "include"), *lib = path_join(prefix, "lib");
    variables_append(machine, changes, "CMAKE_PREFIX_PATH", prefix);
    append_if_there(machine, changes, "PKG_CONFIG_PATH", path_join(lib, "pkgconfig"));
    append_if_there(machine, changes, "C_INCLUDE_PATH", include);
    append_if_there(machine, changes, "CPLUS_INCLUDE_PATH", include);
    if (link_folder)
        append_if_there(machine, changes, "LIBRARY_PATH", path_join(prefix, link_folder));
    /* Once these exist, Clang and Rust no longer look for Visual Studio themselves. */
    if (machine->target->msvc_variables && machine_variable(machine, "INCLUDE") &&
        machine_variable(machine, "LIB")) {
        append_if_there(machine, changes, "INCLUDE", include);
        append_if_there(machine, changes, "LIB", lib);
    }
}

/* The library's root variable overrides the user's value, which would mix two releases in one
 * build. */
static void add_library(const struct machine *machine, struct strings *changes, const char *tree,
                        const struct compiler_library *library)
{
    add_build_folders(machine, changes, tree, library->link_folder);
    list_add(changes, str_format("%s=%s", library->root_variable, tree));
    /* For other compilers. Ours gets its run paths from a file of options. */
    if (library->link_folder)
        variables_append(machine, changes, "LD_RUN_PATH", path_join(tree, "lib"));
}

static void add_kit(const struct machine *machine, struct strings *changes, const char *tree,
                    const char *library)
{
    const struct target *target = machine->target;
    const char *include = path_join(tree, "include");
    /* A shell splits these flags at spaces. GCC and Clang find the kit without them too. */
    bool splits = strpbrk(tree, " \t*?[");
    struct strings wanted = {0};
    list_add(&wanted, str_format("OpenCL_ROOT=%s", target_path(target, tree)));
    list_add(&wanted, str_format("OpenCL_INCLUDE_DIR=%s", target_path(target, include)));
    list_add(&wanted, str_format("OpenCL_LIBRARY=%s", target_path(target, library)));
    if (!splits)
        list_add(&wanted, str_format("OPENCL_CPPFLAGS=-I%s", include));
    list_add(&wanted, splits ? "OPENCL_LIBS=-lOpenCL"
                             : str_format("OPENCL_LIBS=-L%s -lOpenCL", path_parent(library)));
    variables_add_needed(machine, changes, &wanted);
}

/* OpenMP takes the first CPU device that its loader lists, and hangs if that runtime does not
 * support offload. So OpenMP has a loader of its own, and we give that loader only a driver that
 * does. */
static void add_offload(const struct machine *machine, struct strings *changes,
                        const struct wired *addon, const struct wired_list *drivers)
{
    const struct runtime *traits = addon->traits;
    const struct wired *device = NULL;
    if (!traits || !traits->offload_variable)
        return;
    LIST_EACH (const struct wired, driver, drivers)
        if (partners_find(traits, driver->runtime) &&
            partners_find(traits, driver->runtime)->offload)
            device = driver;
    /* With no such driver, give it a folder that has no .icd file. */
    const char *place = device ? wired_exposed(device) : addon->programs;
    list_add(changes, str_format("%s=%s", traits->offload_variable, place));
    if (!device)
        variables_add_needed(machine, changes, &traits->without_offload);
}

void variables_add_addon(const struct machine *machine, struct strings *changes,
                         const struct wired *addon, const struct wired_list *drivers)
{
    const char *tree = wired_tree(addon);
    variables_add_needed(machine, changes, &addon->variables);
    add_offload(machine, changes, addon, drivers);
    /* A compiler finds its own headers and libraries, and other compilers must not. */
    if (addon->programs) {
        variables_prepend(machine, changes, "PATH", addon->programs);
        variables_append(machine, changes, "CMAKE_PREFIX_PATH", tree);
    } else if (is_library(addon->traits)) {
        add_library(machine, changes, tree, &addon->traits->for_compiler);
    } else {
        add_build_folders(machine, changes, tree, "lib");
    }
    if (str_equal(addon->runtime, BUILD_KIT))
        add_kit(machine, changes, tree, addon->library);
}

bool variables_is_our_selector(const char *record, const char *name, const char *value)
{
    struct strings recorded = str_split(record, ";");
    return value && str_listed(&recorded, str_format("%s=%s", name, value));
}

static bool is_ours(const struct machine *machine, const char *selector)
{
    return variables_is_our_selector(machine_variable(machine, SELECTOR_RECORD), selector,
                                     machine_variable(machine, selector));
}

/* Returns the variables to set for this client. Adds to `changes` the removal of those of ours that
 * must go. */
static struct strings select_for(const struct machine *machine, const struct selector *selector,
                                 struct strings *changes, struct selected selected, bool can_remove)
{
    /* One of a client's variables outranks another, so adding any could override the user's. */
    struct strings choosers = selector_choosers(selector), ours = {0};
    bool user_chose = false;
    LIST_EACH (const char, name, &choosers)
        user_chose |= machine_variable(machine, name) && !is_ours(machine, name);
    struct strings wanted = selector_variables(selector, selected);
    LIST_EACH (const char, variable, &wanted) {
        const char *name = str_before(variable, "=");
        bool had = is_ours(machine, name);
        bool is_moot = str_ends(variable, "=") && (can_remove || !had);
        if (selected.platform && !is_moot && (!user_chose || (had && !can_remove)))
            list_add(&ours, variable);
        else if (had)
            list_add(changes, name);
    }
    return ours;
}

void variables_select(const struct machine *machine, struct strings *changes,
                      struct selected selected, bool can_remove)
{
    struct strings ours = {0};
    for (size_t i = 0; i < SELECTOR_COUNT; i++) {
        struct strings more = select_for(machine, &SELECTORS[i], changes, selected, can_remove);
        list_extend(&ours, &more);
    }
    list_extend(changes, &ours);
    if (ours.count)
        list_add(changes, str_format(SELECTOR_RECORD "=%s", str_join(&ours, ";")));
}

bool variables_is_selector(const char *change)
{
    const char *name = str_before(change, "=");
    for (size_t i = 0; i < SELECTOR_COUNT; i++) {
        struct strings names = str_split(SELECTORS[i].names, " ");
        if (str_listed(&names, name))
            return true;
    }
    return str_equal(name, SELECTOR_RECORD);
}
