/* Reading small text files from a zip, such as the one that GitHub makes of an artifact. */
#ifndef UNPACK_ZIP_TEXT_H
#define UNPACK_ZIP_TEXT_H

#include "base/err.h"
#include "base/str.h"

struct zipped {
    const char *name, *text;
};
LIST_TYPE(zipped_list, const struct zipped);

bool zip_is_one(const char *path);
/* The members that start like a JSON object, as UTF-8. Together they may hold `limit` bytes. */
bool zip_read_json(const char *path, size_t limit, struct zipped_list *out, struct err *e);

#endif
