#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "host/drivers.h"
#include "host/job.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/registry.h"
#include "os/sys.h"
#include "store/wiring.h"

#include <string.h>

static bool rewrite(const struct diagnosis *diagnosis, struct finding *finding, const char *library)
{
    const struct entry *entry = finding->entry;
    if (entry->kind != ENTRY_FILE || !entry->read || entry->root) {
        finding->remedy = (struct remedy){REMEDY_REGISTER, .value = library};
        return fixed_by(finding, "%s", advice_register(diagnosis, library));
    }
    finding->remedy = (struct remedy){REMEDY_REWRITE, entry->place, library};
    return fixed_by(finding, "echo %s | %s", advice_word(library),
                    advice_as_admin(str_format("tee %s", advice_word(entry->place)), entry->place));
}

bool rule_unreadable(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const char *path = entry->blocked;
    /* Root reads anything, but the job's other users do not. */
    bool for_others = !path && entry->read && entry->kind == ENTRY_FILE && sys_is_root() &&
                      path_within(entry->place, SYSTEM_VENDORS) &&
                      fs_kind_followed(entry->place) == FS_FILE && !(fs_mode(entry->place) & 04);
    if (for_others && diagnosis->healthy)
        path = entry->place;
    if (!path)
        return false;
    /* --fix does not change the permissions of anything else, such as a home folder. */
    if (path_within(path, entry->place) || str_equal(path, path_parent(entry->place)) ||
        path_within(path, path_parent(SYSTEM_VENDORS)))
        finding->remedy = (struct remedy){REMEDY_OPEN_UP, .path = path};
    return found(finding, path, "%s has mode %03o, so %s cannot read %s", sys_native_path(path),
                 fs_mode(path), for_others ? "other users" : "this user",
                 *entry->meant && !for_others    ? entry->meant
                 : str_equal(path, entry->place) ? "it"
                                                 : entry->place) &&
           fixed_by(finding, "%s",
                    advice_as_admin(str_format("chmod a+rX %s", advice_word(path)), path));
}

bool rule_bad_bytes(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    if (!entry->flaw || entry->kind == ENTRY_REGISTRY || entry_is_listed(entry))
        return false;
    (void)found(finding, entry->place,
                "%s holds %s; the loader reads every byte as part of the library's name",
                sys_native_path(entry->place), entry->flaw);
    const char *library = entry->library ? entry->meant : entry->nearby;
    if (!library)
        return fixed_by(finding, "write the driver's path in it" OR "run `ocl-setup install`");
    rewrite(diagnosis, finding, library);
    return entry->kind == ENTRY_FILE || fixed_by(finding, "%s", advice_set(entry->place, library));
}

static const char *first_oversized(void)
{
    struct registry_value_list values = registry_values(VENDORS_KEY);
    LIST_EACH (const struct registry_value, value, &values)
        if (registry_is_oversized(value))
            return value->name;
    return NULL;
}

bool rule_registry_value(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    if (entry->kind != ENTRY_REGISTRY || !entry->library || entry_is_listed(entry) ||
        (entry->faults.count && !entry->read))
        return false;
    const char *oversized = first_oversized();
    if (!entry->flaw)
        return !entry->read && oversized &&
               found(finding, oversized,
                     "the loader stops reading %s at the value '%s', which is not a DWORD, so it "
                     "does not list %s",
                     VENDORS_KEY, oversized, entry->written) &&
               fixed_by(finding, "reg delete %s /v %s /f", VENDORS_KEY, advice_word(oversized));
    finding->remedy = (struct remedy){REMEDY_REGISTER, .value = entry->library};
    finding->subject = entry->written;
    finding->cause = str_format("the value '%s' in %s does not work: %s", entry->written,
                                entry->place, entry->flaw);
    return fixed_by(finding, "%s", advice_register(diagnosis, entry->library));
}

bool rule_dangling(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    if (entry->library || (!entry->read && !entry->nearby && entry->kind != ENTRY_UNKNOWN))
        return false;
    const char *target = entry->kind == ENTRY_FILE ? fs_link_target(entry->place) : NULL;
    const char *place = sys_native_path(entry->place);
    const char *subject =
        entry->kind == ENTRY_FILE || entry->kind == ENTRY_VARIABLE ? entry->place : entry->meant;
    if (!*entry->meant)
        return found(finding, subject, "%s is %s", place,
                     target ? str_format("a link to %s, which does not exist", target)
                            : "not a file") &&
               fixed_by(finding, "%s", advice_reinstall(diagnosis, entry));
    (void)found(finding, subject, "%s names %s, which %s%s", place, entry->meant,
                strpbrk(entry->meant, "/\\") ? "does not exist" : "is not on the library path",
                entry->nearby ? str_format("; the library is at %s", sys_native_path(entry->nearby))
                              : "");
    if (!entry->nearby)
        return fixed_by(finding, "%s", advice_reinstall(diagnosis, entry));
    rewrite(diagnosis, finding, entry->nearby);
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        if (entry_is_listed(other) && str_listed(&other->files, fs_resolve(entry->nearby))) {
            finding->remedy.kind = REMEDY_NONE; /* it would be listed twice */
            return fixed_by(finding, "remove that entry; %s registers the library already",
                            sys_native_path(other->place));
        }
    return true;
}

