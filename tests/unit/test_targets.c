/* The table of targets, and decisions for other systems than this one. */
#include "expect.h"

#include "fetch/find/wheel_index.h"
#include "os/sys.h"

#include <string.h>

/* Code uses these without asking whether they are set. */
static void test_every_row_is_complete(void)
{
    struct target_list targets = target_all();
    LIST_EACH (const struct target, t, &targets) {
        const char *const needed[] = {
            t->architecture,
            t->tool_cache_architecture,
            t->program_suffix,
            t->list_separator,
            t->unfit_root_characters,
            t->privilege_name,
            t->privilege_advice,
            t->default_shell,
            t->script_command,
            t->script_start,
            t->script_end,
            t->library_variable,
            t->prefix_library_folder,
            t->cxx_library,
            t->loader,
            t->drivers_variable,
            t->level_zero_loader,
            t->level_zero_adapter,
            t->sycl_library,
            t->dpctl_library,
            t->python_command,
            t->prefix_python,
            t->venv_programs,
            t->conda_subdir,
            t->wheel_tags,
            t->apt_architecture,
        };
        for (size_t i = 0; i < COUNT(needed); i++)
            expect(needed[i], str_format("%s lacks field %zu", t->name, i), __LINE__);
        EXPECT(target_find(t->name) == t);
        EXPECT(!t->instead || !t->has_packages);
        EXPECT(strstr(t->unfit_root_characters, t->list_separator));
        EXPECT(t->library_search != SEARCH_LD_SO ||
               (t->system_library_folders && t->glibc_linker && t->level_zero_alias));
    }
}

static void test_names(void)
{
    EXPECT_TEXT(words_of(target_names()), "linux-x64 linux-arm64 windows-x64 macos-arm64");
    EXPECT(target_find("macos-x64")->instead && target_find("windows-arm64")->instead);
    EXPECT(!target_find("linux") && !target_find(NULL));
    EXPECT_TEXT(target_or_unknown("plan9-mips")->name, "linux-other");
    EXPECT(target_find(sys_target()->name) == sys_target());
}

static void test_rows(void)
{
    static const struct {
        const char *name, *loader, *variable, *subdir, *folded, *wheel;
        enum registration registration;
    } ROWS[] = {
        {"linux-x64", "libOpenCL.so.1", "LD_LIBRARY_PATH", "linux-64", "Path",
         "manylinux_2_28_x86_64", REGISTER_ICD_FILES},
        {"linux-arm64", "libOpenCL.so.1", "LD_LIBRARY_PATH", "linux-aarch64", "Path",
         "manylinux2014_aarch64", REGISTER_ICD_FILES},
        {"windows-x64", "OpenCL.dll", "PATH", "win-64", "path", "win_amd64", REGISTER_REGISTRY},
        {"macos-arm64", "libOpenCL.1.dylib", "DYLD_LIBRARY_PATH", "osx-arm64", "Path",
         "macosx_11_0_arm64", REGISTER_ICD_FILES},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        const struct target *target = target_find(ROWS[i].name);
        EXPECT_TEXT(target->loader, ROWS[i].loader);
        EXPECT_TEXT(target->library_variable, ROWS[i].variable);
        EXPECT_TEXT(target->conda_subdir, ROWS[i].subdir);
        EXPECT_TEXT(target_fold(target, "Path"), ROWS[i].folded);
        EXPECT(target->registration == ROWS[i].registration);
        for (size_t k = 0; k < COUNT(ROWS); k++)
            EXPECT(wheel_fits(str_format("a-1-py3-none-%s.whl", ROWS[k].wheel), "1", target) ==
                   (i == k));
    }
}

int main(void)
{
    test_every_row_is_complete();
    test_names();
    test_rows();
    return failures != 0;
}
