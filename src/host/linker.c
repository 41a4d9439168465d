#include "host/linker.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

enum { MOST_MODULES = 2000 };

struct candidate {
    const char *path, *found_by;
};
LIST_TYPE(candidate_list, const struct candidate);

struct process linker_fork(const struct process *process)
{
    struct process copy = {process->env, .home = process->home};
    list_extend(&copy.modules, &process->modules);
    return copy;
}

static bool uses_load_library(void)
{
    return sys_target()->library_search == SEARCH_LOAD_LIBRARY;
}

static bool same_name(const char *a, const char *b)
{
    return a && b && str_equal(target_fold(sys_target(), a), target_fold(sys_target(), b));
}

const struct module *linker_loaded(const struct process *process, const char *name)
{
    LIST_EACH (const struct module, module, &process->modules)
        if (same_name(module->name, name) || same_name(module->binary.soname, name) ||
            (uses_load_library() && same_name(path_name(module->path), name)))
            return module;
    return NULL;
}

static struct strings expand(const struct module *module, const char *folders)
{
    const char *origin = path_parent(module->needed_by ? module->path : module->real);
    if (folders)
        folders = str_replace(str_replace(folders, "${ORIGIN}", origin), "$ORIGIN", origin);
    struct strings each = str_split(folders, ":");
    for (size_t i = 0; i < each.count; i++)
        each.items[i] = fs_resolve(each.items[i]);
    return each;
}

struct strings linker_inherited_folders(const struct module *module)
{
    return expand(module, module->binary.runpath ? NULL : module->binary.rpath);
}

static void add_candidate(struct candidate_list *candidates, const char *path, const char *found_by)
{
    struct candidate *candidate = MEM_NEW(struct candidate);
    *candidate = (struct candidate){path, found_by};
    list_add(candidates, candidate);
}

static void add_folders(struct candidate_list *candidates, struct strings folders, const char *name,
                        const char *found_by)
{
    LIST_EACH (const char, folder, &folders)
        add_candidate(candidates,
                      path_join(uses_load_library() ? fs_resolve(folder) : folder, name), found_by);
}

static struct candidate_list load_library_candidates(const struct process *process,
                                                     const char *name, const struct module *by)
{
    /* A library that was opened by its path finds its imports in its own folder, not in the
     * program's. */
    while (by && by->needed_by && !(by->opened && strchr(by->name, '/')))
        by = by->needed_by;
    const char *home = by && strchr(by->name, '/') ? path_parent(by->path) : process->home;
    const char *system = fs_resolve(sys_place(PLACE_SYSTEM_LIBRARIES));
    struct candidate_list candidates = {0};
    add_candidate(&candidates, path_join(home, name), "the program's own folder");
    add_candidate(&candidates, path_join(system, name), "System32");
    add_candidate(&candidates, path_join(path_parent(system), name), "the Windows folder");
    add_folders(&candidates, str_split(proc_variable(&process->env, "PATH"), ";"), name, "PATH");
    return candidates;
}

/* The module whose RPATH is tried next. A library that was opened at run time inherits only the
 * program's. */
static const struct module *rpath_parent(const struct module *module)
{
    const struct module *up = module->needed_by;
    while (module->opened && up && up->needed_by)
        up = up->needed_by;
    return up;
}

static struct candidate_list candidates_for(const struct process *process, const char *name,
                                            const struct module *by)
{
    struct candidate_list candidates = {0};
    if (strchr(name, '/')) {
        add_candidate(&candidates, name, "its path");
        return candidates;
    }
    if (uses_load_library())
        return load_library_candidates(process, name, by);
    for (const struct module *up = by; up && !by->binary.runpath; up = rpath_parent(up))
        add_folders(&candidates, linker_inherited_folders(up), name,
                    str_format("the RPATH of %s", up->path));
    const char *variable = sys_target()->library_variable;
    add_folders(&candidates, str_split(proc_variable(&process->env, variable), ":;"), name,
                variable);
    if (by)
        add_folders(&candidates, expand(by, by->binary.runpath), name,
                    str_format("the RUNPATH of %s", by->path));
    struct strings system = host_system_candidates(name);
    LIST_EACH (const char, path, &system)
        add_candidate(&candidates, path, "the system's folders");
    return candidates;
}

static struct link_fault *add_fault(struct process *process, struct link_fault fault)
{
    struct link_fault *copy = MEM_NEW(struct link_fault);
    *copy = fault;
    list_add(&process->faults, copy);
    return copy;
}

