/* The layer's stages. Each gets the function table of the stage below it, and keeps a copy as
 * `next`. It then replaces the entries for the calls that it wants to see. */
#ifndef GUEST_LAYER_STAGES_H
#define GUEST_LAYER_STAGES_H

#include "guest/layer/api.h"

/* Returns `api` wrapped in the stages that the settings ask for. Call it once. */
struct api stages_attach(struct api api);

/* The stages follow in order, from the program down to the runtime. */

/* Counts the kernels that are built and launched. */
void count_attach(struct api *api);

/* Turns the reports of SYCL's sanitizers into findings. */
void sycl_sanitizers_attach(struct api *api);

/* For --sanitize: finds released objects and host pointers; notes how each program was built. */
void misuse_attach(struct api *api);
void recipes_attach(struct api *api);

/* Together, these report and refuse what the GPU does. */
void queries_attach(struct api *api);
void features_attach(struct api *api);
void sizes_attach(struct api *api);
void launch_attach(struct api *api);
void sub_groups_attach(struct api *api);
void compiler_attach(struct api *api);
void binaries_attach(struct api *api);

/* Together, these keep the device's memory apart from the host's. */
void buffers_attach(struct api *api);
void maps_attach(struct api *api);

/* Holds transfers back until the program waits for them. */
void ordering_attach(struct api *api);

/* For --sanitize: watches and replays launches; guards memory. */
void launches_attach(struct api *api);
void allocations_attach(struct api *api);

/* Turns a simulator's reports into findings. */
void simulator_attach(struct api *api);

/* Together, these keep the table of objects up to date. */
void track_kernels_attach(struct api *api);
void track_attach(struct api *api);

/* Has the compiler read the prelude before each program's source. */
void prelude_attach(struct api *api);

/* The kernel cache. It lies below all other stages, so even their calls to `runtime` reach it. */
void cache_attach(struct api *api);

#endif
