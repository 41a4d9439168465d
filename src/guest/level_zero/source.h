/* A source is what a module is built from: SPIR-V, build flags and the values of specialization
 * constants.
 *
 * A module's native binary is just its sources, with a checksum. So a binary saves no compile time,
 * but it loads on any runtime, and a damaged one never reaches a compiler. */
#ifndef GUEST_LEVEL_ZERO_SOURCE_H
#define GUEST_LEVEL_ZERO_SOURCE_H

#include "guest/level_zero/spirv.h"

struct constant_value {
    uint32_t id, size;
    uint64_t value;
};

/* Specialization constants as a program passes them. Only the SPIR-V tells the size of each. */
struct given_values {
    uint32_t count;
    const uint32_t *ids;
    const void **values;
};

struct source {
    uint32_t *words;
    size_t size;       /* in bytes */
    uint64_t checksum; /* of `words` */
    char *flags;
    struct constant_value *values;
    size_t value_count;
    struct spirv spirv;
};

/* A zeroed list is empty. */
struct sources {
    struct source *items;
    size_t count;
};

/* Both return what is wrong with their input, or NULL. `flags` may be NULL. */
const char *sources_add(struct sources *sources, const void *spirv, size_t size, const char *flags,
                        const struct given_values *given);
const char *sources_add_binary(struct sources *sources, const uint8_t *binary, size_t size);

void sources_add_copy(struct sources *sources, const struct source *source);

/* Returns the binary's size, and writes the binary unless `out` is NULL. */
size_t sources_write_binary(const struct sources *sources, uint8_t *out);

void sources_release(struct sources *sources);

#endif
