/* Plans are pure, so these are tables of states and of what must be planned for them, for any
 * target. */
#include "expect.h"

#include "base/path.h"
#include "plan/install.h"
#include "plan/refresh.h"
#include "plan/run.h"
#include "plan/uninstall.h"
#include "plan/variables.h"

#include <string.h>

#define JOB_ROOT "/job"
#define SYSTEM_ROOT "/sys"

static struct catalog catalog;

static void add_root(struct state *state, const char *path, bool for_jobs)
{
    struct root root = {path,           .searched = true, .by_default = true, .for_jobs = for_jobs,
                        .exists = true, .writable = true};
    list_add(&state->roots, MEM_COPY(&root));
}

static struct state empty_machine(const char *target, const char *env)
{
    struct state state = {.machine = {
                              target_find(target),
                              str_split(env, " "),
                              PRIVILEGE_ROOT,
                              .system_root = SYSTEM_ROOT,
                              .system_record = "/etc/record.json",
                              .system_libraries = "/lib",
                              .system_writable = true,
                              .own_root = JOB_ROOT,
                              .job_loader = "/lib/loader",
                              .system_loader = "/lib/loader",
                              .default_vendors = str_split(SYSTEM_VENDORS, ""),
                              .level_zero = {"ze", .rule = "default"},
                          }};
    add_root(&state, JOB_ROOT, true);
    add_root(&state, SYSTEM_ROOT, false);
    return state;
}

/* `word` is NAME@VERSION. */
static struct tree *tree_of(const char *word, const char *root)
{
    const char *name = str_before(word, "@");
    struct tree *tree = MEM_NEW(struct tree);
    tree->runtime = catalog_runtime(&catalog, name);
    tree->receipt = (struct receipt){{name, strchr(word, '@') + 1, .library = "lib"}, .root = root};
    tree->receipt.tree = receipt_usual_tree(root, release_id(&tree->receipt.release));
    return tree;
}

/* Words: NAME@VERSION for each runtime, and any of "system", "only" and "check". */
static struct wiring_goal goal_of(const char *text)
{
    struct strings words = str_split(text, " ");
    bool system = str_listed(&words, "system");
    struct wiring_goal goal = {{{.root = system ? SYSTEM_ROOT : JOB_ROOT}, system},
                               .only = str_listed(&words, "only"),
                               .check = str_listed(&words, "check")};
    LIST_EACH (const char, word, &words)
        if (strchr(word, '@'))
            list_add(&goal.runtimes, tree_of(word, goal.place.store.root));
    return goal;
}

/* Gives a state the records that a plan writes, and its trees. */
static void pretend_applied(struct state *state, const struct plan *plan)
{
    struct change_list changes = steps_changes(&plan->steps, STEP_WIRE);
    LIST_EACH (const struct change, change, &changes) {
        struct wiring wiring = {0};
        if (!change->record)
            continue;
        EXPECT(!change->content || wiring_parse(change->content, &wiring, &(struct err){0}));
        if (str_equal(change->path, state->machine.system_record))
            state->system = wiring;
        else
            state_set_wiring(state, path_parent(change->path), &wiring);
    }
    LIST_EACH (const struct tree, tree, &plan->needs) {
        struct root *root = (struct root *)state_root(state, tree->receipt.root);
        list_add(&root->installed, MEM_COPY((&(struct installed){release_id(&tree->receipt.release),
                                                                 tree->receipt, .is_ours = true})));
    }
}

/* `history` is installs, separated by `;`. Gives the plan of the last. */
static struct plan install_all(struct state *state, const char *history,
                               struct wiring_outcome *outcome)
{
    struct strings installs = str_split(history, ";");
    struct plan plan = {0};
    LIST_EACH (const char, words, &installs) {
        struct wiring_goal goal = goal_of(words);
        plan = (struct plan){0};
        EXPECT(plan_wiring(state, &goal, &plan, outcome, &(struct err){0}));
        pretend_applied(state, &plan);
    }
    return plan;
}

static const char *describe(const struct plan *plan)
{
    static const char *const STEPS[] = {
        [STEP_SWEEP] = "sweep",        [STEP_TRY] = "try",
        [STEP_CHECK] = "check",        [STEP_EXPORT] = "export",
        [STEP_REMOVE_TREE] = "delete", [STEP_LEASE] = "lease",
        [STEP_REGISTER] = "register",  [STEP_BUILD_PYTHON] = "python"};
    struct strings words = {0};
    LIST_EACH (const struct step, step, &plan->steps) {
        if (STEPS[step->kind])
            list_add(&words, STEPS[step->kind]);
        LIST_EACH (const struct change, change, &step->changes) {
            bool value = change->kind == CHANGE_REGISTER || change->kind == CHANGE_UNREGISTER;
            bool adds = change->kind == CHANGE_WRITE || change->kind == CHANGE_REGISTER;
            if (change->kind != CHANGE_REMOVE_IF_EMPTY)
                list_add(&words, str_format("%c%s", adds ? '+' : '-',
                                            value ? change->content : path_name(change->path)));
        }
    }
    return words_of(words);
}

