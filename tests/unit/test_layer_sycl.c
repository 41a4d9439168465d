/* From the log of SYCL's sanitizers to findings. The reports have the form of oneAPI 2025.3's. */
#include "expect.h"
#include "guest/layer/sycl/reports.h"
#include "layer/bench.h"
#include "like/layer_names.h"

#include <stdlib.h>
#include <unistd.h>

#define ERROR "\n====ERROR: DeviceSanitizer: "
#define WARNING "====WARNING: DeviceSanitizer: "
#define ITEM " LID(3, 0, 0) GID(67, 0, 0)"
#define ACCESS(kernel, place)                                                                      \
    "READ of size 4 at kernel <typeinfo name for " kernel ">" ITEM "\n  #0 f(int, int) " place "\n"
#define RACE(kernel, address, place)                                                               \
    WARNING "data race on Global Memory\nWhen write of size 4 at " address " in kernel <" kernel   \
            ">" ITEM "\n  #0 f " place "\n"
#define STACK                                                                                      \
    " #0 in int* sycl::malloc<int>() /kit/include/sycl/usm.hpp:174:27\n"                           \
    " #1 in helper (/lib/libhelper.so+0x7f)\n #2 in run(int) /my project/host.cpp:12:5\n"          \
    " #3 in main /my project/main.cpp:40:9\n\n"

static struct sycl_report report;

static void take(const char *log)
{
    sycl_report_take(&report, log, strlen(log));
}

static const char *place_of(const struct record_entry *entry)
{
    const char *message = strchr((const char *)(entry + 1), '\0') + 1;
    return strchr(message, '\0') + 1;
}

static bool found(const char *subject, enum finding_kind kind, const char *words, const char *place)
{
    const struct record_entry *entry = bench_entry(subject, words);
    return entry && entry->type == ENTRY_FAULT && entry->kind == kind && entry->count == 1 &&
           strcmp(place_of(entry), place) == 0;
}

/* Nothing follows any of these, as when the sanitizer aborts. */
static void a_kernels_report_is_a_finding_at_its_last_line(void)
{
    take(ERROR "out-of-bounds-access on Device USM (0x10)\n" ACCESS("A", "/my project/a.cpp:7"));
    EXPECT(found("A", KIND_OUT_OF_BOUNDS, "address sanitizer found", "/my project/a.cpp\n7\n"));
    EXPECT(bench_entry("A", "kernel A: out-of-bounds-access on Device USM (0x10)\n"
                            "READ of size 4" ITEM "\nAt line 7 of /my project/a.cpp"));
    take(ERROR "use-after-free on address 0x10\n" ACCESS("B", "b.cpp:8"));
    EXPECT(found("B", KIND_RELEASED_OBJECT, "", "b.cpp\n8\n"));
    take(ERROR "misaligned-access on Host USM (0x11)\n" ACCESS("C", "<unknown file>:0"));
    EXPECT(found("C", KIND_MISALIGNED, "", ""));
    take(WARNING "use-of-uninitialized-value\n" ACCESS("D", "/d.cpp:9"));
    EXPECT(found("D", KIND_UNINITIALIZED, "memory sanitizer found", "/d.cpp\n9\n"));
    take(ERROR "unknown-error\n");
    EXPECT(found("unknown", KIND_OTHER, "unknown-error", ""));
}

static void the_hosts_line_is_the_first_in_the_users_source(void)
{
    take(ERROR "double-free on address 0x10\n" STACK "freed here:\n #0 in f /other.cpp:1:1\n\n");
    EXPECT(found("sycl::free", KIND_RELEASED_OBJECT, "double", "/my project/host.cpp\n12\n"));
    take(ERROR "bad-free on address 0x10\n  failed to acquire backtrace\n");
    EXPECT(found("sycl::free", KIND_OTHER, "bad-free", ""));
    take(ERROR "detected memory leaks of Host USM\nDirect leak of 4 byte(s) at 0x10:\n" STACK);
    EXPECT(found("sycl::malloc", KIND_OTHER, "4 byte(s)", "/my project/host.cpp\n12\n"));
    take(ERROR "invalid-argument on kernel <typeinfo name for E<1>>\n" STACK
               "The 2th argument 0x10 is a released USM pointer\n");
    EXPECT(found("E<1>", KIND_RELEASED_OBJECT, "2th argument", "/my project/host.cpp\n12\n"));
}

