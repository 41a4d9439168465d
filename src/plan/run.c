#include "plan/run.h"

#include "base/path.h"
#include "os/sha256.h"
#include "plan/install.h"
#include "plan/layer.h"
#include "plan/leaks.h"
#include "plan/level_zero.h"
#include "plan/link_options.h"
#include "plan/variables.h"

#include <stdlib.h>

unsigned long plan_run_depth(const struct machine *machine)
{
    const char *text = machine_variable(machine, RUN_DEPTH_VARIABLE);
    return text ? strtoul(text, NULL, 10) : 0;
}

static struct strings environment_for(const struct machine *machine, const struct run_goal *goal)
{
    const struct target *target = machine->target;
    const struct runtime *runtime = goal->runtime->runtime;
    const struct receipt *receipt = &goal->runtime->receipt;
    const struct wired *entry = plan_entry(goal->runtime, false);
    struct strings env = {0};
    if (target->registration == REGISTER_REGISTRY) {
        list_add(&env,
                 str_format("OCL_ICD_FILENAMES=%s", target_path(target, wired_exposed(entry))));
    } else {
        variables_set_vendors(machine, &env,
                              entry->layer ? path_join(path_parent(entry->layer), LAYER_VENDORS)
                                           : receipt_vendors(receipt));
        list_add(&env, "OCL_ICD_FILENAMES");
    }
    if (runtime->needs_sdk)
        list_extend(&env, &machine->sdk_variables);
    variables_add_needed(machine, &env, &runtime->variables);
    variables_add_needed(machine, &env, &runtime->advised_variables);
    variables_add_linker(machine, &env, entry);
    LIST_EACH (const char, folder, &receipt->release.search_folders)
        variables_append(machine, &env, target->library_variable, folder);
    if (goal->loader)
        variables_append(machine, &env, target->library_variable,
                         path_parent(receipt_loader(&goal->loader->receipt)));
    variables_select(machine, &env, wired_selected(entry), true);
    return env;
}

static void plan_own_layer(const struct machine *machine, const struct tree *tree,
                           struct plan *plan, struct strings *env)
{
    plan_job_record(machine, tree->layer, false, (struct store){0}, plan);
    struct change_list *changes = &plan_layer(tree, (struct store){0}, plan)->changes;
    const char *folder = path_parent(tree->layer->library),
               *file = path_join(folder, "profile.json");
    change_add(changes, CHANGE_WRITE,
               str_format("%s/" LAYER_VENDORS "/%s", folder, icd_file_name(tree->runtime->name)),
               str_format("%s\n", tree->layer->library))
        ->record = true;
    list_add(env, str_format(RECORD_VARIABLE "=%s", tree->layer->record));
    if (!tree->layer->profile)
        return;
    change_add(changes, CHANGE_WRITE, file, json_print(profile_to_json(tree->layer->profile)))
        ->record = true;
    list_add(env, str_format(LIKE_VARIABLE "=%s", file));
}

static void plan_leaks(const struct machine *machine, const struct run_goal *goal,
                       struct plan *plan, struct strings *env)
{
    struct root_files files = {0};
    const struct strings patterns =
        catalog_leaks(goal->runtime->runtime, goal->runtime->receipt.release.version);
    if (goal->scratch)
        leaks_suppress(machine, &patterns, goal->scratch, &files);
    if (files.changes.count)
        plan_step(plan, STEP_WIRE)->changes = files.changes;
    list_extend(env, &files.variables);
}

struct strings plan_run(const struct machine *machine, const struct run_goal *goal,
                        struct plan *plan)
{
    struct strings env = environment_for(machine, goal);
    plan_step(plan, STEP_LEASE)->tree = goal->runtime;
    if (goal->runtime->simulator)
        plan_step(plan, STEP_LEASE)->tree = goal->runtime->simulator;
    if (goal->sets_profile_aside)
        list_add(&env, LIKE_VARIABLE "=" NO_PROFILE);
    if (goal->runtime->layer)
        plan_own_layer(machine, goal->runtime, plan, &env);
    plan_leaks(machine, goal, plan, &env);
    if (goal->loader && goal->loader != goal->runtime)
        plan_step(plan, STEP_LEASE)->tree = goal->loader;
    LIST_EACH (struct tree, addon, &goal->addons)
        plan_run_addon(machine, addon, goal->runtime, plan, &env);
    plan_run_libraries(machine, &goal->addons, goal->scratch, plan, &env);
    if (machine_needs_registry(machine)) {
        wiring_put(&plan_step(plan, STEP_REGISTER)->wiring, plan_entry(goal->runtime, true));
        list_add(&env, str_format(RUN_DEPTH_VARIABLE "=%lu", plan_run_depth(machine) + 1));
    }
    if (goal->check) {
        struct step *check = plan_step(plan, STEP_CHECK);
        list_add(&check->trees, goal->runtime);
        check->variables = env;
    }
    return env;
}

void plan_run_addon(const struct machine *machine, struct tree *addon, const struct tree *runtime,
                    struct plan *plan, struct strings *env)
{
    plan_step(plan, STEP_LEASE)->tree = addon;
    struct wired_list drivers = {0};
    if (runtime)
        list_add(&drivers, plan_entry(runtime, false));
    variables_add_addon(machine, env, plan_entry(addon, false), &drivers);
    if (str_equal(addon->runtime->name, LEVEL_ZERO_DEVICE))
        level_zero_add_device(machine, env, plan_entry(addon, false),
                              runtime ? drivers.items[0] : NULL);
}

void plan_run_libraries(const struct machine *machine, const struct tree_list *addons,
                        const char *scratch, struct plan *plan, struct strings *env)
{
    struct wired_list entries = {0};
    struct root_files files = {0};
    LIST_EACH (const struct tree, addon, addons)
        list_add(&entries, plan_entry(addon, false));
    if (scratch)
        link_options_add(machine, &entries, scratch, &files);
    if (files.changes.count)
        plan_step(plan, STEP_WIRE)->changes = files.changes;
    list_extend(env, &files.variables);
}

void plan_run_together(const struct machine *machine, const struct tree_list *runtimes,
                       const char *store, struct plan *plan, struct strings *env)
{
    if (machine->target->registration == REGISTER_REGISTRY || runtimes->count < 2)
        return;
    struct strings libraries = {0};
    LIST_EACH (const struct tree, tree, runtimes) {
        list_add(&libraries, wired_exposed(plan_entry(tree, false)));
        variables_add_needed(machine, env, &tree->runtime->variables);
        variables_add_needed(machine, env, &tree->runtime->advised_variables);
        variables_add_linker(machine, env, plan_entry(tree, false));
    }
    const char *folder =
        str_format("%s/vendors-%.12s", store, sha256_of_text(str_join(&libraries, "\n")));
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store.root = store;
    for (size_t i = 0; i < libraries.count; i++)
        change_add(&step->changes, CHANGE_WRITE,
                   path_join(folder, icd_file_name(runtimes->items[i]->runtime->name)),
                   str_format("%s\n", libraries.items[i]));
    plan_claim(plan, (struct claim){CLAIM_FOLDER, store, LOCK_MODE_EXCLUSIVE, .create = true});
    variables_set_vendors(machine, env, folder);
}
