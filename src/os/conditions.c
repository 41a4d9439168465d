#include "os/conditions.h"

struct strings conditions_resettable(void)
{
    struct condition_list conditions = conditions_of_caller();
    struct strings names = {0};
    LIST_EACH (const struct condition, condition, &conditions)
        if (condition->unusual && condition->can_reset)
            list_add(&names, condition->name);
    return names;
}
