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
};

/* An adapter of SYCL's, or the call that started Level Zero. */
struct stack_part {
    const char *name, *error; /* the error may be NULL */
};
LIST_TYPE(stack_part_list, const struct stack_part);

struct stack {
    enum stack_kind kind;
    const char *file;        /* the interpreter, libsycl or the loader; NULL if there is none */
    struct strings adapters; /* SYCL: the files to try */

    struct outcome outcome;
    struct stack_part_list parts;
    struct strings devices; /* their names; for a Python package, its default if that computed */
    unsigned drivers;
};
LIST_TYPE(stack_list, const struct stack);

const char *stack_name(enum stack_kind kind);

/* Tests the stack that `question`'s first three fields describe. `change` is one more change to the
 * environment, or NULL. */
struct stack *probe_stack(const struct probe *probe, const struct stack *question,
                          const char *change);

static inline bool stack_is_python(const struct stack *stack)
{
    return stack->kind != STACK_SYCL && stack->kind != STACK_LEVEL_ZERO;
}

/* Level Zero with no driver has not failed. */
static inline bool stack_failed(const struct stack *stack)
{
    return stack->outcome.fault || (stack->kind != STACK_LEVEL_ZERO && !stack->devices.count);
}

#endif
