/* Reads from a SPIR-V module what Level Zero tells or needs and OpenCL does not: the kinds and
 * sizes of arguments and of specialization constants, and the symbols. It also checks the module's
 * structure, since a runtime's own reader may end the process over a damaged one. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_H
#define GUEST_LEVEL_ZERO_SPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Here and below, a size of 0 is one that only the compiler knows. */
struct spirv_parameter {
    enum { PARAMETER_VALUE, PARAMETER_POINTER, PARAMETER_LOCAL, PARAMETER_OPAQUE } kind;
    uint32_t size;
};

struct spirv_kernel {
    const char *name;
    uint32_t function;
    uint32_t sub_group_size; /* that it requires, or 0 */
    uint32_t parameter_count;
    struct spirv_parameter *parameters;
};

/* A variable in global memory, or a function that is imported or exported. */
struct spirv_symbol {
    const char *name;
    const char *host_name; /* another name for the host to find a variable by, or NULL */
    bool is_import, is_export;
    bool is_variable, is_global; /* the second if it is not in constant memory */
    uint32_t id, type, size;
};

struct spirv_constant {
    uint32_t id, size;
};

struct spirv {
    struct spirv_kernel *kernels;
    struct spirv_symbol *symbols;
    struct spirv_constant *constants;
    size_t kernel_count, symbol_count, constant_count;
    bool has_state; /* it defines a variable that kernels can change */
};

/* Gives what is wrong with the module, or NULL. The names in `out` point into `words`. Release
 * `out` in either case. */
const char *spirv_read(const uint32_t *words, size_t size, struct spirv *out);
void spirv_release(struct spirv *module);

#endif
