#include "app/matrix.h"

#include "app/matrix_cell.h"
#include "app/run_python.h"
#include "base/path.h"
#include "catalog/requires.h"
#include "like/named.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"
#include "plan/python.h"
#include "python/guard.h"
#include "python/interpreter.h"
#include "python/requirements.h"

#include <string.h>

/* One Python (a row) or one runtime (a column). It is prepared once for all its cells. */
struct axis {
    struct python python;
    const char *runtime; /* RUNTIME@VERSION */
    struct err failure;
    bool ready;
};

/* The runtimes are checked, and the next cell's packages installed, while a command runs. */
struct schedule {
    const struct app *app;
    const struct matrix_request *request;
    const struct matrix *matrix;
    struct axis *pythons, *runtimes;
    struct strings packages;
    size_t ended; /* how many commands have ended, which decides when the next may start */
    bool is_installing_in_place;
};

struct task {
    struct schedule *schedule;
    struct cell_job *job; /* NULL for the task that gets the runtimes ready */
    size_t index;
};
LIST_TYPE(task_list, struct task);

/* With a lock, `auto` stands for the runtimes that it holds. */
static struct strings runtime_words(const struct app *app, const struct matrix_request *request)
{
    struct strings given = str_split(request->runtimes ? str_lower(request->runtimes) : "auto",
                                     ", \t\r\n"),
                   words = {0};
    LIST_EACH (const char, word, &given) {
        bool from_lock = request->lock && str_equal(word, "auto");
        LIST_EACH (const struct runtime, runtime, &app->catalog.runtimes)
            if (from_lock && runtime->locked && !runtime->is_locked_aside)
                str_list_once(&words, runtime->name);
        if (!from_lock)
            str_list_once(&words, word);
    }
    LIST_EACH (const struct runtime, addon, &app->catalog.addons)
        if (request->lock && str_listed(&given, "auto") && addon->locked && needs_runtime(addon))
            str_list_once(&words, addon->name);
    return words;
}

static bool sort_words(const struct app *app, const struct matrix_request *request,
                       struct matrix *out, struct err *e)
{
    struct strings words = runtime_words(app, request);
    LIST_EACH (const char, word, &words) {
        struct request named;
        if (!catalog_request(&app->catalog, word, &named, e))
            return false;
        bool is_addon = needs_runtime(named.runtime);
        if (request->lock && named.runtime && !named.runtime->locked && !is_addon)
            return err_set(e, ERR_USAGE, "%s does not lock %s", request->lock, named.runtime->name);
        list_add(is_addon ? &out->addons : &out->runtimes, word);
    }
    if (out->addons.count && !out->runtimes.count)
        list_add(&out->runtimes, "auto");
    return true;
}

bool matrix_plan(const struct app *app, const struct matrix_request *request, struct matrix *out,
                 struct err *e)
{
    *out = (struct matrix){0};
    if (!sort_words(app, request, out, e) ||
        !app_resolve(request->logs ? request->logs : "ocl-setup-matrix", &out->logs, e) ||
        !python_spec_parse_list(request->pythons, &out->pythons, e))
        return false;
    if (request->run.like && !named_profile(request->run.like, &(const struct profile *){NULL}, e))
        return false;
    if (!out->pythons.count || !out->runtimes.count)
        return err_set(e, ERR_USAGE,
                       "matrix needs --python LIST, and a --runtime that is not empty");
    LIST_EACH (const struct python_spec, python, &out->pythons)
        LIST_EACH (const char, runtime, &out->runtimes)
            list_add(&out->cells,
                     MEM_COPY((&(struct cell){python->name, runtime, CELL_NOT_STARTED,
                                              "not started", .status = -1, .output = ""})));
    return true;
}

static void leave_and_wake(void)
{
    thread_wake();
    thread_leave();
}

/* Installs and checks the runtimes. Each stays locked against removal until the last cell has
 * ended. */
static void ready_runtimes(struct schedule *schedule)
{
    struct run_options how = schedule->request->run;
    how.no_kernel_cache = true;
    struct request_list addons = {0};
    LIST_EACH (const char, word, &schedule->matrix->addons) {
        struct request *addon = MEM_NEW(struct request);
        if (catalog_request(&schedule->app->catalog, word, addon, &(struct err){0}))
            list_add(&addons, addon);
    }
    struct err failure = {0};
    bool has_addons = requires_complete(&schedule->app->catalog, &addons, &how.addons, &failure);
    for (size_t i = 0; i < schedule->matrix->runtimes.count; i++) {
        struct axis axis = {.ready = true, .failure = failure};
        struct request request;
        struct run run = {0};
        if (has_addons &&
            catalog_request(&schedule->app->catalog, schedule->matrix->runtimes.items[i], &request,
                            &axis.failure) &&
            run_prepare(schedule->app, &how, &request, &run, &axis.failure))
            axis.runtime =
                str_format("%s@%s", run.tree->runtime->name, run.tree->receipt.release.version);
        run_finish(schedule->app, &run);
        thread_enter();
        schedule->runtimes[i] = axis;
        leave_and_wake();
    }
}

/* An editable install builds in the project's own folder, so only one may run at a time. */
static bool install(struct schedule *schedule, struct cell_job *job, const struct axis *python,
                    struct err *e)
{
    bool in_place =
        str_listed(&schedule->packages, "-e") || str_listed(&schedule->packages, "--editable");
    if (!python->ready)
        return err_store(e, python->failure);
    for (thread_enter(); schedule->is_installing_in_place;)
        thread_wait();
    schedule->is_installing_in_place = in_place;
    thread_leave();
    bool ok = cell_install(job, &python->python, &schedule->packages, e);
    thread_enter();
    schedule->is_installing_in_place = false;
    leave_and_wake();
    return ok;
}

