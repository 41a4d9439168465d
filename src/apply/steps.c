#include "apply/steps.h"

#include "apply/changes.h"
#include "apply/kernel_cache.h"
#include "apply/python.h"
#include "apply/registration.h"
#include "apply/repairs.h"
#include "apply/trees.h"
#include "ci/service.h"
#include "os/fs.h"
#include "plan/root_files.h"
#include "store/derive.h"

bool steps_find_tree(struct transaction *transaction, const struct tree *tree, struct err *e)
{
    const struct receipt *receipt = &tree->receipt;
    const char *id = release_id(&receipt->release);
    transaction->outdated = fs_kind(receipt_path(receipt->root, id)) == FS_MISSING ||
                            fs_kind_followed(receipt->tree) != FS_FOLDER;
    return !transaction->outdated ||
           err_set(e, ERR_DISK, "another command has just removed %s", id);
}

static bool sweep(const struct transaction *transaction, const struct step *step, struct err *e)
{
    /* In a sticky folder such as /tmp, another user may have created the root since we checked
     * it. */
    bool must_be_private = step->system && transaction->state.machine.target->unix_permissions;
    const char *unsafe = must_be_private ? fs_unsafe_part(step->store.root) : NULL;
    return unsafe ? err_set(e, ERR_DISK, "another user has just created %s", unsafe)
                  : store_sweep(&step->store, e);
}

static bool mark_job(const struct transaction *transaction, const char *marker)
{
    struct err e = {0};
    if (!writer_write_text((struct writer){0}, marker, "", &e))
        say_warning(transaction->events,
                    "cannot mark this job as running, so another job's cleanup may "
                    "remove its runtimes: %s",
                    e.message);
    return true;
}

static struct expectation_list expectations_of(const struct step *step, struct checker *checker)
{
    struct expectation_list expectations = {0};
    checker->imitating = (struct strings){0};
    LIST_EACH (const struct tree, tree, &step->trees) {
        list_add(&expectations, check_expect(&tree->receipt));
        if (tree->layer && tree->layer->profile)
            list_add(&checker->imitating, fs_resolve(receipt_library(&tree->receipt)));
    }
    return expectations;
}

static bool try_unwired(struct transaction *transaction, const struct step *step, struct err *e)
{
    struct root scratch = {.wiring = step->wiring};
    if (!fs_make_scratch(&scratch.path, e))
        return false;
    struct root_files files = root_files_for(
        &transaction->state, &(struct view){&scratch, .wiring = step->wiring}, &scratch);
    struct expectation_list expectations = expectations_of(step, &transaction->checker);
    transaction->checked = true;
    transaction->check_env = files.variables;
    bool ok =
        changes_apply((struct writer){0}, &files.changes, NULL, e) &&
        check_trial(&transaction->checker, &files.variables, &expectations, &transaction->check, e);
    fs_drop_scratch(scratch.path);
    transaction->trial = transaction->check;
    return ok;
}

static bool check(struct transaction *transaction, const struct step *step, struct err *e)
{
    struct expectation_list expectations = expectations_of(step, &transaction->checker);
    transaction->checked = true;
    transaction->check_env = step->variables;
    return check_confirm(&transaction->checker, &step->variables, &expectations,
                         &transaction->trial, &transaction->check, e);
}

static struct undo_entry *remember(struct undo_list *undo, const struct step *step)
{
    struct undo_entry *entry = MEM_NEW(struct undo_entry);
    entry->step = step;
    if (undo)
        list_add(undo, entry);
    return entry;
}

static bool wire(const struct step *step, struct undo_list *undo, struct err *e)
{
    if (changes_apply(step->store.writer, &step->changes,
                      undo ? &remember(undo, step)->reversal : NULL, e))
        return true;
    return step->system && !e->fix &&
           err_fix(e, "run it as root with a writable /etc; an install can also use --scope job");
}

