/* Which launches are replayed. */
#ifndef GUEST_LAYER_SANITIZE_SAMPLE_H
#define GUEST_LAYER_SANITIZE_SAMPLE_H

#include "guest/layer/objects.h"

#include <stdatomic.h>

/* What is known of a kernel, whichever objects the program makes for it. It is never freed. */
struct sample {
    struct node node;
    char *name;
    struct text recipe;         /* empty if it has no source */
    struct record_entry *crash; /* to count if it crashes */
    atomic_bool is_suspect;     /* a launch with no replay has broken a guard; the next gets one */
    /* The rest is under LOCK_SAMPLES. */
    unsigned replays, follow_ups;
    uintptr_t *seen; /* two keys for each replay: of its exact sizes, and of their kind */
};

/* A launch's range, in three dimensions. */
struct range {
    cl_uint dimensions;
    size_t offset[3], global[3];
    size_t local[3]; /* zeros if the runtime chooses */
};

struct sample *sample_of(struct object *kernel);
/* Whether to replay this launch. If so, it is not chosen again. */
bool sample_takes(struct sample *sample, const struct kernel_state *kernel,
                  const struct range *range);
/* The launch that it took last was refused, and so does not count. */
void sample_forget(struct sample *sample);

#endif
