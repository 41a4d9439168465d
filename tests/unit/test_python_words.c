/* What users type for --with and --python. */
#include "expect.h"
#include "python/python_spec.h"
#include "python/requirements.h"

static void test_requirements(void)
{
    static const char *const CASES[][2] = {
        {"pyopencl,pytest numpy", "pyopencl|pytest|numpy"},
        {"numpy>=1,<2, a[b,c] d >= 1 <3", "numpy>=1,<2|a[b,c]|d>=1,<3"},
        {"numpy; python_version<\"3.13\" six", "numpy; python_version<\"3.13\"|six"},
        {"a ; (os_name == 'a,b' or 'x' not in sys_platform) and extra == 'e', b",
         "a; (os_name == 'a,b' or 'x' not in sys_platform) and extra == 'e'|b"},
        {"--group dev\r\n-r dev.txt  # for tests\n.[test]", "--group|dev|-r|dev.txt|.[test]"},
        {"a @ file:///x,y.whl ; os_name=='posix' -e .",
         "a @ file:///x,y.whl ; os_name=='posix'|-e|."},
        {"'my folder' \"b>1\" --only-binary a,b --no-binary=c,d",
         "my folder|b>1|--only-binary|a,b|--no-binary=c,d"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        struct strings text = str_split(CASES[i][0], ""), words = requirements_split(&text);
        EXPECT_TEXT(str_join(&words, "|"), CASES[i][1]);
    }
}

static void test_versions(void)
{
    /* As typed, its name, a version that it allows, and one that it does not. */
    static const char *const CASES[][4] = {
        {"3.10", "3.10", "3.10.4", "3.1.0"},
        {"py310", "3.10", "3.10.4", "3.11.0"},
        {"3.10.x", "3.10", "3.10.4", "3.12.1"},
        {"3.x", "3.x", "3.14.0", "2.7.18"},
        {"Python3.9", "3.9", "3.9.1", "3.10.0"},
        {"3.14-dev", "3.14", "3.14.0", "3.13.9"},
        {"pypy-3.10", "pypy3.10", "3.10.1", "3.9.1"},
        {"py313t", "3.13t", "3.13.1", "3.12.0"},
        {">=3.9 <3.12", ">=3.9 <3.12", "3.11.9", "3.12.1"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        struct python_spec_list specs = {0};
        EXPECT(python_spec_parse_list(CASES[i][0], &specs, &(struct err){0}) && specs.count == 1);
        LIST_EACH (const struct python_spec, spec, &specs) {
            EXPECT_TEXT(spec->name, CASES[i][1]);
            EXPECT(python_spec_allows(spec, CASES[i][2]) && !python_spec_allows(spec, CASES[i][3]));
        }
    }
    struct python_spec spec;
    EXPECT(python_spec_parse("python", &spec, &(struct err){0}) && !spec.implementation);
    EXPECT(!python_spec_parse("3.1o", &spec, &(struct err){0}));
}

int main(void)
{
    test_requirements();
    test_versions();
    return failures != 0;
}
