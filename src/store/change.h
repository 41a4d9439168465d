/* One change to a file or a registry value, as data. apply/changes.c makes it. */
#ifndef STORE_CHANGE_H
#define STORE_CHANGE_H

#include "os/registry.h"

enum change_kind {
    CHANGE_WRITE,
    CHANGE_LINK,
    CHANGE_COPY,
    CHANGE_RENAME,
    CHANGE_SET_MODE,
    CHANGE_REMOVE,
    CHANGE_REMOVE_IF_EMPTY,
    CHANGE_LDCONFIG,
    CHANGE_REGISTER,
    CHANGE_UNREGISTER,
    CHANGE_REMOVE_KEY_IF_EMPTY,
};

struct change {
    enum change_kind kind;
    const char *path; /* or a registry key */
    /* A file's text; the source of a link, copy or rename; or a registry value's name. */
    const char *content;
    size_t size;                        /* the size of `content` if it is binary; 0 for text */
    unsigned mode;                      /* the mode to set; for a copy, 0 keeps the default */
    const struct registry_value *value; /* the value to register; NULL for a DWORD 0 */
    bool record;                        /* our own bookkeeping, which is not shown to the user */
    bool in_effect;                     /* the state shows that it would change nothing */
};
LIST_TYPE(change_list, const struct change);

static inline struct change *change_add(struct change_list *changes, enum change_kind kind,
                                        const char *path, const char *content)
{
    struct change *change = MEM_NEW(struct change);
    *change = (struct change){kind, path, .content = content};
    list_add(changes, change);
    return change;
}

#endif
