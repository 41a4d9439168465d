/* Finds the registrations of drivers: first those that the loader reads, then the rest. */
#include "doctor/diagnosis.h"

#include "base/icd.h"
#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/registry.h"
#include "os/sys.h"
#include "store/wiring.h"

#include <string.h>

enum { DEEPEST_FOLDER = 3 };

static struct entry *add(struct diagnosis *diagnosis, int kind, const char *place, const char *name,
                         bool read)
{
    struct entry *entry = MEM_NEW(struct entry);
    *entry =
        (struct entry){kind, place, name, name, .read = read && diagnosis->loader.finds_drivers};
    LIST_EACH (const char, root, &diagnosis->roots)
        if (kind == ENTRY_FILE && path_within(fs_resolve(path_parent(place)), wiring_vendors(root)))
            entry->root = root;
    list_add(&diagnosis->entries, entry);
    return entry;
}

static void add_file(struct diagnosis *diagnosis, const char *path, bool read)
{
    const char *real = path_join(fs_resolve(path_parent(path)), path_name(path));
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        if (other->kind == ENTRY_FILE &&
            str_equal(real,
                      path_join(fs_resolve(path_parent(other->place)), path_name(other->place))))
            return;
    struct entry *entry = add(diagnosis, ENTRY_FILE, path, "", read);
    struct fs_view view = {0};
    entry->blocked = fs_blocked_part(path);
    if (entry->blocked || fs_kind_followed(path) != FS_FILE)
        return;
    fs_map(path, &view);
    struct icd_text text = icd_parse(view.data, view.size, diagnosis->loader.khronos);
    fs_unmap(&view);
    entry->written = text.written;
    entry->meant = text.meant;
    entry->flaw = text.flaw;
}

static void add_folder(struct diagnosis *diagnosis, const char *folder, bool read, int depth)
{
    const char *blocked = read ? fs_blocked_part(folder) : NULL;
    if (blocked)
        add(diagnosis, ENTRY_FILE, folder, "", true)->blocked = blocked;
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name), *lower = str_lower(name);
        if (str_ends(name, ".icd"))
            add_file(diagnosis, path, read);
        else if (fs_kind_followed(path) == FS_FOLDER && depth < DEEPEST_FOLDER)
            add_folder(diagnosis, path, read && diagnosis->loader.recursive, depth + 1);
        else if (str_ends(lower, ".icd") || str_ends(lower, ".icd.txt"))
            add_file(diagnosis, path, false);
    }
}

/* A value of OCL_ICD_VENDORS, in any of the forms that ocl-icd takes. */
static void add_place(struct diagnosis *diagnosis, const char *place, bool read)
{
    if (!place || !*place)
        return;
    if (fs_kind_followed(place) == FS_FOLDER || fs_blocked_part(place)) {
        add_folder(diagnosis, place, read, 0);
    } else if (str_ends(place, ".icd")) {
        const char *listed = path_join(
            diagnosis->loader.own_folder ? diagnosis->loader.own_folder : SYSTEM_VENDORS, place);
        add_file(diagnosis, !strchr(place, '/') && fs_kind(listed) ? listed : place, read);
    } else if (fs_kind_followed(place) == FS_FILE || strstr(path_name(place), ".so")) {
        LIST_EACH (const struct entry, other, &diagnosis->entries)
            if (other->kind == ENTRY_VARIABLE && str_equal(other->written, place))
                return;
        add(diagnosis, ENTRY_VARIABLE, "OCL_ICD_VENDORS", place, read);
    }
}

static void add_filenames(struct diagnosis *diagnosis)
{
    const struct loader *loader = &diagnosis->loader;
    struct strings names = str_split(proc_variable(&diagnosis->subject->env, "OCL_ICD_FILENAMES"),
                                     sys_target()->list_separator);
    LIST_EACH (const char, name, &names) {
        struct entry *entry = add(diagnosis, ENTRY_VARIABLE, "OCL_ICD_FILENAMES", name,
                                  loader->knows_filenames && !loader->elevated);
        /* The variable takes libraries, not .icd files, and has no quoting. */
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

static void add_registry(struct diagnosis *diagnosis)
{
    static const char *const ELSEWHERE[][2] = {
        {"HKCU\\SOFTWARE\\Khronos\\OpenCL\\Vendors", "it is in HKCU, and loaders read only HKLM"},
        {"HKLM\\SOFTWARE\\WOW6432Node\\Khronos\\OpenCL\\Vendors",
         "it is under WOW6432Node, which only 32-bit programs read"},
    };
    struct registry_value_list values = registry_values(VENDORS_KEY);
    bool reached = true;
    LIST_EACH (const struct registry_value, value, &values) {
        bool read = reached && registry_is_zero(value);
        add(diagnosis, ENTRY_REGISTRY, VENDORS_KEY, value->name, read)->flaw = registry_flaw(value);
        reached &= !registry_is_oversized(value);
    }
    for (size_t i = 0; i < COUNT(ELSEWHERE) && !diagnosis->healthy; i++) {
        values = registry_values(ELSEWHERE[i][0]);
        LIST_EACH (const struct registry_value, value, &values)
            add(diagnosis, ENTRY_REGISTRY, ELSEWHERE[i][0], value->name, false)->flaw =
                ELSEWHERE[i][1];
    }
}

/* Drivers that we wired by variables, which this environment may lack. */
static void add_our_own(struct diagnosis *diagnosis, const char *root)
{
    struct wiring wiring = {0};
    wiring_read(wiring_path(root), &wiring, &(struct err){0});
    LIST_EACH (const struct wired, driver, &wiring.drivers) {
        bool known = false;
        LIST_EACH (const struct entry, entry, &diagnosis->entries)
            known |= str_equal(str_replace(entry->meant, "\\", "/"), wired_exposed(driver));
        if (!known)
            add(diagnosis, ENTRY_UNKNOWN, wiring_path(root), wired_exposed(driver), false)->root =
                root;
    }
}

void diagnosis_collect_entries(struct diagnosis *diagnosis)
{
    const struct loader *loader = &diagnosis->loader;
    const struct strings *env = &diagnosis->subject->env;
    add_filenames(diagnosis);
    add_registry(diagnosis);
    add_place(diagnosis, loader->place, true);
    add_place(diagnosis, loader->extra_folder, true);
    if (sys_target()->registration == REGISTER_ICD_FILES) {
        struct strings listed = str_split(proc_variable(env, "OCL_ICD_VENDORS"), ":");
        LIST_EACH (const char, place, &listed)
            add_place(diagnosis, place, false);
        add_place(diagnosis, proc_variable(env, "OPENCL_VENDOR_PATH"), false);
        add_place(diagnosis, loader->own_folder, false);
        add_place(diagnosis, SYSTEM_VENDORS, false);
    }
    LIST_EACH (const char, root, &diagnosis->roots)
        add_our_own(diagnosis, root);
    LIST_EACH (const char, prefix, &diagnosis->subject->prefixes) {
        add_place(diagnosis, path_join(prefix, "etc/OpenCL/vendors"), false);
        add_place(diagnosis, path_join(prefix, "Library/etc/OpenCL/vendors"), false);
    }
}
