/* Sets up the layer for an install, and the record in which it notes what the job's programs do. */
#ifndef APP_INSTALL_LAYER_H
#define APP_INSTALL_LAYER_H

#include "app/install.h"

struct layer_request {
    const struct profile *profile; /* or NULL */
    struct rules rules;
    const struct layer_cache *cache; /* or NULL */
    bool has_compiler;               /* this install adds a compiler */
};

/* Gives the tree a layer if anything asks for one, and gets the simulator that it needs.
 * `keeps_record` is as for struct wiring_goal. */
bool install_layer_add(const struct layer_request *asked, const struct resolver *resolver,
                       struct install_result *result, struct tree *tree, bool *keeps_record,
                       struct err *e);

#endif
