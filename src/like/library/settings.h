/* The library's settings, which like/front.c writes beside it, and the questions that they answer.
 */
#ifndef LIKE_LIBRARY_SETTINGS_H
#define LIKE_LIBRARY_SETTINGS_H

#include "like/library/api.h"
#include "like/properties.h"

extern struct settings {
    const char *driver;
    const char *counter, *refusals; /* files, or NULL */
    const char *line_start;
    const char *profile;               /* its lines, or NULL if the library only counts */
    const char *texts[PROPERTY_COUNT]; /* NULL where the profile says nothing */
    uint64_t numbers[PROPERTY_COUNT];
    size_t item_sizes[3];
    unsigned version, language; /* 120 for OpenCL 1.2, and for OpenCL C 1.2 */
} settings;

bool settings_read(void);

/* SYCL and OpenMP reach most GPUs without OpenCL, and have features there that the GPU's OpenCL
 * lacks. Here they need SPIR-V, USM and more, so a process that has their runtime keeps those. */
bool serves_sycl(void);

/* The profile's value, or all ones if it sets no bounds. */
uint64_t profile_number(enum property_index index);
bool profile_has_extension(const char *name);
bool profile_has_feature(const char *name);
bool profile_has_il(void);
bool profile_has_version(unsigned version);

/* Whether `name` is a word of `list`. */
bool is_listed(const char *list, const char *name);
/* 120 for a text whose first number is 1.2. */
unsigned version_in(const char *text);

#endif
