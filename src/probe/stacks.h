/* Asking the stacks above and beside OpenCL: Python's packages, SYCL and Level Zero. */
#ifndef PROBE_STACKS_H
#define PROBE_STACKS_H

#include "probe/probe.h"

enum stack_kind {
    STACK_PYOPENCL,
    STACK_DPCTL,
    STACK_SYCL,
    STACK_LEVEL_ZERO,
    STACK_OPENCV,
    STACK_IMPORTS, /* only the modules of --import */
    STACK_SYCL_COMPILER,
    STACK_OPENMP,
    STACK_LIBRARY, /* one of the compiler's */
};

/* An adapter of SYCL's, or the call that started Level Zero. */
struct stack_part {
    const char *name, *error; /* the error may be NULL */
};
LIST_TYPE(stack_part_list, const struct stack_part);

struct stack {
    enum stack_kind kind;
    const char *file; /* the interpreter, libsycl, loader or compiler; NULL if there is none */
    struct strings adapters; /* SYCL: the files to try */
    const char *libraries;   /* for a compiler that is not ours: the run path to link with */
    const char *program;     /* what a compiler has built, which a second question runs again */
    bool optional;           /* the user may not need it, so its failure does not fail the check */
    const char *computes; /* Level Zero: devices whose names start so must run a kernel; or NULL */
    const struct runtime *addon; /* a library: which one */
    const char *source;          /* and its checks */

    struct outcome outcome;
    struct stack_part_list parts;
    struct strings devices; /* their names; for a Python package, its default if that computed */
    unsigned drivers;
    /* SYCL: each device as sycl-ls prints it. A library: its checks that passed. */
    struct strings listing;
    unsigned computed; /* SYCL and Level Zero: how many devices ran a kernel */
};
LIST_TYPE(stack_list, const struct stack);

const char *stack_name(enum stack_kind kind);

/* That name, or a library's own. */
static inline const char *stack_label(const struct stack *stack)
{
    return stack->addon ? stack->addon->name : stack_name(stack->kind);
}

/* Tests the stack that `question`'s fields before `outcome` describe. `change` is one more change
 * to the environment, or NULL. */
struct stack *probe_stack(const struct probe *probe, const struct stack *question,
                          const char *change);

/* Whether it lists the device of level-zero-device. */
bool stack_has_our_device(const struct stack *stack);

static inline bool stack_is_compiled(const struct stack *stack)
{
    return stack->kind == STACK_SYCL_COMPILER || stack->kind == STACK_OPENMP ||
           stack->kind == STACK_LIBRARY;
}

static inline bool stack_is_python(const struct stack *stack)
{
    return stack->kind != STACK_SYCL && stack->kind != STACK_LEVEL_ZERO &&
           !stack_is_compiled(stack);
}

/* Level Zero with no driver has not failed. */
static inline bool stack_failed(const struct stack *stack)
{
    if (stack->kind == STACK_LIBRARY)
        return stack->outcome.fault || !stack->listing.count;
    return stack->outcome.fault || (stack->kind != STACK_LEVEL_ZERO && !stack->devices.count);
}

#endif
