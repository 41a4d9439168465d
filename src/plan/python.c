#include "plan/python.h"

static void claim_store(const char *store, struct plan *plan)
{
    plan_claim(plan, (struct claim){CLAIM_FOLDER, store, LOCK_MODE_EXCLUSIVE, .create = true});
}

void plan_interpreter(struct interpreter_goal *goal, struct plan *plan)
{
    claim_store(goal->store, plan);
    plan_step(plan, STEP_GET_PYTHON)->interpreter = goal;
}

void plan_python_environment(struct python_goal *goal, struct plan *plan)
{
    claim_store(goal->store, plan);
    plan_step(plan, STEP_BUILD_PYTHON)->python = goal;
}
