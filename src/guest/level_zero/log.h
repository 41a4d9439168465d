/* Build logs. */
#ifndef GUEST_LEVEL_ZERO_LOG_H
#define GUEST_LEVEL_ZERO_LOG_H

#include "guest/level_zero/api.h"

/* Zeroed is empty. */
struct _ze_module_build_log_handle_t {
    char *text;
};

/* Adds a line. */
void log_add(ze_module_build_log_handle_t log, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Gives the caller of the API its text, or frees that if `out` is NULL. */
void log_hand_over(ze_module_build_log_handle_t log, ze_module_build_log_handle_t *out);

/* Ends a query for a string, whose `size` is 0 if the caller only asks for that. */
ze_result_t answer_string(const char *text, size_t *size, char *out);

#endif
