/* Splits a build's options into words. A word may contain spaces between double quotes. */
#ifndef GUEST_LAYER_COMPILER_OPTIONS_H
#define GUEST_LAYER_COMPILER_OPTIONS_H

#include "guest/layer/text.h"

#define OPTION_SPACES " \t\r\n"

const char *options_end_of_word(const char *word);

/* Finds the next option that starts with `prefix`, and moves `*rest` past it. Sets `value` to the
 * text after the prefix, without quotes. If there is no such text and `takes_value` is set, the
 * value is the next word. Returns false if there is no further such option. */
bool options_next(const char **rest, const char *prefix, bool takes_value, struct text *value);

/* Blanks out each option that starts with `prefix`. With `takes_value`, it also blanks out a value
 * that is a separate word. */
void options_erase(char *options, const char *prefix, bool takes_value);

/* Returns 120 for -cl-std=CL1.2, and so on; OTHER_LANGUAGE for a language that is not OpenCL C; or
 * 0 if there is no -cl-std. */
enum { OTHER_LANGUAGE = 1 };
unsigned options_language(const char *options);

#endif
