#include "apply/locks.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"

#include <string.h>

/* An uninstall that holds a root's lock may remove the root. */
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

/* On Windows the machine's record lies in a root, which then always counts as the system's lock. */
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
        /* It is missing or closed to us. A step that has to write there will say so. */
        break;
    }
    list_add(&transaction->held, claim);
    return true;
}

/* Gives the first claim that it would have to wait for. */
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
    /* The wait may be for a long download, so it holds up nobody else meanwhile. */
    say_step(transaction->events, "Waiting for another ocl-setup that is using %s",
             blocked->folder);
    locks_release(transaction);
    if (!take(transaction, blocked, true, e))
        return false;
    if (blocked != sorted.items[0])
        locks_release(transaction);
    return take_each(transaction, &sorted, true, &blocked, e);
}
