#include "app/summary.h"

#include "base/path.h"
#include "ci/service.h"
#include "like/replays.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "report/locate.h"

enum { MOST_TOLD = 100 };

/* The folders that may hold the job's record. A root counts only while it has a driver with a
 * layer, which writes to that record. */
static struct strings homes_of(const struct state *state)
{
    struct strings homes = str_split(ci_job_folder(), "");
    LIST_EACH (const struct root, root, &state->roots)
        LIST_EACH (const struct wired, driver, &root->wiring.drivers)
            if (root->searched && driver->layer && !ci_job_folder())
                str_list_once(&homes, root->path);
    return homes;
}

const char *summary_find_record(const struct state *state, struct rules *rules)
{
    const char *enclosing = machine_variable(&state->machine, RECORD_VARIABLE), *newest = NULL;
    struct strings homes = homes_of(state);
    *rules = (struct rules){0};
    if (enclosing && rules_read(enclosing, rules))
        return enclosing;
    LIST_EACH (const char, home, &homes) {
        const char *folder = path_join(home, RECORD_FOLDER);
        struct rules own;
        if (rules_read(folder, &own) && (!own.job || str_equal(own.job, ci_job_id())) &&
            (!newest || fs_changed_at(rules_path(folder)) > fs_changed_at(rules_path(newest)))) {
            newest = folder;
            *rules = own;
        }
    }
    return newest;
}

void summary_read(const char *folder, double patience, bool is_simulated, struct events *events,
                  struct summary *summary)
{
    summary->undone = replays_wait(folder, patience, events);
    summary->record = record_read(folder);
    if (!interrupt_pending())
        locate_findings(&summary->record.findings, ci_workspace());
    LIST_EACH (struct recorded, kernel, &summary->record.kernels)
        if (is_simulated && !summary->record.has_replays)
            kernel->replay = REPLAY_WHOLE;
}

static bool has_only_simulators(const struct state *state)
{
    const struct view view = view_in_use(state);
    LIST_EACH (const struct wired, driver, &view.wiring.drivers)
        if (driver->layer && !(driver->traits && driver->traits->simulator.log_variable))
            return false;
    return view_main(&view) && view_main(&view)->layer;
}

bool app_summary(const struct app *app, const struct rules *asked, struct summary *out,
                 struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    const char *folder = summary_find_record(&state, &out->rules);
    if (!folder) {
        err_set(e, ERR_USAGE, "nothing has recorded this job's programs");
        return err_fix(e, "before they run, install with --sanitize, --like, --strict, "
                          "--expect-kernels or --kernel-cache");
    }
    out->rules = rules_join(out->rules, asked);
    summary_read(folder, REPLAY_PATIENCE, has_only_simulators(&state), app->events, out);
    return true;
}

void summary_tell(const struct summary *summary, struct events *events)
{
    size_t told = 0;
    LIST_EACH (const struct recorded, finding, &summary->record.findings) {
        bool fails = record_fails_job(finding, &summary->rules);
        if (finding->accepted)
            say_detail(events, "Accepted: %s", finding->message);
        else if (told++ < MOST_TOLD)
            events->finding(events, fails ? EVENT_ERROR : EVENT_WARNING, record_describe(finding),
                            finding->place);
    }
    if (told > MOST_TOLD)
        say_warning(events, "%zu more findings are not shown", told - MOST_TOLD);
    if (summary->undone)
        say_warning(events, "%s", replays_describe_undone(summary->undone));
}

struct coverage summary_coverage(const struct summary *summary)
{
    struct coverage coverage = {0};
    size_t *counts = coverage.kernels;
    if (!summary->rules.sanitize && !summary->record.has_replays)
        return coverage;
    LIST_EACH (struct recorded, kernel, &summary->record.kernels) {
        if (!kernel->count)
            continue;
        counts[kernel->replay]++;
        if (kernel->replay == REPLAY_CUT_SHORT)
            list_add(&coverage.cut_short, kernel);
        if (kernel->replay >= REPLAY_TOO_LARGE)
            list_add(&coverage.unreplayed, kernel);
    }
    coverage.text =
        str_format("%zu replayed (%zu whole, %zu at the edges, %zu cut short), %zu only guarded, "
                   "%zu too large",
                   counts[REPLAY_WHOLE] + counts[REPLAY_EDGES] + counts[REPLAY_CUT_SHORT],
                   counts[REPLAY_WHOLE], counts[REPLAY_EDGES], counts[REPLAY_CUT_SHORT],
                   counts[ONLY_GUARDED], counts[REPLAY_TOO_LARGE]);
    return coverage;
}
