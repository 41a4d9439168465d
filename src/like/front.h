/* A front is a copy of like/library/, with its settings beside it. Loaders are given it in place of
 * a runtime's driver, which it then loads. */
#ifndef LIKE_FRONT_H
#define LIKE_FRONT_H

#include "like/profile.h"

/* The folder in a tree for the fronts that are wired. */
#define FRONTS_FOLDER "like"
/* Beside a single command's front: the folder whose one .icd file names it. */
#define FRONT_VENDORS LIKE_MARK "-vendors"

struct front {
    const char *library;
    const char *driver;
    const struct profile *profile;  /* NULL if it only counts launches */
    const char *counter, *refusals; /* files for it to write, if they exist; or NULL */
    const char *line_start;         /* of each refusal that it prints, or NULL */
};

extern const unsigned char like_image[];
extern const size_t like_image_size;

/* Its name ends in the driver's, by which a runtime is recognised. */
const char *front_library(const char *folder, const char *driver);
/* A folder's name that no front with another library or other settings has. */
const char *front_digest(const struct front *front);

const char *front_settings_path(const char *library);
const char *front_settings(const struct front *front);

/* The driver behind a library: itself, unless it is a front. */
const char *front_read_driver(const char *library);

#endif
