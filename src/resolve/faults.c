#include "resolve/faults.h"

#include "base/text.h"
#include "os/fs.h"
#include "store/derive.h"

bool faults_find(const struct runtime *runtime, const struct release *release, const char *whose,
                 struct err *e)
{
    const char *faults = catalog_faults(runtime, release);
    if (faults)
        err_set(e, ERR_INTEGRITY, "%s %s %s is known to compute wrongly (%s)", whose,
                release->runtime, release->version, faults);
    return faults;
}

/* Renames a faulty release, so that it does not replace the sound tree of that version, which may
 * be wired. */
static struct release *set_apart(const struct release *release)
{
    struct release *apart = MEM_COPY(release);
    apart->version = str_format("%s.faulty", release->version);
    if (release->for_old_hosts)
        apart->for_old_hosts = set_apart(release->for_old_hosts);
    return apart;
}

bool faults_vet_lock(const struct resolver *resolver, struct request *request, struct err *e)
{
    struct release_list candidates = catalog_candidates(request, resolver->target);
    LIST_EACH (const struct release, release, &candidates) {
        if (!faults_find(request->runtime, release, "the locked", e))
            continue;
        if (!resolver->sources->rebuilds_faults)
            return err_fix(e, "make the lock again, as with `ocl-setup lock %s@%s`",
                           release->runtime, release->version);
        say_warning(resolver->events, "%s", e->message);
        struct runtime *runtime = MEM_COPY(request->runtime);
        runtime->unlocked = NULL; /* so that the catalogue's corrections no longer apply */
        runtime->releases = (struct release_list){0};
        list_add(&runtime->releases, set_apart(release));
        *request = (struct request){.runtime = runtime};
        break;
    }
    return true;
}

static bool must_be_replaced(const struct wired *driver, struct err *e)
{
    struct receipt receipt;
    if (driver->simulator && fs_kind_followed(driver->simulator) != FS_FILE) {
        err_set(e, ERR_INTEGRITY, "the simulator that --sanitize needs on %s is gone (%s)",
                driver->runtime, driver->simulator);
        return true;
    }
    if (!driver->traits ||
        !receipt_read(driver->root, wired_id(driver), &receipt, &(struct err){0}))
        return false;
    if (faults_find(driver->traits, &receipt.release, "the installed", e))
        return true;
    if (!derive_is_outdated(&receipt))
        return false;
    err_set(e, ERR_INTEGRITY, "the installed %s %s lacks a fix that this ocl-setup has",
            driver->runtime, driver->version);
    return true;
}

bool faults_vet_wiring(const struct state *state, const struct strings *replaced, struct err *e)
{
    const struct view view = view_in_use(state);
    struct strings causes = {0}, words = {0};
    const char *root = "", *sanitize = "";
    LIST_EACH (const struct wired, driver, &view.wiring.drivers) {
        struct err cause = {0};
        if (str_listed(replaced, driver->runtime) || !must_be_replaced(driver, &cause))
            continue;
        list_add(&causes, cause.message);
        list_add(&words, str_format("%s@%s", driver->runtime, driver->version));
        if (driver->sanitizes)
            sanitize = " --sanitize";
        if (state->named_root)
            root = str_format(" --root %s", text_shell_word(state->named_root));
    }
    if (!causes.count)
        return true;
    err_set(e, ERR_INTEGRITY, "%s", str_join(&causes, "; "));
    return err_fix(e, "replace it with `ocl-setup install %s%s%s`, or remove it with `uninstall`",
                   str_join(&words, " "), sanitize, root);
}

bool faults_vet_in_use(const struct state *state, struct err *e)
{
    bool in_run =
        machine_variable(&state->machine, "OCL_ICD_VENDORS") && !state->machine.vendors_value;
    return in_run || faults_vet_wiring(state, &(struct strings){0}, e);
}
