/* Rules about libraries of different releases that end up in one process. */
#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "doctor/halve.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <stdlib.h>
#include <string.h>

struct trimming {
    const struct diagnosis *diagnosis;
    const struct stack *stack; /* or NULL */
};

static bool links_without(const void *context, const struct strings *folders)
{
    const struct diagnosis *diagnosis = ((const struct trimming *)context)->diagnosis;
    const struct process *real = &diagnosis->subject->process;
    struct process process = {.home = real->home};
    const struct module *program = NULL;
    list_extend(&process.env, &real->env);
    list_add(&process.env, advice_library_path_without(diagnosis, folders));
    LIST_EACH (const struct module, module, &real->modules) {
        if (!program)
            program = linker_open(&process, module->path, NULL);
        else if (module->opened)
            linker_open(&process, module->name, program);
    }
    return !process.faults.count;
}

static struct variation stack_without(const struct trimming *trimming,
                                      const struct strings *folders)
{
    return (struct variation){
        .stack = trimming->stack,
        .env = str_split(advice_library_path_without(trimming->diagnosis, folders), "")};
}

static bool works_without(const void *context, const struct strings *folders)
{
    const struct trimming *trimming = context;
    const struct variation variation = stack_without(trimming, folders);
    return experiment_passes(trimming->diagnosis, &variation, NULL);
}

/* A stack for the subject's Python package, so that experiments can test it even though its
 * libraries do not link. */
static const struct stack *package_of(const struct diagnosis *diagnosis)
{
    const struct python *python = diagnosis->subject->python;
    if (!python || !diagnosis->interpreter || !(python->pyopencl || python->dpctl))
        return NULL;
    return MEM_COPY((
        &(struct stack){python->pyopencl ? STACK_PYOPENCL : STACK_DPCTL, .file = python->command}));
}

static const struct link_fault *version_fault(const struct diagnosis *diagnosis)
{
    LIST_EACH (const struct link_fault, fault, &diagnosis->subject->process.faults)
        if (!diagnosis->healthy && fault->kind == LINK_VERSION)
            return fault;
    return NULL;
}

/* A vendor's script puts several folders on the library path, so bisect for those at fault. */
bool rule_library_path(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *variable = sys_target()->library_variable;
    const struct link_fault *fault = version_fault(diagnosis);
    const struct trimming trimming = {diagnosis, fault ? package_of(diagnosis)
                                                       : first_failed_stack(diagnosis)};
    if (sys_target()->library_search != SEARCH_LD_SO ||
        (!fault && !(trimming.stack && stack_is_python(trimming.stack))))
        return false;
    struct strings all = str_split(proc_variable(&diagnosis->env, variable), ":"),
                   folders = halve(fault ? links_without : works_without, &trimming, &all);
    if (!folders.count)
        return false;
    const struct variation fix = stack_without(&trimming, &folders);
    bool tested = trimming.stack && experiment_confirms(diagnosis, &fix, NULL);
    if (!fault && !tested)
        return false;
    finding->severity = SEVERITY_ERROR;
    return found(finding, fault ? fault->file : variable,
                 "%s has %s, whose libraries are loaded in place of the program's own. %s",
                 variable, str_join(&folders, " and "),
                 fault ? str_format("%s needs %s, and %s lacks it", linker_chain(fault->needer),
                                    fault->name, fault->file)
                       : advice_stack(trimming.stack)) &&
           fixed_by_variables(finding, fix.env, tested);
}

static bool is_part_of_sycl(const char *library)
{
    return library && (str_starts(path_name(library), "libsycl.so") ||
                       str_starts(path_name(library), "libur_"));
}

static bool is_from_conda(const struct python *python)
{
    struct strings records = fs_list(path_join(python->prefixes.items[0], "conda-meta"));
    LIST_EACH (const char, record, &records)
        if (str_starts(record, "dpctl-"))
            return true;
    return false;
}

/* The command that installs the right SYCL runtime. The newest would not do, since each year's
 * release has its own soname; 2025's is libsycl.so.8. */
static const char *matching_runtime(const struct python *python, const char *soname)
{
    const char *year = str_format("%ld", 2025 - 8 + strtol(strrchr(soname, '.') + 1, NULL, 10));
    if (is_from_conda(python))
        return str_format("conda update --prefix %s dpctl intel-sycl-rt",
                          advice_word(python->prefixes.items[0]));
    return str_format("%s -m pip install --upgrade 'intel-sycl-rt==%s.*'",
                      advice_word(python->command), year);
}

/* dpctl's wheels accept any release of the SYCL runtime, and work with only some. */
bool rule_dpctl_runtime(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct python *python = diagnosis->subject->python;
    const struct stack *stack = first_failed_stack(diagnosis);
    if (!python || !python->dpctl || sys_target()->library_search != SEARCH_LD_SO)
        return false;
    struct process process = {.env = diagnosis->env};
    const struct module *dpctl =
        linker_open(&process, path_join(python->dpctl, sys_target()->dpctl_library), NULL);
    const char *soname = NULL, *problem = NULL;
    LIST_EACH (const char, name, dpctl ? &dpctl->binary.needed : &(struct strings){0})
        if (str_starts(name, "libsycl.so."))
            soname = name;
    bool failed = stack && stack->kind == STACK_DPCTL && stack->outcome.fault;
    LIST_EACH (const struct link_fault, fault, &process.faults)
        if ((failed || (!diagnosis->healthy && !python->pyopencl)) &&
            (is_part_of_sycl(fault->name) || is_part_of_sycl(fault->file)))
            problem = str_format("%s needs %s, which is missing", linker_chain(fault->needer),
                                 fault->name);
    if (failed && str_glob("**undefined symbol: _Z*4sycl**", stack->outcome.message))
        problem = stack->outcome.message;
    if (!soname || !problem)
        return false;
    const struct module *library = linker_loaded(&process, soname);
    const char *name = library ? library->real : soname;
    finding->severity = SEVERITY_ERROR;
    return found(finding, name,
                 "dpctl was built for %s release of the package intel-sycl-rt, which holds %s: %s",
                 library ? "a newer" : "another", name, problem) &&
           fixed_by(finding, "%s", matching_runtime(python, soname));
}
