/* Tests of stacks. A stack is software that runs on OpenCL or beside it: a Python package, SYCL and
 * its compiler and libraries, or Level Zero. */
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
    STACK_LIBRARY, /* one of the SYCL compiler's libraries */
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
    const char *libraries;   /* the run path to link with, for a compiler that we did not install */
    const char *program;     /* what the compiler has built; a repeated test reuses it */
    bool optional;           /* the user may not need it, so its failure does not fail the check */
    const char *computes; /* Level Zero: run a kernel on devices with this name prefix; or NULL */
    const struct runtime *addon; /* for a library: its add-on */
    const char *source;          /* for a library: the source of its checks */

    struct outcome outcome;
    struct stack_part_list parts;
    /* Their names; for a Python package, only its default device, if that computed. */
    struct strings devices;
    unsigned drivers;
    /* SYCL: each device as sycl-ls prints it. A library: its checks that passed. */
    struct strings listing;
    unsigned computed; /* SYCL and Level Zero: how many devices ran a kernel */
};
LIST_TYPE(stack_list, const struct stack);

const char *stack_name(enum stack_kind kind);

/* The same as stack_name, except that a library goes by its add-on's name. */
static inline const char *stack_label(const struct stack *stack)
{
    return stack->addon ? stack->addon->name : stack_name(stack->kind);
}

/* Tests the stack that `question` describes in its fields before `outcome`, and returns a copy with
 * the results. `change` is one more change to the environment, or NULL. */
struct stack *probe_stack(const struct probe *probe, const struct stack *question,
                          const char *change);

/* Whether the stack lists the device of our Level Zero driver. */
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

/* A Level Zero loader that works but has no driver does not count as failed. */
static inline bool stack_failed(const struct stack *stack)
{
    if (stack->kind == STACK_LIBRARY)
        return stack->outcome.fault || !stack->listing.count;
    return stack->outcome.fault || (stack->kind != STACK_LEVEL_ZERO && !stack->devices.count);
}

#endif
