/* A dry run's plan, as a numbered list. */
#ifndef CLI_SHOW_STEPS_H
#define CLI_SHOW_STEPS_H

#include "plan/plan.h"

/* Leaves out the steps that are only our own bookkeeping. */
void show_steps(const struct step_list *steps);

#endif
