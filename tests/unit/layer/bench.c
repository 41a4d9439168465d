#include "bench.h"

#include "../../../fixtures/fake_commands.h"
#include "guest/layer/objects.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <glob.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

cl_icd_dispatch cl;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static char record[] = "/tmp/layer-test-XXXXXX";
static _Atomic uint64_t milliseconds;
static bool (*_Atomic timer)(void);

const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:fake_driver.c";
}

double system_seconds(void)
{
    return (double)milliseconds / 1000;
}

bool system_start_timer(bool (*tick)(void))
{
    timer = tick;
    return true;
}

void bench_pass(double seconds)
{
    milliseconds += (uint64_t)(seconds * 1000);
    bool (*tick)(void) = atomic_exchange(&timer, NULL);
    if (tick && tick())
        timer = tick;
}

cl_icd_dispatch *bench_driver(void)
{
    cl_platform_id platform = NULL;
    if (!runtime.core.clGetPlatformIDs) {
        ((clIcdGetPlatformIDsKHR_fn)clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR"))(
            1, &platform, NULL);
        runtime.core = **(cl_icd_dispatch **)platform;
        fake_commands_attach(&runtime.core);
    }
    return &runtime.core;
}

static glob_t record_files(void)
{
    glob_t files = {0};
    char pattern[sizeof record + sizeof "/*" RECORD_SUFFIX];
    snprintf(pattern, sizeof pattern, "%s/*" RECORD_SUFFIX, record);
    glob(pattern, 0, NULL, &files);
    return files;
}

static void remove_record(void)
{
    glob_t files = record_files();
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    rmdir(record);
}

void bench_start(const char *lines)
{
    static struct text text;
    /* A command that is held back for good would otherwise hang the test. */
    alarm(600);
    if (!mkdtemp(record))
        abort();
    atexit(remove_record);
    text_add(&text, SETTING_DRIVER "=fake\n" SETTING_RECORD "=%s\n%s", record, lines);
    if (!settings_parse(text.data))
        abort();
    bench_driver()->clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl = stages_attach(runtime).core;
    context = cl.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = cl.clCreateCommandQueue(context, device, 0, NULL);
}

bool bench_stop(void)
{
    cl.clReleaseCommandQueue(queue);
    bench_pass(0);
    cl.clReleaseContext(context);
    /* Every other object holds the context. */
    return !fake_commands_alive() && !objects_find(context, OBJECT_CONTEXT) &&
           !objects_memory_in_use();
}

static const struct record_entry *search(const struct text *file, const char *subject,
                                         const char *words)
{
    const struct record_entry *entry;
    for (size_t at = 0; at + sizeof *entry <= file->size; at += entry->size) {
        entry = (const struct record_entry *)(file->data + at);
        if (!entry->size)
            break;
        const char *texts = (const char *)(entry + 1);
        if (strcmp(texts, subject) == 0 && strstr(strchr(texts, '\0') + 1, words))
            return entry;
    }
    return NULL;
}

const struct record_entry *bench_entry(const char *subject, const char *words)
{
    static struct text file;
    const struct record_entry *entry = NULL;
    glob_t files = record_files();
    for (size_t i = 0; !entry && i < files.gl_pathc; i++) {
        file.size = 0;
        text_add_file(&file, files.gl_pathv[i]);
        entry = search(&file, subject, words);
    }
    globfree(&files);
    return entry;
}

static FILE *printed;
static int own_stderr;

void bench_listen(void)
{
    own_stderr = dup(STDERR_FILENO);
    if (!(printed = tmpfile()))
        abort();
    dup2(fileno(printed), STDERR_FILENO);
}

const char *bench_heard(void)
{
    static char text[1 << 16];
    dup2(own_stderr, STDERR_FILENO);
    close(own_stderr);
    rewind(printed);
    text[fread(text, 1, sizeof text - 1, printed)] = '\0';
    fclose(printed);
    return text;
}
