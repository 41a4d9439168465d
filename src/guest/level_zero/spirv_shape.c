#include "guest/level_zero/spirv_shape.h"

#include "guest/level_zero/spirv_words.h"
#include "guest/level_zero/support.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_CORE_OP = 403, FIRST_EXTENSION_OP = 4096, LAST_EXTENSION_OP = 8191 };

/* The required operands of each range of opcodes: `r` is the result, `i` an id, `n` a number, `s` a
 * string, and `*` any number of ids. More operands may follow. If two rows cover an opcode, the
 * first one applies. */
static const struct {
    uint16_t first, last;
    const char *operands;
} FORMS[] = {
    {0, 0, ""},         {1, 1, "ir"},       {2, 2, "s"},        {3, 3, "nn"},
    {4, 4, "s"},        {5, 5, "is"},       {6, 6, "ins"},      {7, 7, "rs"},
    {8, 8, "inn"},      {10, 10, "s"},      {11, 11, "rs"},     {12, 12, "irin"},
    {14, 14, "nn"},     {15, 15, "nis*"},   {16, 16, "in"},     {17, 17, "n"},
    {19, 20, "r"},      {21, 21, "rnn"},    {22, 22, "rn"},     {23, 25, "rin"},
    {26, 26, "r"},      {27, 27, "ri"},     {28, 28, "rii"},    {29, 30, "r*"},
    {31, 31, "rs"},     {32, 32, "rni"},    {33, 33, "ri*"},    {34, 38, "r"},
    {39, 39, "in"},     {41, 42, "ir"},     {43, 43, "irn"},    {44, 44, "ir*"},
    {45, 46, "ir"},     {48, 49, "ir"},     {50, 50, "irn"},    {51, 51, "ir*"},
    {52, 52, "irn"},    {54, 54, "irni"},   {55, 55, "ir"},     {56, 56, ""},
    {57, 57, "iri*"},   {59, 59, "irn*"},   {60, 61, "iri"},    {62, 64, "ii"},
    {65, 67, "iri*"},   {68, 69, "iri"},    {70, 70, "irii*"},  {71, 71, "in"},
    {72, 72, "inn"},    {73, 73, "r"},      {74, 74, "i*"},     {75, 75, "i"},
    {77, 78, "irii*"},  {79, 79, "irii"},   {80, 80, "ir*"},    {81, 81, "iri"},
    {82, 82, "irii"},   {99, 99, "iii"},    {83, 107, "iri"},   {123, 123, "irin"},
    {109, 127, "iri*"}, {128, 152, "irii"}, {154, 215, "iri*"}, {224, 225, "ii*"},
    {228, 228, "iiii"}, {227, 242, "iri*"}, {245, 245, "ir*"},  {246, 246, "iin"},
    {247, 247, "in"},   {248, 248, "r"},    {249, 249, "i"},    {250, 250, "iii"},
    {251, 251, "ii"},   {252, 253, ""},     {254, 254, "i"},    {255, 255, ""},
    {256, 257, "in"},   {259, 259, "iri*"}, {260, 260, "iii"},  {261, 271, "iri"},
    {317, 317, ""},     {330, 330, "s"},    {331, 332, "in"},   {333, 366, "iri"},
};

enum { USED = 1, DEFINED = 2 };

struct shape {
    const char *forms[LAST_CORE_OP + 1];
    uint8_t *ids;
    uint32_t bound;
    bool in_function, in_block, has_model;
};

/* Returns how many words a string takes, or 0 if it is not terminated. */
static size_t string_words(const uint32_t *words, size_t room)
{
    size_t length = strnlen((const char *)words, room * sizeof *words);
    return length < room * sizeof *words ? length / sizeof *words + 1 : 0;
}

static const char *check_operands(struct shape *shape, const char *form, const uint32_t *at,
                                  const uint32_t *end)
{
    while (*form && !(*form == '*' && at == end)) {
        size_t words = *form == 's' ? string_words(at, (size_t)(end - at)) : at < end;
        if (!words)
            return "an instruction lacks an operand";
        if (*form != 's' && *form != 'n') {
            if (!*at || *at >= shape->bound)
                return "an id is out of range";
            if (*form == 'r' && shape->ids[*at] & DEFINED)
                return "an id is defined twice";
            shape->ids[*at] |= *form == 'r' ? DEFINED : USED;
        }
        at += words;
        form += *form != '*';
    }
    return NULL;
}

/* If an unknown instruction has a result, that is one of its first two operands. So neither is
 * reported as an undefined id. */
static void excuse(struct shape *shape, const uint32_t *at, const uint32_t *end, uint8_t *excused)
{
    for (const uint32_t *operand = at; operand < end && operand < at + 2; operand++)
        if (*operand < shape->bound)
            excused[*operand] = true;
}

static const char *check_place(struct shape *shape, uint32_t op)
{
    bool was_in_function = shape->in_function, was_in_block = shape->in_block;
    shape->has_model |= op == OP_MEMORY_MODEL;
    if (op == OP_FUNCTION || op == OP_FUNCTION_END) {
        shape->in_function = op == OP_FUNCTION;
        return was_in_block || was_in_function == shape->in_function ? "a function has no end"
                                                                     : NULL;
    }
    if (op >= OP_LABEL && op <= OP_UNREACHABLE) {
        shape->in_block = op == OP_LABEL;
        return !was_in_function || was_in_block == shape->in_block ? "a block has no end" : NULL;
    }
    return NULL;
}

static const char *check_instructions(struct shape *shape, const uint32_t *at, const uint32_t *end,
                                      uint8_t *excused)
{
    for (uint32_t length = 0; at < end; at += length) {
        uint32_t op = *at & UINT16_MAX;
        if (!(length = *at >> 16))
            return "an instruction has no length";
        if (length > end - at)
            return "it is cut short";
        if (op > LAST_CORE_OP && (op < FIRST_EXTENSION_OP || op > LAST_EXTENSION_OP))
            return "an instruction is unknown";
        const char *form = op <= LAST_CORE_OP ? shape->forms[op] : NULL,
                   *problem = form ? check_operands(shape, form, at + 1, at + length) : NULL;
        if (!form)
            excuse(shape, at + 1, at + length, excused);
        if (problem || (problem = check_place(shape, op)))
            return problem;
    }
    if (shape->in_function || !shape->has_model)
        return "it is cut short";
    for (uint32_t id = 1; id < shape->bound; id++)
        if (shape->ids[id] == USED && !excused[id])
            return "it is cut short, or uses an id that it does not define";
    return NULL;
}

const char *spirv_check_shape(const uint32_t *words, size_t size)
{
    if (size < sizeof *words || words[0] != SPIRV_MAGIC)
        return "it does not start as SPIR-V does";
    if (size < HEADER_WORDS * sizeof *words || size % sizeof *words)
        return "it is cut short";
    if (words[1] >> 16 != 1 || !words[HEADER_BOUND] || words[HEADER_BOUND] > MOST_IDS || words[4])
        return "its header is damaged";
    struct shape shape = {.bound = words[HEADER_BOUND]};
    for (size_t i = COUNT(FORMS); i--;)
        for (uint32_t op = FORMS[i].first; op <= FORMS[i].last; op++)
            shape.forms[op] = FORMS[i].operands;
    shape.ids = zeroed(shape.bound, 2);
    const char *problem = check_instructions(&shape, words + HEADER_WORDS,
                                             words + size / sizeof *words, shape.ids + shape.bound);
    free(shape.ids);
    return problem;
}
