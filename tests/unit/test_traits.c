/* Runtime traits, in the built-in catalogue and in a user's. */
#include "expect.h"

#include "catalog/settings.h"
#include "host/cpu_target.h"
#include "probe/caches.h"

#include <stdlib.h>
#include <string.h>

/* JSON for a runtime, with ' for ". */
#define RUNTIME(name, traits) "{'name': '" name "', 'title': 'T', 'licence': 'L'" traits "}"

static bool parse(const char *runtimes, struct catalog *catalog, struct err *e)
{
    const char *text =
        runtimes ? str_replace(str_format("{'format': 1, 'runtimes': [%s]}", runtimes), "'", "\"")
                 : catalog_builtin();
    return catalog_parse(text, catalog, e);
}

/* NULL gives the built-in one. */
static const struct catalog *catalog_of(const char *runtimes)
{
    struct catalog *catalog = MEM_NEW(struct catalog);
    struct err e = {0};
    if (!parse(runtimes, catalog, &e)) {
        fprintf(stderr, "%s\n", e.message);
        exit(1);
    }
    return catalog;
}

static void test_auto(void)
{
    static const char *const ROWS[][3] = {
        {NULL, "linux-x64", "intel pocl"},
        {NULL, "linux-arm64", "pocl"},
        {NULL, "windows-x64", "intel"},
        {NULL, "macos-arm64", "pocl"},
        {NULL, "linux-other", "pocl"},
        {RUNTIME("pocl", "") "," RUNTIME("intel", ""), "linux-x64", "intel pocl"},
        {RUNTIME("a", "") "," RUNTIME("b", ""), "linux-x64", "a"},
        {RUNTIME("pocl", "") "," RUNTIME("a", ", 'auto': {'*': 1}"), "linux-x64", "a pocl"},
        {RUNTIME("intel", ", 'auto': null") "," RUNTIME("pocl", ""), "linux-x64", "pocl"},
        {RUNTIME("a", ", 'auto': {'*-x64': 0, '*': 1}") "," RUNTIME("pocl", ""), "linux-x64",
         "pocl"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct runtime_list order = catalog_auto(catalog_of(ROWS[i][0]), target_find(ROWS[i][1]));
        struct strings names = {0};
        LIST_EACH (const struct runtime, runtime, &order)
            list_add(&names, runtime->name);
        EXPECT_TEXT(words_of(names), ROWS[i][2]);
    }
}

static void test_settings(const struct catalog *catalog)
{
    static const struct {
        const char *name, *value;
        bool known, harmless;
    } ROWS[] = {
        {"POCL_DEBUG", "1", true, true},
        {"CL_CONFIG_DEVICES", "cpu", true, true},
        {"OCLGRIND_QUICK", "1", true, true},
        {"RUSTICL_ENABLE", "llvmpipe", true, true},
        {"PYTHONHASHSEED", "0", true, true},
        {"POCL_KERNELLIB_NAME", "../x", true, false},
        {"POCL_CACHE_DIR", "x", true, false},
        {"OCLGRIND_PLUGINS", "x", true, false},
        {"LD_PRELOAD", "x", true, false},
        {"PYOPENCL", "x", false, false},
        {"PYOPENCL_CTX PYOPENCL_TEST", "x", false, false},
        {"", "x", false, false},
    };
    struct strings all = settings_all(catalog);
    EXPECT(str_unique(&all).count == all.count);
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        const char *name = ROWS[i].name;
        expect(settings_is_known(catalog, name) == ROWS[i].known &&
                   str_listed(&all, name) == ROWS[i].known &&
                   settings_is_harmless(catalog, name, ROWS[i].value) == ROWS[i].harmless,
               name, __LINE__);
    }
    EXPECT(settings_is_cache_folder(catalog, "POCL_CACHE_DIR"));
    EXPECT(!settings_is_cache_folder(catalog, "HOME") && !settings_is_cache_folder(catalog, NULL));
    struct strings limits = settings_core_limits(catalog);
    EXPECT(str_listed(&limits, "POCL_CPU_MAX_CU_COUNT") &&
           str_listed(&limits, "OCLGRIND_NUM_THREADS"));
}

static void test_recognising(const struct catalog *catalog)
{
    static const char *const ROWS[][2] = {
        {"/opt/lib/libintelocl.so.2026", "intel"},
        {"C:/a/intelocl64.dll", "intel"},
        {"libpocl-front.so", "pocl"},
        {"liboclgrind-rt-icd.so", "oclgrind"},
        {"/pocl/libamdocl64.so", NULL},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        const struct runtime *runtime = catalog_recognise(catalog, ROWS[i][0]);
        EXPECT_TEXT(runtime ? runtime->name : NULL, ROWS[i][1]);
    }
    EXPECT_TEXT(words_of(catalog_install_folders(catalog, target_find("linux-x64"))), "/opt/intel");
    EXPECT_TEXT(words_of(catalog_install_folders(catalog, target_find("windows-x64"))),
                "C:/Program Files (x86)/Intel");
}

