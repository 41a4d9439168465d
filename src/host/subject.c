#include "host/subject.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

bool subject_is_loader_name(const char *name)
{
    /* Wheels rename the copy that they bundle. */
    struct strings patterns = str_split("libopencl.so* libopencl-*.so* opencl.dll "
                                        "libopencl.*dylib",
                                        " ");
    name = str_lower(path_name(name));
    return str_glob_any(&patterns, name) ||
           (str_glob("opencl-*.dll", name) && !str_starts(name, "opencl-clang"));
}

static void forget_faults(struct process *process, size_t keep)
{
    if (process->faults.count > keep)
        process->faults.items[process->faults.count = keep] = NULL;
}

static const char *extension_of(const char *package, const char *name)
{
    struct strings names = package ? fs_list(package) : (struct strings){0};
    LIST_EACH (const char, file, &names)
        if (str_starts(file, name) && (str_ends(file, ".so") || str_ends(file, ".pyd")))
            return path_join(package, file);
    return NULL;
}

static const struct module *load_dpctl(struct subject *subject, const struct module *program)
{
    struct process *process = &subject->process;
    const char *folder = host_library_folder(subject->python->prefixes.items[0]);
    const char *path = proc_variable(&process->env, "PATH");
    /* On Windows dpctl adds its own folder, and Python searches the interpreter's. */
    if (sys_target()->library_search == SEARCH_LOAD_LIBRARY)
        list_add(&process->env, str_format("PATH=%s;%s;%s", sys_native_path(process->home),
                                           sys_native_path(folder), path ? path : ""));
    const struct module *interface = linker_open(
        process, path_join(subject->python->dpctl, sys_target()->dpctl_library), program);
    /* SYCL loads this adapter before the ICD loader, and so loads the libraries that the loader
     * needs. */
    const char *adapter = path_join(folder, "libur_adapter_level_zero.so.0");
    size_t faults = process->faults.count;
    if (fs_kind_followed(adapter) == FS_FILE)
        linker_open(process, adapter, program);
    forget_faults(process, faults);
    /* On Windows, SYCL takes the loader in System32, or else the one in its own folder. */
    const char *loader = path_join(folder, sys_target()->loader);
    if (sys_target()->library_search == SEARCH_LOAD_LIBRARY &&
        !host_system_library(sys_target()->loader) && fs_kind_followed(loader) == FS_FILE)
        linker_open(process, loader, program);
    return interface;
}

/* Returns the module that brings in the loader. */
static const struct module *load_packages(struct subject *subject, const struct module *program)
{
    const struct python *python = subject->python;
    struct process *process = &subject->process;
    const char *extension = extension_of(python->pyopencl, "_cl.");
    if (extension) {
        /* pyopencl sets this as it is imported, for the loader in its wheel. */
        list_add(&process->env, str_format("PYOPENCL_HOME=%s", python->pyopencl));
        const char *bundled = str_format("%s.libs", python->pyopencl);
        struct strings names = sys_target()->library_search == SEARCH_LOAD_LIBRARY
                                   ? fs_list(bundled)
                                   : (struct strings){0};
        LIST_EACH (const char, name, &names)
            if (str_ends(name, ".dll"))
                linker_open(process, path_join(bundled, name), program);
        return linker_open(process, extension, program);
    }
    return python->dpctl ? load_dpctl(subject, program) : program;
}

static bool load_program(struct subject *subject, const char *path, const struct module **out,
                         struct err *e)
{
    struct binary binary = {0};
    if (sys_target()->library_format != LIBRARY_MACH_O && !library_read(path, &binary)) {
        err_set(e, ERR_USAGE, "%s is not a compiled program", path);
        return err_fix(e, "for a script, name its interpreter instead; for Python, use --python");
    }
    subject->process.home = path_parent(path);
    *out = linker_open(&subject->process, path, NULL);
    return true;
}

