/* Checks that report their line and go on. `main` ends with `return failures != 0`. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include "base/str.h"

#include <stdio.h>

static int failures;

static inline void expect(bool holds, const char *what, int line)
{
    if (!holds)
        fprintf(stderr, "line %d: %s\n", line, what);
    failures += !holds;
}

static inline void expect_text(const char *actual, const char *wanted, int line)
{
    expect(str_equal(actual, wanted),
           str_format("got '%s', not '%s'", actual ? actual : "NULL", wanted ? wanted : "NULL"),
           line);
}

static inline const char *words_of(struct strings texts)
{
    return str_join(&texts, " ");
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_TEXT(actual, wanted) expect_text(actual, wanted, __LINE__)

#endif
