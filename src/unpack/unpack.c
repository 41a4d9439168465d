#include "unpack/unpack.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "unpack/output.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

/* Limits for one package. docs/dev/storage.md compares them with what real packages need. */
enum { ENTRY_LIMIT = 100000, NAME_LIMIT = 1024, DEPTH_LIMIT = 32, NAMES_LIMIT = 8000000 };
static const uint64_t BYTE_LIMIT = 8000000000, UNSIZED_LIMIT = 1000000000;

struct job {
    struct unpacker *unpacker;
    const struct package *package;
    struct tree_file_list files;
    /* Members not yet written. It reaches 0 only if all are pinned; decoding then stops early. */
    size_t awaited;
    size_t entries, names;
    const char *previous; /* the name of the previous entry */
    uint64_t bytes;
    struct err *e;
};

static bool broken(struct archive *archive, struct err *e)
{
    const char *reason = archive_error_string(archive);
    return err_set(e, ERR_INTEGRITY, "%s", reason ? reason : "the archive is damaged");
}

static struct archive *new_reader(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip_streamable(archive);
    /* Skip the zip's CRC: the package's SHA-256 is a stronger check, and costs less. */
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

static bool over_limit(struct err *e, const char *what)
{
    err_set(e, ERR_INTEGRITY, "it is over the limit of %s", what);
    return err_fix(e, "no runtime is that large; check that this is the right file");
}

static bool count_bytes(struct job *job, uint64_t size, struct err *e)
{
    job->bytes += size < BYTE_LIMIT ? size : BYTE_LIMIT;
    return job->bytes < BYTE_LIMIT ||
           over_limit(e, str_format("%s unpacked", text_size(BYTE_LIMIT)));
}

/* The content of the archive's current entry. Its declared size has been counted against the limit
 * already. */
struct content {
    struct archive *archive;
    struct job *job;
    bool sized;
    uint64_t left;
};

static bool read_content(void *context, unsigned char *block, size_t room, size_t *size,
                         struct err *e)
{
    struct content *content = context;
    la_ssize_t got = archive_read_data(content->archive, block, room);
    if (got < 0)
        return broken(content->archive, e);
    *size = (size_t)got;
    if (*size > content->left && !content->sized)
        return over_limit(
            e, str_format("%s in an entry that gives no size", text_size(UNSIZED_LIMIT)));
    if (*size > content->left)
        return err_set(e, ERR_INTEGRITY, "an entry is larger than it says");
    content->left -= *size;
    return (content->sized || count_bytes(content->job, *size, e)) && interrupt_absent(e);
}

/* Skips an entry that states no size. libarchive's own skip would decode it with no limit on its
 * size. */
static bool skip_unsized(struct content *content, struct err *e)
{
    struct stream *stream = pump_open(read_content, content, 0);
    bool ok = stream_drain(stream, NULL, SIZE_MAX, e);
    stream->close(stream);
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

static bool take_entry(struct content *content, struct archive_entry *entry, const char *name)
{
    struct job *job = content->job;
    const struct member *member = member_for(job->package, name);
    const char *hard_link = without_dot(archive_entry_hardlink(entry));
    unsigned type = archive_entry_filetype(entry);
    if (!member || (type != AE_IFREG && type != AE_IFLNK && !hard_link))
        return true;
    if (!path_is_confined(name) || (hard_link && !path_is_confined(hard_link)))
        return err_set(job->e, ERR_INTEGRITY, "its entry '%s' would reach outside the tree", name);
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
               err_set(job->e, ERR_INTEGRITY, "two entries would be written to %s", file->path);
    file->sha256 = member->sha256;
    file->size = content->sized ? content->left : member->size;
    list_add(&job->files, file);
    job->awaited -= member->sha256 != NULL;
    return output_write(job->unpacker, file, archive_entry_perm(entry) & 0100, read_content,
                        content, job->e);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

/* Checks only the entry's header, so that a refusal is quick. */
static bool within_limits(struct content *content, struct archive_entry *entry, const char *name)
{
    struct job *job = content->job;
    size_t length = strlen(name), depth = 0;
    size_t target =
        length_of(archive_entry_symlink(entry)) + length_of(archive_entry_hardlink(entry));
    /* A name may imply folders that have no entry of their own. */
    size_t implied = 0;
    for (const char *c = name; length <= NAME_LIMIT && (c = strchr(c, '/')) && *++c; depth++)
        implied += strncmp(name, job->previous, (size_t)(c - name)) != 0;
    job->previous = str_copy(name);
    if ((job->entries += 1 + implied) > ENTRY_LIMIT)
        return over_limit(job->e, str_format("%d entries", ENTRY_LIMIT));
    if (length > NAME_LIMIT || target > NAME_LIMIT || depth > DEPTH_LIMIT)
        return over_limit(job->e,
                          str_format("%d bytes or %d folders in a name", NAME_LIMIT, DEPTH_LIMIT));
    if ((job->names += (1 + implied) * length + target) > NAMES_LIMIT)
        return over_limit(job->e, str_format("%s of names", text_size(NAMES_LIMIT)));
    /* Other compression methods let an entry ask for any amount of memory. */
    const char *format = archive_format_name(content->archive);
    if (str_starts(format, "ZIP ") && !strstr(format, "(deflation)") &&
        !strstr(format, "(uncompressed)"))
        return err_set(job->e, ERR_INTEGRITY, "its entry '%s' is %s, not deflated", name, format);
    return !content->sized || count_bytes(job, content->left, job->e);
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
    bool ok = archive_read_open(archive, source, NULL, read, NULL) == ARCHIVE_OK ||
              broken(archive, job->e);
    for (int status; ok && job->awaited &&
                     (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        const char *name =
            status >= ARCHIVE_WARN ? without_dot(archive_entry_pathname(entry)) : NULL;
        if (!name) {
            ok = broken(archive, job->e);
            break;
        }
        bool sized = archive_entry_size_is_set(entry);
        struct content content = {archive, job, sized,
                                  sized ? (uint64_t)archive_entry_size(entry) : UNSIZED_LIMIT};
        ok = within_limits(&content, entry, name) &&
             (read == read_stream && is_payload(job->package, name)
                  ? walk(archive, read_outer_entry, job)
                  : take_entry(&content, entry, name)) &&
             (sized || !job->awaited || skip_unsized(&content, job->e));
    }
    archive_read_free(archive);
    return ok;
}

bool unpack_package(struct unpacker *unpacker, const struct package *package, struct stream *bytes,
                    struct err *e)
{
    struct job job = {unpacker, package, .awaited = package->members.count, .previous = "", .e = e};
    if (!walk(bytes, read_stream, &job))
        return err_wrap(e, "cannot unpack %s", package->file);
    LIST_EACH (const struct member, member, &package->members)
        if (member->sha256 && fs_size(path_join(unpacker->folder, member->to)) != member->size)
            return err_set(e, ERR_INTEGRITY, "%s has no %s of the expected size", package->file,
                           member->from);
    output_list(unpacker, &job.files);
    return true;
}

/* `..` is allowed only at the start of a link's target. After a name that is itself a link, it
 * could lead out of the tree. */
static bool link_stays_inside(const struct tree_file *file)
{
    const char *target = file->link, *folder = strchr(file->path, '/');
    for (; folder && str_starts(target, "../"); target += 3)
        folder = strchr(folder + 1, '/');
    return path_is_confined(target);
}

bool unpack_finish(struct unpacker *unpacker, struct err *e)
{
    /* Create all the folders first. If one link's path runs through another link, that other link
     * then finds its name taken, and is refused. */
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
