/* Memory, growing texts, and answers to queries. With no memory left, the process ends. */
#ifndef LIKE_LIBRARY_TEXT_H
#define LIKE_LIBRARY_TEXT_H

#include "like/library/api.h"

/* Zeroed is empty. Once added to, it ends in a NUL. Free `data` afterwards. */
struct text {
    char *data;
    size_t size;
};

void *zeroed(size_t size);
void text_add_bytes(struct text *text, const void *bytes, size_t size);
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Ends a query with these bytes. */
int32_t answer(const void *bytes, size_t length, ANSWER);
/* The same for a text, which it frees. */
int32_t answer_text(struct text *text, ANSWER);

/* Sets `*out` to all that `function` answers after the given arguments; to "" if it fails. */
#define ASK(out, function, ...)                                                                    \
    do {                                                                                           \
        size_t length = 0;                                                                         \
        if (real.function(__VA_ARGS__, 0, NULL, &length) != 0)                                     \
            length = 0;                                                                            \
        *(out) = (struct text){zeroed(length + 1), length};                                        \
        if (length)                                                                                \
            real.function(__VA_ARGS__, length, (out)->data, NULL);                                 \
    } while (0)

#endif
