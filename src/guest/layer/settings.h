/* The layer's settings, which like/layer.c writes to a file beside it. */
#ifndef GUEST_LAYER_SETTINGS_H
#define GUEST_LAYER_SETTINGS_H

#include "like/layer_names.h"
#include "like/properties.h"

#include <stdbool.h>

struct lines {
    const char **items;
    size_t count;
};

/* A GPU's values. A text is NULL where the profile says nothing. */
struct values {
    const char *texts[PROPERTY_COUNT];
    uint64_t numbers[PROPERTY_COUNT];
};

extern struct settings {
    const char *driver;

    const char *record;                      /* the folder to write to, or NULL */
    bool is_installed;                       /* RECORD_VARIABLE then outranks that folder */
    bool is_private;                         /* other users must not read what it writes there */
    bool is_quiet;                           /* nothing is printed */
    bool leaves_faults;                      /* `run` prints them when its command has ended */
    const char *warning_start, *error_start; /* make a printed line an annotation */
    struct lines accepted;                   /* KIND:SUBJECT, from --suppress */

    const char *profile;    /* its lines; NULL if no GPU is imitated */
    struct values reported; /* by the GPU */
    struct values allowed;  /* where a measured GPU allows more than it reports */
    size_t item_sizes[3];
    unsigned version, language; /* 120 for OpenCL 1.2, and for OpenCL C 1.2 */
    unsigned default_language;  /* of a build with no -cl-std */
    cl_int item_size_status;    /* of a launch that is over `item_sizes` */
    const char *image_formats;  /* ORDER:TYPE in hexadecimal, between spaces; NULL if unknown */

    const char *read_only_formats; /* listed too, for images that kernels only read */
    const char *unlisted_formats;  /* in no list, though the GPU makes such images */

    struct {
        const char *folder;                 /* NULL if there is no kernel cache */
        uint64_t limit;                     /* in bytes */
        const char *runtime;                /* tells its build from any other */
        struct lines files;                 /* whose start does so too */
        struct lines keyed_by, bypassed_by; /* patterns for variables */
        /* The runtime's own cache, as struct kernel_cache has it */
        struct {
            const char *variable, *entry_file;
            struct lines places, off;
        } own;
    } cache;

    bool sanitizes;
    const char *replay_driver; /* the simulator that replays launches, or NULL */

    /* The runtime, or else `replay_driver` */
    struct {
        const char *name;
        const char *log_variable; /* NULL if there is no simulator */
        const char *counts_variable;
        struct lines checks;    /* NAME=value, unless the user has set it */
        struct lines overrides; /* NAME=value, whatever the user has set */
        struct lines kinds;     /* KIND:words that a report of that kind starts with or has */
    } simulator;
} settings;

static inline bool settings_simulate(void)
{
    return settings.simulator.log_variable && !settings.replay_driver;
}

/* Reads those of the layer that has this path. */
bool settings_read(const char *layer);
/* The same from a text, which it changes and keeps. */
bool settings_parse(char *text);

#endif
