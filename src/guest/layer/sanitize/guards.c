#include "guest/layer/sanitize/guards.h"

#include "guest/layer/sanitize/system_pages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 128, /* of the widest vector */
    MARGIN = 128,    /* the fewest canaries on a side that has no fence next to it */
    /* Each fenced guard takes up to three of the 65,530 mappings that Linux allows by default. */
    MOST_FENCED = 8000,
    BUFFER_FENCE = 1 << 20,
    SHARED_FENCE = 1 << 14,
    MOST_POISON = 256 << 20, /* poisoning more would commit pages that may never be used */
    MOST_SPARE = 16,
    LARGEST_SPARE = 16 << 20,
};

/* As a double or a float this is a signalling NaN, which even `x += 1` changes. */
static const unsigned char CANARY[] = {0xa5, 0xa5, 0xa5, 0xff, 0xa5, 0xa5, 0xf5, 0xff};

/* All are under LOCK_GUARDS. */
static struct guard **known; /* the guards that guards_find can return, sorted by address */
static size_t known_count, fenced_count;
/* Mapping new pages takes longer than most kernels run, so we reuse those of recent buffers. */
static struct guard *spares[MOST_SPARE];
static size_t next_spare;

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static char *align_down(char *address, size_t step)
{
    return address - (uintptr_t)address % step;
}

/* The index in `known` of the first guard that starts after the address. */
static size_t index_after(const void *address)
{
    size_t low = 0, high = known_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)known[middle]->base > (uintptr_t)address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void add_known(struct guard *guard)
{
    system_lock(LOCK_GUARDS);
    size_t at = index_after(guard->base);
    if (!(known_count & (known_count - 1)))
        known = resized(known, 2 * (known_count + 1) * sizeof(void *));
    memmove(known + at + 1, known + at, (known_count++ - at) * sizeof(void *));
    known[at] = guard;
    fenced_count += guard->fence != 0;
    system_unlock(LOCK_GUARDS);
}

static void remove_known(const struct guard *guard)
{
    size_t at = index_after(guard->base);
    memmove(known + at - 1, known + at, (known_count-- - at) * sizeof(void *));
    fenced_count -= guard->fence != 0;
}

static bool may_fence(void)
{
    system_lock(LOCK_GUARDS);
    bool may = fenced_count < MOST_FENCED;
    system_unlock(LOCK_GUARDS);
    return may;
}

/* Fills the range with canaries. Returns the first byte that had another value, or NULL. */
static char *set_canaries(char *from, const char *to)
{
    char *changed = NULL;
    for (; from < to; from++) {
        char canary = (char)CANARY[(uintptr_t)from % sizeof CANARY];
        if (!((uintptr_t)from % sizeof CANARY) && to - from >= (ptrdiff_t)sizeof CANARY &&
            memcmp(from, CANARY, sizeof CANARY) == 0) {
            from += sizeof CANARY - 1;
        } else if (*from != canary) {
            changed = changed ? changed : from;
            *from = canary;
        }
    }
    return changed;
}

static void fill(struct guard *guard, size_t size, size_t alignment, const void *content)
{
    guard->size = size;
    guard->start = guard->length == size
                       ? guard->base
                       : align_down(guard->end - size - (guard->fence ? 0 : MARGIN), alignment);
    guard->holders = 1;
    set_canaries(guard->first, guard->start);
    set_canaries(guard->start + size, guard->end);
    if (content)
        memcpy(guard->start, content, size);
    else
        memset(guard->start, POISON, size < MOST_POISON ? size : MOST_POISON);
}

static void destroy(struct guard *guard)
{
    if (guard && !guard->context && guard->fence)
        system_free_pages(guard->base, guard->length);
    else if (guard && !guard->context)
        free(guard->base);
    free(guard);
}

static struct guard *make_fenced(size_t size)
{
    size_t inside = round_up(size + MARGIN, system_page_size()),
           length = inside + (size_t)2 * BUFFER_FENCE;
    struct guard *guard = NULL;
    system_lock(LOCK_GUARDS);
    for (size_t i = 0; !guard && i < MOST_SPARE; i++) {
        if (spares[i] && spares[i]->length == length) {
            guard = spares[i];
            spares[i] = NULL;
        }
    }
    system_unlock(LOCK_GUARDS);
    char *base = guard ? NULL : system_reserve_pages(length);
    if (!base)
        return guard;
    guard = zeroed(sizeof *guard);
    *guard = (struct guard){
        .base = base, length, BUFFER_FENCE, base + BUFFER_FENCE, base + BUFFER_FENCE + inside};
    if (system_set_pages(guard->first, inside, true))
        return guard;
    destroy(guard);
    return NULL;
}

struct guard *guards_make(size_t size, const void *content)
{
    struct guard *guard = may_fence() ? make_fenced(size) : NULL;
    size_t length = size + ALIGNMENT + (size_t)2 * MARGIN;
    char *base = guard ? NULL : calloc(length, 1);
    if (base) {
        guard = zeroed(sizeof *guard);
        *guard = (struct guard){.base = base, length, 0, base, base + length};
    }
    if (guard)
        fill(guard, size, ALIGNMENT, content);
    if (guard && guard->fence)
        add_known(guard);
    return guard;
}

