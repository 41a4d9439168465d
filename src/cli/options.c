#include "cli/options.h"

#include "os/sys.h"

struct sources options_sources(const struct options *options)
{
    return (struct sources){options->from,  options->urls,    options->digests,
                            options->cache, options->offline, .timeout = options->download_timeout};
}

struct check_request options_check(const struct options *options)
{
    return (struct check_request){
        options->program, options->python,  options->level_zero_loader, options->require,
        options->sycl,    options->timeout, .imports = options->imports};
}

struct run_options options_run(const struct options *options)
{
    return (struct run_options){options_sources(options),
                                {.require = options->require, .timeout = options->timeout},
                                options->no_check,
                                options->verify,
                                options->dry_run,
                                options->build_kit,
                                options->rules,
                                .with = options->with,
                                .like = options->like,

                                .kernel_cache = options->kernel_cache};
}

const struct target *options_target(const struct options *options)
{
    return options->target ? target_find(options->target) : sys_target();
}
