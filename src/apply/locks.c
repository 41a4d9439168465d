#include "apply/locks.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"

#include <string.h>

/* We retry because an uninstall may remove the folder while we wait for its lock. */
enum { MOST_TRIES = 5 };

bool locks_are_held(const struct transaction *transaction, const struct claim_list *claims)
{
    LIST_EACH (const struct claim, claim, claims) {
        bool held = false;
        LIST_EACH (const struct claim, own, &transaction->held)
            held |= str_equal(own->folder, claim->folder) && own->mode >= claim->mode;
        if (!held)
            return false;
    }
    return true;
}

void locks_release(struct transaction *transaction)
{
    LIST_EACH (const struct claim, claim, &transaction->held)
        lock_release(claim->folder);
    transaction->held = (struct claim_list){0};
}

/* On Windows the machine's record is inside a root. A claim on that root then always sorts as
 * CLAIM_SYSTEM, so that the order of locks is the same for every command. */
static enum claim_kind rank(const struct claim *claim)
{
    return str_equal(claim->folder, fs_resolve(path_parent(sys_place(PLACE_SYSTEM_RECORD))))
               ? CLAIM_SYSTEM
               : claim->kind;
}

static int in_lock_order(const void *a, const void *b)
{
    const struct claim *x = *(const struct claim *const *)a, *y = *(const struct claim *const *)b;
    return rank(x) != rank(y) ? (int)rank(x) - (int)rank(y) : strcmp(x->folder, y->folder);
}

/* Gives false and ERR_NONE if the lock is held elsewhere. */
static bool take(struct transaction *transaction, const struct claim *claim, bool wait,
                 struct err *e)
{
    bool create = claim->create && !transaction->dry_run;
    for (int tries = 1;; tries++) {
        bool made = !create || writer_make_folders(claim->writer, claim->folder, e);
        if (made && lock_take(claim->folder, claim->mode, wait, e))
            break;
        if (!made || !e->kind || !interrupt_absent(e) || (create && tries == MOST_TRIES))
            return false;
        if (create)
            continue;
        if (claim->kind == CLAIM_FOLDER && !claim->create &&
            fs_kind_followed(claim->folder) != FS_FOLDER)
            return true;
        /* The folder is missing or closed to us, so go on without the lock. A step that has to
         * write there will report it. */
        break;
    }
    list_add(&transaction->held, claim);
    return true;
}

/* Takes the claims in order. Stops at the first that another process holds, and sets `blocked` to
 * it. */
static bool take_each(struct transaction *transaction, const struct claim_list *claims, bool wait,
                      const struct claim **blocked, struct err *e)
{
    *blocked = NULL;
    LIST_EACH (const struct claim, claim, claims) {
        if (take(transaction, claim, wait && claim->kind != CLAIM_TREE, e))
            continue;
        if (e->kind)
            return false;
        if (claim->kind != CLAIM_TREE) {
            *blocked = claim;
            break;
        }
        str_list_once(&transaction->state.busy_trees, claim->folder);
    }
    return true;
}

bool locks_take(struct transaction *transaction, const struct claim_list *claims, struct err *e)
{
    struct claim_list sorted = {0};
    const struct claim *blocked = NULL;
    list_extend(&sorted, claims);
    list_sort(&sorted, in_lock_order);
    if (!take_each(transaction, &sorted, false, &blocked, e))
        return false;
    if (!blocked)
        return true;
    /* The wait may last for a long download, so release our locks first, to hold up nobody else. */
    say_step(transaction->events, "Waiting for another ocl-setup that is using %s",
             blocked->folder);
    locks_release(transaction);
    if (!take(transaction, blocked, true, e))
        return false;
    if (blocked != sorted.items[0])
        locks_release(transaction);
    return take_each(transaction, &sorted, true, &blocked, e);
}
