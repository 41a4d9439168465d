/* Project pages of a Python package index: PEP 503 (HTML) and PEP 691 (JSON). */
#ifndef FETCH_FIND_WHEEL_INDEX_H
#define FETCH_FIND_WHEEL_INDEX_H

#include "base/err.h"
#include "base/target.h"

#define WHEEL_INDEX_ACCEPT "application/vnd.pypi.simple.v1+json, text/html;q=0.5"

struct wheel_link {
    const char *file, *href;
    const char *sha256; /* or NULL */
};
LIST_TYPE(wheel_link_list, struct wheel_link);

/* Gives no links if `page` is no such page. Fails with ERR_INTEGRITY if it is over a limit. */
bool wheel_index_parse(const char *page, struct wheel_link_list *links, struct err *e);

/* Whether `file` is a wheel of exactly this version for the target. */
bool wheel_fits(const char *file, const char *version, const struct target *target);

#endif
