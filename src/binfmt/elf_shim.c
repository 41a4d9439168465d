#include "binfmt/elf.h"
#include "binfmt/elf_format.h"

#include <stdint.h>
#include <string.h>

/* Writes a shim; see binfmt/elf.h. One writable segment holds the headers, an empty symbol table,
 * the versions, the dynamic tags and the strings. */
enum {
    SEGMENTS = 3,
    HASH_AT = HEADER_SIZE + SEGMENTS * SEGMENT_SIZE,
    SYMBOLS_AT = HASH_AT + 16,
    VERSYM_AT = SYMBOLS_AT + SYMBOL_SIZE,
    VERDEF_AT = VERSYM_AT + 8,
    VERSION_SIZE = 32, /* a definition and its name, padded so that the tags stay aligned */
    READ_WRITE = 6,
};

static void put(struct buf *out, uint64_t value, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        buf_add(out, &(unsigned char){i < 8 ? (unsigned char)(value >> 8 * i) : 0}, 1);
}

static void put_tag(struct buf *tags, uint64_t tag, uint64_t value)
{
    put(tags, tag, 8);
    put(tags, value, 8);
}

static uint64_t add_string(struct buf *strings, const char *text)
{
    size_t at = strings->size;
    buf_add(strings, text, strlen(text) + 1);
    return at;
}

static uint32_t name_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void put_versions(const struct strings *names, struct buf *strings, struct buf *out)
{
    for (size_t i = 0; i < names->count; i++) {
        put(out, 1, 2); /* revision */
        put(out, i ? 0 : VERDEF_BASE, 2);
        put(out, i + 1, 2);
        put(out, 1, 2); /* one name */
        put(out, name_hash(names->items[i]), 4);
        put(out, VERDEF_SIZE, 4);
        put(out, i + 1 < names->count ? VERSION_SIZE : 0, 4);
        put(out, add_string(strings, names->items[i]), VERSION_SIZE - VERDEF_SIZE);
    }
}

static void put_segment(struct buf *out, unsigned type, uint64_t at, uint64_t size, uint64_t align)
{
    put(out, type, 4);
    put(out, READ_WRITE, 4);
    const uint64_t fields[] = {at, at, at, size, size, align};
    for (size_t i = 0; i < COUNT(fields); i++)
        put(out, fields[i], 8);
}

static void put_header(struct buf *out, unsigned machine)
{
    buf_adds(out, ELF_MAGIC);
    put(out, 1, 10); /* format version, then padding */
    put(out, 3, 2);  /* a shared object */
    put(out, machine, 2);
    put(out, 1, 12);           /* version, no entry point */
    put(out, HEADER_SIZE, 20); /* segments follow; no sections, no flags */
    put(out, HEADER_SIZE, 2);
    put(out, SEGMENT_SIZE, 2);
    put(out, SEGMENTS, 8);
}

void elf_write_shim(const struct binary *real, const char *real_path,
                    const struct strings *dependencies, bool as_real, struct buf *out)
{
    elf_write_searching_shim(real, real_path, dependencies, &(struct strings){0}, as_real, out);
}

void elf_write_searching_shim(const struct binary *real, const char *real_path,
                              const struct strings *dependencies, const struct strings *folders,
                              bool as_real, struct buf *out)
{
    struct buf strings = {0}, versions = {0}, tags = {0};
    add_string(&strings, "");
    /* The dynamic linker loads all of these before it looks for what `real` needs, and then finds
     * those libraries loaded already, by soname. With DT_FILTER, symbol lookups also try `real`
     * before the shim. */
    LIST_EACH (const char, path, dependencies)
        put_tag(&tags, TAG_NEEDED, add_string(&strings, path));
    put_tag(&tags, as_real ? TAG_FILTER : TAG_NEEDED, add_string(&strings, real_path));
    /* Unlike a RUNPATH, an RPATH is searched before the user's LD_LIBRARY_PATH. */
    if (folders->count)
        put_tag(&tags, TAG_RPATH, add_string(&strings, str_join(folders, ":")));
    if (as_real && real->soname) {
        struct strings names = {0};
        list_add(&names, real->soname);
        list_extend(&names, &real->offers);
        put_versions(&names, &strings, &versions);
        put_tag(&tags, TAG_SONAME, add_string(&strings, real->soname));
        put_tag(&tags, TAG_VERSYM, VERSYM_AT);
        put_tag(&tags, TAG_VERDEF, VERDEF_AT);
        put_tag(&tags, TAG_VERDEF_COUNT, names.count);
    }
    put_tag(&tags, TAG_HASH, HASH_AT);
    put_tag(&tags, TAG_SYMBOLS, SYMBOLS_AT);
    put_tag(&tags, TAG_SYMBOL_SIZE, SYMBOL_SIZE);
    put_tag(&tags, TAG_STRINGS_SIZE, strings.size);
    uint64_t tags_at = VERDEF_AT + versions.size;
    put_tag(&tags, TAG_STRINGS, tags_at + tags.size + 2 * (uint64_t)TAG_SIZE);
    put_tag(&tags, TAG_END, 0);

    put_header(out, real->machine);
    put_segment(out, SEGMENT_LOAD, 0, tags_at + tags.size + strings.size, 0x10000);
    put_segment(out, SEGMENT_DYNAMIC, tags_at, tags.size, 8);
    put_segment(out, SEGMENT_STACK, 0, 0, 16);
    put(out, 1, 4);                       /* one hash bucket */
    put(out, 1, VERDEF_AT - HASH_AT - 4); /* one chain, the null symbol and its version */
    struct buf *parts[] = {&versions, &tags, &strings};
    for (size_t i = 0; i < COUNT(parts); i++) {
        buf_add(out, parts[i]->data, parts[i]->size);
        buf_release(parts[i]);
    }
}