static void test_cpu_targets(const struct catalog *catalog)
{
    static const char *const ROWS[][4] = {
        {"avx avx2 avx512f", "skx", "skylake-avx512", "avx512"},
        {"avx avx2", "core-avx2", "haswell", "avx2"},
        {"sse4_2 avx", "corei7-avx", "sandybridge", "avx"},
        {"sse4_2", "corei7", "penryn", "sse41"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct strings features = str_split(ROWS[i][0], " ");
        struct strings variables = cpu_target_all_variables(cpu_target_of(&features), catalog);
        EXPECT(str_listed(&variables, str_format("CL_CONFIG_CPU_TARGET_ARCH=%s", ROWS[i][1])));
        EXPECT(str_listed(&variables, str_format("POCL_LLVM_CPU_NAME=%s", ROWS[i][2])));
        EXPECT(str_listed(&variables, str_format("POCL_KERNELLIB_NAME=%s", ROWS[i][3])));
    }
}

static void test_kernel_cache(void)
{
    static const char *const ROWS[][3] = {
        {"POCL_CACHE_DIR=/own XDG_CACHE_HOME=/x HOME=/h", "/own", "POCL_CACHE_DIR"},
        {"POCL_CACHE_DIR= XDG_CACHE_HOME=/x HOME=/h", "/x/pocl", "XDG_CACHE_HOME"},
        {"POCL_CACHE_DIR XDG_CACHE_HOME HOME=/h", "/h/.cache/pocl", "HOME"},
        {"POCL_CACHE_DIR XDG_CACHE_HOME HOME", "/tmp/pocl", NULL},
    };
    const struct runtime *pocl = catalog_runtime(catalog_of(RUNTIME("pocl", "")), "pocl");
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct strings env = str_split(ROWS[i][0], " ");
        const char *variable = NULL;
        EXPECT_TEXT(caches_folder(&pocl->kernel_cache, &env, &variable), ROWS[i][1]);
        EXPECT_TEXT(variable, ROWS[i][2]);
    }
}

static void test_inheritance(void)
{
    const struct catalog *catalog =
        catalog_of(RUNTIME("pocl", ", 'cores_variable': 'MINE', 'needs_sdk': false") "," RUNTIME(
            "new", ", 'variables': {'A': '1', 'B': 'x y'}, 'settings': ['A']"));
    const struct runtime *pocl = catalog_runtime(catalog, "pocl");
    EXPECT_TEXT(pocl->cores_variable, "MINE");
    EXPECT_TEXT(pocl->library_mark, "pocl");
    EXPECT(!pocl->needs_sdk && !pocl->platform && !catalog_runtime(catalog, "intel"));
    EXPECT_TEXT(words_of(catalog_runtime(catalog, "new")->variables), "A=1 B=x y");
    EXPECT(settings_is_harmless(catalog, "A", "1") && !settings_is_known(catalog, "B"));
}

static void test_malformed_traits(void)
{
    static const char *const ROWS[][2] = {
        {RUNTIME("a", ", 'variables': ['A=1']"), "variables"},
        {RUNTIME("a", ", 'variables': {'A': 1}"), "variables"},
        {RUNTIME("a", ", 'variables': {'A;B': '1'}"), "variables"},
        {RUNTIME("a", ", 'variables': {'A': '1\\n2'}"), "variables"},
        {RUNTIME("a", ", 'settings': 'A'"), "settings"},
        {RUNTIME("a", ", 'auto': {'*': 10}"), "auto"},
        {RUNTIME("a", ", 'cores_variable': 'A=1'"), "cores_variable"},
        {RUNTIME("a", ", 'kernel_cache': {'off': ['A=0']}"), "kernel_cache"},
        {RUNTIME("a", ", 'archive': {'flat_members': [{'from': '*', 'to': '../'}]}"), "to"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct err e = {0};
        expect(!parse(ROWS[i][0], &(struct catalog){0}, &e) &&
                   strstr(e.message, str_format("\"%s\"", ROWS[i][1])),
               ROWS[i][0], __LINE__);
    }
}

static void test_archives(void)
{
    static const char *const ROWS[][4] = {
        {"intel", "linux-x64", "front/libdriver.so", "archive-00000000/**"},
        {"intel", "windows-x64", "lib/intelocl64.dll", "lib/ lib/  loader/ lib/"},
        {"pocl", "linux-x64", NULL, ""},
    };
    const struct catalog *catalog = catalog_of(NULL);
    const struct package package = {.file = "a.zip", .sha256 = str_format("%064d", 0)};
    struct package_list packages = {0};
    list_add(&packages, &package);
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct release release = {0};
        struct strings places = {0};
        const struct request request = {.runtime = catalog_runtime(catalog, ROWS[i][0])};
        if (catalog_archives(&request, &packages, target_find(ROWS[i][1]), &release,
                             &(struct err){0}))
            LIST_EACH (const struct member, member, &release.packages.items[0]->members)
                list_add(&places, member->to);
        EXPECT_TEXT(release.library, ROWS[i][2]);
        EXPECT_TEXT(words_of(places), ROWS[i][3]);
    }
}

int main(void)
{
    /* The built-in runtimes stay known, whether a catalogue lists them bare or not at all. */
    static const char *const CATALOGS[] = {NULL, RUNTIME("pocl", "") "," RUNTIME("intel", ""),
                                           RUNTIME("a", "")};
    json_init();
    for (size_t i = 0; i < COUNT(CATALOGS); i++) {
        const struct catalog *catalog = catalog_of(CATALOGS[i]);
        test_settings(catalog);
        test_recognising(catalog);
        test_cpu_targets(catalog);
    }
    test_auto();
    test_kernel_cache();
    test_inheritance();
    test_malformed_traits();
    test_archives();
    return failures != 0;
}