static unsigned jobs_of(const struct matrix_request *request)
{
    return request->jobs ? request->jobs : 1;
}

/* A command can replace its environment's interpreter, and would then have tested another. */
static bool kept_its_python(struct cell_job *job, const struct python *python, struct err *e)
{
    if (venv_has_python(&job->venv, python, e))
        return true;
    job->cell->outcome = CELL_FAILED;
    return err_wrap(e, "after the command");
}

static void run_cell(const struct task *task)
{
    struct schedule *schedule = task->schedule;
    struct cell *cell = task->job->cell;
    size_t columns = schedule->matrix->runtimes.count;
    const struct axis *row = &schedule->pythons[task->index / columns];
    const struct axis *column = &schedule->runtimes[task->index % columns];
    struct err e = {0};
    bool begun = !interrupt_pending();
    double seconds = -sys_seconds();
    if (begun)
        cell_begin(task->job);
    bool ok = begun && install(schedule, task->job, row, &e);
    seconds += sys_seconds();
    for (thread_enter();
         !column->ready || task->index >= schedule->ended + jobs_of(schedule->request);)
        thread_wait();
    thread_leave();
    seconds -= sys_seconds();
    bool runs = ok && interrupt_absent(&e) && (column->runtime || err_store(&e, column->failure));
    ok = runs && cell_run(task->job, column->runtime, &e) &&
         kept_its_python(task->job, &row->python, &e);
    cell->seconds = seconds + sys_seconds();
    thread_enter();
    schedule->ended++;
    leave_and_wake();
    if (!begun)
        return;
    cell_end(task->job, runs ? column->runtime : NULL, ok ? &(struct err){0} : &e);
    LIST_EACH (const char, warning, &cell->warnings)
        say_warning(schedule->app->events, "Python %s, %s: %s", cell->python, cell->runtime,
                    warning);
    say_step(schedule->app->events, "Python %s, %s: %s", cell->python, cell->runtime,
             cell->problem ? "FAILED" : "passed");
}

static void run_task(void *item)
{
    const struct task *task = item;
    if (task->job)
        run_cell(task);
    else
        ready_runtimes(task->schedule);
}

/* Two cells may differ only in characters that a file's name cannot hold, or in case. */
static const char *file_stem(const struct cell *cell, struct strings *taken)
{
    char *name = str_format("python-%s-%s", cell->python, cell->runtime);
    for (char *c = name; (c = strpbrk(c, "/\\:<> "));)
        *c = '_';
    const char *stem = name;
    for (unsigned count = 2; str_listed(taken, str_lower(stem)); count++)
        stem = str_format("%s-%u", name, count);
    list_add(taken, str_lower(stem));
    return stem;
}

/* Gives the start of the paths of each cell's log and report. */
static bool open_logs(const struct matrix *matrix, const char **stems, struct err *e)
{
    struct strings taken = {0};
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        const char *stem = path_join(matrix->logs, file_stem(cell, &taken));
        /* A report of an earlier run must not pass for this one's. */
        fs_remove_tree(str_format("%s.report.json", stem), &(struct err){0});
        *stems++ = stem;
    }
    return fs_make_folders(matrix->logs, e);
}

/* If the machine has that Python already, this takes no lock, and so waits for no other command. */
static bool ready_python(const struct app *app, const struct python_spec *spec, const char *store,
                         bool offline, struct axis *row)
{
    if (interpreter_find(spec, store, &row->python, &row->failure))
        return true;
    if (offline || !spec->implementation)
        return false;
    struct transaction transaction = {.events = app->events};
    struct interpreter_goal goal = {spec->name, store, .python = &row->python};
    struct plan plan = {0};
    plan_interpreter(&goal, &plan);
    row->failure = (struct err){0};
    bool ok = transaction_apply(&transaction, &plan, &row->failure);
    transaction_unlock(&transaction);
    return ok;
}

bool matrix_run(const struct app *app, const struct matrix_request *request, struct matrix *matrix,
                struct err *e)
{
    const char *store = NULL, *scratch = NULL;
    struct run kit = {0};
    const char **stems = mem_array(matrix->cells.count, sizeof *stems);
    if (!run_python_store(app, &store, e) || !open_logs(matrix, stems, e) ||
        (request->run.build_kit && !run_add_kit(app, &request->run, &kit, e)) ||
        !fs_make_scratch(&scratch, e))
        return false;
    struct schedule schedule = {app,
                                request,
                                matrix,
                                mem_array(matrix->pythons.count, sizeof(struct axis)),
                                mem_array(matrix->runtimes.count, sizeof(struct axis)),
                                .packages = requirements_split(&request->run.with)};
    for (size_t i = 0; i < matrix->pythons.count; i++) {
        struct axis *row = &schedule.pythons[i];
        row->ready =
            ready_python(app, matrix->pythons.items[i], store, request->run.sources.offline, row);
    }
    struct strings scripts = guard_outside_scripts();
    struct task_list tasks = {0};
    list_add(&tasks, MEM_COPY(&(struct task){.schedule = &schedule}));
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct cell *cell = matrix->cells.items[i];
        struct cell_job job = {app,
                               request,
                               cell,
                               str_format("%s/%zu", scratch, i),
                               stems[i],
                               kit.env,
                               .scripts = scripts,
                               .addons = matrix->addons};
        list_add(&tasks, MEM_COPY((&(struct task){&schedule, MEM_COPY(&job), i})));
    }
    thread_each(&tasks, jobs_of(request) + 2, run_task);
    fs_drop_scratch(scratch);
    return true;
}
