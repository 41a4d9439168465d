/* The catalogue: from a request such as `intel@2025` to pinned packages. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "base/release.h"

#define BUILD_KIT "build-kit"
#define LEVEL_ZERO "level-zero"

LIST_TYPE(recipe_list, const struct recipe);

/* A runtime, or an add-on: something that is installed in the same way but is no driver. */
struct runtime {
    const char *name, *title, *licence;
    bool addon;
    bool locked;          /* a lock has replaced its releases, so no other bytes will do */
    const char *platform; /* the name of its OpenCL platform, or NULL */
    struct strings
        drivers;         /* patterns for its driver's name, where someone else has installed it */
    const char *package; /* that pip or conda would record it under, or NULL */
    const char *log_variable; /* names a file for its reports on the user's kernels, or NULL */
    const char *companion;    /* an add-on to install with it if some source has that, or NULL */
    const char *unfit_characters; /* it does not work below a path with one of these; or NULL */
    const char *archive_library;  /* how to recognise its driver in an archive, or NULL */
    struct release_list releases; /* newest first */
    struct recipe_list recipes;
    const cJSON *known_bad; /* version -> reason */
};
LIST_TYPE(runtime_list, const struct runtime);

/* How to make a release of a version that the catalogue lacks. */
struct recipe {
    struct lookup lookup;   /* its version is set only if the recipe serves that one alone */
    struct strings targets; /* patterns */
    struct strings reuse;   /* names of packages to take from the newest listed release */
    struct member_list rules;
    const cJSON *json; /* its library, licence_path and derived replace that release's */
};

struct catalog {
    struct runtime_list runtimes, addons;
};

struct request {
    const struct runtime *runtime; /* NULL for `auto` */
    const char *version;           /* NULL for the newest */
};
LIST_TYPE(request_list, const struct request);

/* The catalogue that is compiled in. */
const char *catalog_builtin(void);
/* A catalogue that lists no add-ons gets the built-in ones. */
bool catalog_parse(const char *text, struct catalog *out, struct err *e);
/* Finds add-ons too. */
const struct runtime *catalog_runtime(const struct catalog *catalog, const char *name);

/* Reads RUNTIME[@VERSION], in any case. `none` is the build kit. */
bool catalog_request(const struct catalog *catalog, const char *word, struct request *out,
                     struct err *e);

/* The runtimes that `auto` tries on a target, in order. */
struct runtime_list catalog_auto(const struct catalog *catalog, const struct target *target);

/* The listed releases that fit a request, best first. */
struct release_list catalog_candidates(const struct request *request, const struct target *target);
const char *catalog_versions(const struct runtime *runtime, const struct target *target);

/* Why a version must not be used, or NULL. */
const char *catalog_known_bad(const struct runtime *runtime, const char *version);

/* The release that a recipe makes of packages that an index has pinned. */
bool catalog_untested(const struct runtime *runtime, const struct recipe *recipe,
                      const struct lookup *lookup, const struct package_list *packages,
                      struct release *out, struct err *e);

/* The release for archives given by --url, which are unpacked whole, side by side. */
bool catalog_archives(const struct request *request, const struct package_list *packages,
                      const struct target *target, struct release *out, struct err *e);

#endif
