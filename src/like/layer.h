/* One copy of the layer (guest/layer/), with its settings beside it. Loaders are given it in place
 * of a runtime's driver, which it then loads. */
#ifndef LIKE_LAYER_H
#define LIKE_LAYER_H

#include "like/layer_names.h"
#include "like/profile.h"
#include "like/record.h"

/* The folder in a tree for the layers that are wired. */
#define LAYERS_FOLDER "like"
/* Beside a single command's layer: the folder whose one .icd file names it. */
#define LAYER_VENDORS LAYER_MARK "-vendors"

struct layer_cache {
    const char *folder; /* the user's, made absolute */
    uint64_t limit;     /* in bytes */
};

struct layer {
    const struct profile *profile; /* NULL if it imitates no GPU */
    const char *record;            /* the folder that it writes to */
    struct rules rules;            /* of that record */
    bool record_is_private;        /* other users may read the folder, so its files are closed */
    bool is_installed;             /* it lasts, and may serve several jobs */
    bool leaves_faults;            /* to `run`, which prints them */
    const char *warning_start, *error_start; /* of the lines that it prints, or NULL */
    const struct layer_cache *cache;         /* or NULL */

    const char *library, *driver;
    const char *build;             /* a digest of the runtime's packages */
    const char *found;             /* its own driver, if someone else installed it; or NULL */
    const struct runtime *runtime; /* NULL if the driver is not one of ours */

    bool sanitizes;
    const struct runtime *simulator; /* that replays launches, or NULL */
    const char *simulator_driver;
};

extern const unsigned char layer_image[], replay_image[];
extern const size_t layer_image_size, replay_image_size;

/* Its name ends in the driver's, by which a runtime is recognised. */
const char *layer_library(const char *folder, const char *driver);
/* A folder's name that no layer with another library or other settings has. */
const char *layer_digest(const struct layer *layer);

const char *layer_replay_program(const char *library);
const char *layer_settings_path(const char *library);
const char *layer_settings(const struct layer *layer);

/* The driver behind a library: itself, unless it is a layer. */
const char *layer_read_driver(const char *library);

#endif
