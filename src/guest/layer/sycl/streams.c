/* This is a class derived from std::streambuf, written out in C so that the layer needs no C++
 * library. The names and the layout are libstdc++'s ABI, which has not changed since GCC 3.4. */
#include "guest/layer/sycl/streams.h"

#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <string.h>

#define STREAMBUF "St15basic_streambufIcSt11char_traitsIcEE"
#define IOS "St9basic_iosIcSt11char_traitsIcEE"

/* The vtable of std::streambuf: two words, then the virtual functions in order of declaration. */
struct virtuals {
    void *header[2];
    void *destructors[2], *imbue, *setbuf, *seekoff, *seekpos;
    int (*sync)(void *self);
    void *showmanyc, *xsgetn, *underflow, *uflow, *pbackfail;
    ptrdiff_t (*xsputn)(void *self, const char *text, ptrdiff_t size);
    int (*overflow)(void *self, int character);
};

/* A stream buffer that passes writes on to `target` and to the listener. It buffers nothing, so
 * each write reaches one of our three functions. It is never freed, since a program that has
 * replaced it may put it back. */
struct tap {
    void *virtuals;
    void *rest_of_streambuf[7];
    void *target;
    struct tap *next;
};

static struct {
    void (*construct)(void *buffer);
    ptrdiff_t (*sputn)(void *buffer, const char *text, ptrdiff_t size);
    int (*pubsync)(void *buffer);
    void *(*get_buffer)(void *ios);
    void *(*set_buffer)(void *ios, void *buffer);
    int (*get_state)(void *ios);
    void (*set_state)(void *ios, int state);
    const struct virtuals *virtuals;
    char *streams[2];
} library;

static struct virtuals ours;
static stream_listener *listener;
static struct tap *taps;

static int flush(void *self)
{
    return library.pubsync(((struct tap *)self)->target);
}

static ptrdiff_t put_text(void *self, const char *text, ptrdiff_t size)
{
    /* A program's own buffer can forward to an earlier tap. The listener must get the text only
     * once. */
    static _Thread_local bool is_inside;
    bool was_inside = is_inside;
    is_inside = true;
    ptrdiff_t written = library.sputn(((struct tap *)self)->target, text, size);
    is_inside = was_inside;
    if (!was_inside && size > 0)
        listener(text, (size_t)size);
    return written;
}

static int put_character(void *self, int character)
{
    if (character == EOF)
        return flush(self) ? EOF : 0;
    return library.sputn(((struct tap *)self)->target, &(char){(char)character}, 1) ? character
                                                                                    : EOF;
}

bool streams_open(stream_listener *new_listener)
{
    const struct {
        void *entry;
        const char *name;
    } symbols[] = {
        {&library.construct, "_ZN" STREAMBUF "C2Ev"},
        {&library.sputn, "_ZN" STREAMBUF "5sputnEPKcl"},
        {&library.pubsync, "_ZN" STREAMBUF "7pubsyncEv"},
        {&library.get_buffer, "_ZNK" IOS "5rdbufEv"},
        {&library.set_buffer, "_ZN" IOS "5rdbufEPSt15basic_streambufIcS1_E"},
        {&library.get_state, "_ZNK" IOS "7rdstateEv"},
        {&library.set_state, "_ZN" IOS "5clearESt12_Ios_Iostate"},
        {&library.virtuals, "_ZTV" STREAMBUF},
        {&library.streams[STREAM_ERRORS], "_ZSt4cerr"},
        {&library.streams[STREAM_OUTPUT], "_ZSt4cout"},
    };
    void *file = system_open_library("libstdc++.so.6");
    if (!file)
        return false;
    /* If the main program has its own copy of a symbol, every library uses that copy. So must
     * we. */
    void *program = system_open_library(NULL);
    for (size_t i = 0; i < COUNT(symbols); i++) {
        void *symbol = system_symbol(program, symbols[i].name);
        if (!symbol && !(symbol = system_symbol(file, symbols[i].name)))
            return false;
        memcpy(symbols[i].entry, (void *)&symbol, sizeof symbol);
    }
    listener = new_listener;
    ours = *library.virtuals;
    ours.sync = flush;
    ours.xsputn = put_text;
    ours.overflow = put_character;
    return true;
}

static struct tap *tap_for(void *buffer)
{
    for (struct tap *tap = taps; tap; tap = tap->next)
        if (tap == buffer || tap->target == buffer)
            return tap;
    struct tap *tap = zeroed(sizeof *tap);
    library.construct(tap);
    tap->virtuals = (void *)ours.destructors;
    tap->target = buffer;
    tap->next = taps;
    return taps = tap;
}

void streams_listen(enum stream stream)
{
    /* std::ios is a virtual base. The vtable stores its offset three words before the functions. */
    char *object = library.streams[stream], *ios = object + (*(const ptrdiff_t **)object)[-3];
    void *buffer = library.get_buffer(ios);
    struct tap *tap = buffer ? tap_for(buffer) : NULL;
    if (tap == buffer)
        return;
    int state = library.get_state(ios);
    library.set_buffer(ios, tap);
    library.set_state(ios, state);
}
