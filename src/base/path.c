#include "base/path.h"

#include "base/str.h"

#include <ctype.h>
#include <string.h>

char *path_join(const char *folder, const char *name)
{
    return str_format("%s%s%s", folder, str_ends(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return str_copy(".");
    /* The top is "/" or, on Windows, like "C:/". */
    size_t length = (size_t)(slash - path);
    return str_slice(path, length + (!length || (length == 2 && path[1] == ':')));
}

bool path_within(const char *path, const char *folder)
{
    return str_starts(path, folder) && strchr("/", path[strlen(folder)]);
}

bool path_is_confined(const char *path)
{
    if (strpbrk(path, "\\:"))
        return false;
    for (;; path++) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") >= length)
            return false;
        path += length;
        if (!*path)
            return true;
    }
}

bool path_is_plain_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(c == name ? "_" : "._+-~", *c))
            return false;
    return *name && strlen(name) <= 200;
}
