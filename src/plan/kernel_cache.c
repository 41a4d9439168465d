#include "plan/kernel_cache.h"

#include "os/sha256.h"
#include "plan/variables.h"
#include "store/kernels.h"

#define CACHE_HOME "XDG_CACHE_HOME"

/* All that can change the code that a runtime makes of one source. */
static void describe(const struct machine *machine, const struct tree *tree, struct buf *facts)
{
    const struct release *release = &tree->receipt.release;
    struct strings settings = str_union(&tree->runtime->settings, &tree->runtime->unsafe_settings);
    buf_addf(facts, "%s %s %zu\n", release_id(release), release->found ? release->found : "",
             release->corrections.count);
    LIST_EACH (const struct package, package, &release->packages)
        if (!package->supplies)
            buf_addf(facts, "%s\n", package->sha256);
    LIST_EACH (const char, name, &settings)
        if (machine_variable(machine, name) &&
            !str_equal(name, tree->runtime->kernel_cache.saved_by) &&
            !variables_value(&tree->runtime->variables, name) &&
            !variables_value(&tree->runtime->advised_variables, name))
            buf_addf(facts, "%s=%s\n", name, machine_variable(machine, name));
    if (tree->layer)
        buf_adds(facts, profile_to_lines(tree->layer->profile));
}

/* The user's own, even where an earlier plan has replaced it; or NULL. */
static const char *cache_home(const struct machine *machine)
{
    const char *named = machine_variable(machine, CACHE_HOME),
               *home = machine_variable(machine, "HOME");
    if (named && str_equal(path_name(path_parent(named)), KERNELS_FOLDER))
        return path_parent(path_parent(named));
    return named ? named : home ? path_join(home, ".cache") : NULL;
}

struct strings plan_kernel_cache(const struct machine *machine, const struct cache_goal *goal,
                                 const struct tree_list *runtimes, struct plan *plan)
{
    const struct target *target = machine->target;
    struct strings variables = {0};
    struct buf facts = {0};
    buf_addf(&facts, "%s %s\n", target->name, goal->cpu_facts);
    LIST_EACH (const struct tree, tree, runtimes)
        describe(machine, tree, &facts);
    struct step *step = plan_step(plan, STEP_OPEN_KERNELS);
    step->limit = goal->limit;
    step->path = str_format("%s/" KERNELS_FOLDER "/%s-%s-%.12s", goal->folder,
                            release_id(&runtimes->items[0]->receipt.release), goal->cpu,
                            sha256_of_text(buf_finish(&facts)));
    list_add(&variables,
             str_format(KERNEL_CACHE_VARIABLE "=%s", target_path(target, goal->folder)));
    LIST_EACH (const struct tree, tree, runtimes)
        if (tree->runtime->kernel_cache.saved_by)
            list_add(&variables,
                     str_format("%s=%s", tree->runtime->kernel_cache.saved_by,
                                target_path(target, path_join(step->path, tree->runtime->name))));
    list_add(&variables, "SYCL_CACHE_PERSISTENT=1");
    list_add(&variables,
             str_format("SYCL_CACHE_DIR=%s", target_path(target, path_join(step->path, SYCL))));
    /* Nothing else moves pyopencl's cache. */
    if (target->xdg_cache && cache_home(machine)) {
        step->text = str_format("%s/" KERNELS_FOLDER "/%.12s", cache_home(machine),
                                sha256_of_text(step->path));
        list_add(&variables, str_format(CACHE_HOME "=%s", step->text));
    }
    return variables;
}
