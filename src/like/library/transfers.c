/* Reads and writes between the host and the device. */
#include "like/library/mapping.h"
#include "like/library/memory.h"
#include "like/library/waiting.h"

static void note(uint32_t blocking, const void *host)
{
    if (!blocking)
        mapping_note_transfer(host);
}

#define WRITE(name, ...)                                                                           \
    struct command command = TRANSFER;                                                             \
    note(blocking, host);                                                                          \
    return ENQUEUE(command, name, __VA_ARGS__, host, )
#define READ(name, object, ...)                                                                    \
    if (memory_allows_read(object))                                                                \
        return CL_INVALID_OPERATION;                                                               \
    WRITE(name, object, __VA_ARGS__)

int32_t like_EnqueueReadBuffer(handle queue, handle buffer, uint32_t blocking, size_t offset,
                               size_t size, void *host, WAITS)
{
    READ(EnqueueReadBuffer, buffer, blocking, offset, size);
}

int32_t like_EnqueueWriteBuffer(handle queue, handle buffer, uint32_t blocking, size_t offset,
                                size_t size, const void *host, WAITS)
{
    WRITE(EnqueueWriteBuffer, buffer, blocking, offset, size);
}

int32_t like_EnqueueReadBufferRect(handle queue, handle buffer, uint32_t blocking, RECTANGLE,
                                   void *host, WAITS)
{
    READ(EnqueueReadBufferRect, buffer, blocking, origin, host_origin, region, row, slice, host_row,
         host_slice);
}

int32_t like_EnqueueWriteBufferRect(handle queue, handle buffer, uint32_t blocking, RECTANGLE,
                                    const void *host, WAITS)
{
    WRITE(EnqueueWriteBufferRect, buffer, blocking, origin, host_origin, region, row, slice,
          host_row, host_slice);
}

int32_t like_EnqueueReadImage(handle queue, handle image, uint32_t blocking, REGION, size_t row,
                              size_t slice, void *host, WAITS)
{
    READ(EnqueueReadImage, image, blocking, origin, region, row, slice);
}

int32_t like_EnqueueWriteImage(handle queue, handle image, uint32_t blocking, REGION, size_t row,
                               size_t slice, const void *host, WAITS)
{
    WRITE(EnqueueWriteImage, image, blocking, origin, region, row, slice);
}

int32_t like_EnqueueSVMMemcpy(handle queue, uint32_t blocking, void *to, const void *from,
                              size_t size, WAITS)
{
    struct command command = TRANSFER;
    note(blocking, to);
    note(blocking, from);
    return ENQUEUE(command, EnqueueSVMMemcpy, blocking, to, from, size, );
}

int32_t like_EnqueueSVMMap(handle queue, uint32_t blocking, uint64_t flags, void *memory,
                           size_t size, WAITS)
{
    struct command command = TRANSFER;
    return ENQUEUE(command, EnqueueSVMMap, blocking, flags, memory, size, );
}
