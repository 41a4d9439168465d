#include "app/report.h"

#include "app/summary.h"
#include "check/report.h"
#include "like/layer.h"
#include "os/fs.h"
#include "os/sys.h"

/* The trees of ours that this environment's loader reads, with the selected one first. */
static struct receipt_list receipts_in_use(const struct app *app, const struct diagnosis *diagnosis)
{
    struct receipt_list receipts = {0}, others = {0};
    struct strings names = {0};
    LIST_EACH (const struct entry, entry, &diagnosis->entries) {
        LIST_EACH (const char, root, &diagnosis->roots) {
            struct strings ids =
                entry->read && entry->library ? receipt_ids(root) : (struct strings){0};
            LIST_EACH (const char, id, &ids) {
                struct receipt *receipt = MEM_NEW(struct receipt);
                if (!receipt_read(root, id, receipt, &(struct err){0}) ||
                    str_listed(&names, receipt->release.runtime) ||
                    !str_equal(fs_resolve(receipt_library(receipt)),
                               fs_resolve(layer_read_driver(entry->library))))
                    continue;
                const struct runtime *runtime =
                    catalog_runtime(&app->catalog, receipt->release.runtime);
                list_add(&names, receipt->release.runtime);
                list_add(runtime && str_equal(runtime->platform, sys_env("PYOPENCL_TEST"))
                             ? &receipts
                             : &others,
                         receipt);
            }
        }
    }
    list_extend(&receipts, &others);
    return receipts;
}

bool app_report(const struct app *app, const struct check_request *request, cJSON **out,
                struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    const struct checker checker = app_checker(app, &state, request);
    struct check check;
    struct strings none = {0};
    bool ok = check_diagnose(&checker, &none, &check, e);
    if (!check.diagnosis)
        return false;
    struct receipt_list receipts = receipts_in_use(app, check.diagnosis);
    struct rules rules;
    summary_find_record(&state, &rules);
    rules.sanitize = app_sanitizes(&state);
    *out = report_build(&checker, &check, ok, &receipts, &rules, &none);
    return true;
}
