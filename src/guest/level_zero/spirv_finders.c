#include "guest/level_zero/spirv_finders.h"

#include "guest/level_zero/spirv_words.h"
#include "guest/level_zero/support.h"
#include "like/layer_names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { VERSION_1_4 = 0x10400, MOST_WORDS_OF_FINDER = 64 };

/* The ids that each finder uses, as offsets from its first id. */
enum { POINTER, SIGNATURE, FUNCTION, PARAMETER, LABEL, IDS_OF_FINDER };

/* The sections of a module to which a finder adds instructions. */
enum section { ENTRY_POINTS, TYPES, FUNCTIONS };

struct writer {
    const struct source *source;
    uint32_t *end, nothing; /* the id of the type void */
};

#define PUT(writer, op, ...)                                                                       \
    put(writer, op, (uint32_t[]){0, __VA_ARGS__}, COUNT(((uint32_t[]){0, __VA_ARGS__})))

static void put(struct writer *writer, uint32_t op, uint32_t *words, size_t count)
{
    words[0] = (uint32_t)count << 16 | op;
    writer->end = mempcpy(writer->end, words, count * sizeof *words);
}

bool finder_name(const struct source *source, const struct spirv_symbol *symbol,
                 char name[FINDER_NAME_ROOM])
{
    memset(name, 0, FINDER_NAME_ROOM);
    /* The checksum keeps the finders' names unique when modules are linked. */
    snprintf(name, FINDER_NAME_ROOM, LEVEL_ZERO_OWN_KERNEL "%" PRIx64 "_%" PRIu32, source->checksum,
             symbol->id);
    return source->spirv.has_state && symbol->is_global &&
           (symbol->is_export || (symbol->host_name && !symbol->is_import));
}

static void put_entry_point(struct writer *writer, uint32_t function, const char *name,
                            uint32_t variable)
{
    uint32_t words[MOST_WORDS_OF_FINDER] = {0, MODEL_KERNEL, function};
    size_t count = 3 + strlen(name) / sizeof *words + 1;
    memcpy(words + 3, name, strlen(name) + 1);
    if (writer->source->words[1] >= VERSION_1_4)
        words[count++] = variable;
    put(writer, OP_ENTRY_POINT, words, count);
}

/* Writes every finder's instructions for that section. Returns the module's new bound on ids. */
static uint32_t put_section(struct writer *writer, enum section section)
{
    const struct source *source = writer->source;
    uint32_t id = source->words[HEADER_BOUND] + 1;
    char name[FINDER_NAME_ROOM];
    if (section == TYPES && !writer->nothing)
        PUT(writer, OP_TYPE_VOID, writer->nothing = id - 1);
    for (size_t i = 0; i < source->spirv.symbol_count; i++) {
        const struct spirv_symbol *symbol = &source->spirv.symbols[i];
        if (!finder_name(source, symbol, name))
            continue;
        if (section == ENTRY_POINTS) {
            put_entry_point(writer, id + FUNCTION, name, symbol->id);
        } else if (section == TYPES) {
            PUT(writer, OP_TYPE_POINTER, id + POINTER, STORAGE_GLOBAL, symbol->type);
            PUT(writer, OP_TYPE_FUNCTION, id + SIGNATURE, writer->nothing, id + POINTER);
        } else {
            PUT(writer, OP_FUNCTION, writer->nothing, id + FUNCTION, 0, id + SIGNATURE);
            PUT(writer, OP_FUNCTION_PARAMETER, id + POINTER, id + PARAMETER);
            PUT(writer, OP_LABEL, id + LABEL);
            PUT(writer, OP_STORE, id + PARAMETER, symbol->id);
            *writer->end++ = 1 << 16 | OP_RETURN;
            *writer->end++ = 1 << 16 | OP_FUNCTION_END;
        }
        id += IDS_OF_FINDER;
    }
    return id;
}

uint32_t *finders_add(const struct source *source, size_t *size)
{
    const uint32_t *in = source->words + HEADER_WORDS,
                   *end = source->words + source->size / sizeof *in;
    uint32_t *words =
        zeroed(source->size / sizeof *in + (source->spirv.symbol_count + 1) * MOST_WORDS_OF_FINDER,
               sizeof *in);
    struct writer writer = {source, mempcpy(words, source->words, HEADER_WORDS * sizeof *in), 0};
    bool has_entry_points = false, has_types = false;
    for (; in < end; in += *in >> 16) {
        uint32_t op = *in & UINT16_MAX;
        if (op == OP_TYPE_VOID)
            writer.nothing = in[1];
        if (op == OP_FUNCTION && !has_types)
            has_types = put_section(&writer, TYPES);
        writer.end = mempcpy(writer.end, in, (*in >> 16) * sizeof *in);
        if (op == OP_MEMORY_MODEL && !has_entry_points)
            has_entry_points = put_section(&writer, ENTRY_POINTS);
    }
    if (!has_types)
        put_section(&writer, TYPES);
    words[HEADER_BOUND] = put_section(&writer, FUNCTIONS);
    *size = (size_t)(writer.end - words) * sizeof *words;
    return words;
}
