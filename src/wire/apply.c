#include "wire/apply.h"

#include "os/registry.h"

static bool apply(struct writer writer, const struct change *change, struct err *e)
{
    switch (change->kind) {
    case CHANGE_WRITE:
        return writer_write_text(writer, change->path, change->content, e);
    case CHANGE_LINK:
        return writer_link(writer, change->path, change->content, e);
    case CHANGE_REMOVE:
        return writer_remove(writer, change->path, e);
    case CHANGE_REMOVE_IF_EMPTY:
        return writer_remove_if_empty(writer, change->path, e);
    case CHANGE_COPY:
        return writer_copy(writer, change->content, change->path, e);
    case CHANGE_REGISTER:
        return registry_set(
            change->path, &(struct registry_value){change->content, "REG_DWORD", REGISTRY_ZERO}, e);
    case CHANGE_UNREGISTER:
        return registry_remove(change->path, change->content, e);
    case CHANGE_REMOVE_KEY_IF_EMPTY:
        registry_remove_if_empty(change->path);
        return true;
    case CHANGE_LDCONFIG:
        return writer_refresh_libraries(writer, e);
    }
    return true;
}

static bool tidy(struct writer writer, const struct change *change, struct err *e)
{
    bool is_file = change->kind == CHANGE_WRITE || change->kind == CHANGE_LINK ||
                   change->kind == CHANGE_COPY || change->kind == CHANGE_REMOVE;
    return !is_file || writer_tidy(writer, change->path, e);
}

bool wire_apply(struct writer writer, const struct change_list *changes, struct err *e)
{
    LIST_EACH (const struct change, change, changes)
        if (!tidy(writer, change, e) || !apply(writer, change, e))
            return false;
    return true;
}
