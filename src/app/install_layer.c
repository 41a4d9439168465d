#include "app/install_layer.h"

#include "base/path.h"
#include "ci/service.h"
#include "plan/layer.h"
#include "resolve/simulator.h"

/* Gets the simulator only once. All the install's runtimes share it, including each that `auto`
 * tries. */
static bool add_simulator(const struct resolver *usual, struct install_result *result,
                          struct tree *tree, struct err *e)
{
    const struct resolver resolver = simulator_resolver(usual);
    const struct request request = {.runtime = simulator_for(&resolver, tree->runtime)};
    if (!request.runtime)
        return true;
    tree->simulator = result->simulator ? result->simulator : MEM_NEW(struct tree);
    if (!result->simulator &&
        (!resolve_release(&resolver, &request, tree->simulator, &(bool){false}, e) ||
         !acquire_tree(&result->applied, &resolver, &result->place, &request, tree->simulator, e)))
        return simulator_is_missing(request.runtime, e);
    result->simulator = tree->simulator;
    return true;
}

static bool has_wired_compiler(const struct state *state)
{
    const struct view view = view_in_use(state);
    LIST_EACH (const struct wired, addon, &view.wiring.addons)
        if (addon->traits && addon->traits->cxx_compiler)
            return true;
    return false;
}

/* Within one CI job, each install adds to the same record, and what an earlier one asked for stays
 * in force. Elsewhere an install starts the record afresh, but one with --verify keeps --sanitize
 * in force. */
bool install_layer_add(const struct layer_request *asked, const struct resolver *resolver,
                       struct install_result *result, struct tree *tree, bool *keeps_record,
                       struct err *e)
{
    const struct state *state = &result->applied.state;
    const struct wired *before = view_find(state, tree->runtime->name);
    const char *home = ci_job_folder() ? ci_job_folder() : result->place.store.root;
    struct layer layer = {asked->profile,
                          path_join(home, RECORD_FOLDER),
                          asked->rules,
                          .record_is_private = !ci_detected(),
                          .warning_start = ci_annotation_start("warning"),
                          .error_start = ci_annotation_start("error"),
                          .cache = asked->cache};
    struct rules earlier = {0};
    layer.rules.job = ci_job_id();
    *keeps_record = rules_read(layer.record, &earlier) && (ci_job_folder() || earlier.job) &&
                    str_equal(earlier.job, layer.rules.job);
    if (*keeps_record)
        layer.rules = rules_join(layer.rules, &earlier);
    if (resolver->verify && before && before->sanitizes)
        layer.rules = rules_join(layer.rules,
                                 &(struct rules){.suppress = earlier.suppress, .sanitize = true});
    if (!layer_is_needed(tree, layer.profile, &layer.rules,
                         asked->cache || asked->has_compiler || has_wired_compiler(state)))
        return true;
    if (layer.rules.sanitize && !add_simulator(resolver, result, tree, e))
        return false;
    layer_in_tree(tree, layer);
    return true;
}
