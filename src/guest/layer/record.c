#include "guest/layer/record.h"

#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SUBJECT = 2000, LONGEST_MESSAGE = 8000, LONGEST_PLACE = 6000, NAMES_TO_TRY = 4 };

struct known {
    struct node node;
    struct record_entry *entry;
};

/* All of these but `is_kept` are under LOCK_RECORD. */
static struct table entries;
static char *file;
static size_t used;
static unsigned long owner; /* the process that made `file`; a forked child starts its own */
static atomic_bool is_kept;

static void start_file(void)
{
    struct text path = {0};
    file = NULL;
    used = 0;
    owner = system_process();
    /* Try several names, since processes in different containers can have the same id. */
    for (unsigned i = 0; settings.record && !file && i < NAMES_TO_TRY; i++) {
        path.size = 0;
        text_add(&path, "%s/%lu-%.0f-%zu-%u" RECORD_SUFFIX, settings.record, owner,
                 system_seconds() * 1e6, entries.count, i);
        file = system_map_new_file(path.data, RECORD_FILE_SIZE, settings.is_private);
    }
    free(path.data);
    is_kept = file;
    if (!file)
        file = zeroed(RECORD_FILE_SIZE);
}

static struct record_entry *add(struct record_entry head, const char *subject, const char *message,
                                const char *place)
{
    size_t subject_size = strnlen(subject, LONGEST_SUBJECT),
           message_size = strnlen(message, LONGEST_MESSAGE),
           place_size = strnlen(place, LONGEST_PLACE);
    size_t size = (sizeof head + subject_size + message_size + place_size + 3 + 7) / 8 * 8;
    if (!file || used + size > RECORD_FILE_SIZE || owner != system_process())
        start_file();
    struct record_entry *entry = (struct record_entry *)(file + used);
    used += size;
    *entry = head;
    char *texts = (char *)(entry + 1);
    memcpy(texts, subject, subject_size);
    memcpy(texts + subject_size + 1, message, message_size);
    memcpy(texts + subject_size + message_size + 2, place, place_size);
    __atomic_store_n(&entry->size, (uint32_t)size, __ATOMIC_RELEASE);
    return entry;
}

struct record_entry *record_find(struct record_entry head, const char *subject, const char *message,
                                 const char *place, bool *is_new)
{
    system_lock(LOCK_RECORD);
    struct known *known = table_find(&entries, head.key);
    *is_new = !known;
    if (!known) {
        known = zeroed(sizeof *known);
        known->entry = add(head, subject, message, place);
        table_add(&entries, &known->node, head.key);
    }
    system_unlock(LOCK_RECORD);
    return known->entry;
}

void record_replay(const char *kernel, enum replay_outcome outcome, const char *reason)
{
    struct text identity = {0};
    text_add(&identity, "replay %d %s %s", outcome, kernel, reason);
    const struct record_entry head = {
        .key = table_key(identity.data, identity.size), .type = ENTRY_REPLAY, .kind = outcome};
    record_count(record_find(head, kernel, reason, "", &(bool){false}));
    free(identity.data);
}

bool record_is_kept(void)
{
    return is_kept;
}
