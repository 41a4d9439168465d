#include "unpack/unpack.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_LIMIT = 100000, BLOCK = 256 << 10 };
static const uint64_t BYTE_LIMIT = 8ULL << 30;

struct job {
    struct unpacker *unpacker;
    const struct package *package;
    struct list files;
    size_t entries;
    uint64_t bytes;
    struct err *e;
};

static bool broken(struct archive *archive, struct job *job)
{
    const char *reason = archive_error_string(archive);
    return err_set(job->e, ERR_INTEGRITY, "%s", reason ? reason : "the archive is damaged");
}

static struct archive *new_reader(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip_streamable(archive);
    /* The SHA-256 of the whole says more, and costs less. */
    archive_read_set_format_option(archive, "zip", "ignorecrc32", "1");
    archive_read_support_format_tar(archive);
    archive_read_support_format_ar(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    /* Without the library, libarchive would run whatever program has the codec's name. */
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    return archive;
}

static la_ssize_t read_stream(struct archive *archive, void *argument, const void **data)
{
    struct stream *stream = argument;
    struct err e = {0};
    size_t size = 0;
    if (stream->read(stream, data, &size, &e))
        return (la_ssize_t)size;
    archive_set_error(archive, 0, "%s", e.message);
    return -1;
}

static la_ssize_t read_outer_entry(struct archive *archive, void *outer, const void **data)
{
    size_t size = 0;
    la_int64_t offset = 0;
    int status;
    while ((status = archive_read_data_block(outer, data, &size, &offset)) == ARCHIVE_OK && !size)
        continue;
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF)
        return status == ARCHIVE_OK ? (la_ssize_t)size : 0;
    archive_copy_error(archive, outer);
    return -1;
}

/* A pinned member's digest is vouched for by the package's, so only the others are hashed. */
static bool write_file(struct archive *archive, bool executable, struct tree_file *file,
                       struct job *job)
{
    const char *path = path_join(job->unpacker->folder, file->path);
    char *block = mem_resize(NULL, BLOCK);
    la_ssize_t size = archive_read_data(archive, block, BLOCK);
    /* A streamed zip has no modes. */
    executable |= size >= 4 && memcmp(block, "\177ELF", 4) == 0;
    struct fs_writer writer;
    bool ok =
        fs_make_folders(path_parent(path), job->e) && fs_create(path, executable, &writer, job->e);
    if (ok) {
        struct sha256 *hash = file->sha256 ? NULL : sha256_begin();
        for (; ok && size > 0; size = archive_read_data(archive, block, BLOCK)) {
            file->size += (uint64_t)size;
            if (hash)
                sha256_add(hash, block, (size_t)size);
            if ((job->bytes += (uint64_t)size) > BYTE_LIMIT)
                ok = err_set(job->e, ERR_INTEGRITY, "it holds over %s", text_size(BYTE_LIMIT));
            else
                ok = fs_put(&writer, block, (size_t)size, job->e);
        }
        if (hash)
            file->sha256 = sha256_end(hash);
        ok = fs_finish(&writer, ok && (size == 0 || broken(archive, job)), job->e);
    }
    free(block);
    return ok;
}

static const struct member *member_for(const struct package *package, const char *name)
{
    LIST_EACH (const struct member, member, &package->members)
        if (str_glob(member->from, name))
            return *member->to ? member : NULL;
    return NULL;
}

static const char *destination(const struct member *member, const char *name)
{
    if (str_ends(member->to, "/**"))
        return path_join(path_parent(member->to), name);
    return str_ends(member->to, "/") ? path_join(member->to, path_name(name)) : member->to;
}

static const char *without_dot(const char *name)
{
    while (name && str_starts(name, "./"))
        name += 2;
    return name;
}

/* A hard link becomes a relative symbolic link to wherever its target went. */
static const char *hard_link_target(const struct job *job, const char *path, const char *target)
{
    const struct member *member = member_for(job->package, target);
    if (!member)
        return NULL;
    target = destination(member, target);
    for (const char *c = path; (c = strchr(c, '/')); c++)
        target = path_join("..", target);
    return target;
}

