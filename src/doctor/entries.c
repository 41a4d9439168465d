/* Finds the registrations of drivers: first those that the loader reads, then the rest. */
#include "doctor/exam.h"

#include "base/icd.h"
#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/registry.h"
#include "os/sys.h"
#include "wire/wiring.h"

#include <string.h>

enum { DEEPEST_FOLDER = 3 };

static struct entry *add(struct exam *exam, int kind, const char *place, const char *name,
                         bool read)
{
    struct entry *entry = MEM_NEW(struct entry);
    *entry = (struct entry){kind, place, name, name, .read = read && exam->loader.finds_drivers};
    LIST_EACH (const char, root, &exam->roots)
        if (kind == ENTRY_FILE && path_within(fs_resolve(path_parent(place)), wiring_vendors(root)))
            entry->root = root;
    list_add(&exam->entries, entry);
    return entry;
}

static void add_file(struct exam *exam, const char *path, bool read)
{
    const char *real = path_join(fs_resolve(path_parent(path)), path_name(path));
    LIST_EACH (const struct entry, other, &exam->entries)
        if (other->kind == ENTRY_FILE &&
            str_equal(real,
                      path_join(fs_resolve(path_parent(other->place)), path_name(other->place))))
            return;
    struct entry *entry = add(exam, ENTRY_FILE, path, "", read);
    struct fs_view view = {0};
    entry->blocked = fs_blocked_part(path);
    if (entry->blocked || fs_kind_followed(path) != FS_FILE)
        return;
    fs_map(path, &view);
    struct icd_text text = icd_parse(view.data, view.size, exam->loader.khronos);
    fs_unmap(&view);
    entry->written = text.written;
    entry->meant = text.meant;
    entry->flaw = text.flaw;
}

static void add_folder(struct exam *exam, const char *folder, bool read, int depth)
{
    const char *blocked = read ? fs_blocked_part(folder) : NULL;
    if (blocked)
        add(exam, ENTRY_FILE, folder, "", true)->blocked = blocked;
    struct list names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name), *lower = str_lower(name);
        if (str_ends(name, ".icd"))
            add_file(exam, path, read);
        else if (fs_kind_followed(path) == FS_FOLDER && depth < DEEPEST_FOLDER)
            add_folder(exam, path, read && exam->loader.recursive, depth + 1);
        else if (str_ends(lower, ".icd") || str_ends(lower, ".icd.txt"))
            add_file(exam, path, false);
    }
}

/* A value of OCL_ICD_VENDORS, in any of the forms that ocl-icd takes. */
static void add_place(struct exam *exam, const char *place, bool read)
{
    if (!place || !*place)
        return;
    if (fs_kind_followed(place) == FS_FOLDER || fs_blocked_part(place)) {
        add_folder(exam, place, read, 0);
    } else if (str_ends(place, ".icd")) {
        const char *listed =
            path_join(exam->loader.own_folder ? exam->loader.own_folder : SYSTEM_VENDORS, place);
        add_file(exam, !strchr(place, '/') && fs_kind(listed) ? listed : place, read);
    } else if (fs_kind_followed(place) == FS_FILE || strstr(path_name(place), ".so")) {
        LIST_EACH (const struct entry, other, &exam->entries)
            if (other->kind == ENTRY_VARIABLE && str_equal(other->written, place))
                return;
        add(exam, ENTRY_VARIABLE, "OCL_ICD_VENDORS", place, read);
    }
}

static void add_filenames(struct exam *exam)
{
    const struct loader *loader = &exam->loader;
    struct list names =
        str_split(proc_variable(&exam->subject->env, "OCL_ICD_FILENAMES"), host_list_separator());
    LIST_EACH (const char, name, &names) {
        struct entry *entry = add(exam, ENTRY_VARIABLE, "OCL_ICD_FILENAMES", name,
                                  loader->knows_filenames && !loader->elevated);
        /* The variable names libraries, and knows no quoting. */
        bool is_icd = str_ends(name, ".icd") && fs_read_text(name);
        const char *content = is_icd ? fs_read_text(name) : name;
        struct icd_text text = icd_parse((const unsigned char *)content, strlen(content), true);
        entry->meant = text.meant;
        entry->flaw = is_icd ? "the name of an .icd file, not of a library" : text.flaw;
    }
}

static const char *registry_flaw(const struct registry_value *value)
{
    if (!str_equal(value->type, "REG_DWORD"))
        return str_format("it is a %s, and must be a REG_DWORD", value->type);
    if (!registry_is_zero(value))
        return "its data is not 0, which disables it";
    return strchr(value->name, '/') ? "its name has forward slashes, so Windows does not find the "
                                      "libraries beside the driver"
                                    : NULL;
}

static void add_registry(struct exam *exam)
{
    static const char *const ELSEWHERE[][2] = {
        {"HKCU\\SOFTWARE\\Khronos\\OpenCL\\Vendors", "it is in HKCU, and loaders read only HKLM"},
        {"HKLM\\SOFTWARE\\WOW6432Node\\Khronos\\OpenCL\\Vendors",
         "it is under WOW6432Node, which only 32-bit programs read"},
    };
    struct list values = registry_values(VENDORS_KEY);
    bool reached = true;
    LIST_EACH (const struct registry_value, value, &values) {
        bool read = reached && registry_is_zero(value);
        add(exam, ENTRY_REGISTRY, VENDORS_KEY, value->name, read)->flaw = registry_flaw(value);
        reached &= !registry_is_oversized(value);
    }
    for (size_t i = 0; i < COUNT(ELSEWHERE) && !exam->healthy; i++) {
        values = registry_values(ELSEWHERE[i][0]);
        LIST_EACH (const struct registry_value, value, &values)
            add(exam, ENTRY_REGISTRY, ELSEWHERE[i][0], value->name, false)->flaw = ELSEWHERE[i][1];
    }
}

/* Drivers that we wired by variables, which this environment may lack. */
static void add_our_own(struct exam *exam, const char *root)
{
    struct wiring wiring = {0};
    wiring_read(wiring_path(root), &wiring, &(struct err){0});
    LIST_EACH (const struct wired, driver, &wiring.drivers) {
        bool known = false;
        LIST_EACH (const struct entry, entry, &exam->entries)
            known |= str_equal(str_replace(entry->meant, "\\", "/"), driver->library);
        if (!known)
            add(exam, ENTRY_UNKNOWN, wiring_path(root), driver->library, false)->root = root;
    }
}

void exam_collect_entries(struct exam *exam)
{
    const struct loader *loader = &exam->loader;
    const struct list *env = &exam->subject->env;
    add_filenames(exam);
    add_registry(exam);
    add_place(exam, loader->place, true);
    add_place(exam, loader->extra_folder, true);
    if (!sys_is("windows")) {
        struct list listed = str_split(proc_variable(env, "OCL_ICD_VENDORS"), ":");
        LIST_EACH (const char, place, &listed)
            add_place(exam, place, false);
        add_place(exam, proc_variable(env, "OPENCL_VENDOR_PATH"), false);
        add_place(exam, loader->own_folder, false);
        add_place(exam, SYSTEM_VENDORS, false);
    }
    LIST_EACH (const char, root, &exam->roots)
        add_our_own(exam, root);
    LIST_EACH (const char, prefix, &exam->subject->prefixes) {
        add_place(exam, path_join(prefix, "etc/OpenCL/vendors"), false);
        add_place(exam, path_join(prefix, "Library/etc/OpenCL/vendors"), false);
    }
}
