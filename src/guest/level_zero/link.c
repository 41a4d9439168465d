#include "guest/level_zero/link.h"

#include "guest/level_zero/build.h"

#include <stdlib.h>
#include <string.h>

static bool exports(ze_module_handle_t module, const char *name)
{
    EACH_ITEM (symbol, symbol, module)
        if (symbol->is_export && strcmp(symbol->name, name) == 0)
            return true;
    return false;
}

/* Built-in functions and variables are imports too. They can be told by their reserved names. */
static bool is_built_in(const char *name)
{
    if (strncmp(name, "_Z", 2) == 0)
        name += 2 + strspn(name + 2, "0123456789");
    return strncmp(name, "__", 2) == 0 || strncmp(name, "llvm.", 5) == 0;
}

bool link_is_needed(ze_module_handle_t module)
{
    EACH_ITEM (symbol, symbol, module)
        if (symbol->is_import && !is_built_in(symbol->name) && !exports(module, symbol->name))
            return true;
    return false;
}

static bool any_has_state(const struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].spirv.has_state)
            return true;
    return false;
}

static bool has_state(ze_module_handle_t module)
{
    return any_has_state(&module->sources) || any_has_state(&module->linked);
}

struct link {
    ze_module_handle_t *modules;
    uint32_t count;
    /* For each module: whether it goes into the program; and whether it has a variable, or imports
     * from a module that reaches one. */
    bool *takes, *reaches_state;
    ze_module_build_log_handle_t log;
};

/* A module that has been linked already has what it imports. */
static bool imports_from(ze_module_handle_t module, ze_module_handle_t other)
{
    EACH_ITEM (symbol, symbol, module)
        if (!module->linked.count && symbol->is_import && exports(other, symbol->name))
            return true;
    return false;
}

static void find_who_reaches_state(struct link *link)
{
    for (uint32_t i = 0; i < link->count; i++)
        link->reaches_state[i] = has_state(link->modules[i]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < link->count; i++)
            for (uint32_t k = 0; k < link->count && !link->reaches_state[i]; k++)
                if (link->reaches_state[k] && imports_from(link->modules[i], link->modules[k]))
                    link->reaches_state[i] = has_changed = true;
    }
}

/* Marks a module for the program, together with the modules that it imports from. Each OpenCL
 * program has its own copy of the variables, so a module that reaches a variable also brings in the
 * modules that import from it. */
static void take(struct link *link, uint32_t index)
{
    ze_module_handle_t module = link->modules[index];
    link->takes[index] = true;
    for (uint32_t i = 0; i < link->count; i++) {
        ze_module_handle_t other = link->modules[i];
        if (!link->takes[i] && other != module &&
            (imports_from(module, other) ||
             (link->reaches_state[index] && imports_from(other, module))))
            take(link, i);
    }
}

static void name_unresolved(const struct link *link, ze_module_handle_t module)
{
    EACH_ITEM (symbol, symbol, module) {
        bool is_resolved = !symbol->is_import || is_built_in(symbol->name);
        for (uint32_t i = 0; !is_resolved && i < link->count; i++)
            is_resolved = exports(link->modules[i], symbol->name);
        if (!is_resolved)
            log_add(link->log, "error: no module exports %s", symbol->name);
    }
}

/* `all` shares its items' contents with `more`. A source that two modules have been linked with
 * must go in only once. */
static void gather(struct sources *all, const struct sources *more, bool skips_repeats)
{
    for (size_t i = 0; i < more->count; i++) {
        bool is_repeat = false;
        for (size_t k = 0; skips_repeats && k < all->count; k++)
            is_repeat |= all->items[k].checksum == more->items[i].checksum;
        if (is_repeat)
            continue;
        all->items = resized(all->items, all->count + 1, sizeof *all->items);
        all->items[all->count++] = more->items[i];
    }
}

/* The caller frees only the list of items. */
static struct sources taken_sources(const struct link *link)
{
    struct sources all = {0};
    for (uint32_t i = 0; i < link->count; i++)
        if (link->takes[i])
            gather(&all, &link->modules[i]->sources, false);
    for (uint32_t i = 0; i < link->count; i++)
        if (link->takes[i])
            gather(&all, &link->modules[i]->linked, true);
    return all;
}

static cl_program build_taken(const struct link *link, const struct sources *all)
{
    bool is_possible = true;
    for (uint32_t i = 0; i < link->count; i++)
        is_possible &=
            !link->takes[i] || !has_state(link->modules[i]) || !link->modules[i]->is_used;
    if (!is_possible) {
        static const char LIMIT[] =
            "linking to a module that has variables and is already linked or used";
        log_add(link->log, "error: %s is not supported", LIMIT);
        (void)UNSUPPORTED(LIMIT);
    }
    return is_possible ? build_program(all->items, all->count, link->log) : NULL;
}

static bool link_one(struct link *link, uint32_t index)
{
    memset(link->takes, 0, link->count * sizeof *link->takes);
    take(link, index);
    struct sources all = taken_sources(link);
    cl_program program = build_taken(link, &all);
    for (uint32_t i = 0; i < link->count; i++) {
        ze_module_handle_t module = link->modules[i];
        if (link->takes[i] && !program && !module->program)
            name_unresolved(link, module);
        if (!link->takes[i] || !program || (module->program && !has_state(module)))
            continue;
        for (size_t k = 0; !module->program && k < all.count; k++)
            sources_add_copy(&module->linked, &all.items[k]);
        if (module->program)
            cl.ReleaseProgram(module->program);
        cl.RetainProgram(module->program = program);
        module->is_used = true;
    }
    if (program)
        cl.ReleaseProgram(program);
    free(all.items);
    return program;
}

ze_result_t link_modules(uint32_t count, ze_module_handle_t *modules,
                         ze_module_build_log_handle_t *log_out)
{
    NEED_POINTER(modules);
    for (uint32_t i = 0; i < count; i++)
        NEED_HANDLE(modules[i]);
    struct _ze_module_build_log_handle_t log = {0};
    struct link link = {modules, count, zeroed(count, sizeof(bool)), zeroed(count, sizeof(bool)),
                        &log};
    find_who_reaches_state(&link);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = modules[i]->program || link_one(&link, i);
    free(link.takes);
    free(link.reaches_state);
    log_hand_over(&log, log_out);
    return ok ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
}
