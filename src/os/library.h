#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include "base/path.h"
#include "binfmt/binary.h"
#include "binfmt/bitcode.h"
#include "os/fs.h"
#include "os/sys.h"

/* False if the file is neither a program nor a shared library, or is truncated. */
static inline bool library_read(const char *path, struct binary *out)
{
    struct fs_view view = {0};
    bool ok = fs_map(path, &view) &&
              (elf_read(view.data, view.size, out) || pe_read(view.data, view.size, out));
    fs_unmap(&view);
    return ok && !out->cut_short;
}

static inline bool library_is_whole_bitcode(const char *path)
{
    struct fs_view view = {0};
    fs_map(path, &view);
    bool whole = bitcode_is_whole(view.data, view.size);
    fs_unmap(&view);
    return whole;
}

/* Whether this machine's programs could load it. */
static inline bool library_is_native(const char *path)
{
    struct binary binary;
    return library_read(path, &binary) &&
           str_equal(binary.architecture, sys_target()->architecture);
}

#endif
