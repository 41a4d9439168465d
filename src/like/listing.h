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

/* Reads the devices from the output of plain clinfo, `clinfo --raw` or AMD's clinfo, and skips
 * other lines. To limit memory, it stops after MOST_DEVICES + 1 devices, and MOST_KEYS + 1 keys
 * each. */
struct listed_device_list listing_from_text(const char *text);

/* Repairs the output of `clinfo --json` into valid JSON, and keeps its line numbers. It stops at
 * the end of a Markdown code block. */
const char *listing_mend_json(const char *text);

#endif
