#include "os/conditions.h"

void conditions_init(void)
{
}

struct condition_list conditions_of_caller(void)
{
    return (struct condition_list){0};
}

void conditions_restore(const struct strings *reset)
{
    (void)reset;
}

void conditions_relax(void)
{
}

bool conditions_imitate(const char *name, const char *value)
{
    (void)name, (void)value;
    return false;
}

bool conditions_lack_stack(void)
{
    return false;
}
