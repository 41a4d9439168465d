/* The programs that the check builds with the user's compiler. */
#ifndef PROBE_COMPILED_H
#define PROBE_COMPILED_H

#include "probe/stacks.h"

/* Builds the program of a stack's kind with the compiler `stack->file`, and sets `stack->program`.
 * After a failure it sets `stack->outcome` instead, whose log is the compiler's. */
void compiled_build(const struct probe *probe, struct stack *stack);

#endif
