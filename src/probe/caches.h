/* The user's caches: where they are, what is damaged in them, and what a child gets instead. */
#ifndef PROBE_CACHES_H
#define PROBE_CACHES_H

#include "probe/probe.h"

/* The folder in which a runtime would cache kernels, or NULL if that is not known. `variable` gets
 * the variable that chose the folder, or NULL. */
const char *caches_folder(const struct kernel_cache *cache, const struct strings *env,
                          const char **variable);

/* An entry of a kernel cache that would fail the program that uses it. */
struct bad_entry {
    const char *folder, *file;
};
LIST_TYPE(bad_entry_list, const struct bad_entry);
/* Finds damaged entries. It reads only the files' headers, and gives up on a huge cache. */
struct bad_entry_list caches_bad_entries(const struct kernel_cache *cache, const char *folder);

/* Variables that give a child empty kernel caches. A warm cache would hide a broken compiler or
 * linker, and we should not write to the user's. If the user's folder is unusable, the child keeps
 * it, so that it fails as the user's program would. */
struct strings caches_for_child(const struct probe *probe);
/* The same for the caches of Python's packages. `home` gets a folder with a copy of the user's
 * pyopencl cache, for client.py to use. It gets "" if client.py should use the original. */
struct strings caches_for_python(const struct probe *probe, const char **home);
/* pyopencl's own cache, or NULL where its place is not known. */
const char *caches_python_folder(const struct strings *env);

#endif
