#include "plan/layer.h"

#include "os/sha256.h"

/* The mode of a record's folder. A job's programs may run as any user, and each adds files of its
 * own. */
enum { OPEN_TO_ALL = 01777 };
enum { PROGRAM_MODE = 0755 };

bool layer_is_needed(const struct tree *tree, const struct profile *profile,
                     const struct rules *rules, bool is_wanted)
{
    return !tree->runtime->addon &&
           (profile || rules->strict || rules->expect_kernels || rules->sanitize || is_wanted ||
            tree->runtime->simulator.log_variable);
}

/* A digest of this build of the runtime. It leaves out the packages that only supply a library
 * which the machine lacks, since they do not affect compiled kernels. */
static const char *build_of(const struct release *release)
{
    struct buf facts = {0};
    buf_addf(&facts, "%s %zu\n", release_id(release), release->corrections.count);
    LIST_EACH (const struct package, package, &release->packages)
        if (!package->supplies)
            buf_addf(&facts, "%s\n", package->sha256);
    return sha256_of_text(buf_finish(&facts));
}

static void describe_tree(const struct tree *tree, struct layer *layer)
{
    layer->driver = receipt_library(&tree->receipt);
    layer->runtime = tree->runtime;
    layer->build = build_of(&tree->receipt.release);
    layer->found = tree->receipt.release.found;
    layer->sanitizes = layer->rules.sanitize;
    if (tree->simulator) {
        layer->simulator = tree->simulator->runtime;
        layer->simulator_driver = receipt_library(&tree->simulator->receipt);
    }
}

void layer_in_tree(struct tree *tree, struct layer layer)
{
    describe_tree(tree, &layer);
    layer.is_installed = true;
    layer.library = layer_library(
        str_format("%s/" LAYERS_FOLDER "/%s", tree->receipt.tree, layer_digest(&layer)),
        layer.driver);
    tree->layer = MEM_COPY(&layer);
}

void layer_in_scratch(struct tree *tree, struct layer layer, const char *folder)
{
    describe_tree(tree, &layer);
    layer.library = layer_library(folder, layer.driver);
    layer.leaves_faults = true;
    tree->layer = MEM_COPY(&layer);
}

static void add_replay_program(const char *path, struct change_list *changes)
{
    struct change *write = change_add(changes, CHANGE_WRITE, path, (const char *)replay_image),
                  *mode = change_add(changes, CHANGE_SET_MODE, path, NULL);
    write->size = replay_image_size;
    mode->mode = PROGRAM_MODE;
    write->record = mode->record = true;
}

void plan_kernel_cache(const struct layer_cache *cache, struct plan *plan)
{
    plan_step(plan, STEP_OPEN_KERNELS)->path = path_join(cache->folder, KERNELS_FOLDER);
}

struct step *plan_layer(const struct tree *tree, struct store store, struct plan *plan)
{
    const struct layer *layer = tree->layer;
    if (!layer)
        return NULL;
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = store;
    change_add(&step->changes, CHANGE_WRITE, layer_settings_path(layer->library),
               layer_settings(layer))
        ->record = true;
    struct change *library =
        change_add(&step->changes, CHANGE_WRITE, layer->library, (const char *)layer_image);
    library->size = layer_image_size;
    library->record = true;
    if (layer->simulator)
        add_replay_program(layer_replay_program(layer->library), &step->changes);
    return step;
}

void plan_job_record(const struct machine *machine, const struct layer *layer, bool restart,
                     struct store store, struct plan *plan)
{
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = store;
    if (restart)
        change_add(&step->changes, CHANGE_REMOVE, layer->record, NULL)->record = true;
    change_add(&step->changes, CHANGE_WRITE, rules_path(layer->record), rules_text(&layer->rules))
        ->record = true;
    if (!machine->target->unix_permissions)
        return;
    struct change *mode = change_add(&step->changes, CHANGE_SET_MODE, layer->record, NULL);
    mode->mode = OPEN_TO_ALL;
    mode->record = true;
}
