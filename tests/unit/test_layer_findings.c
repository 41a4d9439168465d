/* From a simulator's log to findings, and from those to the record. */
#include "expect.h"
#include "guest/layer/findings.h"
#include "guest/layer/simulator/reports.h"
#include "guest/layer/text.h"
#include "layer/bench.h"
#include "like/layer_names.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIMULATOR                                                                                  \
    SETTING_SIMULATOR "=Sim\n" SETTING_LOG_VARIABLE "=SIM_LOG\n" SETTING_CHECK                     \
                      "=SIM_RACES=1\n" SETTING_REPORT                                              \
                      "=out-of-bounds:Invalid write\n" SETTING_REPORT "=data-race:data race\n"
#define ACCEPTED                                                                                   \
    SETTING_SUPPRESS "=data-race:scan_*\n" SETTING_SUPPRESS "=*:legacy\n" SETTING_SUPPRESS         \
                     "=fault:*_old_*\n"
#define PLACE(line, text) "\tAt line " #line " (column 3) of input.cl:\n\t  " text "\n"
#define WRITE(kernel, address, place)                                                              \
    "Invalid write of size 4 at global memory address " address "\n\tKernel: " kernel "\n" place
#define RACE(places)                                                                               \
    "Read-write data race at local memory address 0x10\n\tKernel: race\n\t\n" places

/* As a simulator, the fake driver reads its variables as it makes a context. */
static cl_icd_dispatch fake;
static FILE *simulators_log;
static bool checks_races;

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, context_callback notify, void *data,
                                 cl_int *errcode_ret)
{
    const char *path = getenv("SIM_LOG");
    simulators_log = path ? fopen(path, "w") : NULL;
    checks_races = getenv("SIM_RACES");
    return fake.clCreateContext(properties, count, devices, notify, data, errcode_ret);
}

static uint64_t count_of(const char *subject, const char *words)
{
    const struct record_entry *entry = bench_entry(subject, words);
    return entry ? entry->count : 0;
}

static enum finding_kind kind_of(const char *subject)
{
    const struct record_entry *entry = bench_entry(subject, "");
    return entry && entry->type == ENTRY_FAULT ? entry->kind : KIND_COUNT;
}

static void the_log_is_read_after_a_wait(void)
{
    EXPECT(checks_races && !getenv("SIM_RACES") && !getenv("SIM_LOG"));
    fputs("\n" WRITE("one", "0x10", PLACE(3, "v[i] = 1;")) "\n\n", simulators_log);
    fputs(WRITE("one", "0x2c", PLACE(3, "v[i] = 1;")) "\n", simulators_log);
    fputs(WRITE("one", "0x10", PLACE(4, "v[i] = 2;")), simulators_log);
    fflush(simulators_log);
    bench_listen();
    cl.clFinish(queue);
    cl.clFlush(queue);
    const char *printed = bench_heard();
    EXPECT(text_starts(printed, "ocl-setup: kernel one: Invalid write of size 4"));
    EXPECT(strstr(printed, "v[i] = 2;") && !strstr(printed, "0x2c"));
    EXPECT(count_of("one", "v[i] = 1;") == 2 && count_of("one", "v[i] = 2;") == 1);
    EXPECT(kind_of("one") == KIND_OUT_OF_BOUNDS && count_of("one", "Sim found a fault\n"));
}

static void reports(void)
{
    bench_listen();
    reports_take(RACE(PLACE(5, "a = 1;") PLACE(6, "b = a;")));
    reports_take(RACE(PLACE(6, "b = a;") PLACE(5, "a = 1;")));
    reports_take("Something new\n\tKernel: new\n");
    reports_take("No kernel's fault\n");
    EXPECT(strstr(bench_heard(), "\nNo kernel's fault\n"));
    EXPECT(count_of("race", "") == 2 && kind_of("race") == KIND_DATA_RACE);
    EXPECT(kind_of("new") == KIND_OTHER);

    /* A simulator that is killed leaves part of a report. */
    static const char WHOLE[] = WRITE("cut", "0x10", PLACE(3, "v[i] = 1;"));
    bench_listen();
    for (size_t length = 0; length < sizeof WHOLE; length++) {
        char *part = strndup(WHOLE, length);
        reports_take(part);
        free(part);
    }
    bench_heard();
    EXPECT(kind_of("cut") == KIND_OUT_OF_BOUNDS);
}

