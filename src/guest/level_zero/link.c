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

static bool has_state(ze_module_handle_t module)
{
    for (size_t i = 0; i < module->sources.count; i++)
        if (module->sources.items[i].spirv.has_state)
            return true;
    return false;
}

struct link {
    ze_module_handle_t *modules;
    uint32_t count;
    bool *takes; /* for each module, whether it goes into the program */
    ze_module_build_log_handle_t log;
};

static bool imports_from(ze_module_handle_t module, ze_module_handle_t other)
{
    EACH_ITEM (symbol, symbol, module)
        if (symbol->is_import && exports(other, symbol->name))
            return true;
    return false;
}

/* Marks a module for the program, together with the modules that it imports from. Each OpenCL
 * program has its own copy of the variables, so a module with variables also brings in the modules
 * that import from it. */
static void take(struct link *link, uint32_t index)
{
    ze_module_handle_t module = link->modules[index];
    link->takes[index] = true;
    for (uint32_t i = 0; i < link->count; i++) {
        ze_module_handle_t other = link->modules[i];
        if (!link->takes[i] && other != module &&
            (imports_from(module, other) || (has_state(module) && imports_from(other, module))))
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

static cl_program build_taken(const struct link *link)
{
    struct source *all = NULL;
    size_t count = 0;
    bool is_possible = true;
    for (uint32_t i = 0; i < link->count; i++) {
        const struct sources *own = &link->modules[i]->sources;
        if (!link->takes[i])
            continue;
        is_possible &= !has_state(link->modules[i]) || !link->modules[i]->is_used;
        all = resized(all, count + own->count, sizeof *all);
        memcpy(all + count, own->items, own->count * sizeof *all);
        count += own->count;
    }
    if (!is_possible) {
        static const char LIMIT[] =
            "linking to a module that has variables and is already linked or used";
        log_add(link->log, "error: %s is not supported", LIMIT);
        (void)UNSUPPORTED(LIMIT);
    }
    cl_program program = is_possible ? build_program(all, count, link->log) : NULL;
    free(all);
    return program;
}

static bool link_one(struct link *link, uint32_t index)
{
    memset(link->takes, 0, link->count * sizeof *link->takes);
    take(link, index);
    cl_program program = build_taken(link);
    for (uint32_t i = 0; i < link->count; i++) {
        ze_module_handle_t module = link->modules[i];
        if (link->takes[i] && !program)
            name_unresolved(link, module);
        if (!link->takes[i] || !program || (module->program && !has_state(module)))
            continue;
        if (module->program)
            cl.ReleaseProgram(module->program);
        cl.RetainProgram(module->program = program);
        module->is_used = true;
    }
    if (program)
        cl.ReleaseProgram(program);
    return program;
}

ze_result_t link_modules(uint32_t count, ze_module_handle_t *modules,
                         ze_module_build_log_handle_t *log_out)
{
    NEED_POINTER(modules);
    for (uint32_t i = 0; i < count; i++)
        NEED_HANDLE(modules[i]);
    struct _ze_module_build_log_handle_t log = {0};
    struct link link = {modules, count, zeroed(count, sizeof(bool)), &log};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = modules[i]->program || link_one(&link, i);
    free(link.takes);
    log_hand_over(&log, log_out);
    return ok ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
}
