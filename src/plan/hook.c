#include "plan/hook.h"

#include <ctype.h>
#include <string.h>

#include "catalog/selectors.h"
#include "plan/variables.h"

/* The hook's code, which goes on one line. Python runs a line of a .pth file only if it starts with
 * `import`, and a module of our own would leave a __pycache__ behind. The code keeps a variable
 * that is set already, since the user or `run` set it. */
static const char CODE[] =
    "def add(name, item):\\n"
    " old = os.environ.get(name)\\n"
    " if item not in (old or '').split(os.pathsep):\\n"
    "  os.environ[name] = old + os.pathsep + item if old else item\\n"
    "theirs = {name for name in os.environ if os.environ[name]}\\n"
    "wired = True\\n"
    "for how, name, value in [[os.fsdecode(word) for word in row] for row in rows]:\\n"
    " if how == 'set': os.environ.setdefault(name, value)\\n"
    " elif how == 'is': wired = wired and os.environ.get(name) == value\\n"
    " elif how == 'has': wired = wired and os.path.exists(value)\\n"
    " elif how == 'select':\\n"
    "  if wired and theirs.isdisjoint(name.split()):\\n"
    "   key, choice = value.split('=', 1)\\n"
    "   record = os.environ.get('" SELECTOR_RECORD "', '')\\n"
    "   os.environ.update({key: choice, '" SELECTOR_RECORD "': record + ';' + value})\\n"
    " elif not os.path.exists(value): pass\\n"
    " elif how == 'dll': os.add_dll_directory(value); add(name, value)\\n"
    " elif how == 'load':\\n"
    "  try: __import__('_ctypes').dlopen(value, os.RTLD_LOCAL)\\n"
    "  except (ImportError, OSError): pass\\n"
    " elif how == 'add': add(name, value)\\n"
    " elif os.environ.get(name, '') in ('', how): os.environ[name] = value\\n";

/* A Python bytes literal. It is pure ASCII, since Python reads the file in the locale's
 * encoding. */
static const char *literal(const char *text)
{
    struct buf out = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_addf(&out, *c < 0x80 && (isalnum(*c) || strchr("/._- :", *c)) ? "%c" : "\\x%02x", *c);
    return str_format("b'%s'", buf_finish(&out));
}

static void add_row(struct strings *rows, const char *how, const char *name, const char *value)
{
    str_list_once(rows, str_format("(%s, %s, %s)", literal(how), literal(name), literal(value)));
}

static void add_variable(struct strings *rows, const struct machine *machine, const char *earlier,
                         const char *variable)
{
    const char *name = str_before(variable, "="), *value = variable + strlen(name) + 1;
    if (str_equal(name, "OCL_ICD_VENDORS"))
        add_row(rows, earlier ? earlier : "", name, value);
    if (str_equal(name, "ZEL_LIBRARY_PATH"))
        add_row(rows, "", name, value);
    if (machine->target->registration != REGISTER_REGISTRY)
        return;
    struct strings items = str_split(value, ";"),
                   path = str_split(machine_variable(machine, "PATH"), ";");
    LIST_EACH (const char, item, &items) {
        if (str_equal(name, "OCL_ICD_FILENAMES"))
            add_row(rows, "add", name, item);
        if (str_equal(name, "PATH") && (!str_listed(&path, item) || strstr(item, "\\runtimes\\")))
            add_row(rows, "dll", name, item);
    }
}

/* The hook sets selectors only while the main runtime is installed and visible. Otherwise they
 * would leave a program with no device. */
static void add_selectors(struct strings *rows, const struct wired *main_driver,
                          const struct strings *variables)
{
    const char *vendors = variables_value(variables, "OCL_ICD_VENDORS");
    if (vendors)
        add_row(rows, "is", "OCL_ICD_VENDORS", vendors);
    add_row(rows, "has", "", main_driver->library);
    for (size_t i = 0; i < SELECTOR_COUNT; i++) {
        struct strings choosers = selector_choosers(&SELECTORS[i]);
        struct strings chosen = selector_variables(&SELECTORS[i], wired_selected(main_driver));
        LIST_EACH (const char, variable, &chosen)
            if (!str_ends(variable, "="))
                add_row(rows, "select", str_join(&choosers, " "), variable);
    }
}

const char *hook_text(const struct machine *machine, const struct hook *hook,
                      const struct wiring *wiring, const struct strings *variables)
{
    struct strings rows = {0};
    LIST_EACH (const char, folder, &hook->dll_folders)
        add_row(&rows, "dll", "PATH", target_path(machine->target, folder));
    LIST_EACH (const char, library, &hook->libraries)
        add_row(&rows, "load", "", library);
    LIST_EACH (const char, variable, variables)
        add_variable(&rows, machine, wiring->earlier, variable);
    LIST_EACH (const struct wired, driver, &wiring->drivers) {
        struct strings own = str_union(&driver->variables, &driver->advised_variables);
        if (driver == wiring_main(wiring) && driver->kernel_cache)
            list_add(&own, NO_PYTHON_CACHE);
        LIST_EACH (const char, variable, &own)
            add_row(&rows, "set", str_before(variable, "="), strchr(variable, '=') + 1);
    }
    if (wiring_main(wiring) && wiring_main(wiring)->platform)
        add_selectors(&rows, wiring_main(wiring), variables);
    return str_format(
        "# From ocl-setup. To remove it, delete it or run `ocl-setup uninstall --all`.\n"
        "import os; exec(\"%s\", {'os': os, 'rows': [%s]})\n",
        CODE, str_join(&rows, ", "));
}
