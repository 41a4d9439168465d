#include "guest/replay/child.h"

#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "guest/layer/table.h"
#include "guest/replay/launch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The limits on builds and kernels are in CPU time, so a busy machine checks as much as an idle
 * one. Only STUCK_SECONDS is in real time. */
enum { BUILD_SECONDS = 20, STUCK_SECONDS = 100, MOST_OUTPUT = 64 << 20, MOST_KEPT = 128 << 20 };
#define MOST_MEMORY (2ULL << 30)
#define COUNTS_HEADING "Instructions executed for kernel"

struct api runtime;

/* A program as the simulator built it, or why it could not */
struct built {
    struct node node;
    struct text binary;
    char *failure;
};

static void set_variables(const struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        putenv((char *)lines->items[i]);
}

static cl_device_id open_simulator(void)
{
    static cl_device_id device;
    cl_platform_id platform = NULL;
    void *(*get_address)(const char *) = NULL;
    set_variables(&settings.simulator.overrides); /* it reads its limits as it loads */
    void *library = device ? NULL : system_open_library(settings.replay_driver);
    if (library)
        *(void **)&get_address = system_symbol(library, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn get =
        get_address ? (clIcdGetPlatformIDsKHR_fn)get_address("clIcdGetPlatformIDsKHR") : NULL;
    if (get && get(1, &platform, NULL) == CL_SUCCESS) {
        memcpy(&runtime.core, *(void **)platform, offsetof(cl_icd_dispatch, clCreateFromGLTexture));
        runtime.core.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    return device;
}

static void drop_built(void *node)
{
    struct built *built = node;
    free(built->binary.data), free(built->failure), free(built);
}

static struct built *find_built(const struct pass *pass, size_t added)
{
    static struct table all;
    static size_t kept;
    uintptr_t key =
        table_key(job_at(pass->job, pass->job->recipe), pass->job->recipe.size) + pass->optimizes;
    if ((kept += added) > MOST_KEPT) {
        table_clear(&all, drop_built);
        kept = 0;
    }
    struct built *built = table_find(&all, key);
    if (!built) {
        built = zeroed(sizeof *built);
        table_add(&all, &built->node, key);
    }
    return built;
}

static void allow_time(unsigned milliseconds)
{
    const struct timeval time = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

enum { LOG, OUTPUT, BINARY, FILE_COUNT };

static void run_in_child(struct simulation *simulation, const struct text *binary,
                         const struct unnamed_file files[FILE_COUNT])
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO), dup2(fileno(files[OUTPUT].file), STDOUT_FILENO),
        dup2(nothing, STDERR_FILENO);
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_OUTPUT, MOST_OUTPUT});
    alarm(STUCK_SECONDS);
    allow_time(BUILD_SECONDS * 1000);
    system_set_variable(settings.simulator.log_variable, files[LOG].path);
    if (simulation->pass->counts && settings.simulator.counts_variable)
        system_set_variable(settings.simulator.counts_variable, "1");
    if (simulation->pass->checks_races)
        set_variables(&settings.simulator.checks);
    if (!launch_prepare(simulation, binary, files[BINARY].file))
        return;
    allow_time(simulation->pass->milliseconds);
    simulation->progress->stage = PASS_RUNNING;
    if (launch_run(simulation) && fflush(stdout) == 0)
        simulation->progress->stage = PASS_DONE;
}

/* After its heading, the simulator prints lines of the form "COUNT - INSTRUCTION". The kernel's own
 * output comes before that heading. */
static uint64_t count_instructions(const struct text *output)
{
    const char *heading = NULL, *end = output->data + output->size;
    uint64_t count = 0;
    for (const char *at = output->data;
         (at = memmem(at, (size_t)(end - at), COUNTS_HEADING, strlen(COUNTS_HEADING))); at++)
        heading = at;
    for (const char *line = heading; line && (line = strchr(line, '\n'));)
        count += strtoull(++line, NULL, 10);
    return heading ? count : UINT64_MAX;
}

void child_run(const struct pass *pass, struct result *out)
{
    static size_t last_size;
    struct unnamed_file files[FILE_COUNT];
    struct built *built = find_built(pass, last_size);
    struct simulation simulation = {
        pass,
        mmap(NULL, sizeof out->progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .device = open_simulator()};
    size_t count = 0;
    int status = 0;
    *out = (struct result){.instructions = UINT64_MAX};
    text_add(&out->log, "%s", "");
    while (count < FILE_COUNT && system_make_unnamed(&files[count]))
        count++;
    pid_t child = !built->failure && simulation.device && simulation.progress != MAP_FAILED &&
                          count == FILE_COUNT
                      ? fork()
                      : -1;
    if (child == 0) {
        run_in_child(&simulation, &built->binary, files);
        _exit(0);
    }
    last_size = 0;
    if (child > 0 && waitpid(child, &status, 0) == child) {
        struct text output = {0};
        out->progress = *simulation.progress;
        out->is_out_of_time =
            WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM);
        text_add_file(&out->log, files[LOG].path);
        if (text_add_file(&output, files[OUTPUT].path))
            out->instructions = count_instructions(&output);
        if (!built->binary.size && out->progress.stage >= PASS_BUILT &&
            text_add_file(&built->binary, files[BINARY].path))
            last_size = built->binary.size;
        if (out->progress.stage < PASS_DONE && !*out->progress.reason)
            snprintf(out->progress.reason, LONGEST_REASON,
                     out->is_out_of_time ? "the simulator ran out of time"
                                         : "the simulator crashed, or ran out of memory");
        if (!built->binary.size && (out->progress.has_failed_to_build || out->is_out_of_time))
            built->failure = text_copy(out->progress.reason, strlen(out->progress.reason));
        free(output.data);
    } else {
        out->progress.has_failed_to_build = true;
        snprintf(out->progress.reason, LONGEST_REASON, "%s",
                 built->failure ? built->failure : "the simulator could not start");
    }
    while (count)
        fclose(files[--count].file);
    if (simulation.progress != MAP_FAILED)
        munmap(simulation.progress, sizeof out->progress);
}