static void add(enum finding_kind kind, const char *subject, const char *message)
{
    findings_add(&(struct finding){ENTRY_FAULT, kind, subject, .message = message});
}

static void suppressions(void)
{
    static const struct {
        enum finding_kind kind;
        bool is_accepted;
        const char *subject;
    } CASES[] = {
        {KIND_DATA_RACE, true, "scan_up"},       {KIND_DATA_RACE, true, "scan_"},
        {KIND_DATA_RACE, false, "my_scan_up"},   {KIND_OUT_OF_BOUNDS, false, "scan_down"},
        {KIND_DIVERGENCE, true, "legacy"},       {KIND_DIVERGENCE, false, "legacy2"},
        {KIND_MISALIGNED, true, "a_ol_old_sum"}, {KIND_MISALIGNED, false, "a_old"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        bench_listen();
        add(CASES[i].kind, CASES[i].subject, "words");
        bool is_silent = !*bench_heard();
        const struct record_entry *entry = bench_entry(CASES[i].subject, "words");
        expect(entry && entry->accepted == CASES[i].is_accepted && is_silent == entry->accepted,
               CASES[i].subject, __LINE__);
    }
}

static void a_message_is_printed_as_one_harmless_line(void)
{
    bench_listen();
    add(KIND_OTHER, "quoted", "a\n::error::b\033[2J%0A##[c]");
    EXPECT(strcmp(bench_heard(), "ocl-setup: a | ::error::b[2J% 0A# #[c]\n") == 0);
}

static void a_long_message_is_cut(void)
{
    static char message[2 * RECORD_FILE_SIZE];
    add(KIND_DATA_RACE, "scan_long", memset(message, 'x', sizeof message - 1));
    EXPECT(count_of("scan_long", "xxx") == 1);
}

static void a_forked_child_has_a_file_of_its_own(void)
{
    pid_t child = fork();
    add(KIND_DATA_RACE, child ? "scan_parent" : "scan_child", "words");
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
    EXPECT(count_of("scan_parent", "") == 1 && count_of("scan_child", "") == 1);
}

enum { THREADS = 4, DISTINCT = 500 };

static void *add_many(void *unused)
{
    for (int i = 0; i < DISTINCT; i++) {
        char subject[32];
        snprintf(subject, sizeof subject, "scan_%d", i);
        add(KIND_DATA_RACE, subject, "words");
    }
    return unused;
}

/* These fill several files. */
static void threads_count_together(void)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_many, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(count_of("scan_0", "") == THREADS && count_of("scan_499", "") == THREADS);
}

static void a_flood_is_bounded(void)
{
    size_t lines = 0;
    bench_listen();
    for (int i = 0; i < 6000; i++) {
        char message[32];
        snprintf(message, sizeof message, "number %d.", i);
        add(KIND_UNINITIALIZED, "flood", message);
    }
    for (const char *c = bench_heard(); *c; c++)
        lines += *c == '\n';
    EXPECT(lines <= 50 && !count_of("flood", "number 5999.") && count_of("*", "too many") >= 1000);
}

int main(void)
{
    fake = *bench_driver();
    bench_driver()->clCreateContext = create_context;
    bench_start(SIMULATOR ACCEPTED);
    the_log_is_read_after_a_wait();
    suppressions();
    a_message_is_printed_as_one_harmless_line();
    reports();
    a_long_message_is_cut();
    a_forked_child_has_a_file_of_its_own();
    threads_count_together();
    a_flood_is_bounded();
    fclose(simulators_log);
    EXPECT(bench_stop());
    return failures != 0;
}
