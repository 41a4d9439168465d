#include "plan/place.h"

bool scope_decide(const struct scope_facts *facts, bool *system, const char **warning,
                  struct err *e)
{
    bool elevated = facts->target->elevation_hides_variables && facts->privilege == PRIVILEGE_ROOT;
    *system = facts->wanted != SCOPE_JOB && facts->privilege != PRIVILEGE_NONE;
    *warning = NULL;
    if (facts->wanted == SCOPE_JOB && elevated) {
        err_set(e, ERR_USAGE,
                "--scope job cannot work here: this job is elevated, and the OpenCL "
                "loader ignores OCL_ICD_FILENAMES in an elevated process");
        return err_fix(e, "use --scope system, or `ocl-setup run` for one command");
    }
    if (facts->wanted == SCOPE_SYSTEM && !*system) {
        err_set(e, ERR_DISK, "--scope system needs %s", facts->target->privilege_name);
        return err_fix(e, "run it %s, or use --scope job", facts->target->privilege_advice);
    }
    if (*system && facts->private_part)
        *warning = str_format("other users get no device, since they cannot enter %s; to give "
                              "them one, choose a --root outside it",
                              facts->private_part);
    if (!*system || !facts->unsafe_part)
        return true;
    const char *danger =
        str_format("other users can write %s, so machine-wide wiring %s not point into %s",
                   facts->unsafe_part, elevated ? "should" : "must", facts->folder);
    if (facts->wanted == SCOPE_SYSTEM && !elevated) {
        err_set(e, ERR_DISK, "%s", danger);
        return err_fix(e, "choose a --root that only you or root can write, or use --scope job");
    }
    *system = elevated;
    *warning = str_format(
        "%s: %s", elevated ? "an elevated job needs the registry" : "using job scope", danger);
    return true;
}

bool place_in_scope(const struct state *state, bool system, struct place *out, struct err *e)
{
    const struct machine *machine = &state->machine;
    const char *path = state->named_root ? state->named_root
                       : system          ? machine->system_root
                                         : machine->own_root;
    if (!path) {
        err_set(e, ERR_DISK, "cannot write to %s",
                machine->job_roots.count ? str_join(&machine->job_roots, " or ") : "a home");
        return err_fix(e, "pass --root with a folder that you can write");
    }
    *out = (struct place){system ? plan_store(machine, state_root(state, path))
                                 : (struct store){.root = path},
                          system};
    return true;
}

bool plan_can_register(const struct machine *machine, struct err *e)
{
    if (!machine->registry_denied)
        return true;
    err_set(e, ERR_DISK,
            "this account cannot write %s, and at its integrity level the OpenCL loader "
            "ignores variables",
            VENDORS_KEY);
    return err_fix(e, REGISTRY_ADVICE);
}

static void claim_root(const struct store *store, struct plan *plan)
{
    plan_claim(plan,
               (struct claim){CLAIM_FOLDER, store->root, LOCK_MODE_EXCLUSIVE, true, store->writer});
}

bool plan_open_root(const struct state *state, const struct place *place, bool for_wiring,
                    struct plan *plan, struct err *e)
{
    const struct store *store = &place->store;
    if (!store->writer.sudo && !state_root(state, store->root)->writable) {
        if (!plan_can_register(&state->machine, e))
            return false;
        err_set(e, ERR_DISK, "cannot write to the root %s", store->root);
        return err_fix(e, "pass --root with a folder that you can write");
    }
    claim_root(store, plan);
    struct step *sweep = plan_step(plan, STEP_SWEEP);
    sweep->store = *store;
    sweep->system = place->system;
    if (for_wiring && state->registered.drivers.count)
        plan_step(plan, STEP_END_DEAD_RUNS);
    if (for_wiring && state->machine.job)
        plan_step(plan, STEP_MARK_JOB)->path = state->machine.job;
    return true;
}

void plan_tree(const struct store *store, struct tree *tree, struct plan *plan)
{
    static const enum step_kind STEPS[] = {
        [TREE_MOVED] = STEP_DERIVE, [TREE_OFFERED] = STEP_UNPACK, [TREE_FOUND] = STEP_ADOPT};
    if (tree->source == TREE_INSTALLED)
        return;
    claim_root(store, plan);
    if (tree->source == TREE_MOVED)
        list_add(&plan->needs, tree);
    if (tree->replaces_a_build)
        plan_claim(plan,
                   (struct claim){CLAIM_TREE, tree->receipt.tree, .mode = LOCK_MODE_EXCLUSIVE});
    struct step *step = plan_step(plan, STEPS[tree->source]);
    step->store = *store;
    step->tree = tree;
}

void plan_repairs(const struct machine *machine, const struct store *store,
                  const struct repair_list *repairs, struct plan *plan)
{
    if (!repairs->count)
        return;
    claim_root(store, plan);
    struct step *step = plan_step(plan, STEP_REPAIR);
    step->store = *store;
    step->may_sudo = machine->privilege == PRIVILEGE_SUDO;
    step->repairs = *repairs;
}
