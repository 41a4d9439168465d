#include "host/cpu_target.h"

#include "base/map.h"

static const struct cpu_target TARGETS[] = {
    {"AVX-512", "avx512f"},
    {"AVX2", "avx2"},
    {"AVX", "avx"},
    {"SSE4.2", "sse4_2"},
};

const struct cpu_target *cpu_target_of(const struct strings *features)
{
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (str_listed(features, TARGETS[i].feature))
            return &TARGETS[i];
    return NULL;
}

struct cpu_target_list cpu_targets_within(const struct strings *features)
{
    struct cpu_target_list targets = {0};
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (!features->count || str_listed(features, TARGETS[i].feature))
            list_add(&targets, &TARGETS[i]);
    return targets;
}

struct strings cpu_target_variables(const struct cpu_target *target, const struct runtime *runtime)
{
    LIST_EACH (const struct cpu_setting, setting, &runtime->cpu_targets)
        if (str_equal(setting->name, target->name))
            return setting->variables;
    return (struct strings){0};
}

struct strings cpu_target_all_variables(const struct cpu_target *target,
                                        const struct catalog *catalog)
{
    struct strings variables = {0};
    struct map seen = {0};
    LIST_EACH (const struct runtime, runtime, &catalog->known) {
        struct strings own = cpu_target_variables(target, runtime);
        LIST_EACH (const char, variable, &own)
            if (map_add(&seen, str_before(variable, "="), variable))
                list_add(&variables, variable);
    }
    return variables;
}

struct strings cpu_target_variable_names(const struct catalog *catalog)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT(TARGETS); i++) {
        struct strings variables = cpu_target_all_variables(&TARGETS[i], catalog);
        LIST_EACH (const char, variable, &variables)
            list_add(&names, str_before(variable, "="));
    }
    return str_unique(&names);
}
