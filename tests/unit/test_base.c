/* The logic that takes plain data. The argument is any ELF library. */
#include "base/path.h"
#include "base/text.h"
#include "binfmt/elf.h"
#include "fetch/find/conda_solver.h"
#include "fetch/find/wheel_index.h"
#include "fetch/http/url.h"
#include "os/fs.h"
#include "plan/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

static void expect(bool holds, const char *what, int line)
{
    if (!holds)
        fprintf(stderr, "line %d: %s\n", line, what);
    failures += !holds;
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_TEXT(actual, wanted)                                                                \
    expect(str_equal(actual, wanted), str_format("got '%s'", (const char *)(actual)), __LINE__)

static void test_versions(void)
{
    struct strings order = str_split("1.9 1.10a0 1.10rc1 1.10 1.10.1 2024.2.1 2025.0.0", " ");
    for (size_t i = 0; i < order.count; i++) {
        for (size_t j = 0; j < order.count; j++) {
            int result = version_compare(order.items[i], order.items[j]);
            EXPECT((result > 0) == (i > j) && (result < 0) == (i < j));
        }
    }
    EXPECT(version_compare("3", "3.0") == 0);
    EXPECT(version_extends("2025.3.2", "2025.3") && !version_extends("2025.31", "2025.3"));
}

static void test_paths(void)
{
    struct strings outside = str_split("/a ../a a/../b a/.. . a//b a/ ..\\a C:a", " ");
    LIST_EACH (const char, path, &outside)
        EXPECT(!path_is_confined(path));
    EXPECT(path_is_confined("a/..b/.c/...") && !path_is_confined(""));
    EXPECT(path_within("/r/pocl-7.1/lib", "/r/pocl-7.1") &&
           !path_within("/r/pocl-7.10", "/r/pocl-7.1"));
    EXPECT(str_glob("lib/*.so", "lib/a.so") && !str_glob("lib/*.so", "lib/b/a.so"));
    EXPECT(str_glob("**a.so", "lib/b/a.so"));
}

static void test_text(void)
{
    EXPECT_TEXT(text_redact("at https://me:p@ss/w@x.test/simple now"),
                "at https://***@x.test/simple now");
    EXPECT_TEXT(text_redact("http://x.test/t/secret/main?key=1"), "http://x.test/t/***/main?***");
    EXPECT_TEXT(text_redact("intel@2025 in /a/t/b"), "intel@2025 in /a/t/b");
    EXPECT_TEXT(text_inert(" ::error::x\n\033[1m##[y]\xff"), ">  ::error::x  [1m## [y]?");
    EXPECT_TEXT(text_valid_utf8("\xc3\xbc\xed\xa0\x80\xe6\x97"), "\xc3\xbc?????");
    EXPECT_TEXT(text_shell_word("it's $x"), "'it'\\''s $x'");
}

static void test_links(void)
{
    const char *page = "https://me:pw@x.test/simple/tbb/";
    EXPECT_TEXT(url_follow(page, "../../f/a.whl"), "https://me:pw@x.test/f/a.whl");
    EXPECT_TEXT(url_follow(page, "https://x.test/a.whl"), "https://me:pw@x.test/a.whl");
    EXPECT_TEXT(url_follow(page, "https://y.test/a.whl"), "https://y.test/a.whl");
    EXPECT_TEXT(url_follow(page, "http://x.test/a.whl"), "http://x.test/a.whl");
    EXPECT(!url_follow(page, "file:///etc/passwd"));

    struct wheel_link_list links = {0};
    EXPECT(wheel_index_parse("<A HREF='a%2Bb.whl?x=1&amp;y=2#md5=1'>a</A><a href=c.whl>", &links,
                             &(struct err){0}));
    EXPECT(links.count == 2);
    const struct wheel_link *link = links.items[0];
    EXPECT_TEXT(link->file, "a+b.whl");
    EXPECT_TEXT(link->href, "a%2Bb.whl?x=1&y=2");
    EXPECT(!link->sha256);
    EXPECT(wheel_fits("tbb-1.0-py3-none-manylinux1_x86_64.whl", "1.0", target_find("linux-x64")));
    EXPECT(!wheel_fits("tbb-1.0-py3-none-win_amd64.whl", "1.0", target_find("linux-x64")));
    EXPECT(
        !wheel_fits("tbb-1.0.1-py3-none-manylinux1_x86_64.whl", "1.0", target_find("linux-x64")));
}

struct text_stream {
    struct stream stream;
    const char *rest;
};

static bool read_text(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct text_stream *text = (struct text_stream *)self;
    (void)e;
    *data = text->rest;
    *size = strlen(text->rest);
    text->rest += *size;
    return true;
}

static const char *solve(const char *version)
{
    static const char *const RECORDS[][3] = {
        {"app", "1.0", "\"lib >=1,<3.0a0\", \"other 1.*\", \"__glibc >=2\""},
        {"app", "2.0", "\"lib >=9\""},
        {"lib", "1.5", ""},
        {"lib", "2.5", ""},
        {"lib", "3.0", ""},
        {"other", "1.2", "\"lib <2|>=7\""},
        {"other", "10.0", ""},
    };
    struct strings records = {0}, names = {0};
    for (size_t i = 0; i < COUNT(RECORDS); i++)
        list_add(&records, str_format("\"%s-%s-0.conda\":{\"name\":\"%s\",\"version\":\"%s\","
                                      "\"build\":\"0\",\"depends\":[%s]}",
                                      RECORDS[i][0], RECORDS[i][1], RECORDS[i][0], RECORDS[i][1],
                                      RECORDS[i][2]));
    const char *repodata = str_format("{\"packages.conda\":{%s}}", str_join(&records, ","));
    struct text_stream text = {{.read = read_text}, repodata};
    struct conda_index index;
    EXPECT(conda_index_scan(&text.stream, NULL, &index, &(struct err){0}));
    index.text = (struct fs_view){(const unsigned char *)repodata, strlen(repodata)};
    const struct lookup lookup = {ORIGIN_CONDA, version, .seeds = str_split("app", " "),
                                  .names = str_split("app lib other", " ")};
    struct json_list chosen = {0};
    conda_solve(&index, &lookup, &chosen, &(struct err){0});
    LIST_EACH (const cJSON, record, &chosen)
        list_add(&names,
                 str_format("%s=%s", json_text(record, "name"), json_text(record, "version")));
    return str_join(&names, " ");
}

static void test_solver(void)
{
    EXPECT_TEXT(solve("1.0"), "app=1.0 lib=1.5 other=1.2");
    EXPECT_TEXT(solve("2.0"), "");
    EXPECT_TEXT(solve("3.0"), "");
}

static const char *scope(enum scope wanted, enum privilege privilege, const char *unsafe,
                         bool windows)
{
    bool system = false;
    const char *why_not = NULL;
    struct err e = {0};
    if (!scope_decide(
            &(struct scope_facts){wanted, privilege, "/opt/r", unsafe,
                                  .target = target_find(windows ? "windows-x64" : "linux-x64")},
            &system, &why_not, &e))
        return str_format("exit %d", e.kind);
    return str_format("%s%s", system ? "system" : "job", why_not ? ", explained" : "");
}

static void test_scope(void)
{
    EXPECT_TEXT(scope(SCOPE_JOB, PRIVILEGE_ROOT, NULL, true), "exit 2");
    EXPECT_TEXT(scope(SCOPE_AUTO, PRIVILEGE_ROOT, "C:/", true), "system, explained");
    EXPECT_TEXT(scope(SCOPE_SYSTEM, PRIVILEGE_ROOT, "C:/", true), "system, explained");
    EXPECT_TEXT(scope(SCOPE_SYSTEM, PRIVILEGE_NONE, NULL, true), "exit 5");
    EXPECT_TEXT(scope(SCOPE_AUTO, PRIVILEGE_SUDO, NULL, false), "system");
    EXPECT_TEXT(scope(SCOPE_AUTO, PRIVILEGE_NONE, "/opt", false), "job");
    EXPECT_TEXT(scope(SCOPE_AUTO, PRIVILEGE_ROOT, "/opt", false), "job, explained");
    EXPECT_TEXT(scope(SCOPE_JOB, PRIVILEGE_ROOT, NULL, false), "job");
    EXPECT_TEXT(scope(SCOPE_SYSTEM, PRIVILEGE_ROOT, "/opt", false), "exit 5");
    EXPECT_TEXT(scope(SCOPE_SYSTEM, PRIVILEGE_NONE, NULL, false), "exit 5");
}

static void test_elf(const char *path)
{
    struct buf file = {0}, shim = {0};
    struct binary real = {0}, read = {0};
    EXPECT(fs_read(path, &file, &(struct err){0}));
    EXPECT(elf_read((unsigned char *)file.data, file.size, &real));
    EXPECT(str_listed(&real.needed, "libc.so.6"));

    real.soname = "libx.so.1";
    real.offers = str_split("X_1.0 X_2.0", " ");
    struct strings dependencies = str_split("/a/b.so", " ");
    elf_write_shim(&real, "/a/libx.so.1", &dependencies, true, &shim);
    EXPECT(elf_read((unsigned char *)shim.data, shim.size, &read));
    EXPECT_TEXT(read.soname, "libx.so.1");
    EXPECT_TEXT(str_join(&read.offers, " "), "X_1.0 X_2.0");
    EXPECT_TEXT(str_join(&read.needed, " "), "/a/b.so");

    /* Cut off or scribbled on, it is never read past its end; the sanitizer would say so. */
    for (size_t size = 1; size < shim.size; size++) {
        unsigned char *copy = memcpy(mem_resize(NULL, size), shim.data, size);
        EXPECT(elf_read(copy, size, &read) == (size >= 64));
        free(copy);
        shim.data[size] ^= 0x7f;
        elf_read((unsigned char *)shim.data, shim.size, &read);
        shim.data[size] ^= 0x7f;
    }
    buf_release(&file);
    buf_release(&shim);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    json_init();
    test_versions();
    test_paths();
    test_text();
    test_links();
    test_solver();
    test_scope();
    test_elf(argv[1]);
    return failures != 0;
}
