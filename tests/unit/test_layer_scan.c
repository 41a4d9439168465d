/* The scan of a program's words. */
#include "expect.h"
#include "guest/layer/api.h"
#include "guest/layer/compiler/scan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct scan scan;

static const struct scan *scanned(const char *source, const char *options)
{
    scan_release(&scan);
    scan = (struct scan){0};
    scan_options(&scan, options);
    scan_source(&scan, source, options);
    return &scan;
}

static void words(void)
{
    static const struct {
        const char *source, *options;
        unsigned use;
    } CASES[] = {
        {"x = word;", "", WORD_USED},
        {"words sword // word\n/* word */ \"a \\\" word\"", "", 0},
        {"'\"' word", "", WORD_USED},
        {"#ifdef word\n", "", WORD_TESTED},
        {"#if defined(word)\n", "", WORD_TESTED},
        {"#define F(n) word ## n\n", "", WORD_USED | WORD_PASTED},
        {"", "-Dword=1", WORD_GIVEN},
        {"", "-D word", WORD_GIVEN},
        {"", "-DT=word", WORD_USED},
        {"int word(int x) { return x; }", "", WORD_USED | WORD_DECLARED},
        {"typedef struct { int x; } word;", "", WORD_USED | WORD_DECLARED},
        {"kernel void word(global int *v) {}", "", WORD_USED},
        {"void f(void) { word(1); }", "", WORD_USED},
    };
    for (size_t i = 0; i < COUNT(CASES); i++)
        expect(scan_word(scanned(CASES[i].source, CASES[i].options), "word") == CASES[i].use,
               *CASES[i].source ? CASES[i].source : CASES[i].options, __LINE__);
    EXPECT(scan_may_use(scanned("#define V(n) double##n\n", ""), "double4"));
    EXPECT(!scan_may_use(scanned("double x;", ""), "double4"));
    EXPECT(!scan_word(scanned("asm volatile(\"\");", ""), "asm"));
    EXPECT(scan_word(scanned("asm volatile(\"mov\");", ""), "asm"));
}

static void declarations(void)
{
    EXPECT(scanned("void f(float4 *v);", "")->has_bare_pointer);
    EXPECT(!scanned("void f(global const float *v) { x = a * b; }", "")->has_bare_pointer);
    EXPECT(scanned("global int counter;", "")->has_global_variable);
    EXPECT(!scanned("#define G global\nvoid f(global int *v);", "")->has_global_variable);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void headers(void)
{
    char folder[] = "/tmp/layer-test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) || mkdir("in", 0700))
        abort();
    write_file("in/a.h", "#include \"b.h\"\n");
    write_file("in/b.h", "#include \"a.h\"\nword\n");
    EXPECT(scan_word(scanned("# include <a.h>\n", "-I in"), "word") && !scan.is_partial);
    EXPECT(scan_word(scanned("#include \"in/a.h\" // note\n", ""), "word"));
    EXPECT(!scan_may_use(scanned("#include <a.h>\n", ""), "word"));
    EXPECT(scan_may_use(scanned("#include HEADER\n", ""), "word"));
    EXPECT(!unlink("in/a.h") && !unlink("in/b.h") && !rmdir("in") && !rmdir(folder));
}

/* Under AddressSanitizer, a read past the end of one of these fails the test. */
static void texts_that_are_cut_or_long(void)
{
    static const char WHOLE[] =
        "#include <x>\n#define A \\\n'\\'' \"\\\\\" /* * */ (int *) asm(\"\")";
    char word[1000] = "";
    for (size_t length = 0; length < sizeof WHOLE; length++) {
        char *part = strndup(WHOLE, length);
        scanned(part, "-D");
        free(part);
    }
    EXPECT(scan_word(scanned(memset(word, 'w', sizeof word - 1), ""), word));
}

int main(void)
{
    words();
    declarations();
    headers();
    texts_that_are_cut_or_long();
    scan_release(&scan);
    return failures != 0;
}