static const struct module *add_module(struct process *process, struct module found)
{
    found.real = fs_resolve(found.path);
    LIST_EACH (const struct module, module, &process->modules)
        if (str_equal(module->real, found.real))
            return module;
    struct module *module = MEM_NEW(struct module);
    *module = found;
    list_add(&process->modules, module);
    return module;
}

/* ld.so skips a library for another architecture, but Windows stops at it. Both stop at a damaged
 * file. */
static const struct module *locate(struct process *process, const char *name,
                                   const struct module *by, bool opened)
{
    const struct module *loaded = linker_loaded(process, name);
    if (loaded || process->modules.count > MOST_MODULES)
        return loaded;
    struct link_fault fault = {LINK_MISSING, name, .needer = by};
    struct candidate_list candidates = candidates_for(process, name, by);
    LIST_EACH (const struct candidate, candidate, &candidates) {
        struct module found = {name, candidate->path, NULL, by, candidate->found_by, opened, {0}};
        str_list_once(&fault.searched, sys_native_path(path_parent(found.path)));
        if (fs_kind_followed(found.path) != FS_FILE || fs_blocked_part(found.path))
            continue;
        bool readable = library_read(found.path, &found.binary);
        if (sys_target()->library_format == LIBRARY_MACH_O || /* we cannot read Mach-O */
            (readable && str_equal(found.binary.architecture, sys_target()->architecture)))
            return add_module(process, found);
        if (fault.kind == LINK_MISSING || !readable) {
            fault.kind = readable ? LINK_FOREIGN : LINK_DAMAGED;
            fault.file = found.path;
            fault.detail = readable ? found.binary.architecture : NULL;
            fault.cut_short = found.binary.cut_short;
        }
        if (!readable || uses_load_library())
            break;
    }
    add_fault(process, fault);
    return NULL;
}

static bool is_system_dll(const struct module *module)
{
    return uses_load_library() && !module->opened &&
           path_within(module->real, fs_resolve(sys_place(PLACE_SYSTEM_LIBRARIES)));
}

static void load_imports(struct process *process, const struct module *module)
{
    if (module->binary.filter)
        locate(process, module->binary.filter, module, false);
    LIST_EACH (const char, name, &module->binary.needed)
        /* Windows maps these names to its own libraries. */
        if (!str_starts(str_lower(name), "api-ms-") && !str_starts(str_lower(name), "ext-ms-"))
            locate(process, name, module, false);
}

static void check_versions(struct process *process, const struct module *module)
{
    LIST_EACH (const struct requirement, wanted, &module->binary.requirements) {
        const struct module *provider = linker_loaded(process, wanted->library);
        const struct strings *offers = provider ? &provider->binary.offers : NULL;
        /* Of Windows's own libraries, only the C++ runtime is ever too old in practice. */
        bool exempt =
            provider && is_system_dll(provider) && !strstr(str_lower(wanted->library), "140");
        if (offers && offers->count && !exempt && !str_listed(offers, wanted->name))
            add_fault(process,
                      (struct link_fault){LINK_VERSION, wanted->name, module, provider->path,
                                          .detail = host_newest_version(offers, wanted->name)});
    }
}

const struct module *linker_open(struct process *process, const char *name, const struct module *by)
{
    size_t first = process->modules.count;
    const struct module *opened = locate(process, name, by, true);
    /* Breadth first, as ld.so does: once a library is loaded, later ones that need its name reuse
     * it. */
    for (size_t i = first; i < process->modules.count; i++)
        if (!is_system_dll(process->modules.items[i]))
            load_imports(process, process->modules.items[i]);
    for (size_t i = first; i < process->modules.count; i++)
        if (!is_system_dll(process->modules.items[i]))
            check_versions(process, process->modules.items[i]);
    return opened;
}

static void visit(const struct process *process, const struct module *module, struct strings *seen,
                  struct strings *order)
{
    if (!module || str_listed(seen, module->path))
        return;
    list_add(seen, module->path);
    LIST_EACH (const char, name, &module->binary.needed)
        visit(process, linker_loaded(process, name), seen, order);
    list_add(order, module->path);
}

struct strings linker_order(const struct process *process)
{
    struct strings seen = {0}, order = {0};
    LIST_EACH (const struct module, module, &process->modules)
        /* A shim (binfmt/elf.h) must come before the library that it stands in for, which cannot
         * load without it. */
        if (!module->needed_by || !str_equal(module->needed_by->binary.filter, module->name))
            visit(process, module, &seen, &order);
    return order;
}

const char *linker_chain(const struct module *module)
{
    if (module->opened || !module->needed_by)
        return sys_native_path(module->path);
    return str_format("%s -> %s", linker_chain(module->needed_by), path_name(module->path));
}
