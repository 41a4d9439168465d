/* The devices that a file lists, and clinfo's forms of such a file. */
#ifndef LIKE_LISTING_H
#define LIKE_LISTING_H

#include "base/json.h"

enum { MOST_DEVICES = 256, MOST_KEYS = 500 };

struct listed_device {
    const cJSON *properties; /* an object with keys such as CL_DEVICE_NAME */
    const char *platform;    /* its driver's name, or NULL */
};
LIST_TYPE(listed_device_list, const struct listed_device);

/* The devices in plain clinfo, in `clinfo --raw` and in AMD's clinfo. Other lines are passed over.
 * To bound the memory, it stops at one more than MOST_DEVICES, and than MOST_KEYS in each. */
struct listed_device_list listing_from_text(const char *text);

/* What `clinfo --json` wrote, as valid JSON with the same line numbers. It ends at the end of
 * a Markdown code block. */
const char *listing_mend_json(const char *text);

#endif
