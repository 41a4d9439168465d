/* The programs that the check builds with the user's compiler. */
#ifndef PROBE_COMPILED_H
#define PROBE_COMPILED_H

#include "probe/stacks.h"

/* Builds the test program for the stack's kind with the compiler `stack->file`, and sets
 * `stack->program`. On failure it sets `stack->outcome` instead, with the compiler's first
 * error. */
void compiled_build(const struct probe *probe, struct stack *stack);

#endif
