#include "wire/variables.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

/* Holds "NAME=value;NAME=value". A selector that no longer has that value is the user's. */
#define RECORD "OCL_SETUP_SELECTORS"
static const char *const SELECTORS[] = {"PYOPENCL_CTX", "PYOPENCL_TEST"};

void variables_append(struct strings *changes, const char *name, const char *folder)
{
    const char *start = str_format("%s=", name), *value = sys_env(name);
    struct strings others = {0};
    LIST_EACH (const char, change, changes) {
        if (str_starts(change, start))
            value = change + strlen(start);
        else
            list_add(&others, change);
    }
    struct strings folders = str_split(value, sys_target()->list_separator);
    folder = sys_native_path(folder);
    if (!str_listed(&folders, folder))
        value = value ? str_format("%s%s%s", value, sys_target()->list_separator, folder) : folder;
    list_add(&others, str_format("%s%s", start, value));
    *changes = others;
}

void variables_add_build_folders(struct strings *changes, const char *prefix)
{
    const char *include = path_join(prefix, "include"), *lib = path_join(prefix, "lib");
    variables_append(changes, "CMAKE_PREFIX_PATH", prefix);
    variables_append(changes, "PKG_CONFIG_PATH", path_join(lib, "pkgconfig"));
    variables_append(changes, "C_INCLUDE_PATH", include);
    variables_append(changes, "CPLUS_INCLUDE_PATH", include);
    variables_append(changes, "LIBRARY_PATH", lib);
    /* Once these exist, Clang and Rust no longer look for Visual Studio themselves. */
    if (sys_target()->msvc_variables && sys_env("INCLUDE") && sys_env("LIB")) {
        variables_append(changes, "INCLUDE", include);
        variables_append(changes, "LIB", lib);
    }
}

bool variables_is_our_selector(const struct strings *changes, const char *name)
{
    struct strings recorded = str_split(proc_variable(changes, RECORD), ";");
    const char *value = proc_variable(changes, name);
    return value && str_listed(&recorded, str_format("%s=%s", name, value));
}

static bool is_ours(const char *selector)
{
    return variables_is_our_selector(&(struct strings){0}, selector);
}

void variables_select(struct strings *changes, const char *platform, bool can_remove)
{
    /* In pyopencl one selector outranks the other, so adding either could override the user's. */
    bool user_chose = false;
    for (size_t i = 0; i < COUNT(SELECTORS); i++)
        user_chose |= sys_env(SELECTORS[i]) && !is_ours(SELECTORS[i]);
    struct strings ours = {0};
    for (size_t i = 0; i < COUNT(SELECTORS); i++) {
        bool had = is_ours(SELECTORS[i]);
        if (platform && (!user_chose || (had && !can_remove)))
            list_add(&ours, str_format("%s=%s", SELECTORS[i], platform));
        else if (had)
            list_add(changes, SELECTORS[i]);
    }
    list_extend(changes, &ours);
    if (ours.count)
        list_add(changes, str_format(RECORD "=%s", str_join(&ours, ";")));
}

void variables_reselect(struct strings *changes, const char *platform)
{
    if (sys_env(RECORD))
        variables_select(changes, platform ? platform : "", false);
}

bool variables_is_selector(const char *change)
{
    const char *name = str_before(change, "=");
    for (size_t i = 0; i < COUNT(SELECTORS); i++)
        if (str_equal(name, SELECTORS[i]))
            return true;
    return str_equal(name, RECORD);
}
