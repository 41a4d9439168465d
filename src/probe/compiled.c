#include "probe/compiled.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"

#include <string.h>

extern const unsigned char sycl_program[], offload_program[], library_program[];

/* A compiler's first error names the cause. Later ones only follow from it. */
static const char *first_error(const char *log)
{
    struct strings lines = str_split(log, "\r\n");
    LIST_EACH (const char, line, &lines)
        if (strstr(line, "error") || strstr(line, "cannot find"))
            return line;
    return "it gave no reason";
}

struct program {
    const char *file, *text;
    struct strings flags;
};

static struct program program_of(const struct stack *stack)
{
    if (stack->kind == STACK_LIBRARY)
        return (struct program){str_format("%s.cpp", stack->addon->name),
                                str_format("%s\n%s", library_program, stack->source),
                                stack->addon->for_compiler.check_flags};
    if (stack->kind == STACK_SYCL_COMPILER)
        return (struct program){"sycl.cpp", (const char *)sycl_program, str_split("-fsycl", " ")};
    return (struct program){"offload.c", (const char *)offload_program,
                            str_split("-fiopenmp -fopenmp-targets=spir64", " ")};
}

void compiled_build(const struct probe *probe, struct stack *stack)
{
    const struct program own = program_of(stack);
    const char *text = own.text, *source = path_join(probe->scratch, own.file),
               *program = path_join(probe->scratch, stack_label(stack));
    struct proc proc = {.env = probe->env, .timeout = probe->timeout, .as_caller = true};
    struct err e = {0};
    proc_args(&proc, stack->file, "-O1", source, "-o", program, NULL);
    list_extend(&proc.argv, &own.flags);
    if (stack->libraries)
        proc_args(&proc, "-Xlinker", "-rpath", "-Xlinker", stack->libraries, NULL);
    if (!fs_write(source, text, strlen(text), &e) || !proc_run(&proc, &e))
        stack->outcome = (struct outcome){FAULT_ERROR, e.message, ""};
    else if (proc.timed_out)
        stack->outcome = (struct outcome){
            FAULT_HANG, str_format("%s gave no result in %g s", stack->file, proc.timeout), ""};
    else if (proc.status)
        stack->outcome = (struct outcome){
            FAULT_ERROR,
            str_format("%s cannot build a program: %s", stack->file, first_error(proc.log)), ""};
    else
        stack->program = program;
}
