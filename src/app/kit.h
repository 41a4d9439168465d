/* The build kit: headers, and a library to link with. */
#ifndef APP_KIT_H
#define APP_KIT_H

#include "store/receipt.h"

/* All NULL if there is none. */
struct kit {
    const char *root, *include, *library;
};

struct kit kit_installed(const struct receipt *receipt);

/* The headers and library of the machine's own development packages. */
struct kit kit_of_the_machine(void);

#endif
