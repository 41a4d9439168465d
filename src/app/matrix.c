#include "app/matrix.h"

#include "apply/registration.h"
#include "base/path.h"
#include "base/text.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/proc.h"
#include "os/sys.h"
#include "os/thread.h"
#include "replay/venv.h"

#include <string.h>

#define SEPARATORS ", \t\r\n"
enum { DEFAULT_CELL_SECONDS = 3600, REPORT_SECONDS = 600, SHOWN_LINES = 200 };

/* One row or column, which is made ready once for all its cells. */
struct axis {
    const char *value; /* the interpreter, or RUNTIME@VERSION; NULL after a failure */
    struct err failure;
};

struct job {
    const struct app *app;
    const struct matrix_request *request;
    struct cell *cell;
    const struct axis *python, *runtime;
    const struct strings *packages;
    struct venv venv;
    const char *stem; /* of its files */
};
LIST_TYPE(job_list, struct job);

static bool add_python(const char *word, struct strings *pythons, struct err *e)
{
    const char *version = str_lower(word);
    version += str_starts(version, "python") ? strlen("python") : str_starts(version, "py") ? 2 : 0;
    bool is_version = strspn(version, "0123456789") && !version[strspn(version, "0123456789.")];
    if (is_version && (str_equal(version, "3.1") || str_equal(version, "3.2"))) {
        err_set(e, ERR_USAGE, "there is no Python %s to test on; did you mean %s0?", version,
                version);
        return err_fix(e, "YAML reads an unquoted %s0 as the number %s, so write \"%s0\"", version,
                       version, version);
    }
    if (!is_version && !strpbrk(word, "/\\") && !path_is_plain_name(word))
        return err_set(e, ERR_USAGE, "'%s' is neither a Python version nor an interpreter", word);
    str_list_once(pythons, is_version ? version : word);
    return true;
}

bool matrix_plan(const struct app *app, const struct matrix_request *request, struct matrix *out,
                 struct err *e)
{
    struct strings pythons = str_split(request->pythons, SEPARATORS);
    struct strings runtimes =
        str_split(request->runtimes ? str_lower(request->runtimes) : "auto", SEPARATORS);
    *out = (struct matrix){0};
    if (!app_resolve(request->logs ? request->logs : "ocl-setup-matrix", &out->logs, e))
        return false;
    if (!pythons.count || !runtimes.count)
        return err_set(e, ERR_USAGE,
                       "matrix needs --python LIST, and a --runtime that is not empty");
    LIST_EACH (const char, word, &pythons)
        if (!add_python(word, &out->pythons, e))
            return false;
    LIST_EACH (const char, word, &runtimes) {
        if (!catalog_request(&app->catalog, word, &(struct request){0}, e))
            return false;
        str_list_once(&out->runtimes, word);
    }
    LIST_EACH (const char, python, &out->pythons) {
        LIST_EACH (const char, runtime, &out->runtimes) {
            struct cell *cell = MEM_NEW(struct cell);
            *cell = (struct cell){python, runtime, CELL_BROKEN, .status = -1, .output = ""};
            list_add(&out->cells, cell);
        }
    }
    return true;
}

/* A comma also joins the parts of one requirement, as in "numpy>=1,<2" and "a[b,c]". */
static struct strings packages_of(const struct strings *texts)
{
    struct strings words = str_split(str_join(texts, " "), SEPARATORS), packages = {0};
    LIST_EACH (const char, word, &words) {
        const char *last = packages.count ? packages.items[packages.count - 1] : "";
        bool open = strchr(last, '[') && !strchr(last, ']'),
             ends_in_sign = *last && strchr("<>=", last[strlen(last) - 1]);
        if (*last && (open || ends_in_sign || strchr("<>=!~", *word)))
            packages.items[packages.count - 1] = str_format(
                "%s%s%s", last, !ends_in_sign && (open || strpbrk(last, "<>=")) ? "," : "", word);
        else
            list_add(&packages, word);
    }
    return packages;
}

/* `run` gives the cell its runtime, so a cell is what that command would be. */
static struct proc in_cell(const struct job *job, double timeout)
{
    const struct app *app = job->app;
    struct proc proc = {.timeout = timeout};
    proc_args(&proc, sys_self(), "run", job->runtime->value, "--no-check", "--offline", NULL);
    if (app->root)
        list_add(&proc.env, str_format("OCL_SETUP_ROOT=%s", app->root));
    if (app->catalog_file)
        proc_args(&proc, "--catalog", app->catalog_file, NULL);
    list_add(&proc.argv, "--");
    venv_activate(&job->venv, &proc.env);
    /* It goes with the cell, even one that is killed. */
    list_add(&proc.env, str_format("TMPDIR=%s", job->venv.folder));
    /* What a cell prints goes to its log, where a CI system would not see it. */
    struct strings unset = ci_result_file_variables();
    list_extend(&proc.env, &unset);
    return proc;
}

static void leave_report(struct job *job)
{
    struct proc proc = in_cell(job, REPORT_SECONDS);
    const char *path = str_format("%s.report.json", job->stem);
    proc_args(&proc, sys_self(), "report", "--python", venv_python(&job->venv), "-o", path, NULL);
    if (proc_run(&proc, &(struct err){0}) && proc.status == 0)
        job->cell->report = path;
}

