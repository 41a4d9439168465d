/* The parts of the ELF format that the elf_*.c files share. */
#ifndef BINFMT_ELF_FORMAT_H
#define BINFMT_ELF_FORMAT_H

#define ELF_MAGIC "\177ELF\2\1"

enum { HEADER_SIZE = 64, SEGMENT_SIZE = 56, SYMBOL_SIZE = 24, TAG_SIZE = 16 };
enum { VERDEF_SIZE = 20, VERDAUX_SIZE = 8, VERDEF_BASE = 1, VERNEED_WEAK = 2 };
enum { SEGMENT_LOAD = 1, SEGMENT_DYNAMIC = 2, SEGMENT_STACK = 0x6474e551 };
enum {
    TAG_END = 0,
    TAG_NEEDED = 1,
    TAG_HASH = 4,
    TAG_STRINGS = 5,
    TAG_SYMBOLS = 6,
    TAG_STRINGS_SIZE = 10,
    TAG_SYMBOL_SIZE = 11,
    TAG_SONAME = 14,
    TAG_RPATH = 15,
    TAG_RUNPATH = 29,
    TAG_VERSYM = 0x6ffffff0,
    TAG_VERDEF = 0x6ffffffc,
    TAG_VERDEF_COUNT = 0x6ffffffd,
    TAG_VERNEED = 0x6ffffffe,
    TAG_VERNEED_COUNT = 0x6fffffff,
    TAG_FILTER = 0x7fffffff,
};

#endif
