#include "wire/apply.h"

#include "os/registry.h"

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
    case CHANGE_COPY:
        return actor_copy(actor, change->content, change->path, e);
    case CHANGE_REGISTER:
        return registry_set(
            change->path, &(struct registry_value){change->content, "REG_DWORD", REGISTRY_ZERO}, e);
    case CHANGE_UNREGISTER:
        return registry_remove(change->path, change->content, e);
    case CHANGE_REMOVE_KEY_IF_EMPTY:
        registry_remove_if_empty(change->path);
        return true;
    case CHANGE_LDCONFIG:
        return actor_refresh_libraries(actor, e);
    }
    return true;
}

static bool tidy(struct actor actor, const struct change *change, struct err *e)
{
    bool is_file = change->kind == CHANGE_WRITE || change->kind == CHANGE_LINK ||
                   change->kind == CHANGE_COPY || change->kind == CHANGE_REMOVE;
    return !is_file || actor_tidy(actor, change->path, e);
}

bool wire_apply(struct actor actor, const struct list *changes, struct err *e)
{
    LIST_EACH (const struct change, change, changes)
        if (!tidy(actor, change, e) || !apply(actor, change, e))
            return false;
    return true;
}
