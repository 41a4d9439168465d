#include "resolve/simulator.h"

struct resolver simulator_resolver(const struct resolver *resolver)
{
    struct resolver own = *resolver;
    struct sources *sources = MEM_COPY(resolver->sources);
    sources->urls = sources->digests = (struct strings){0};
    own.sources = sources;
    own.needs_loader = false;
    return own;
}

const struct runtime *simulator_for(const struct resolver *resolver, const struct runtime *runtime)
{
    if (runtime && runtime->simulator.log_variable)
        return NULL;
    const struct runtime *simulator = catalog_simulator(resolver->catalog, resolver->target);
    if (!simulator)
        say_warning(resolver->events,
                    "there is no simulator for %s, so --sanitize guards memory and replays no "
                    "launch. It finds no race there, and names no line",
                    resolver->target->name);
    return simulator;
}

bool simulator_is_missing(const struct runtime *simulator, struct err *e)
{
    return err_wrap(e, "--sanitize needs %s", simulator->title);
}
