#include "plan/front.h"

/* A job's programs may run as any user, and each adds files of its own. */
enum { OPEN_TO_ALL = 01777 };

bool front_is_needed(const struct tree *tree, const struct profile *profile,
                     const struct rules *rules)
{
    return !tree->runtime->addon && (profile || rules->strict || rules->expect_kernels ||
                                     tree->runtime->simulator.log_variable);
}

void front_in_tree(struct tree *tree, struct front front)
{
    front.driver = receipt_library(&tree->receipt);
    front.runtime = tree->runtime;
    front.library = front_library(
        str_format("%s/" FRONTS_FOLDER "/%s", tree->receipt.tree, front_digest(&front)),
        front.driver);
    tree->front = MEM_COPY(&front);
}

void front_in_scratch(struct tree *tree, struct front front, const char *folder)
{
    front.driver = receipt_library(&tree->receipt);
    front.runtime = tree->runtime;
    front.library = front_library(folder, front.driver);
    front.leaves_faults = true;
    tree->front = MEM_COPY(&front);
}

struct step *plan_front(const struct tree *tree, struct store store, struct plan *plan)
{
    const struct front *front = tree->front;
    if (!front)
        return NULL;
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = store;
    change_add(&step->changes, CHANGE_WRITE, front_settings_path(front->library),
               front_settings(front))
        ->record = true;
    struct change *library =
        change_add(&step->changes, CHANGE_WRITE, front->library, (const char *)like_image);
    library->size = like_image_size;
    library->record = true;
    return step;
}

void plan_job_record(const struct front *front, bool restart, struct store store, struct plan *plan)
{
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = store;
    if (restart)
        change_add(&step->changes, CHANGE_REMOVE, front->record, NULL)->record = true;
    change_add(&step->changes, CHANGE_WRITE, rules_path(front->record), rules_text(&front->rules))
        ->record = true;
    struct change *mode = change_add(&step->changes, CHANGE_SET_MODE, front->record, NULL);
    mode->mode = OPEN_TO_ALL;
    mode->record = true;
}
