#include "app/summary.h"

#include "base/path.h"
#include "ci/service.h"
#include "os/fs.h"

enum { MOST_TOLD = 100 };

/* A root's record counts only while something there writes to it. */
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

bool app_summary(const struct app *app, const struct rules *asked, struct summary *out,
                 struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    const char *folder = summary_find_record(&state, &out->rules);
    if (!folder) {
        err_set(e, ERR_USAGE, "nothing has recorded this job's programs");
        return err_fix(e, "before they run, install with --like, --strict or --expect-kernels");
    }
    out->rules = rules_join(out->rules, asked);
    out->record = record_read(folder);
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
            events->message(events, fails ? EVENT_ERROR : EVENT_WARNING, record_describe(finding));
    }
    if (told > MOST_TOLD)
        say_warning(events, "%zu more findings are not shown", told - MOST_TOLD);
}
