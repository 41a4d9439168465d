/* Allocation, growing strings, and answers to queries. Running out of memory aborts the process. */
#ifndef GUEST_LAYER_TEXT_H
#define GUEST_LAYER_TEXT_H

#include "guest/layer/api.h"

#include <stdarg.h>

/* A zeroed text is empty. Once anything is added, `data` ends in a NUL, and the owner frees it. */
struct text {
    char *data;
    size_t size, capacity;
};

void *zeroed(size_t size);
void *resized(void *block, size_t size);
char *text_copy(const char *text, size_t length);
void text_add_bytes(struct text *text, const void *bytes, size_t size);
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
bool text_add_file(struct text *text, const char *path);
/* Adds the strings of clCreateProgramWithSource. False if those are not valid. */
bool text_add_source(struct text *text, cl_uint count, const char **strings, const size_t *lengths);

bool text_starts(const char *text, const char *prefix);
/* Whether `word` is in `list`, whose words are separated by spaces. A NULL list is empty. */
bool text_has_word(const char *list, const char *word);
/* 120 for a text whose first number is 1.2. */
unsigned text_version(const char *text);

/* Moves `*rest` past its next word, and copies that to `word`. False if there is none. */
enum { LONGEST_WORD = 128 };
bool text_next_word(const char **rest, char word[LONGEST_WORD]);

/* Each of these stores a query's answer as clGet*Info does, and returns the query's status. */
cl_int answer(const void *bytes, size_t length, QUERY_PARAMETERS);
cl_int answer_string(const char *text, QUERY_PARAMETERS);
#define ANSWER(type, number) answer(&(type){number}, sizeof(type), QUERY)
/* This one also frees the text. */
cl_int answer_text(struct text *text, QUERY_PARAMETERS);

/* Calls the query `function` with its leading arguments, and sets `*out` to the whole answer. The
 * answer is "" if the query fails, or if the driver lacks the function. */
#define ASK(out, function, ...)                                                                    \
    do {                                                                                           \
        size_t asked_size = 0;                                                                     \
        if (!(function) || function(__VA_ARGS__, 0, NULL, &asked_size) != CL_SUCCESS)              \
            asked_size = 0;                                                                        \
        *(out) = (struct text){zeroed(asked_size + 1), asked_size, asked_size + 1};                \
        if (asked_size)                                                                            \
            function(__VA_ARGS__, asked_size, (out)->data, NULL);                                  \
    } while (0)

#endif
