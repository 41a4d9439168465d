/* A build's options, as words. A word may have spaces between double quotes. */
#ifndef GUEST_LAYER_COMPILER_OPTIONS_H
#define GUEST_LAYER_COMPILER_OPTIONS_H

#include "guest/layer/text.h"

#define OPTION_SPACES " \t\r\n"

const char *options_end_of_word(const char *word);

/* Moves `*rest` past the next option that starts with `prefix`, and gives what follows the prefix,
 * with no quotes. If nothing does and it `takes_value`, that is the next word. False at the end. */
bool options_next(const char **rest, const char *prefix, bool takes_value, struct text *value);

/* Overwrites each option that starts with `prefix`, and with `takes_value` its value, with spaces.
 */
void options_erase(char *options, const char *prefix, bool takes_value);

/* 120 for -cl-std=CL1.2; 0 with no such option; or this for another language. */
enum { OTHER_LANGUAGE = 1 };
unsigned options_language(const char *options);

#endif