bool rule_duplicate(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    finding->severity = SEVERITY_WARNING;
    if (diagnosis->loader.khronos || !entry->read || !entry->library || entry->flaw)
        return false;
    LIST_EACH (const struct entry, other, &diagnosis->entries) {
        if (other == entry)
            break;
        if (other->read && other->library && !other->flaw &&
            str_equal(fs_resolve(other->library), fs_resolve(entry->library)))
            return found(finding, entry->place, "%s and %s both name %s, so ocl-icd lists it twice",
                         other->place, entry->place, entry->library) &&
                   fixed_by(finding, "%s",
                            advice_as_admin(str_format("rm %s", advice_word(entry->place)),
                                            entry->place));
    }
    return false;
}

/* A driver that exists, and that the loader neither reads here nor gets some other way. */
static bool is_hidden(const struct diagnosis *diagnosis, const struct entry *entry)
{
    if (entry->read || !entry->library || entry->kind == ENTRY_REGISTRY || entry_is_listed(entry))
        return false;
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        if (other->read && other->library &&
            str_equal(fs_resolve(other->library), fs_resolve(entry->library)))
            return false;
    return true;
}

static bool register_it(const struct diagnosis *diagnosis, struct finding *finding)
{
    finding->remedy = (struct remedy){REMEDY_REGISTER, .value = finding->entry->library};
    return fixed_by(finding, "%s", advice_register(diagnosis, finding->entry->library));
}

static bool fixed_by_folder(struct finding *finding, const char *folder)
{
    return fixed_by_variables(
        finding, str_split(str_format("OCL_ICD_VENDORS=%s", host_vendors_value(folder)), ""),
        false);
}

bool rule_elevated(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    return diagnosis->loader.elevated && is_hidden(diagnosis, entry) &&
           (entry->kind == ENTRY_VARIABLE || entry->root) &&
           found(
               finding, "OCL_ICD_FILENAMES",
               "this process has high integrity, so the loader ignores OCL_ICD_FILENAMES; %s needs "
               "a DWORD 0 in %s",
               sys_native_path(entry->library), VENDORS_KEY) &&
           register_it(diagnosis, finding);
}

bool rule_dialect(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct loader *loader = &diagnosis->loader;
    const char *vendors = sys_target()->registration == REGISTER_REGISTRY
                              ? NULL
                              : proc_variable(&diagnosis->subject->env, "OCL_ICD_VENDORS");
    const char *name = "OCL_ICD_VENDORS", *does = NULL;
    if (!is_hidden(diagnosis, entry))
        return false;
    if (str_equal(entry->place, "OCL_ICD_FILENAMES")) {
        name = entry->place;
        does = "has never supported that variable";
    } else if (vendors && !loader->knows_vendors && path_within(entry->place, vendors)) {
        does = "is too old to know that variable";
    } else if (vendors && !loader->place && fs_kind_followed(vendors) == FS_FOLDER) {
        does = "needs a slash at its end";
    } else if (vendors && !loader->place) {
        does =
            *vendors ? "takes only a folder there, not a file" : "reads no folder when it is empty";
    } else if (vendors && strchr(vendors, ':') && fs_kind(vendors) == FS_MISSING) {
        does = "takes one folder there, not a list";
    } else if (loader->khronos &&
               (vendors = proc_variable(&diagnosis->subject->env, "OPENCL_VENDOR_PATH")) &&
               path_within(entry->place, vendors)) {
        name = "OPENCL_VENDOR_PATH";
        does = "does not know that variable";
    }
    if (!does)
        return false;
    (void)found(finding, name, "%s is '%s', and %s %s; so it misses %s", name,
                proc_variable(&diagnosis->subject->env, name), advice_loader(diagnosis), does,
                sys_native_path(entry->library));
    register_it(diagnosis, finding);
    if (!str_equal(name, "OCL_ICD_FILENAMES") && entry->kind == ENTRY_FILE && loader->knows_vendors)
        return fixed_by_folder(finding, path_parent(entry->place));
    return true;
}