static bool take_entry(struct archive *archive, struct archive_entry *entry, const char *name,
                       struct job *job)
{
    const struct member *member = member_for(job->package, name);
    const char *hard_link = without_dot(archive_entry_hardlink(entry));
    unsigned type = archive_entry_filetype(entry);
    if (!member || (type != AE_IFREG && type != AE_IFLNK && !hard_link))
        return true;
    if (!path_is_confined(name))
        return err_set(job->e, ERR_INTEGRITY, "its entry '%s' would land outside the tree", name);
    struct tree_file *file = MEM_NEW(struct tree_file);
    file->path = destination(member, name);
    if (hard_link || type == AE_IFLNK) {
        const char *target = hard_link ? hard_link_target(job, file->path, hard_link)
                                       : without_dot(archive_entry_symlink(entry));
        file->link = target ? str_copy(target) : NULL;
        if (target)
            list_add(&job->files, file);
        return true;
    }
    if (fs_kind(path_join(job->unpacker->folder, file->path)) != FS_MISSING)
        return str_starts(file->path, "licenses/") ||
               err_set(job->e, ERR_INTEGRITY, "two entries would land at %s", file->path);
    file->sha256 = member->sha256;
    list_add(&job->files, file);
    return write_file(archive, archive_entry_perm(entry) & 0100, file, job);
}

static bool is_payload(const struct package *package, const char *name)
{
    return (str_ends(package->file, ".conda") && str_ends(name, ".tar.zst")) ||
           (str_ends(package->file, ".deb") && str_starts(name, "data.tar"));
}

static bool walk(void *source, archive_read_callback *read, struct job *job)
{
    struct archive *archive = new_reader();
    struct archive_entry *entry = NULL;
    bool ok =
        archive_read_open(archive, source, NULL, read, NULL) == ARCHIVE_OK || broken(archive, job);
    for (int status; ok && (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        const char *name =
            status >= ARCHIVE_WARN ? without_dot(archive_entry_pathname(entry)) : NULL;
        if (!name)
            ok = broken(archive, job);
        else if (++job->entries > ENTRY_LIMIT)
            ok = err_set(job->e, ERR_INTEGRITY, "it holds over %d entries", ENTRY_LIMIT);
        else if (read == read_stream && is_payload(job->package, name))
            ok = walk(archive, read_outer_entry, job);
        else
            ok = take_entry(archive, entry, name, job);
    }
    archive_read_free(archive);
    return ok;
}

bool unpack_package(struct unpacker *unpacker, const struct package *package, struct stream *bytes,
                    struct err *e)
{
    struct job job = {.unpacker = unpacker, .package = package, .e = e};
    if (!walk(bytes, read_stream, &job))
        return err_wrap(e, "cannot unpack %s", package->file);
    LIST_EACH (const struct member, member, &package->members)
        if (member->sha256 && fs_size(path_join(unpacker->folder, member->to)) != member->size)
            return err_set(e, ERR_INTEGRITY, "%s lacks the listed %s", package->file, member->from);
    sys_enter();
    list_extend(&unpacker->files, &job.files);
    sys_leave();
    return true;
}

/* `..` may only lead a target: after a name it would climb out of wherever that name points. */
static bool link_stays_inside(const struct tree_file *file)
{
    const char *target = file->link, *folder = strchr(file->path, '/');
    for (; folder && str_starts(target, "../"); target += 3)
        folder = strchr(folder + 1, '/');
    return path_is_confined(target);
}

bool unpack_finish(struct unpacker *unpacker, struct err *e)
{
    /* All folders first. A link that another link's path runs through then finds its name taken. */
    LIST_EACH (const struct tree_file, file, &unpacker->files)
        if (file->link && !fs_make_folders(path_parent(path_join(unpacker->folder, file->path)), e))
            return false;
    LIST_EACH (const struct tree_file, file, &unpacker->files) {
        const char *path = path_join(unpacker->folder, file->path);
        if (file->link && (!link_stays_inside(file) || fs_kind(path) != FS_MISSING))
            return err_set(e, ERR_INTEGRITY, "the archive's link %s -> %s is not safe to create",
                           file->path, file->link);
        if (file->link && !fs_link(path, file->link, e))
            return false;
    }
    return true;
}
