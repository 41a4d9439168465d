/* This machine's processor. */
#ifndef HOST_CPU_H
#define HOST_CPU_H

#include "base/str.h"

struct cpu {
    const char *model;
    struct strings features; /* as Linux names them; empty where they are not known */
};

struct cpu host_cpu(void);

#endif
