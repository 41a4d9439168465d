#include "unpack/zip_text.h"

#include "base/buf.h"
#include "base/text.h"
#include "os/fs.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

enum { MOST_ENTRIES = 100000 };

bool zip_is_one(const char *path)
{
    struct fs_view view = {0};
    bool is_zip = fs_kind_followed(path) == FS_FILE && fs_map(path, &view) && view.size > 4 &&
                  memcmp(view.data, "PK", 2) == 0;
    fs_unmap(&view);
    return is_zip;
}

/* Reads a member if its first block starts like a JSON object. The other files in an artifact may
 * be huge, and are not read further. */
static bool read_member(struct archive *archive, size_t *room, struct buf *content, struct err *e)
{
    char block[4096];
    la_ssize_t got = 0;
    while ((got = archive_read_data(archive, block, sizeof block)) > 0) {
        if (!content->size && *str_trim(text_decode(block, got < 64 ? (size_t)got : 64)) != '{')
            return true;
        if ((size_t)got > *room)
            return err_set(e, ERR_INTEGRITY, "its JSON files are too large");
        *room -= (size_t)got;
        buf_add(content, block, (size_t)got);
    }
    return got == 0;
}

bool zip_read_json(const char *path, size_t limit, struct zipped_list *out, struct err *e)
{
    struct fs_view view = {0};
    struct archive *archive = archive_read_new();
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_FATAL;
    *e = (struct err){0};
    archive_read_support_format_zip_seekable(archive);
    bool ok = fs_map(path, &view) &&
              archive_read_open_memory(archive, view.data, view.size) == ARCHIVE_OK;
    for (int seen = 0; ok && seen < MOST_ENTRIES &&
                       (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;
         seen++) {
        const char *name = status >= ARCHIVE_WARN ? archive_entry_pathname(entry) : NULL;
        struct buf content = {0};
        ok = status >= ARCHIVE_WARN &&
             (!name || str_ends(name, ".log") || read_member(archive, &limit, &content, e));
        if (ok && content.size)
            list_add(out, MEM_COPY((&(struct zipped){str_copy(name),
                                                     text_decode(content.data, content.size)})));
        buf_release(&content);
    }
    if (!ok && !e->kind)
        err_set(e, ERR_INTEGRITY, "the zip is damaged or cut short: %s",
                archive_error_string(archive) ? archive_error_string(archive)
                                              : "it cannot be read");
    archive_read_free(archive);
    fs_unmap(&view);
    return ok;
}
