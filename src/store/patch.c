#include "store/patch.h"

#include "base/path.h"
#include "binfmt/elf.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

static char *find_bytes(const struct buf *in, char *from, const char *bytes, size_t size)
{
    return (char *)bytes_find(from, (size_t)(in->data + in->size - from), bytes, size);
}

/* Replaces conda's placeholder for the prefix. Each C string that holds it keeps its place and
 * length, and is padded with NULs. */
static void replace_placeholder(struct buf *binary, const char *prefix)
{
    static const char MARK[] = "_placehold_placehold";
    size_t length = strlen(prefix);
    for (char *at = binary->data; (at = find_bytes(binary, at, MARK, strlen(MARK)));) {
        char *start = at, *end = at + strlen(at);
        for (char *c = at; c >= binary->data && *c > ' ' && at - c < PREFIX_ROOM; c--)
            if (*c == '/')
                start = c;
        at += strlen(MARK);
        if (*start != '/' || end - start < PREFIX_ROOM)
            continue;
        size_t tail = (size_t)(end - start) - PREFIX_ROOM;
        memmove(start + length, start + PREFIX_ROOM, tail);
        memcpy(start, prefix, length); // NOLINT(bugprone-not-null-terminated-result)
        memset(start + length + tail, 0, PREFIX_ROOM - length);
        at = start + length;
    }
}

/* A cross-built package holds paths of programs on the build machine, in a folder that conda does
 * not replace. Other strings may share the end of such a path, because the linker merges strings.
 * So keep that end in place, and pad the new prefix with slashes. */
static void replace_builders_programs(struct buf *binary, const char *prefix)
{
    static const char MARK[] = "/_build_env/bin/";
    size_t length = strlen(prefix);
    for (char *at = binary->data; (at = find_bytes(binary, at, MARK, strlen(MARK))); at++) {
        char *start = at, *end = at + strlen(MARK) - strlen("/bin/");
        while (start > binary->data && start[-1])
            start--;
        if (*start != '/' || strpbrk(start, " :;") || length > (size_t)(end - start))
            continue;
        memset(start, '/', (size_t)(end - start));
        memcpy(start, prefix, length); // NOLINT(bugprone-not-null-terminated-result)
    }
}

static void patch_strings(const struct receipt *receipt, const struct derived *derived,
                          struct buf *out)
{
    if (derived->prefix)
        replace_builders_programs(out, receipt->tree);
    replace_placeholder(out, derived->prefix ? receipt->tree : "");
    JSON_EACH (name, derived->rename) {
        size_t size = strlen(name->string) + 1;
        /* Whole strings only: a path that ends in this name still means the file. */
        for (char *at = out->data + 1; (at = find_bytes(out, at, name->string, size)); at += size)
            if (!at[-1])
                memcpy(at, name->valuestring, size);
    }
}

static struct elf_isolation isolation_of(const struct derived *derived, const char *source)
{
    struct elf_isolation isolation = {.versions = &derived->isolate};
    struct fs_view view = {0};
    if (derived->isolate.count && fs_map(source, &view))
        isolation = elf_isolation_of(view.data, view.size, &derived->isolate);
    fs_unmap(&view);
    return isolation;
}

/* No string reaches past a NUL, so a file can be patched in blocks that start and end with one. */
static bool patch_blocks(const struct receipt *receipt, const struct derived *derived,
                         const struct elf_isolation *isolation, struct stream *in,
                         struct fs_output *out, struct err *e)
{
    struct buf held = {0};
    const void *data = NULL;
    uint64_t offset = 0;
    bool ok = true;
    for (size_t size = 1; ok && size && (ok = in->read(in, &data, &size, e));) {
        buf_add(&held, size ? data : "", size);
        size_t end = held.size - (size > 0);
        while (end && held.data[end])
            end--;
        struct buf block = {held.data, .size = end + 1};
        patch_strings(receipt, derived, &block);
        elf_isolate(isolation, &block, offset);
        ok = fs_put(out, held.data, end, e);
        offset += end;
        held.size -= end;
        memmove(held.data, held.data + end, held.size + 1);
    }
    buf_release(&held);
    return ok;
}

/* macOS refuses a library whose bytes no longer match its signature. */
static bool sign(const char *path, struct err *e)
{
    struct proc codesign = {.timeout = 120};
    proc_args(&codesign, "/usr/bin/codesign", "--force", "--sign", "-", path, NULL);
    return proc_run(&codesign, e) &&
           (codesign.status == 0 || err_set(e, ERR_DISK, "codesign failed: %s", codesign.log));
}

bool patch_write(const struct receipt *receipt, const struct derived *derived, const char *source,
                 const char *path, struct err *e)
{
    struct stream *in = NULL;
    struct fs_output out;
    if (derived->prefix && strlen(receipt->tree) > PREFIX_ROOM)
        return err_set(e, ERR_USAGE, "the path %s is over %d bytes", receipt->tree, PREFIX_ROOM);
    if (fs_kind(source) == FS_FILE && !fs_size(source))
        return err_set(e, ERR_INTEGRITY, "%s is empty", source);
    if (!fs_make_folders(path_parent(path), e) || !fs_open(source, &in, e))
        return false;
    const struct elf_isolation isolation = isolation_of(derived, source);
    bool ok = fs_create(path, false, &out, e) &&
              fs_finish(&out, patch_blocks(receipt, derived, &isolation, in, &out, e), e);
    in->close(in);
    return ok && (!sys_target()->signs_libraries || sign(path, e));
}
