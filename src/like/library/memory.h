/* Buffers and images. The runtime never gets the program's own memory to compute in. */
#ifndef LIKE_LIBRARY_MEMORY_H
#define LIKE_LIBRARY_MEMORY_H

#include "like/library/records.h"

enum { MEM_HOST_WRITE_ONLY = 1 << 7, MEM_HOST_READ_ONLY = 1 << 8 };
enum { MEM_FLAGS = 0x1101, IMAGE_1D_ARRAY = 0x10f5 };

struct memory {
    struct record record;
    struct memory *whole; /* itself, or a sub-buffer's buffer */
    size_t offset, size;
    uint64_t charge;        /* what it takes of the device's memory */
    bool host_may_not_read; /* kept from the runtime, since a map must read it */
    size_t maps;            /* under the lock */
    /* Only in a whole */
    char *host;   /* the program's, with CL_MEM_USE_HOST_PTR */
    char *mirror; /* else ours, from the first map on; under the lock */
    /* Only in an image */
    uint32_t type;
    size_t element, row_pitch, slice_pitch;
};

/* NULL if we leave that object to the runtime. */
struct memory *memory_find(handle object);
/* Where maps of it start. */
char *memory_on_host(struct memory *memory);
/* 0, or the status with which a read of it fails. */
int32_t memory_allows_read(handle object);
/* From now on, a host pointer may be shared virtual memory, which a buffer must really use. */
void memory_expect_svm(void);

#endif
