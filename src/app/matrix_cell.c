#include "app/matrix_cell.h"

#include "base/path.h"
#include "ci/service.h"
#include "os/interrupt.h"
#include "os/json_file.h"
#include "os/proc.h"
#include "os/sys.h"
#include "python/guard.h"

#include <string.h>

enum { DEFAULT_SECONDS = 3600, REPORT_SECONDS = 600, SHOWN_LINES = 200 };

void cell_begin(struct cell_job *job)
{
    job->cell->log = str_format("%s.log", job->stem);
    job->cell->outcome = CELL_BROKEN;
    job->venv = (struct venv){path_join(job->folder, "venv"), job->request->run.sources.offline,
                              job->env, &job->log};
    log_file_open(&job->log, job->cell->log);
}

bool cell_install(struct cell_job *job, const struct python *python, const struct strings *packages,
                  struct err *e)
{
    struct strings env = {0};
    job->cell->interpreter = python->program;
    job->cell->python_version = python->version;
    list_extend(&env, &job->env);
    if (!fs_make_folders(path_join(job->folder, "tmp"), e) || !venv_create(&job->venv, python, e) ||
        (packages->count && !venv_install(&job->venv, packages, e)) ||
        !guard_install(&job->scripts, path_join(job->folder, GUARD_FOLDER), &env, e))
        return false;
    venv_activate(&job->venv, &env);
    /* Temporary files are then removed with the cell's folder, even if the command is killed. */
    list_add(&env, str_format("TMPDIR=%s/tmp", job->folder));
    /* Else a cell that is killed loses what Python has not yet flushed. */
    list_add(&env, "PYTHONUNBUFFERED=1");
    /* Unset the variables that name the CI step's files for outputs and its summary. A cell reports
     * only through its log. */
    struct strings unset = ci_result_file_variables();
    list_extend(&env, &unset);
    job->env = env;
    return true;
}

/* A cell runs its command through `ocl-setup run`, so it behaves exactly as that would. */
static struct proc in_cell(const struct cell_job *job, const char *runtime, double timeout)
{
    const struct app *app = job->app;
    const struct matrix_request *request = job->request;
    struct proc proc = {.timeout = timeout, .as_caller = true};
    list_extend(&proc.env, &job->env);
    proc_args(&proc, sys_self(), "run", runtime, NULL);
    list_extend(&proc.argv, &job->addons);
    proc_args(&proc, "--no-check", "--offline", NULL);
    if (app->root)
        list_add(&proc.env, str_format("OCL_SETUP_ROOT=%s", app->root));
    if (app->catalog_file)
        proc_args(&proc, "--catalog", app->catalog_file, NULL);
    if (request->lock)
        proc_args(&proc, "--lock", request->lock, NULL);
    if (request->run.like)
        list_add(&proc.argv, str_format("--like=%s", request->run.like));
    return proc;
}

bool cell_run(struct cell_job *job, const char *runtime, struct err *e)
{
    const struct matrix_request *request = job->request;
    const char *warnings = path_join(job->folder, "warnings");
    struct cell *cell = job->cell;
    struct proc proc =
        in_cell(job, runtime, request->cell_timeout ? request->cell_timeout : DEFAULT_SECONDS);
    cell->runtime_version = strchr(runtime, '@') + 1;
    cell->outcome = CELL_FAILED;
    proc.log_file = &job->log;
    list_add(&proc.env, str_format(RELAY_VARIABLE "=%s", warnings));
    if (request->run.kernel_cache)
        list_add(&proc.argv, str_format("--kernel-cache=%s", request->run.kernel_cache));
    struct strings rules = rules_as_options(&request->run.rules);
    list_extend(&proc.argv, &rules);
    list_add(&proc.argv, "--");
    list_extend(&proc.argv, &request->command);
    log_file_line(&job->log, str_format("$ %s", str_join(&request->command, " ")));
    if (!guard_allows(request->command.items[0], job->venv.folder, e) || !proc_run(&proc, e))
        return false;
    cell->status = proc.status;
    struct relayed_list messages = relay_read(warnings);
    struct strings errors = {0};
    LIST_EACH (const struct relayed, message, &messages) {
        list_add(message->is_error ? &errors : &cell->warnings, message->text);
        if (message->is_error)
            list_add(&cell->errors, message);
    }
    if (proc.timed_out) {
        cell->outcome = CELL_TIMED_OUT;
        return err_set(e, ERR_CHECK, "timed out after %g s", proc.timeout);
    }
    if (!guard_was_kept(path_join(job->folder, GUARD_FOLDER), e))
        return false;
    if (errors.count)
        return err_set(e, ERR_CHECK, "%s", str_join(&errors, "\n"));
    if (proc.status)
        return err_set(e, ERR_CHECK, "%s",
                       proc.signal ? proc.signal : str_format("exit status %d", proc.status));
    cell->outcome = CELL_PASSED;
    return true;
}

/* A cell that has passed needs no second compute check. */
static void leave_report(struct cell_job *job, const char *runtime)
{
    struct cell *cell = job->cell;
    struct proc proc = in_cell(job, runtime, REPORT_SECONDS);
    const char *draft = path_join(job->folder, "report.json"),
               *path = str_format("%s.report.json", job->stem);
    struct err e = {0};
    cJSON *report = NULL;
    proc_args(&proc, "--", sys_self(), "report", "--python", venv_python(&job->venv), "-o", draft,
              cell->problem ? NULL : "--no-check", NULL);
    if (!proc_run(&proc, &e) || !json_file_read(draft, 1, &report, &e))
        return;
    const cJSON *device = cJSON_GetArrayItem(json_get(json_get(report, "check"), "devices"), 0);
    cell->platform = json_text(device, "platform");
    cell->device = json_text(device, "name");
    const struct rules rules = rules_join(rules_of(report), &job->request->run.rules);
    rules_put(report, &rules);
    cJSON *own = cJSON_AddObjectToObject(report, "cell");
    json_put(own, "python", cell->python);
    json_put(own, "runtime", cell->runtime);
    cJSON_AddBoolToObject(own, "ok", !cell->problem);
    const char *text = json_print_for_diffs(report);
    if (fs_write(path, text, strlen(text), &e))
        cell->report = path;
}

void cell_end(struct cell_job *job, const char *runtime, const struct err *failure)
{
    struct cell *cell = job->cell;
    struct err e = {0};
    cell->problem = !failure->kind ? NULL
                    : failure->fix ? str_format("%s; %s", failure->message, failure->fix)
                                   : failure->message;
    if (failure->kind && interrupt_pending()) {
        cell->outcome = runtime ? CELL_CANCELLED : CELL_NOT_STARTED;
        cell->problem = runtime ? "cancelled" : "not started";
    }
    if (cell->problem)
        log_file_line(&job->log, cell->problem);
    if (!log_file_close(&job->log, &e))
        list_add(&cell->warnings, str_format("its log is incomplete: %s", e.message));
    cell->output = log_file_tail(cell->log, SHOWN_LINES);
    if (runtime)
        leave_report(job, runtime);
    fs_remove_tree(job->folder, &e);
}
