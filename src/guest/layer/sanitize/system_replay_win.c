/* No simulator runs on Windows. */
#include "guest/layer/sanitize/system_replay.h"

struct job *system_new_job(size_t size)
{
    (void)size;
    return NULL;
}

void system_unmap_job(struct job *job, size_t size)
{
    (void)job, (void)size;
}

void system_finish_replays(struct text *lines)
{
    (void)lines;
}