static bool run_cell(struct job *job, struct err *e)
{
    const struct matrix_request *request = job->request;
    struct cell *cell = job->cell;
    if (!job->python->value || !job->runtime->value)
        return err_store(e, job->python->value ? job->runtime->failure : job->python->failure);
    if (!venv_create(&job->venv, job->python->value, e) ||
        (job->packages->count && !venv_install(&job->venv, job->packages, e)))
        return false;
    struct proc proc =
        in_cell(job, request->cell_timeout ? request->cell_timeout : DEFAULT_CELL_SECONDS);
    list_extend(&proc.argv, &request->command);
    if (!proc_run(&proc, e))
        return false;
    buf_addf(&job->venv.log, "$ %s\n%s", str_join(&request->command, " "), proc.log);
    cell->status = proc.status;
    cell->outcome = proc.timed_out ? CELL_TIMED_OUT : proc.status ? CELL_FAILED : CELL_PASSED;
    if (cell->outcome == CELL_PASSED)
        return true;
    leave_report(job);
    if (proc.timed_out)
        return err_set(e, ERR_CHECK, "timed out after %g s", proc.timeout);
    return err_set(e, ERR_CHECK, "%s",
                   proc.signal ? proc.signal : str_format("exit status %d", proc.status));
}

static void run_job(void *item)
{
    struct job *job = item;
    struct cell *cell = job->cell;
    struct err e = {0};
    double start = sys_seconds();
    if (interrupt_pending())
        return;
    fs_remove_tree(str_format("%s.report.json", job->stem), &e);
    if (!run_cell(job, &e)) {
        cell->problem = e.fix ? str_format("%s; %s", e.message, e.fix) : e.message;
        buf_addf(&job->venv.log, "\n%s\n", cell->problem);
    }
    cell->seconds = sys_seconds() - start;
    const char *log = text_redact(buf_finish(&job->venv.log));
    cell->output = text_last_lines(log, SHOWN_LINES);
    cell->log = str_format("%s.log", job->stem);
    if (!fs_write(cell->log, log, strlen(log), &e))
        say_warning(job->app->events, "%s", e.message);
    fs_remove_tree(job->venv.folder, &e);
    say_step(job->app->events, "Python %s, %s: %s", cell->python, cell->runtime,
             cell->problem ? "FAILED" : "passed");
}

/* Each stays leased until the last cell has ended. */
static struct axis *ready_runtimes(const struct app *app, const struct run_options *options,
                                   const struct strings *words)
{
    struct axis *axes = mem_array(words->count, sizeof *axes);
    for (size_t i = 0; i < words->count; i++) {
        struct request request;
        struct run run;
        if (catalog_request(&app->catalog, words->items[i], &request, &axes[i].failure) &&
            run_prepare(app, options, &request, &run, &axes[i].failure))
            axes[i].value =
                str_format("%s@%s", run.tree->runtime->name, run.tree->receipt.release.version);
        registration_end(&(struct err){0});
    }
    return axes;
}

static const char *file_stem(const char *logs, const struct cell *cell)
{
    char *name = str_format("python-%s-%s", cell->python, cell->runtime);
    for (char *c = name; (c = strpbrk(c, "/\\:"));)
        *c = '_';
    return path_join(logs, name);
}

bool matrix_run(const struct app *app, const struct matrix_request *request, struct matrix *matrix,
                struct err *e)
{
    struct transaction reading = app_begin(app, (struct state_query){0}, false);
    struct place place;
    const char *scratch = NULL;
    if (!place_in_scope(&reading.state, false, &place, e) || !fs_make_folders(matrix->logs, e) ||
        !fs_make_scratch(&scratch, e))
        return false;
    struct axis *runtimes = ready_runtimes(app, &request->run, &matrix->runtimes);
    struct axis *pythons = mem_array(matrix->pythons.count, sizeof *pythons);
    struct strings packages = packages_of(&request->with);
    struct job_list jobs = {0};
    for (size_t i = 0; i < matrix->pythons.count; i++) {
        struct venv finder = {.store = path_join(place.store.root, ENVIRONMENTS_FOLDER),
                              .offline = request->run.sources.offline};
        if (!venv_find_python(&finder, matrix->pythons.items[i], &pythons[i].value,
                              &pythons[i].failure))
            pythons[i].value = NULL;
        say_detail(app->events, "%s", buf_finish(&finder.log));
    }
    LIST_EACH (struct cell, cell, &matrix->cells) {
        struct job *job = MEM_NEW(struct job);
        size_t at = jobs.count, columns = matrix->runtimes.count;
        *job = (struct job){
            app,
            request,
            cell,
            &pythons[at / columns],
            &runtimes[at % columns],
            &packages,
            {str_format("%s/%zu", scratch, at), .offline = request->run.sources.offline},
            file_stem(matrix->logs, cell)};
        list_add(&jobs, job);
    }
    thread_each(&jobs, request->jobs ? request->jobs : 1, run_job);
    fs_drop_scratch(scratch);
    return true;
}
