/* The chain from a program to its devices, drawn as text, with each broken link marked. */
#ifndef CLI_CHAIN_H
#define CLI_CHAIN_H

#include "check/check.h"

struct strings chain_lines(const struct check *check);

#endif
