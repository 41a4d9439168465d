#include "wire/apply.h"

static bool apply(struct actor actor, const struct change *change, struct err *e)
{
    switch (change->kind) {
    case CHANGE_WRITE:
        return actor_write_text(actor, change->path, change->content, e);
    case CHANGE_LINK:
        return actor_link(actor, change->path, change->content, e);
    case CHANGE_REMOVE:
        return actor_remove(actor, change->path, e);
    case CHANGE_REMOVE_IF_EMPTY:
        return actor_remove_if_empty(actor, change->path, e);
    case CHANGE_LDCONFIG:
        return actor_refresh_libraries(actor, e);
    }
    return true;
}

bool wire_apply(struct actor actor, const struct list *changes, struct err *e)
{
    LIST_EACH (const struct change, change, changes)
        if (!apply(actor, change, e))
            return false;
    return true;
}