static size_t fenced_length(size_t size, size_t alignment)
{
    size_t page = system_page_size();
    return round_up(size + MARGIN + alignment, page) + 2 * round_up(SHARED_FENCE, page) + page;
}

size_t guards_length(size_t size, size_t alignment)
{
    alignment = alignment > ALIGNMENT ? alignment : ALIGNMENT;
    if (!size || size > SIZE_MAX / 4 || alignment > SIZE_MAX / 4)
        return size;
    return may_fence() ? fenced_length(size, alignment) : size + alignment + (size_t)2 * MARGIN;
}

static bool set_fences(const struct guard *guard, bool is_open)
{
    bool has_first = system_set_pages(guard->first - guard->fence, guard->fence, is_open);
    return system_set_pages(guard->end, guard->fence, is_open) && has_first;
}

struct guard *guards_lay_out(const struct object *context, void *base, size_t length, size_t size,
                             size_t alignment)
{
    struct guard *guard = zeroed(sizeof *guard);
    alignment = alignment > ALIGNMENT ? alignment : ALIGNMENT;
    *guard = (struct guard){.context = context, base, length, 0, base, (char *)base + length};
    if (length == fenced_length(size, alignment)) {
        size_t page = system_page_size();
        guard->fence = round_up(SHARED_FENCE, page);
        guard->first = align_down(guard->first + page - 1, page) + guard->fence;
        guard->end = align_down(guard->end, page) - guard->fence;
        guard->is_broken = !set_fences(guard, false);
    }
    fill(guard, size, alignment, NULL);
    add_known(guard);
    return guard;
}

static void lift_locked(struct guard *guard)
{
    if (guard->is_gone)
        return;
    remove_known(guard);
    if (guard->fence)
        set_fences(guard, true);
    guard->is_gone = true;
    if (!--guard->holders)
        destroy(guard);
}

void guards_lift(struct guard *guard)
{
    system_lock(LOCK_GUARDS);
    lift_locked(guard);
    system_unlock(LOCK_GUARDS);
}

void guards_lift_all(const struct object *context)
{
    system_lock(LOCK_GUARDS);
    for (size_t i = known_count; i--;)
        if (known[i]->context == context)
            lift_locked(known[i]);
    system_unlock(LOCK_GUARDS);
}

bool guards_has_shared(const struct object *context)
{
    bool has = false;
    system_lock(LOCK_GUARDS);
    for (size_t i = 0; !has && i < known_count; i++)
        has = known[i]->context == context;
    system_unlock(LOCK_GUARDS);
    return has;
}

struct guard *guards_find(const void *address)
{
    system_lock(LOCK_GUARDS);
    size_t at = index_after(address);
    struct guard *guard = at ? known[at - 1] : NULL;
    if (guard && (uintptr_t)address - (uintptr_t)guard->base >= guard->length)
        guard = NULL;
    if (guard)
        guard->holders++;
    system_unlock(LOCK_GUARDS);
    return guard;
}

void guards_hold(struct guard *guard)
{
    system_lock(LOCK_GUARDS);
    guard->holders++;
    system_unlock(LOCK_GUARDS);
}

void guards_release(struct guard *guard)
{
    system_lock(LOCK_GUARDS);
    struct guard *unused = guard && !--guard->holders ? guard : NULL;
    if (unused && !guard->context && guard->fence) {
        remove_known(guard);
        if (!guard->is_broken && guard->size <= LARGEST_SPARE) {
            unused = spares[next_spare];
            spares[next_spare] = guard;
            next_spare = (next_spare + 1) % MOST_SPARE;
        }
    }
    system_unlock(LOCK_GUARDS);
    destroy(unused);
}

void guards_each(void (*visit)(struct guard *guard))
{
    system_lock(LOCK_GUARDS);
    size_t count = known_count;
    struct guard **all = zeroed(count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        (all[i] = known[i])->holders++;
    system_unlock(LOCK_GUARDS);
    for (size_t i = 0; i < count; i++) {
        visit(all[i]);
        guards_release(all[i]);
    }
    free(all);
}

bool guards_check(struct guard *guard, bool thorough, ptrdiff_t *offset)
{
    char *before = NULL, *after = NULL;
    system_lock(LOCK_GUARDS);
    if (!guard->is_gone) {
        bool is_near = !thorough && guard->start - guard->first > MARGIN;
        before = set_canaries(is_near ? guard->start - MARGIN : guard->first, guard->start);
        after = set_canaries(guard->start + guard->size, guard->end);
    }
    system_unlock(LOCK_GUARDS);
    if (before || after)
        *offset = (after ? after : before) - guard->start;
    return before || after;
}

bool guards_open_fence(struct guard *guard, const char *address)
{
    char *fence = address < guard->first ? guard->first - guard->fence : guard->end;
    system_lock(LOCK_GUARDS);
    bool is_open = address >= fence && address < fence + guard->fence && !guard->is_gone &&
                   system_set_pages(fence, guard->fence, true);
    guard->is_broken |= is_open;
    system_unlock(LOCK_GUARDS);
    return is_open;
}
