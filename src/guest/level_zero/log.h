/* Build logs. */
#ifndef GUEST_LEVEL_ZERO_LOG_H
#define GUEST_LEVEL_ZERO_LOG_H

#include "guest/level_zero/api.h"

/* A zeroed log is empty. */
struct _ze_module_build_log_handle_t {
    char *text;
};

/* Adds a line. */
void log_add(ze_module_build_log_handle_t log, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Moves the log's text into a new handle for the program, or frees the text if `out` is NULL. */
void log_hand_over(ze_module_build_log_handle_t log, ze_module_build_log_handle_t *out);

/* Answers a query for a string. If `out` is NULL or `*size` is 0, it stores only the size. */
ze_result_t answer_string(const char *text, size_t *size, char *out);

#endif
