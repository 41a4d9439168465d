/* What the library remembers about the runtime's objects. Hold the lock around each call. */
#ifndef LIKE_LIBRARY_RECORDS_H
#define LIKE_LIBRARY_RECORDS_H

#include "like/library/api.h"

/* The first member of each kind of record. */
struct record {
    handle object;
    struct record *next;
    size_t references; /* the program's, for an object whose end the runtime does not report */
};

/* Zeroed is empty. */
struct records {
    struct record **rows;
    size_t size, count;
};

void records_add(struct records *records, struct record *record);
/* Each gives NULL if there is no record. */
void *records_find(const struct records *records, handle object);
void *records_take(struct records *records, handle object);

/* These two take the lock themselves. The second frees a record with its last reference. */
void records_retain(struct records *records, handle object);
void records_release(struct records *records, handle object);

#endif
