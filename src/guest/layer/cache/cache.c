/* The kernel cache (docs/dev/kernel-cache.md). */
#include "guest/layer/cache/keys.h"
#include "guest/layer/cache/stages.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

void cache_attach(struct api *api)
{
    system_prepare_for_forks();
    keys_start(api);
    if (settings.cache.own.variable && settings.cache.own.entry_file) {
        kept_files_attach(api);
    } else {
        if (settings.cache.own.off.count)
            salt_attach(api);
        kept_binaries_attach(api);
    }
    programs_attach(api);
}
