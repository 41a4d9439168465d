#include "base/path.h"
#include "doctor/experiment.h"
#include "doctor/rules.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/sys.h"
#include "store/store.h"

#include <string.h>

/* Describes the failure, and sets `start` to a variation that repeats it. NULL if nothing
 * failed. */
static const char *failure_of(const struct diagnosis *diagnosis, const struct entry *entry,
                              struct variation *start)
{
    const struct stack *stack = first_failed_stack(diagnosis);
    const struct outcome *failure = &diagnosis->all.failure;
    *start = experiment_start(diagnosis, entry);
    if (entry) {
        const struct trial *own = entry_own_trial(entry);
        bool is_idle_gpu =
            !own->failure.fault && !entry->faults.count && !entry_runtime(diagnosis, entry);
        return own->passed || is_idle_gpu ? NULL : advice_observed(entry, own);
    }
    if (!diagnosis->healthy)
        return failure->fault ? failure->message : "no device works";
    *start = (struct variation){.stack = stack};
    return stack ? advice_stack(stack) : NULL;
}

bool rule_limit(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct variation start;
    const char *observed = failure_of(diagnosis, finding->entry, &start);
    struct strings names = observed ? experiment_conditions(diagnosis, start) : (struct strings){0};
    if (start.stack)
        finding->severity = SEVERITY_ERROR;
    finding->tested = true;
    return found_conditions(finding, &names, observed);
}

/* No experiment can lift a hard limit. So blame one only if it is known to break some runtime, and
 * no variable explains the failure. */
bool rule_hard_limit(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct variation start;
    const char *observed = failure_of(diagnosis, finding->entry, &start);
    struct condition_list conditions = conditions_of_caller();
    struct strings names = {0};
    LIST_EACH (const struct condition, condition, &conditions)
        if (observed && condition->tight && !condition->can_reset)
            list_add(&names, condition->name);
    if (start.stack)
        finding->severity = SEVERITY_ERROR;
    return names.count &&
           !(finding->entry && experiment_driver_variables(diagnosis, finding->entry).count) &&
           found_conditions(finding, &names, observed);
}

struct finding_list doctor_without_probe(struct diagnosis *diagnosis, const struct err *failure)
{
    const struct subject *subject = diagnosis->subject;
    struct finding_list findings = {0};
    struct finding *finding = MEM_NEW(struct finding);
    struct strings names = {0};
    *finding = (struct finding){"resource-limit", .link = AT_PROGRAM, .any_runtime = true};
    struct condition_list conditions = conditions_of_caller();
    LIST_EACH (const struct condition, condition, &conditions)
        if (strstr(failure->message, condition->title))
            list_add(&names, condition->name);
    if (subject->loader)
        diagnosis->loader = loader_describe(subject->loader, &subject->env);
    if (found_conditions(finding, &names,
                         "the check cannot write its own program, and a runtime may fail to write "
                         "its kernels\n" UNTESTED))
        list_add(&findings, finding);
    return findings;
}

bool rule_noexec(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    (void)diagnosis;
    LIST_EACH (const char, file, &entry->files) {
        const char *mount = entry_own_trial(entry)->passed ? NULL : fs_noexec_mount(file);
        if (mount)
            return found(finding, mount, "%s is mounted noexec, so no program can load %s", mount,
                         file) &&
                   fixed_by(finding,
                            "install on another file system, with `--root DIR`; or run `sudo mount "
                            "-o remount,exec %s`",
                            advice_word(mount));
    }
    return false;
}

/* The first file of one of our trees that is not as it was unpacked, or NULL. */
static const char *changed_file(const struct diagnosis *diagnosis, const struct entry *entry,
                                bool rehash)
{
    LIST_EACH (const char, root, &diagnosis->roots) {
        struct strings ids =
            entry_own_trial(entry)->passed ? (struct strings){0} : receipt_ids(root);
        LIST_EACH (const char, id, &ids) {
            struct receipt receipt;
            if (!receipt_read(root, id, &receipt, &(struct err){0}) ||
                !path_within(fs_resolve(entry->library), fs_resolve(receipt.tree)))
                continue;
            const char *file = store_damage(&receipt, rehash);
            return file && receipt_find_unpacked(&receipt, file) ? path_join(receipt.tree, file)
                                                                 : NULL;
        }
    }
    return NULL;
}

static bool report_file(const struct diagnosis *diagnosis, struct finding *finding,
                        const char *file, const char *state)
{
    const struct entry *entry = finding->entry;
    return found(finding, file, "%s %s, and %s", sys_native_path(file), state,
                 advice_observed(entry, entry_own_trial(entry))) &&
           fixed_by(finding, "%s", advice_reinstall(diagnosis, entry));
}

bool rule_tree_damaged(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *file = changed_file(diagnosis, finding->entry, true);
    return file && fs_kind(file) != FS_MISSING &&
           report_file(diagnosis, finding, file, "is not as it was installed");
}

/* This rule comes late, since other rules can say what a missing library or linker is needed
 * for. */
bool rule_tree_incomplete(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *file = changed_file(diagnosis, finding->entry, false);
    return file && report_file(diagnosis, finding, file, "is missing");
}