/* The probe has a C library already, and a sanitizer's runtime cannot be loaded late. */
static bool can_preload(const struct subject *subject, const char *path)
{
    struct strings never =
        str_split("ld-*.so* libc.so* libm.so* libdl.so* libpthread.so* librt.so* "
                  "lib*san.so* libclang_rt.* _cl.* *.exe",
                  " ");
    const struct module *program = subject->process.modules.items[0];
    return !str_equal(path, program->path) && !str_glob_any(&never, path_name(path));
}

static void prepare_probe_environment(struct subject *subject)
{
    const struct module *program = subject->process.modules.items[0];
    struct strings order = linker_order(&subject->process),
                   folders = linker_inherited_folders(program);
    LIST_EACH (const char, path, &order)
        if (can_preload(subject, path))
            list_add(&subject->preload, path);
    /* The program's RPATH applies to the drivers too, ahead of the variable. */
    const char *variable = sys_target()->library_variable,
               *rest = proc_variable(&subject->env, variable);
    if (folders.count)
        list_add(&subject->env, str_format("%s=%s%s%s", variable, str_join(&folders, ":"),
                                           rest && *rest ? ":" : "", rest ? rest : ""));
}

/* Skips pyopencl's own libraries: load_packages adds them later, with the loader that pyopencl
 * uses. */
static void load_imports(struct subject *subject, const struct module *program,
                         struct strings libraries)
{
    const char *pyopencl = subject->python->pyopencl;
    size_t first = subject->process.modules.count;
    LIST_EACH (const char, path, &libraries)
        if (*path == '/' &&
            !(pyopencl && (subject_is_loader_name(path) || path_within(path, pyopencl))))
            linker_open(&subject->process, path, program);
    for (size_t i = first; i < subject->process.modules.count; i++)
        list_add(&subject->opened, subject->process.modules.items[i]->path);
}

static void find_loader(struct subject *subject, const struct module *user)
{
    LIST_EACH (const struct module, module, &subject->process.modules)
        if (!subject->loader && subject_is_loader_name(module->path))
            subject->loader = module;
    bool sought = subject->loader;
    LIST_EACH (const struct link_fault, fault, &subject->process.faults)
        sought |= subject_is_loader_name(fault->name);
    if (!sought)
        subject->loader = linker_open(&subject->process, sys_target()->loader, user);
}

bool subject_init(struct subject *subject, const struct catalog *catalog,
                  const struct subject_request *request, const struct strings *env, double timeout,
                  struct err *e)
{
    const char *program = request->program, *python = request->python;
    *subject = (struct subject){.process.home = path_parent(sys_self())};
    struct process *process = &subject->process;
    list_extend(&process->env, env);
    if (python) {
        struct python *facts = MEM_NEW(struct python);
        if (!python_ask(catalog, python, env, timeout, facts, e))
            return false;
        subject->python = facts;
        subject->program = facts->command;
        list_extend(&subject->prefixes, &facts->prefixes);
        list_extend(&process->env, &facts->env);
    } else if (program && !(subject->program = host_find_program(program))) {
        return err_set(e, ERR_USAGE, "there is no program '%s'", program);
    }
    const struct module *user = NULL;
    if (subject->program &&
        !load_program(subject, python ? subject->python->program : subject->program, &user, e))
        return false;
    struct strings early = str_split(proc_variable(env, "LD_PRELOAD"), ": ");
    size_t faults = process->faults.count;
    LIST_EACH (const char, name, &early)
        linker_open(process, name, user);
    if (python && user)
        load_imports(subject, user,
                     python_libraries(subject->python, &request->imports, env, timeout));
    /* A missing LD_PRELOAD library is only a warning. And Python has just run, so its libraries are
     * fine. */
    forget_faults(process, python ? 0 : faults);
    find_loader(subject, python && user ? load_packages(subject, user) : user);
    list_extend(&subject->env, &process->env);
    if (user)
        prepare_probe_environment(subject);
    static const char *const ACTIVE[] = {"VIRTUAL_ENV", "CONDA_PREFIX", "CMPLR_ROOT"};
    for (size_t i = 0; i < COUNT(ACTIVE); i++)
        if (sys_env(ACTIVE[i]))
            str_list_once(&subject->prefixes, fs_resolve(sys_env(ACTIVE[i])));
    return true;
}