bool rule_not_inherited(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const char *variable = sys_target()->drivers_variable;
    if (entry->kind == ENTRY_UNKNOWN && entry->root && is_hidden(diagnosis, entry)) {
        if (diagnosis->healthy)
            finding->severity = SEVERITY_NOTE;
        finding->remedy = (struct remedy){REMEDY_REFRESH, .path = entry->root};
        finding->tested = !diagnosis->healthy &&
                          experiment_confirms(
                              diagnosis, &(struct variation){.registered = entry->library}, entry);
        return found(finding, variable,
                     "%s is wired only by %s, which this environment lacks or has changed%s; "
                     "`ocl-setup install --scope system` needs no variable",
                     sys_native_path(entry->library), variable,
                     sys_env("SUDO_USER") ? ", since sudo drops it" : "") &&
               fixed_by(finding, "give this shell the variables: %s",
                        host_eval_command(entry->root));
    }
    if (!diagnosis->healthy || !entry->read || !entry->together.passed ||
        (entry->kind != ENTRY_VARIABLE && !diagnosis->loader.chosen_by))
        return false;
    /* Say nothing if the loader would find some driver without the variables. */
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        if (other->library && (other->kind == ENTRY_REGISTRY
                                   ? other->read
                                   : other->kind == ENTRY_FILE && diagnosis->loader.own_folder &&
                                         path_within(other->place, diagnosis->loader.own_folder)))
            return false;
    variable = entry->kind == ENTRY_VARIABLE ? entry->place : diagnosis->loader.chosen_by;
    finding->severity = SEVERITY_NOTE;
    return found(finding, variable, "every device depends on %s, which sudo and tox drop",
                 variable) &&
           fixed_by(finding, "if you use those, run `ocl-setup install --scope system`");
}

bool rule_bad_name(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    return is_hidden(diagnosis, entry) && entry->kind == ENTRY_FILE &&
           !str_ends(entry->place, ".icd") &&
           found(finding, entry->place, "loaders skip %s, since its name does not end in \".icd\"",
                 entry->place) &&
           register_it(diagnosis, finding);
}

/* The root whose merged folder the loader reads, or NULL. */
static const char *merging_root(const struct diagnosis *diagnosis)
{
    LIST_EACH (const char, root, &diagnosis->roots)
        if (diagnosis->loader.place &&
            str_equal(fs_resolve(diagnosis->loader.place), wiring_vendors(root)))
            return root;
    return NULL;
}

/* Whether the merged folder hides the entry only because it is out of date. */
static bool is_newer_than_merge(const char *root, const struct entry *entry)
{
    struct wiring wiring = {0};
    wiring_read(wiring_path(root), &wiring, &(struct err){0});
    struct strings places = wiring.earlier ? str_split(wiring.earlier, "") : host_default_vendors();
    const char *name = path_name(entry->place);
    LIST_EACH (const struct wired, driver, &wiring.drivers)
        if (str_equal(name, icd_file_name(driver->runtime)))
            return false;
    return !wiring.only && str_listed(&places, path_parent(entry->place));
}

bool rule_other_folder(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct loader *loader = &diagnosis->loader;
    if (!is_hidden(diagnosis, entry))
        return false;
    const char *root = merging_root(diagnosis),
               *folder = sys_native_path(path_parent(entry->place));
    const char *reads = sys_target()->registration == REGISTER_REGISTRY ? "the registry"
                        : loader->place                                 ? loader->place
                                                                        : "no folder";
    (void)found(finding, entry->place, "%s reads %s%s, and %s is registered in %s",
                advice_loader(diagnosis), reads,
                loader->chosen_by ? str_format(", as %s tells it", loader->chosen_by) : "",
                sys_native_path(entry->library), folder);
    if (root && is_newer_than_merge(root, entry)) {
        finding->remedy = (struct remedy){REMEDY_REFRESH, .path = root};
        finding->cause =
            str_format("%s. The folder that it reads was merged before that driver was installed",
                       finding->cause);
        return fixed_by(finding, "%s", host_eval_command(root));
    }
    register_it(diagnosis, finding);
    if (diagnosis->healthy) { /* the user may have hidden it on purpose */
        finding->severity = SEVERITY_NOTE;
        finding->remedy.kind = REMEDY_NONE;
    }
    return sys_target()->registration == REGISTER_REGISTRY || !loader->knows_vendors ||
           fixed_by_folder(finding, folder);
}
