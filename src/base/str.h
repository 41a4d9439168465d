/* Strings and lists of strings. Results live in the pool. */
#ifndef BASE_STR_H
#define BASE_STR_H

#include "base/buf.h"
#include "base/list.h"

#include <stdbool.h>

char *str_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *str_copy(const char *text);
char *str_slice(const char *text, size_t length);
/* Up to the first of the characters in `stops`; the whole text if it has none. */
char *str_before(const char *text, const char *stops);
char *str_trim(const char *text);
char *str_lower(const char *text);
char *str_upper(const char *text);
char *str_replace(const char *text, const char *old, const char *with);

/* NULL equals only NULL. */
bool str_equal(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);

/* Whether a shell would take it as the name of a variable. */
bool str_is_variable_name(const char *text);

/* The first place in `data` that holds `bytes`, or NULL. */
const char *bytes_find(const void *data, size_t size, const char *bytes, size_t length);

/* `*` matches within one folder name, `**` across folders. */
bool str_glob(const char *pattern, const char *text);
bool str_glob_any(const struct strings *patterns, const char *text);

/* Splits at any of `separators` and drops empty pieces. NULL gives an empty list. */
struct strings str_split(const char *text, const char *separators);
char *str_join(const struct strings *texts, const char *separator);
bool str_listed(const struct strings *texts, const char *text);
void str_list_once(struct strings *texts, const char *text);
/* Without repeats, in the order of first appearance. */
struct strings str_unique(const struct strings *texts);
/* The same for `first` followed by `second`. */
struct strings str_union(const struct strings *first, const struct strings *second);
void str_sort(struct strings *texts);

/* The edit distance between two texts. Use it for short texts only. */
size_t str_distance(const char *a, const char *b);
/* "; did you mean 'x'?" for the choice closest to a mistyped word, else "". */
const char *str_suggest(const char *word, const struct strings *choices);

/* Orders dotted versions: numbers by value, and 1.0rc1 before 1.0. */
int version_compare(const char *a, const char *b);
/* True if `version` is `prefix` or extends it by whole components. */
bool version_extends(const char *version, const char *prefix);

#endif
