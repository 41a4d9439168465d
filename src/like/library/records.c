#include "like/library/records.h"

#include "like/library/system.h"
#include "like/library/text.h"

#include <stdlib.h>

static struct record **row_of(const struct records *records, handle object)
{
    return &records->rows[((uintptr_t)object * 0x9e3779b97f4a7c15U >> 32) & (records->size - 1)];
}

static void link_in(const struct records *records, struct record *record)
{
    struct record **row = row_of(records, record->object);
    record->next = *row;
    *row = record;
}

void records_add(struct records *records, struct record *record)
{
    if (records->count++ == records->size) {
        const struct records old = *records;
        records->size = old.size ? 2 * old.size : 64;
        records->rows = zeroed(records->size * sizeof(struct record *));
        for (size_t i = 0; i < old.size; i++) {
            for (struct record *each = old.rows[i], *next; each; each = next) {
                next = each->next;
                link_in(records, each);
            }
        }
        free(old.rows);
    }
    record->references = 1;
    link_in(records, record);
}

static struct record **place_of(const struct records *records, handle object)
{
    struct record **place = records->size ? row_of(records, object) : NULL;
    while (place && *place && (*place)->object != object)
        place = &(*place)->next;
    return place && *place ? place : NULL;
}

void *records_find(const struct records *records, handle object)
{
    struct record **place = place_of(records, object);
    return place ? *place : NULL;
}

void *records_take(struct records *records, handle object)
{
    struct record **place = place_of(records, object), *record = place ? *place : NULL;
    if (record) {
        *place = record->next;
        records->count--;
    }
    return record;
}

void records_retain(struct records *records, handle object)
{
    system_lock();
    struct record *record = records_find(records, object);
    if (record)
        record->references++;
    system_unlock();
}

void records_release(struct records *records, handle object)
{
    system_lock();
    struct record *record = records_find(records, object);
    if (record && !--record->references)
        free(records_take(records, object));
    system_unlock();
}
