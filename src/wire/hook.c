#include "wire/hook.h"

#include "base/path.h"
#include "host/libraries.h"
#include "host/linker.h"
#include "os/fs.h"
#include "os/sys.h"

#include <ctype.h>
#include <string.h>

/* Python runs a line of a .pth file only if it starts with `import`, and a module of our own would
 * leave a __pycache__ behind. A value that is set already is the user's, or that of `run`. */
static const char CODE[] =
    "def add(name, item):\\n"
    " old = os.environ.get(name)\\n"
    " if item not in (old or '').split(os.pathsep):\\n"
    "  os.environ[name] = old + os.pathsep + item if old else item\\n"
    "for how, name, value in [[os.fsdecode(word) for word in row] for row in rows]:\\n"
    " if not os.path.exists(value): pass\\n"
    " elif how == 'dll': os.add_dll_directory(value); add(name, value)\\n"
    " elif how == 'load':\\n"
    "  try: __import__('_ctypes').dlopen(value, os.RTLD_LOCAL)\\n"
    "  except (ImportError, OSError): pass\\n"
    " elif how == 'add': add(name, value)\\n"
    " elif os.environ.get(name, '') in ('', how): os.environ[name] = value\\n";

const char *hook_path(const struct python *python)
{
    return path_join(python->site, "ocl-setup.pth");
}

/* ASCII, since Python reads the file in the locale's encoding. */
static const char *literal(const char *text)
{
    struct buf out = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_addf(&out, *c < 0x80 && (isalnum(*c) || strchr("/._- :", *c)) ? "%c" : "\\x%02x", *c);
    return str_format("b'%s'", buf_finish(&out));
}

static void add_row(struct strings *rows, const char *how, const char *name, const char *value)
{
    str_list_once(rows, str_format("(%s, %s, %s)", literal(how), literal(name),
                                   literal(sys_native_path(value))));
}

/* The loader in Intel's wheel has no run path for its own libraries. SYCL's Level Zero adapter
 * happens to load them first, but not under ONEAPI_DEVICE_SELECTOR=opencl:cpu. */
static void add_loaders_libraries(struct strings *rows, const char *folder)
{
    const char *path = path_join(folder, sys_target()->loader);
    struct process process = {
        .env = str_split(str_format("%s=%s", sys_target()->library_variable, folder), "")};
    const struct module *loader = linker_open(&process, path, NULL);
    struct strings order = linker_order(&process);
    LIST_EACH (const char, library, &order)
        if (loader && !loader->binary.rpath && !loader->binary.runpath &&
            !str_equal(library, path) && path_within(library, folder))
            add_row(rows, "load", "", library);
}

const char *hook_text(const struct python *python, const struct strings *variables,
                      const char *earlier)
{
    struct strings rows = {0}, path = str_split(sys_env("PATH"), ";");
    LIST_EACH (const char, prefix, &python->prefixes)
        if (sys_target()->library_search == SEARCH_LOAD_LIBRARY &&
            fs_kind_followed(host_library_folder(prefix)) == FS_FOLDER)
            add_row(&rows, "dll", "PATH", host_library_folder(prefix));
    LIST_EACH (const char, prefix, &python->prefixes)
        if (python->dpctl && sys_target()->library_search == SEARCH_LD_SO &&
            !str_equal(prefix, "/usr"))
            add_loaders_libraries(&rows, host_library_folder(prefix));
    LIST_EACH (const char, variable, variables) {
        const char *name = str_before(variable, "=");
        const char *value = variable + strlen(name) + 1;
        struct strings items =
            str_split(sys_target()->registration == REGISTER_REGISTRY ? value : NULL, ";");
        if (str_equal(name, "OCL_ICD_VENDORS"))
            add_row(&rows, earlier ? earlier : "", name, value);
        if (str_equal(name, "ZEL_LIBRARY_PATH"))
            add_row(&rows, "", name, value);
        LIST_EACH (const char, item, &items) {
            if (str_equal(name, "OCL_ICD_FILENAMES"))
                add_row(&rows, "add", name, item);
            if (str_equal(name, "PATH") &&
                (!str_listed(&path, item) || strstr(item, "\\runtimes\\")))
                add_row(&rows, "dll", name, item);
        }
    }
    return str_format(
        "# From ocl-setup. To remove it, delete it or run `ocl-setup uninstall --all`.\n"
        "import os; exec(\"%s\", {'os': os, 'rows': [%s]})\n",
        CODE, str_join(&rows, ", "));
}
