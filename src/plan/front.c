#include "plan/front.h"

void front_in_tree(struct tree *tree, const struct profile *profile, const char *line_start)
{
    struct front front = {
        .driver = receipt_library(&tree->receipt), .profile = profile, .line_start = line_start};
    front.library = front_library(
        str_format("%s/" FRONTS_FOLDER "/%s", tree->receipt.tree, front_digest(&front)),
        front.driver);
    tree->front = MEM_COPY(&front);
}

void front_in_scratch(struct tree *tree, const struct profile *profile, const char *folder)
{
    const char *driver = receipt_library(&tree->receipt);
    tree->front = MEM_COPY((&(struct front){front_library(folder, driver), driver, profile,
                                            path_join(folder, "launches"),
                                            .refusals = path_join(folder, "refusals")}));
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
