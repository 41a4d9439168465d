/* Which launches are replayed. */
#ifndef GUEST_LAYER_SANITIZE_SAMPLE_H
#define GUEST_LAYER_SANITIZE_SAMPLE_H

#include "guest/layer/objects.h"

#include <stdatomic.h>

/* What we know about one kernel. All cl_kernel objects with the same name and recipe share it. It
 * is never freed. */
struct sample {
    struct node node;
    char *name;
    struct text recipe;         /* empty if it has no source */
    struct record_entry *crash; /* the record's entry to count if the kernel crashes */
    atomic_bool is_suspect;     /* an unreplayed launch broke a guard, so replay the next one */
    /* The rest is under LOCK_SAMPLES. */
    unsigned replays, follow_ups;
    uintptr_t *seen; /* two hashes for each replay: of its exact sizes, and from kind_of() */
};

/* A launch's range, in three dimensions. */
struct range {
    cl_uint dimensions;
    size_t offset[3], global[3];
    size_t local[3]; /* zeros if the runtime chooses */
};

struct sample *sample_of(struct object *kernel);
/* Whether to replay this launch. A launch that is chosen is noted, so that its repeats are not. */
bool sample_takes(struct sample *sample, const struct kernel_state *kernel,
                  const struct range *range);
/* Undoes the last choice of sample_takes, because the runtime refused that launch. */
void sample_forget(struct sample *sample);

#endif
