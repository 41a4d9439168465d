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

    const char *record; /* the folder to write to, or NULL */
    bool is_installed;  /* if so, RECORD_VARIABLE overrides `record` */
    bool is_private;    /* other users must not read the record's files */
    bool is_quiet;      /* nothing is printed */
    bool leaves_faults; /* do not print faults, since `run` does when its command has ended */
    const char *warning_start, *error_start; /* prefixes that make a line a CI annotation */
    struct lines accepted;                   /* KIND:SUBJECT, from --suppress */

    const char *profile;    /* as NAME=value lines; NULL if no GPU is imitated */
    struct values reported; /* what the GPU reports */
    struct values allowed;  /* where a measured GPU allows more than it reports */
    size_t item_sizes[3];
    unsigned version, language; /* 120 for OpenCL 1.2, and for OpenCL C 1.2 */
    unsigned default_language;  /* of a build with no -cl-std */
    cl_int item_size_status;    /* the error for a launch that exceeds `item_sizes` */
    const char *image_formats; /* ORDER:TYPE in hexadecimal, separated by spaces; NULL if unknown */

    const char *read_only_formats; /* more formats, listed only for read-only images */
    const char *unlisted_formats;  /* formats that the GPU accepts but does not list */

    struct {
        const char *folder;                 /* NULL if there is no kernel cache */
        uint64_t limit;                     /* in bytes */
        const char *runtime;                /* identifies the runtime's build */
        struct lines files;                 /* files whose size and first bytes also identify it */
        struct lines keyed_by, bypassed_by; /* patterns for variables */
        /* The runtime's own cache; see struct kernel_cache in catalog/catalog.h */
        struct {
            const char *variable, *entry_file;
            struct lines places, off;
        } own;
    } cache;

    bool sanitizes;
    const char *replay_driver; /* the simulator that replays launches, or NULL */

    /* The simulator, which is `replay_driver` if that is set, and otherwise the runtime */
    struct {
        const char *name;
        const char *log_variable; /* NULL if there is no simulator */
        const char *counts_variable;
        struct lines checks;    /* NAME=value, unless the user has set it */
        struct lines overrides; /* NAME=value, whatever the user has set */
        struct lines kinds;     /* KIND:words, for reports whose heading has those words */
    } simulator;
} settings;

static inline bool settings_simulate(void)
{
    return settings.simulator.log_variable && !settings.replay_driver;
}

/* Reads the settings of the layer whose library has this path. */
bool settings_read(const char *layer);
/* The same from a text. It changes the text, and keeps pointers into it. */
bool settings_parse(char *text);

#endif