static const char *locks(const struct plan *plan)
{
    struct strings words = {0};
    LIST_EACH (const struct claim, claim, &plan->claims)
        list_add(&words, str_format("%s%s", claim->folder,
                                    claim->mode == LOCK_MODE_SHARED ? "(shared)" : ""));
    str_sort(&words);
    return words_of(words);
}

static void test_what_is_in_use(void)
{
    static const struct {
        const char *history, *main, *visible, *vendors;
    } ROWS[] = {
        {"a@1 b@1", "a-1", "a-1 b-1", "/job/merged-vendors"},
        {"a@1 b@1; b@2", "b-2", "a-1 b-2", "/job/merged-vendors"},
        {"a@1 system", "a-1", "a-1", SYSTEM_VENDORS},
        {"a@1 system; b@1", "b-1", "a-1 b-1", "/job/merged-vendors"},
        {"a@1 system; b@1 only", "b-1", "b-1", "/job/merged-vendors"},
        {"a@1 only; b@1 system", "b-1", "a-1 b-1", "/job/merged-vendors"},
        {"a@1; b@1 system only", "b-1", "b-1", "/sys/merged-vendors"},
        {"a@1; a@2 system", "a-2", "a-2", SYSTEM_VENDORS},
        {"a@2 system; a@1", "a-1", "a-1", "/job/merged-vendors"},
        {"b@1 system; a@1; b@1 system", "b-1", "a-1 b-1", "/job/merged-vendors"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct state state = empty_machine("linux-x64", "");
        struct wiring_outcome outcome = {0};
        struct strings ids = {0}, variables = {0};
        install_all(&state, ROWS[i].history, &outcome);
        struct view view = view_in_use(&state);
        LIST_EACH (const struct wired, driver, &view.wiring.drivers)
            list_add(&ids, wired_id(driver));
        str_sort(&ids);
        EXPECT_TEXT(wired_id(view_main(&view)), ROWS[i].main);
        EXPECT_TEXT(words_of(ids), ROWS[i].visible);
        EXPECT_TEXT(variables_value(&outcome.variables, "OCL_ICD_VENDORS"), ROWS[i].vendors);
        EXPECT(plan_env(&state, &(struct plan){0}, &variables, &(struct err){0}));
        EXPECT_TEXT(words_of(variables), words_of(outcome.variables));
    }
}

static void test_installs(void)
{
    static const struct {
        const char *target, *history, *steps, *locks;
    } ROWS[] = {
        {"linux-x64", "a@1 system check", "try +record.json +ocl-setup-a.icd +wiring.json check",
         "/etc /sys"},
        {"linux-x64", "a@1 system; a@1 system check",
         "+record.json +ocl-setup-a.icd +wiring.json check", "/etc /sys"},
        {"linux-x64", "a@1 check", "try +wiring.json +ocl-setup-a.icd check", "/job"},
        {"linux-x64", "b@1 system; a@1", "+wiring.json +ocl-setup-a.icd +ocl-setup-b.icd",
         "/job /sys(shared)"},
        {"macos-arm64", "a@1", "+wiring.json +ocl-setup-a.icd", "/job"},
        /* An elevated job cannot try a driver without the registry. */
        {"windows-x64", "a@1 system check",
         "+record.json +\\sys\\runtimes\\a-1\\lib +wiring.json check", "/etc /sys"},
        {"windows-x64", "a@1 system; a@2 system",
         "-\\sys\\runtimes\\a-1\\lib +record.json +\\sys\\runtimes\\a-2\\lib +wiring.json",
         "/etc /sys"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct state state = empty_machine(ROWS[i].target, "");
        struct plan plan = install_all(&state, ROWS[i].history, &(struct wiring_outcome){0});
        EXPECT_TEXT(describe(&plan), ROWS[i].steps);
        EXPECT_TEXT(locks(&plan), ROWS[i].locks);
        EXPECT(plan.all_or_nothing);
    }
}

static void test_uninstalls(void)
{
    static const struct {
        const char *history, *word, *busy, *steps, *kept;
    } ROWS[] = {
        {"a@1 system", "a", NULL, "-ocl-setup-a.icd -record.json -wiring.json delete sweep", ""},
        {"a@1 system", "b", NULL, "", ""},
        {"a@1 system", "a@2", NULL, "", ""},
        {"a-gpu@1", "a", NULL, "", ""},
        {"a@1; a@2", "a@1", NULL, "+wiring.json +ocl-setup-a.icd delete sweep", ""},
        {"a@1 system", "a", "/sys/runtimes/a-1", "-ocl-setup-a.icd -record.json -wiring.json sweep",
         "a-1"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct state state = empty_machine("linux-x64", "");
        struct removal_goal goal = {.catalog = &catalog};
        struct removal_outcome outcome;
        struct request request;
        struct plan plan = {0};
        install_all(&state, ROWS[i].history, &(struct wiring_outcome){0});
        state.busy_trees = str_split(ROWS[i].busy, "");
        EXPECT(catalog_request(&catalog, ROWS[i].word, &request, &(struct err){0}));
        list_add(&goal.runtimes, &request);
        EXPECT(plan_uninstall(&state, &goal, &plan, &outcome, &(struct err){0}));
        EXPECT_TEXT(describe(&plan), ROWS[i].steps);
        EXPECT_TEXT(words_of(outcome.kept), ROWS[i].kept);
        EXPECT(!plan.refusal.kind && !plan.claims.count == !plan.steps.count);
    }
}

static void test_runs(void)
{
    static const struct {
        const char *target, *env, *steps, *changes;
    } ROWS[] = {
        {"linux-x64", "PYOPENCL_CTX=0", "lease check",
         "OCL_ICD_VENDORS=/job/runtimes/b-1/vendors OCL_ICD_FILENAMES B_ON=1 "
         "OPENCV_OPENCL_DEVICE=B:CPU: OCL_SETUP_SELECTORS=OPENCV_OPENCL_DEVICE=B:CPU:"},
        {"linux-x64", "PYOPENCL_CTX=0 OPENCV_OPENCL_DEVICE=own B_ON=own", "lease check",
         "OCL_ICD_VENDORS=/job/runtimes/b-1/vendors OCL_ICD_FILENAMES"},
        {"windows-x64", "pyopencl_ctx=0 opencv_opencl_device=own b_on=own", "lease register check",
         "OCL_ICD_FILENAMES=\\job\\runtimes\\b-1\\lib OCL_SETUP_RUN_DEPTH=1"},
    };
    for (size_t i = 0; i < COUNT(ROWS); i++) {
        struct state state = empty_machine(ROWS[i].target, ROWS[i].env);
        struct plan plan = {0};
        struct strings env = plan_run(
            &state.machine, &(struct run_goal){tree_of("b@1", JOB_ROOT), .check = true}, &plan);
        EXPECT_TEXT(describe(&plan), ROWS[i].steps);
        EXPECT_TEXT(words_of(env), ROWS[i].changes);
    }
}

/* pip's pyopencl links Apple's framework there, which has no platform of our name. */
static void test_selectors_on_macos(void)
{
    for (int macos = 0; macos < 2; macos++) {
        struct state state = empty_machine(macos ? "macos-arm64" : "linux-x64", "");
        struct wiring_outcome outcome = {0};
        install_all(&state, "a@1", &outcome);
        EXPECT_TEXT(variables_value(&outcome.variables, "PYOPENCL_CTX"), macos ? NULL : "A");
        /* `run` promises that runtime, so there a failure is the right outcome. */
        struct strings env =
            plan_run(&state.machine, &(struct run_goal){.runtime = tree_of("a@1", JOB_ROOT)},
                     &(struct plan){0});
        EXPECT_TEXT(variables_value(&env, "PYOPENCL_CTX"), "A");
    }
}

static void test_a_windows_service(void)
{
    struct state state = empty_machine("windows-x64", "");
    struct err e = {0};
    state.machine.registry_denied = true;
    ((struct root *)state_root(&state, SYSTEM_ROOT))->writable = false;
    EXPECT(!plan_open_root(&state, &(struct place){{.root = SYSTEM_ROOT}, true}, true,
                           &(struct plan){0}, &e));
    EXPECT(e.kind == ERR_DISK && strstr(e.fix, "NETWORK SERVICE"));
}

int main(void)
{
    json_init();
    EXPECT(
        catalog_parse("{\"format\": 1, \"runtimes\": ["
                      "{\"name\": \"a\", \"title\": \"\", \"licence\": \"\", \"platform\": \"A\"},"
                      "{\"name\": \"a-gpu\", \"title\": \"\", \"licence\": \"\"},"
                      "{\"name\": \"b\", \"title\": \"\", \"licence\": \"\", \"platform\": \"B\","
                      " \"variables\": {\"B_ON\": \"1\"}}]}",
                      &catalog, &(struct err){0}));
    test_what_is_in_use();
    test_installs();
    test_uninstalls();
    test_runs();
    test_selectors_on_macos();
    test_a_windows_service();
    return failures != 0;
}
