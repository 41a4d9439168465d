#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include "base/elf.h"
#include "os/fs.h"

/* Reads a shared library's dynamic section from a file. False if it is no such file. */
static inline bool library_read(const char *path, struct elf_library *out)
{
    struct fs_view view = {0};
    bool ok = fs_map(path, &view) && elf_read(view.data, view.size, out);
    fs_unmap(&view);
    return ok;
}

#endif
