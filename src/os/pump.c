#include "os/pump.h"

#include "os/sys.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 256 << 10, SLOTS = 4, WORTH_A_THREAD = 8 << 20 };

struct slot {
    unsigned char *data;
    size_t size;
    struct err error;
};

struct pump {
    struct stream stream;
    pump_fill *fill;
    void *context;
    struct slot slots[SLOTS];
    const struct slot *shown; /* the block that the reader is using */

    struct thread thread;
    unsigned cores; /* 0 if it is not worth a thread */
    bool threaded, closing;
    size_t filled, returned; /* counts of blocks since the start */

    struct stream *source; /* for pump_stream; `rest` is what is left of its last block */
    const void *rest;
    size_t rest_size;
};

/* False at the end of the stream, or after a failure. */
static bool fill_slot(struct pump *pump, struct slot *slot)
{
    if (!slot->data)
        slot->data = mem_resize(NULL, BLOCK);
    if (!pump->fill(pump->context, slot->data, BLOCK, &slot->size, &slot->error))
        slot->size = 0;
    return slot->size;
}

static void run_ahead(void *argument)
{
    struct pump *pump = argument;
    for (bool more = true; more;) {
        more = fill_slot(pump, &pump->slots[pump->filled % SLOTS]);
        thread_enter();
        pump->filled++;
        thread_wake();
        while (more && !pump->closing && pump->filled - pump->returned == SLOTS)
            thread_wait();
        more &= !pump->closing;
        thread_leave();
    }
}

static const struct slot *next_slot(struct pump *pump)
{
    if (!pump->threaded) {
        fill_slot(pump, pump->slots);
        return pump->slots;
    }
    thread_enter();
    pump->returned += pump->shown != NULL;
    thread_wake();
    while (pump->filled == pump->returned)
        thread_wait();
    thread_leave();
    return &pump->slots[pump->returned % SLOTS];
}

static bool pump_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct pump *pump = (struct pump *)self;
    bool ended = pump->shown && !pump->shown->size;
    if (!pump->threaded && !ended && thread_workers() < pump->cores) {
        pump->shown = NULL;
        pump->threaded = thread_start(&pump->thread);
    }
    if (pump->source && !pump->threaded)
        return pump->source->read(pump->source, data, size, e);
    if (!ended)
        pump->shown = next_slot(pump);
    *data = pump->shown->data;
    *size = pump->shown->size;
    return !pump->shown->error.kind || err_store(e, pump->shown->error);
}

static void pump_close(struct stream *self)
{
    struct pump *pump = (struct pump *)self;
    if (pump->threaded) {
        thread_enter();
        pump->closing = true;
        thread_wake();
        thread_leave();
        thread_join(&pump->thread);
    }
    for (size_t i = 0; i < SLOTS; i++)
        free(pump->slots[i].data);
    free(pump);
}

static struct stream *start(pump_fill *fill, void *context, struct stream *source,
                            uint64_t expected)
{
    struct pump *pump = mem_resize(NULL, sizeof *pump);
    *pump = (struct pump){{pump_read, pump_close},
                          fill,
                          source ? pump : context,
                          .thread = {run_ahead, .argument = pump},
                          .source = source};
    pump->cores = expected >= WORTH_A_THREAD ? sys_cores() : 0;
    return &pump->stream;
}

struct stream *pump_open(pump_fill *fill, void *context, uint64_t expected)
{
    return start(fill, context, NULL, expected);
}

static bool copy_from_source(void *context, unsigned char *block, size_t room, size_t *size,
                             struct err *e)
{
    struct pump *pump = context;
    if (!pump->rest_size && !pump->source->read(pump->source, &pump->rest, &pump->rest_size, e))
        return false;
    *size = pump->rest_size < room ? pump->rest_size : room;
    if (*size) {
        memcpy(block, pump->rest, *size);
        pump->rest = (const char *)pump->rest + *size;
        pump->rest_size -= *size;
    }
    return true;
}

struct stream *pump_stream(struct stream *source, uint64_t expected)
{
    return start(copy_from_source, NULL, source, expected);
}
