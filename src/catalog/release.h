/* A release is the record of one version of a runtime: its packages, pinned by their digests, and
 * how they become a tree. The catalogue, receipts and `fetch` all store it in the same form
 * (docs/dev/catalog.md). */
#ifndef CATALOG_RELEASE_H
#define CATALOG_RELEASE_H

#include "base/json.h"
#include "base/target.h"

/* The folder of a tree that holds its ICD loader, and nothing else. */
#define LOADER_FOLDER "loader"

enum origin { ORIGIN_WHEEL, ORIGIN_CONDA, ORIGIN_APT, ORIGIN_ARCHIVE, ORIGIN_FOUND };

/* Which entries of an archive to keep, and where. */
struct member {
    const char *from; /* a name or a str_glob pattern */
    const char *to;   /* a path, a folder, or "" to drop the entry; see docs/dev/catalog.md */
    const char *sha256;
    uint64_t size;
    /* Only in a wheel that has spans: the offset and compressed size of the member's bytes, and
     * whether they are stored rather than deflated. */
    uint64_t offset, packed;
    bool stored;
};
LIST_TYPE(member_list, const struct member);

/* A span is a byte range of a wheel that holds whole members. It has its own digest, so it can be
 * downloaded and verified without the rest of the wheel. */
struct span {
    uint64_t offset, size;
    const char *sha256;
};
LIST_TYPE(span_list, const struct span);

static inline bool span_holds(const struct span *span, const struct member *member)
{
    return member->offset >= span->offset &&
           member->offset + member->packed <= span->offset + span->size;
}

struct package {
    const char *name, *version, *build;
    const char *file, *sha256;
    const char *url;            /* for an archive from --url; NULL if the URL holds a credential */
    uint64_t size;              /* 0 if unknown */
    const char *supplies;       /* if set, it is needed only on a machine that lacks this library */
    struct strings parts;       /* see catalog/parts.h */
    struct member_list members; /* the first match wins */
    struct span_list spans;     /* if any, each member is in exactly one */
};
LIST_TYPE(package_list, const struct package);

/* A derived file: one that we generate, because no package holds it or because it depends on the
 * tree's path. docs/dev/catalog.md describes the kinds. */
struct derived {
    enum {
        DERIVED_PATCH,
        DERIVED_SHIM,
        DERIVED_TEXT,
        DERIVED_LINK,
        DERIVED_IMPORT_LIBRARY,
        DERIVED_WRAPPER,
        DERIVED_LEVEL_ZERO_DRIVER,
    } kind;
    const char *from, *to;
    bool prefix;         /* patch: replace conda's placeholder with the tree's path, not with "" */
    const cJSON *rename; /* patch: old name -> new name of the same length */
    struct strings isolate; /* patch: rename the symbol versions that start with these */
    const char *text;       /* a text's content, or the name that a link leads to */
    bool by_name;           /* shim: reuse dependencies that the process has loaded already */
    /* Shim: patterns for libraries to take from the system if not in the tree. */
    struct strings machine;
    const char *files;  /* wrapper: look below this folder first for absolute paths */
    const char *header; /* wrapper: a pattern for a header whose folder Clang searches; or NULL */
};
LIST_TYPE(derived_list, const struct derived);

struct release {
    const char *runtime, *version, *target;
    enum origin origin;
    bool untested;
    bool addon;                  /* it is no driver */
    const char *packages_target; /* set if its packages are published for another target */
    const char *library; /* the driver, or an add-on's library, as a pattern within the tree */
    const char *found;   /* ORIGIN_FOUND: the driver itself, which someone else installed */
    struct strings search_folders; /* Windows: where its libraries are, if not beside it */
    const char *licence_path;
    const cJSON *host; /* library name -> symbol versions that the machine must have */
    struct package_list packages;
    struct derived_list derived;
    struct strings corrections; /* the faults of earlier recipes that this release has fixed */
    /* The same packages with other derived files, for a machine that does not meet `host`. */
    const struct release *for_old_hosts;
};
LIST_TYPE(release_list, const struct release);

/* What to look up for a version that the catalogue lacks. */
struct lookup {
    enum origin origin;
    const char *version;
    const struct target *target;
    bool elsewhere;        /* it is for another machine, so ignore what this one has installed */
    struct strings seeds;  /* the packages whose version is the runtime's version */
    struct strings extras; /* conda packages that it needs, though none depends on them */
    struct strings names;  /* patterns for the dependencies worth taking */
};

/* What unpacking left in a tree: a file with its digest, or a link. */
struct tree_file {
    const char *path, *sha256, *link;
    uint64_t size;
};
LIST_TYPE(tree_file_list, const struct tree_file);

const char *origin_name(enum origin origin);
bool origin_parse(const char *name, enum origin *out);
bool sha256_is_valid(const char *hex);

/* Both refuse any name or path that could leave the tree. */
bool members_parse(const cJSON *array, struct member_list *out, struct err *e);
bool release_parse(const cJSON *json, const char *runtime, struct release *out, struct err *e);

cJSON *release_to_json(const struct release *release);

const struct target *release_packages_target(const struct release *release);
/* Where a package comes from. A release of conda packages may have wheels among them. */
enum origin release_package_origin(const struct release *release, const struct package *package);

/* The version without the "found.DIGEST" that marks a runtime which someone else installed; "" if
 * that leaves nothing. */
const char *release_own_version(const struct release *release);

/* Whether each package of `some` is in `all`. `some` may have fewer, since an install skips
 * packages that the machine does not need. */
bool release_within(const struct release *some, const struct release *all);

/* Whether `newer` is the same version from the same origin, with a derived file that `old` lacks.
 */
bool release_derives_more(const struct release *newer, const struct release *old);

/* "intel-2026.2.0": the name of its tree and its receipt. */
char *release_id(const struct release *release);

#endif
