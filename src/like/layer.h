/* One copy of the layer (guest/layer/), with its settings beside it. Loaders are given it in place
 * of a runtime's driver, which it then loads. */
#ifndef LIKE_LAYER_H
#define LIKE_LAYER_H

#include "like/layer_names.h"
#include "like/profile.h"
#include "like/record.h"

/* The folder in a runtime's tree that holds its installed layers. */
#define LAYERS_FOLDER "like"
/* For `run`: a folder beside the temporary layer, with one .icd file that names that layer. */
#define LAYER_VENDORS LAYER_MARK "-vendors"

struct layer_cache {
    const char *folder; /* the user's, made absolute */
    uint64_t limit;     /* in bytes */
};

struct layer {
    const struct profile *profile; /* NULL if it imitates no GPU */
    const char *record;            /* the folder that it writes to */
    struct rules rules;            /* the rules of that record */
    bool record_is_private;        /* other users can read the folder, so make its files private */
    bool is_installed;             /* it outlives one command, and may serve several jobs */
    bool leaves_faults;            /* it prints no faults, since `run` will */
    const char *warning_start, *error_start; /* prefixes for the lines that it prints, or NULL */
    const struct layer_cache *cache;         /* or NULL */

    const char *library, *driver;
    const char *build; /* a digest of the runtime's packages */
    const char *found; /* the driver's path if someone else installed the runtime; or NULL */
    const struct runtime *runtime; /* NULL if the driver is not one of ours */

    bool sanitizes;
    const struct runtime *simulator; /* that replays launches, or NULL */
    const char *simulator_driver;
};

extern const unsigned char layer_image[], replay_image[];
extern const size_t layer_image_size, replay_image_size;

/* The path of the layer in `folder`. It ends in the driver's name, which identifies the runtime. */
const char *layer_library(const char *folder, const char *driver);
/* A digest of the layer's code and settings, for use as its folder's name. */
const char *layer_digest(const struct layer *layer);

const char *layer_replay_program(const char *library);
const char *layer_settings_path(const char *library);
const char *layer_settings(const struct layer *layer);

/* The driver that a layer loads. For any other library, it returns `library`. */
const char *layer_read_driver(const char *library);

#endif
