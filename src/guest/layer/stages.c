#include "guest/layer/stages.h"

#include "guest/layer/settings.h"

struct api runtime;

struct api stages_attach(struct api api)
{
    bool imitates = settings.profile, simulates = settings_simulate();
    const struct {
        void (*attach)(struct api *);
        bool is_on;
    } stages[] = {
        {count_attach, settings.record},
        {sycl_sanitizers_attach, settings.record},
        {misuse_attach, settings.sanitizes},
        {recipes_attach, settings.replay_driver},
        {queries_attach, imitates},
        {features_attach, imitates},
        {sizes_attach, imitates},
        {launch_attach, imitates},
        {sub_groups_attach, imitates},
        {compiler_attach, imitates},
        {binaries_attach, imitates},
        {buffers_attach, imitates},
        {maps_attach, imitates},
        {ordering_attach, imitates},
        {launches_attach, settings.sanitizes},
        {allocations_attach, settings.sanitizes && !simulates},
        {simulator_attach, simulates},
        {track_kernels_attach, true},
        {track_attach, true},
        {prelude_attach, imitates || simulates},
    };
    for (size_t i = COUNT(stages); i--;)
        if (stages[i].is_on)
            stages[i].attach(&api);
    return api;
}
