#include "base/mem.h"
#include "unpack/inflate.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

struct inflater {
    struct inflate_state state;
};

struct inflater *inflate_begin(void)
{
    struct inflater *inflater = mem_resize(NULL, sizeof *inflater);
    isal_inflate_init(&inflater->state);
    return inflater;
}

void inflate_end(struct inflater *inflater)
{
    free(inflater);
}

bool inflate_some(struct inflater *inflater, struct window *in, struct window *out, bool *finished)
{
    struct inflate_state *state = &inflater->state;
    state->next_in = in->data;
    state->avail_in = (uint32_t)in->size;
    state->next_out = out->data;
    state->avail_out = (uint32_t)out->size;
    int status = isal_inflate(state);
    *in = (struct window){state->next_in, state->avail_in};
    *out = (struct window){state->next_out, state->avail_out};
    *finished = state->block_state == ISAL_BLOCK_FINISH;
    return status >= 0;
}
