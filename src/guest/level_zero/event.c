#include "guest/level_zero/event.h"

#include <stdlib.h>

ze_event_handle_t event_retain(ze_event_handle_t event)
{
    if (event)
        event->references++;
    return event;
}

void event_release(ze_event_handle_t event)
{
    if (!event || --event->references)
        return;
    mark_release(event->signal);
    mark_release(event->reset);
    free(event);
}

void event_signal_at(ze_event_handle_t event, struct mark *mark)
{
    event->is_set = true;
    mark_replace(&event->signal, mark);
    mark_replace(&event->reset, NULL);
}
