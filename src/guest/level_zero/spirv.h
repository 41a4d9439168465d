/* Reads from a SPIR-V module the facts that Level Zero needs and OpenCL does not report: the
 * symbols, and the kinds and sizes of arguments and of specialization constants. It also checks the
 * module's structure, since a runtime's own reader may end the process on a damaged module. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_H
#define GUEST_LEVEL_ZERO_SPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In these structures, a size of 0 means that only the compiler knows the size. */
struct spirv_parameter {
    enum { PARAMETER_VALUE, PARAMETER_POINTER, PARAMETER_LOCAL, PARAMETER_OPAQUE } kind;
    uint32_t size;
};

struct spirv_kernel {
    const char *name;
    uint32_t function;
    uint32_t sub_group_size; /* the size that the kernel requires, or 0 */
    uint32_t parameter_count;
    struct spirv_parameter *parameters;
};

/* A variable in global or constant memory, or a function that is imported or exported. */
struct spirv_symbol {
    const char *name;
    const char *host_name; /* another name for the host to find a variable by, or NULL */
    bool is_import, is_export;
    bool is_variable, is_global; /* `is_global` is false for a variable in constant memory */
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

/* Returns what is wrong with the module, or NULL. Release `out` in either case. The names in `out`
 * point into `words`. */
const char *spirv_read(const uint32_t *words, size_t size, struct spirv *out);
void spirv_release(struct spirv *module);

#endif
