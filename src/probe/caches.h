/* The user's caches: where they are, what is damaged in them, and what a child gets instead. */
#ifndef PROBE_CACHES_H
#define PROBE_CACHES_H

#include "probe/probe.h"

/* The folder in which a runtime would cache kernels, and the variable that chose it or NULL. NULL
 * if that is not known. */
const char *caches_folder(const struct kernel_cache *cache, const struct strings *env,
                          const char **variable);

/* An entry of a kernel cache that would fail the program that uses it. */
struct bad_entry {
    const char *folder, *file;
};
LIST_TYPE(bad_entry_list, const struct bad_entry);
/* It reads only headers, and gives up on a huge cache. */
struct bad_entry_list caches_bad_entries(const struct kernel_cache *cache, const char *folder);

/* Changes for a child: empty kernel caches. A warm one would hide a broken compiler or linker, and
 * we should not write to the user's. But a folder that is unusable is kept, so that the child fails
 * as the user's program would. */
struct strings caches_for_child(const struct probe *probe);
/* The same for the caches of Python's packages. `home` gets the folder in which client.py is to
 * keep pyopencl's, which holds a copy of the user's; or "" if it is to leave those where they are.
 */
struct strings caches_for_python(const struct probe *probe, const char **home);
/* pyopencl's own cache, or NULL where its place is not known. */
const char *caches_python_folder(const struct strings *env);

#endif
