#include "plan/plan.h"

struct step *plan_step(struct plan *plan, enum step_kind kind)
{
    struct step *step = MEM_NEW(struct step);
    step->kind = kind;
    list_add(&plan->steps, step);
    return step;
}

void plan_claim(struct plan *plan, struct claim claim)
{
    struct claim_list others = {0};
    LIST_EACH (const struct claim, other, &plan->claims) {
        if (!str_equal(other->folder, claim.folder))
            list_add(&others, other);
        else if (other->mode > claim.mode)
            claim = *other;
    }
    list_add(&others, MEM_COPY(&claim));
    plan->claims = others;
}

struct store plan_store(const struct machine *machine, const struct root *root)
{
    return (struct store){root->path,
                          {.sudo = !root->writable && machine->privilege == PRIVILEGE_SUDO}};
}

bool plan_can_write(const struct machine *machine, const struct root *root)
{
    return root->writable || machine->privilege == PRIVILEGE_SUDO;
}

struct change_list steps_changes(const struct step_list *steps, enum step_kind kind)
{
    struct change_list changes = {0};
    LIST_EACH (const struct step, step, steps)
        if (step->kind == kind)
            list_extend(&changes, &step->changes);
    return changes;
}
