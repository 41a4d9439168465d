/* A job is a file that describes one launch to the replay process (guest/replay/). It holds a
 * `struct job`, its arguments, its blocks, and then the data. A `struct span` locates a piece of
 * that data by its offset and size.
 *
 * The layer sends each job's number to the replay process. The runtime fills the blocks just before
 * the launch runs, which can be much later, and then sets `is_filled`. */
#ifndef GUEST_LAYER_SANITIZE_JOB_H
#define GUEST_LAYER_SANITIZE_JOB_H

#include "like/khronos.h"

#include <stdbool.h>

/* The process's path prefix, and the job's number. */
#define JOB_PATH_FORMAT "%s-%u" REPLAY_JOB_SUFFIX

enum { JOB_BLOCK_ALIGNMENT = 4096, JOB_MOST_BYTES = 256 << 20 };

/* A recipe says how a program was built. It is a sequence of NUL-terminated strings, each of which
 * starts with one of these tags. A linked program's recipe has several compilation units. */
enum recipe_tag {
    RECIPE_SOURCE = 'S', /* starts a compilation unit */
    RECIPE_OPTIONS = 'O',
    RECIPE_FOLDER = 'D',     /* the current folder at the time of the build */
    RECIPE_EXTENSIONS = 'E', /* the device's extensions, separated by spaces */
    RECIPE_MACROS = 'M',     /* lines that set the other macros as that device does */
    RECIPE_FILE = 'F',       /* a header's table_key in hexadecimal, a space, and its path */
    RECIPE_HEADER_NAME = 'N',
    RECIPE_HEADER = 'H', /* the source of the header that was named last */
};

struct span {
    size_t at, size;
};

/* A copy of the memory that one or more arguments refer to */
struct job_block {
    struct span bytes;
    cl_mem_flags access;
    cl_mem_object_type type;
    cl_image_format format;
    size_t extent[3];
};

struct job_argument {
    enum { JOB_VALUE, JOB_MEMORY, JOB_SAMPLER } kind;
    struct span value; /* `at` is 0 if the program gave only a size */
    size_t block;
    struct span part; /* the argument's range within that block */
    cl_bool is_normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

struct job {
    _Atomic enum { JOB_WAITING, JOB_ENDED, JOB_REFUSED } state; /* of the real launch */
    _Atomic bool is_suspect; /* the real launch has broken a guard, or crashed */
    cl_uchar is_filled;
    bool may_hold_pointers; /* its data can point to memory that is in no block */
    cl_uint dimensions;
    size_t offset[3], global[3], local[3];
    struct span name, recipe;
    size_t argument_count, block_count;
    struct job_argument arguments[];
};

static inline struct job_block *job_blocks(const struct job *job)
{
    return (struct job_block *)(job->arguments + job->argument_count);
}

static inline const char *job_at(const struct job *job, struct span span)
{
    return (const char *)job + span.at;
}

#endif
