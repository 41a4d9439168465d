#include "unpack/output.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/thread.h"

#include <string.h>

bool output_write(const struct unpacker *unpacker, struct tree_file *file, bool executable,
                  pump_fill *fill, void *context, struct err *e)
{
    const char *path = path_join(unpacker->folder, file->path);
    struct stream *content = pump_open(fill, context, file->size);
    struct fs_output writer;
    const void *data = NULL;
    size_t size = 0;
    bool ok =
        content->read(content, &data, &size, e) && fs_make_folders(path_parent(path), e) &&
        fs_create(path, executable || (size >= 4 && memcmp(data, "\177ELF", 4) == 0), &writer, e);
    if (ok) {
        /* A pinned member is not hashed again: the package's digest covers it. */
        struct sha256 *hash = file->sha256 ? NULL : sha256_begin();

        for (file->size = 0; ok && size;) {
            file->size += size;
            if (hash)
                sha256_add(hash, data, size);
            ok = fs_put(&writer, data, size, e) && content->read(content, &data, &size, e);
        }
        if (hash)
            file->sha256 = sha256_end(hash);
        ok = fs_finish(&writer, ok, e);
    }
    content->close(content);
    return ok;
}

void output_list(struct unpacker *unpacker, const struct tree_file_list *files)
{
    thread_enter();
    list_extend(&unpacker->files, files);
    thread_leave();
}
