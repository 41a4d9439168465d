/* A GPU's profile: its values for the properties in like/properties.h (docs/like.md). */
#ifndef LIKE_PROFILE_H
#define LIKE_PROFILE_H

#include "base/json.h"
#include "like/properties.h"

/* As a PROFILE, this asks for the plain device. */
#define NO_PROFILE "none"

struct profile {
    /* Decimal numbers, or words between spaces. No value has any other punctuation than a name's
     * `(),._+-[]`, so each is safe wherever it goes. NULL sets no bounds. */
    const char *values[PROPERTY_COUNT];
};

/* From an object whose keys are such as CL_DEVICE_NAME, with values as clinfo or we write them. */
bool profile_parse(const cJSON *device, const struct profile **out, struct err *e);

/* The name that such an object gives its GPU, even if it is no whole profile; or NULL. */
const char *profile_name_in(const cJSON *device);

/* What a program can count on with either of two GPUs. */
const struct profile *profile_strictest(const struct profile *a, const struct profile *b,
                                        const char *name);

/* Whether both are one card: they have the same value wherever both have one, but for the size of
 * memory, the extensions, the features and the time limit, which change with the driver and the
 * machine. */
bool profile_is_same_card(const struct profile *a, const struct profile *b);
/* The values of `profile`, and those of `more` that it lacks. */
const struct profile *profile_join(const struct profile *profile, const struct profile *more);

/* NULL gives null. */
cJSON *profile_to_json(const struct profile *profile);

/* Lines of "NAME=value", as the layer and the probe have it. */
const char *profile_to_lines(const struct profile *profile);
/* NULL if they are no whole profile. */
const struct profile *profile_from_lines(const char *text);

static inline const char *profile_name(const struct profile *profile)
{
    return profile->values[DEVICE_NAME];
}

#endif
