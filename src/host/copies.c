#include "host/copies.h"

#include "base/path.h"
#include "os/library.h"

#include <string.h>

struct copy_list host_find_copies(const char *folder, const char *pattern)
{
    struct copy_list copies = {0};
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name), *ending = strstr(name, ".so");
        struct binary binary;
        if (!ending || !str_glob(pattern, name) || fs_kind(path) != FS_FILE ||
            !library_read(path, &binary) || !binary.soname || str_equal(binary.soname, name) ||
            !path_is_plain_name(binary.soname) ||
            !str_starts(binary.soname, str_slice(name, (size_t)(ending - name) + strlen(".so"))))
            continue;
        const char *original = path_join(folder, binary.soname);
        if (fs_kind(original) != FS_FILE || !fs_same_content(path, original))
            continue;
        struct copy *copy = MEM_NEW(struct copy);
        *copy = (struct copy){path, binary.soname};
        list_add(&copies, copy);
    }
    return copies;
}
