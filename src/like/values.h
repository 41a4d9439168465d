/* Reading one property's value, however clinfo or a person wrote it. */
#ifndef LIKE_VALUES_H
#define LIKE_VALUES_H

#include "base/json.h"
#include "like/properties.h"

/* PROPERTY_COUNT if a profile has no property of that name. */
enum property_index value_index(const char *name);

/* Whether the value says nothing: it is absent, null, "n/a" for a number, or a query's error. */
bool value_is_missing(enum property_index index, const cJSON *value);

/* Converts the value to the form that `struct profile` keeps. NULL if it is malformed. */
const char *value_read(enum property_index index, const cJSON *value);

/* Whether the property is a set of flags; and the bit of the flag with that name, or 0. */
bool value_has_flags(enum property_index index);
uint64_t value_flag(enum property_index index, const char *name);

/* Whether a CL_DEVICE_TYPE says GPU and nothing else. A simulator claims every type. */
bool value_is_gpu(const cJSON *type);

/* A name with each unsafe character replaced by a space. NULL if that leaves nothing. */
const char *value_name(const char *text);

/* Joins `before` and the first version in `text`, as in "OpenCL C 1.2". NULL if there is none. */
const char *value_version(const char *text, const char *before);

const char *value_decimal(uint64_t number);

#endif
