/* What the kernel cache's key knows of the files that a build could read. */
#include "expect.h"
#include "guest/layer/cache/includes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

struct result {
    const char *doubt;
    struct digest_name name;
};

static struct result key_of(const char *source, const char *options)
{
    struct hash hash = hash_begin();
    struct includes includes = {.hash = &hash};
    includes_add_options(&includes, options);
    includes_add_source(&includes, source, NULL);
    includes_finish(&includes);
    const struct digest digest = hash_end(hash);
    return (struct result){includes.doubt, hash_name(&digest)};
}

/* The digests are from Python's hashlib.blake2b. */
static void digests(void)
{
    static const struct {
        size_t size;
        const char *start;
    } CASES[] = {{0, "0e5751c026e543b2e8ab2eb0"},
                 {1, "03170a2e7597b7b7e3d84c05"},
                 {128, "14696d2a98d9f8a280da8b13"},
                 {129, "3934215260b1039be9d9d2b0"},
                 {2000, "f7ef5cbc0da76b88cb702041"}};
    unsigned char bytes[2000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(i * 7);
    for (size_t i = 0; i < COUNT(CASES); i++) {
        struct hash hash = hash_begin();
        hash_bytes(&hash, bytes, CASES[i].size / 3);
        hash_bytes(&hash, bytes + CASES[i].size / 3, CASES[i].size - CASES[i].size / 3);
        const struct digest digest = hash_end(hash);
        EXPECT(text_starts(hash_name(&digest).text, CASES[i].start));
    }
}

static void each_file_counts_whether_it_is_new_or_changed(void)
{
    static const char *const CASES[][3] = {
        {"#include \"x.h\"", "", "x.h"},
        {"#include <x.h> // note", "-I a", "a/x.h"},
        {"#include <x.h>", "-Ia -I\"b c\"", "b c/x.h"},
        {"#include<x.h>", "-D A -I \"b c\"", "b c/x.h"},
        {"\xef\xbb\xbf#include \"x.h\"", "", "x.h"},
        {"a\r#include \"x.h\"", "", "x.h"},
        {"/* a\n */ # /* b\n */ inc\\ \r\nlude /**/ \"x\\\n.h\"", "", "x.h"},
        {"%:include \"x.h\"", "", "x.h"},
        {"#include_next <x.h>", "-Ia", "a/x.h"},
        {"#import \"x.h\"", "", "x.h"},
        {"#embed \"x.h\"", "", "x.h"},
        {"#if 0\nisn't /*\n#endif\n#include \"x.h\"", "", "x.h"},
        {"#include <a//x.h>", "", "a/x.h"},
        {"#include \"a/nested.h\"", "", "a/x.h"},
        {"#include \"link.h\"\n#include \"a/nested.h\"", "", "a/x.h"},
        {"#include \"a/circle.h\"", "", "a/x.h"},
        {"", "-Ia", "a/opencl-c.h"},
    };
    put("a/nested.h", "#include \"x.h\"\n");
    put("a/circle.h", "#include \"../a/circle.h\"\n#include \"../a/nested.h\"\n");
    EXPECT(symlink("a/nested.h", "link.h") == 0);
    for (size_t i = 0; i < COUNT(CASES); i++) {
        const char *source = CASES[i][0], *options = CASES[i][1], *path = CASES[i][2];
        const struct result absent = key_of(source, options);
        put(path, "");
        const struct result empty = key_of(source, options);
        put(path, "1");
        const struct result one = key_of(source, options);
        put(path, "2");
        const struct result two = key_of(source, options);
        unlink(path);
        expect(!absent.doubt && !two.doubt && strcmp(absent.name.text, empty.name.text) != 0 &&
                   strcmp(one.name.text, two.name.text) != 0 &&
                   strcmp(absent.name.text, key_of(source, options).name.text) == 0,
               source, __LINE__);
    }
    unlink("a/nested.h"), unlink("a/circle.h"), unlink("link.h");
}

static void doubts(void)
{
    static const char *const UNSURE[][2] = {
        {"#include NAME", ""},
        {"#include /* a */ NAME(\"x.h\")", ""},
        {"#include \"dated.h\"", ""},
        {"#include \"pipe\"", ""},
        {"__TI\\\nME__", ""},
        {"__TIMESTAMP__", ""},
        {"#define CAT(a, b) a##b\nCAT(__DA, TE__)", ""},
        {"#define CAT(a, b, c) a##b##c\nCAT(__, TIME, __)", ""},
        {"#if __has_include(\"x.h\")", ""},
        {"#if __has_include_next(\"x.h\")", ""},
        {"?\?=include \"x.h\"", ""},
        {"asm(\".incbin \\\"x\\\"\");", ""},
        {"", "-DNOW=__TIME__"},
        {"", "-include x.h"},
        {"", "-isystem a"},
        {"", "@options"},
        {"", "-Wp,-Ia"},
        {"", "-I 'b c'"},
        {"", "-DA=\"1 -Ia\""},
        {"", "-dump-opt-llvm=x"},
    };
    static const char *const SURE[][2] = {
        {"// to #include this, see its licence\nint include, DATE, __DA, TE__;", ""},
        {"#define CAT(a, b) a##_##b\nint i, n, c, T, I, M, E, has;\n#include "
         "\"missing.h\"\n#include \"a\"",
         ""},
        {"", "-cl-std=CL3.0 -w -Werror -g -U A -D B=\"1 - 2\" -DC=-1 -cl-fast-relaxed-math"},
    };
    put("dated.h", "__DATE__");
    EXPECT(mkfifo("pipe", 0600) == 0);
    for (size_t i = 0; i < COUNT(UNSURE); i++)
        expect(key_of(UNSURE[i][0], UNSURE[i][1]).doubt, UNSURE[i][!*UNSURE[i][0]], __LINE__);
    for (size_t i = 0; i < COUNT(SURE); i++)
        expect(!key_of(SURE[i][0], SURE[i][1]).doubt, SURE[i][!*SURE[i][0]], __LINE__);
    unlink("dated.h"), unlink("pipe");
}

int main(void)
{
    char folder[] = "/tmp/test-includes-XXXXXX";
    EXPECT(mkdtemp(folder) && chdir(folder) == 0 && mkdir("a", 0700) == 0 &&
           mkdir("b c", 0700) == 0);
    digests();
    each_file_counts_whether_it_is_new_or_changed();
    doubts();
    rmdir("a"), rmdir("b c"), rmdir(folder);
    return failures != 0;
}