static void a_kernels_name_is_one_word(void)
{
    take(RACE("typeinfo name for f(unsigned int, char const*)::'lambda'(id<1>)", "0x10", "/f:1"));
    const struct record_entry *entry =
        bench_entry("f(unsigned_int,char_const*)::lambda(id<1>)", "");
    EXPECT(entry && entry->kind == KIND_DATA_RACE && !entry->accepted);
    take(RACE("typeinfo name for main::Known", "0x10", "/f:1"));
    EXPECT((entry = bench_entry("main::Known", "thread sanitizer found")) && entry->accepted);
}

static void one_line_is_one_finding(void)
{
    take(RACE("G", "0x10", "/g.cpp:1") RACE("G", "0x20", "/g.cpp:1") RACE("G", "0x10", "/g.cpp:2"));
    EXPECT(bench_entry("G", "line 1 ") && bench_entry("G", "line 1 ")->count == 2);
    EXPECT(found("G", KIND_DATA_RACE, "line 2 ", "/g.cpp\n2\n"));
}

static void the_place_quotes_the_source(void)
{
    char path[] = "/tmp/source-XXXXXX", log[300], place[100];
    const char source[] = "one\ntwo\nthree\r\nfour\nfive";
    int file = mkstemp(path);
    EXPECT(write(file, source, strlen(source)) > 0 && close(file) == 0);
    snprintf(log, sizeof log, RACE("H", "0x10", "%s:4"), path);
    take(log);
    unlink(path);
    snprintf(place, sizeof place, "%s\n4\n two\n three\n>four\n five\n", path);
    EXPECT(found("H", KIND_DATA_RACE, "", place));
}

static void the_logs_settings_change_nothing(void)
{
    take("<SANITIZER>[DEBUG]: ==== urEnqueueKernelLaunch </ur/ddi.cpp:3>\n");
    take(WARNING "data race on Local Memory </ur/report.cpp:30>\n");
    take("When read of size 4 at 0x10 in kernel <I<2>>" ITEM " </ur/report.cpp:31>\n");
    take("  #0 f /i.cpp:5 </ur/report.cpp:32>\n");
    EXPECT(found("I<2>", KIND_DATA_RACE, "Local Memory\n", "/i.cpp\n5\n"));
}

static void a_report_that_stops_short_is_kept(void)
{
    take(WARNING "data race on Global Memory\nin kernel <J>\n" RACE("K", "0x10", "/k.cpp:1"));
    EXPECT(found("J", KIND_DATA_RACE, "", "") && found("K", KIND_DATA_RACE, "", "/k.cpp\n1\n"));
    take(ERROR "use-after-free on kernel <\nkernel <>\n#\n");
    EXPECT(!report.form && bench_entry("unknown", "use-after-free"));
}

static void other_lines_are_no_findings(void)
{
    take("==== DeviceSanitizer: TSAN\n\n  #0 f /x.cpp:1\nit said " WARNING "data race\n====");
    EXPECT(!report.form && !bench_entry("unknown", ""));
}

int main(void)
{
    bench_start(SETTING_LEAVES_FAULTS "=\n" SETTING_SUPPRESS "=data-race:*::Known\n");
    other_lines_are_no_findings();
    a_kernels_report_is_a_finding_at_its_last_line();
    the_hosts_line_is_the_first_in_the_users_source();
    a_kernels_name_is_one_word();
    one_line_is_one_finding();
    the_place_quotes_the_source();
    the_logs_settings_change_nothing();
    a_report_that_stops_short_is_kept();
    EXPECT(bench_stop());
    return failures != 0;
}
