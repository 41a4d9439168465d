/* A GPU's profile: its values for the properties in like/properties.h (docs/like.md). */
#ifndef LIKE_PROFILE_H
#define LIKE_PROFILE_H

#include "base/json.h"
#include "like/properties.h"

/* As a PROFILE, this asks for the plain device. */
#define NO_PROFILE "none"

struct profile {
    /* Each is a decimal number, or words separated by spaces. The only punctuation that a value can
     * have is `(),._+-[]`, so none needs escaping. NULL sets no limit. */
    const char *values[PROPERTY_COUNT];
};

/* Parses an object with keys such as CL_DEVICE_NAME, and values as clinfo or ocl-setup writes
 * them. */
bool profile_parse(const cJSON *device, const struct profile **out, struct err *e);

/* The GPU's name in such an object, even if the object is not a complete profile; or NULL. */
const char *profile_name_in(const cJSON *device);

/* A profile with the stricter of each two values, so that what runs on it runs on both GPUs. */
const struct profile *profile_strictest(const struct profile *a, const struct profile *b,
                                        const char *name);

/* Whether both describe the same card: they agree on every property that both have. Memory sizes,
 * extensions, features and the time limit are ignored, since they vary with the driver and the
 * machine. */
bool profile_is_same_card(const struct profile *a, const struct profile *b);
/* The values of `profile`, and those of `more` that it lacks. */
const struct profile *profile_join(const struct profile *profile, const struct profile *more);

/* A NULL profile gives JSON's null. */
cJSON *profile_to_json(const struct profile *profile);

/* Lines of "NAME=value", which is the form that the layer and the probe use. */
const char *profile_to_lines(const struct profile *profile);
/* NULL if the lines are not a complete profile. */
const struct profile *profile_from_lines(const char *text);

static inline const char *profile_name(const struct profile *profile)
{
    return profile->values[DEVICE_NAME];
}

#endif
