#include "guest/layer/sycl/log.h"

#include "guest/layer/sycl/reports.h"
#include "guest/layer/sycl/streams.h"
#include "guest/layer/system.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FILE_OUTPUT "output:file,"

static atomic_bool is_started;
/* Under LOCK_SIMULATOR */
static bool has_streams, uses_output;
static struct {
    FILE *file;
    unsigned long process; /* a forked child shares the file offset, so it must not read */
    char buffer[BUFSIZ], line[1 << 16];
    size_t length; /* of a line that is not yet whole */
    struct sycl_report report;
} in_file;
static _Thread_local bool is_following;

/* The logger writes one line at a time, so each thread assembles its own report. */
static void hear(const char *text, size_t size)
{
    static _Thread_local struct sycl_report report;
    sycl_report_take(&report, text, size);
}

static void read_file(void)
{
    clearerr(in_file.file);
    for (int c; (c = getc(in_file.file)) != EOF;) {
        /* Skip NULs, which appear when another process has truncated the file. */
        if (c == '\n' || (c && in_file.length + 1 < sizeof in_file.line))
            in_file.line[in_file.length++] = (char)c;
        if (c != '\n')
            continue;
        sycl_report_take(&in_file.report, in_file.line, in_file.length);
        in_file.length = 0;
    }
}

void sycl_log_follow(void)
{
    if (!is_started || is_following || (in_file.file && in_file.process != system_process()))
        return;
    is_following = true;
    system_lock(LOCK_SIMULATOR);
    if (has_streams)
        streams_listen(STREAM_ERRORS);
    if (has_streams && uses_output)
        streams_listen(STREAM_OUTPUT);
    if (in_file.file)
        read_file();
    system_unlock(LOCK_SIMULATOR);
    is_following = false;
}

/* SYCL reports leaks when its library is unloaded, which is after all atexit handlers. */
__attribute__((destructor)) static void finish(void)
{
    if (in_file.file)
        sycl_log_follow();
}

#ifdef SA_SIGINFO
static struct sigaction programs_action;

/* Reads the log before the process dies. That is safe when the sanitizer calls abort(), which it
 * does from ordinary code. After an abort from elsewhere, such as inside malloc, the file has no
 * new report, so reading allocates nothing. */
static void on_abort(int number)
{
    sigaction(number, &programs_action, NULL);
    finish();
    raise(number);
}

static void read_before_abort(void)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &programs_action);
}
#else
static void read_before_abort(void)
{
}
#endif

/* `path` is what follows FILE_OUTPUT in UR_LOG_SANITIZER. It may be in quotes. */
static void open_file(const char *path)
{
    size_t length = strcspn(path, ";"), quotes = length > 1 && strchr("'\"", *path);
    char *name = text_copy(path + quotes, length - 2 * quotes);
    struct stat status;
    if (stat(name, &status) == 0 && S_ISREG(status.st_mode))
        in_file.file = system_open_file(name, "re");
    if (in_file.file) {
        setvbuf(in_file.file, in_file.buffer, _IOFBF, sizeof in_file.buffer);
        fseek(in_file.file, 0, SEEK_END);
        in_file.process = system_process();
        read_before_abort();
    } else {
        fprintf(stderr, "ocl-setup: UR_LOG_SANITIZER names no plain file, so the reports of SYCL's "
                        "sanitizer cannot fail this job\n");
    }
    free(name);
}

void sycl_log_start(void)
{
    const char *wishes = getenv("UR_LOG_SANITIZER");
    const char *file = wishes ? strstr(wishes, FILE_OUTPUT) : NULL;
    system_lock(LOCK_SIMULATOR);
    if (!is_started) {
        has_streams = streams_open(hear);
        uses_output = wishes && strstr(wishes, "output:stdout");
        if (file)
            open_file(file + strlen(FILE_OUTPUT));
        is_started = true;
    }
    system_unlock(LOCK_SIMULATOR);
    sycl_log_follow();
}