static bool repair(const struct step *step, struct undo_list *undo, struct err *e)
{
    struct repair_record_list before;
    if (!repairs_read(step->store.root, &before, e))
        return false;
    remember(undo, step)->repairs_before = before.count;
    LIST_EACH (const struct repair, each, &step->repairs)
        if (!repairs_make(&step->store, step->may_sudo, each, e))
            return false;
    return true;
}

/* Takes a shared lock on the tree. It may have to wait for an uninstall, so check afterwards that
 * the tree is still there. */
static bool lease(struct transaction *transaction, const struct tree *tree, struct err *e)
{
    bool leased = lock_take(tree->receipt.tree, LOCK_MODE_SHARED, true, e);
    if (!steps_find_tree(transaction, tree, e)) {
        lock_release(tree->receipt.tree);
        return false;
    }
    /* If the lock failed although we can read the tree, the tree was gone for a moment. Plan
     * again. */
    transaction->outdated = !leased && !fs_blocked_part(tree->receipt.tree);
    if (leased)
        str_list_once(&transaction->leases, tree->receipt.tree);
    return !transaction->outdated;
}

bool steps_apply(struct transaction *transaction, const struct step *step, struct undo_list *undo,
                 struct err *e)
{
    switch (step->kind) {
    case STEP_SWEEP:
        return sweep(transaction, step, e);
    case STEP_END_DEAD_RUNS:
        return registration_end_dead(&transaction->state, e);
    case STEP_MARK_JOB:
        return mark_job(transaction, step->path);
    case STEP_UNPACK:
        return trees_unpack(transaction->fetcher, &step->store, step->tree, e);
    case STEP_DERIVE:
        return derive_files(step->store.writer, &step->tree->receipt, step->tree->receipt.tree, e);
    case STEP_ADOPT:
        return trees_adopt(&step->store, step->tree, e);
    case STEP_TRY:
        return try_unwired(transaction, step, e);
    case STEP_WIRE:
        return wire(step, undo, e);
    case STEP_REPAIR:
        return repair(step, undo, e);
    case STEP_CHECK:
        return check(transaction, step, e);
    case STEP_EXPORT:
        return ci_export(&step->variables, &transaction->ci_commands, e);
    case STEP_UNDO_REPAIRS:
        return repairs_undo(&step->store, step->may_sudo, 0, e);
    case STEP_REMOVE_TREE:
        return store_remove(&step->store, step->path, e);
    case STEP_LEASE:
        return lease(transaction, step->tree, e);
    case STEP_REGISTER:
        return registration_begin(&transaction->state, &step->wiring, transaction->events, e);
    case STEP_DOWNLOAD:
        return trees_download(transaction->fetcher, &step->tree->offer, step->path, e);
    case STEP_SAVE:
        return changes_save(step->path, step->text, e);
    case STEP_GET_PYTHON:
        return python_get(step->interpreter, e);
    case STEP_BUILD_PYTHON:
        return python_build(step->python, transaction->events, e);
    case STEP_OPEN_KERNELS:
        kernel_cache_open(step->path, transaction->events);
        return true;
    case STEP_DROP_ENTRIES:
        LIST_EACH (const char, folder, &step->folders)
            if (!fs_remove_tree(folder, e))
                return false;
        break;
    }
    return true;
}

static bool undo_one(const struct undo_entry *entry, struct err *e)
{
    const struct step *step = entry->step;
    if (step->kind == STEP_REPAIR)
        return repairs_undo(&step->store, step->may_sudo, entry->repairs_before, e);
    for (size_t i = entry->reversal.count; i--;)
        if (!change_apply(step->store.writer, entry->reversal.items[i], e))
            return false;
    return true;
}

void steps_undo(struct transaction *transaction, const struct undo_list *undo)
{
    for (size_t i = undo->count; i--;) {
        struct err e = {0};
        if (!undo_one(undo->items[i], &e))
            say_warning(transaction->events, "could not undo the wiring: %s", e.message);
    }
}
