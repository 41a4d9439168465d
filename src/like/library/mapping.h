/* A map is a copy to the host, and an unmap a copy back, as on a GPU with memory of its own. */
#ifndef LIKE_LIBRARY_MAPPING_H
#define LIKE_LIBRARY_MAPPING_H

#include "like/library/records.h"

/* Tells of a transfer that may use the host's memory at this address after its call has returned.
 */
void mapping_note_transfer(const void *host);
/* Forgets the maps of an object that has gone. Hold the lock. */
void mapping_drop_all(handle object);

#endif
