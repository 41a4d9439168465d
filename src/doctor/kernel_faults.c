#include "doctor/kernel_faults.h"

#include "base/text.h"
#include "doctor/rules.h"
#include "like/replays.h"
#include "os/sys.h"
#include "report/locate.h"

enum { MOST_SHOWN = 5 };

const char *kernel_faults_command(const struct command_case *what)
{
    return str_format("ocl-setup run --sanitize -- %s",
                      text_command(&what->argv, sys_target()->advice_syntax == SYNTAX_POWERSHELL));
}

static const struct finding *finding_of(const struct command_case *what,
                                        const struct recorded *fault, const char *observed)
{
    struct finding *finding = MEM_NEW(struct finding);
    const struct source_line *place = &fault->place;
    *finding = (struct finding){"kernel-fault",
                                place->file ? str_format("%s:%lu", place->file, place->line)
                                            : fault->subject,
                                str_format("%s:\n%s\n%s" UNTESTED, fault->heading, fault->message,
                                           observed ? str_format("As it is, %s\n", observed) : ""),
                                str_format("correct the kernel; %s, run `%s`",
                                           !what->lacks_simulator || *fault->excerpt
                                               ? "to check it"
                                               : "to get the simulator, which finds the line",
                                           kernel_faults_command(what)),
                                SEVERITY_ERROR,
                                .link = AT_PROGRAM};
    return finding;
}

struct finding_list kernel_faults(const struct command_case *what, const char *record,
                                  const char *observed)
{
    struct finding_list findings = {0};
    struct recorded_list faults = {0};
    size_t undone = replays_wait(record, REPLAY_PATIENCE, what->events);
    const struct record all = record_read(record);
    if (undone)
        say_warning(what->events, "%s", replays_describe_undone(undone));
    size_t told = 0;
    LIST_EACH (const struct recorded, kernel, &all.kernels)
        if (kernel->replay >= REPLAY_TOO_LARGE && kernel->reasons.count && told++ < MOST_SHOWN)
            say_step(what->events, "Not replayed: %s", record_describe_kernel(kernel));
    LIST_EACH (struct recorded, finding, &all.findings)
        if (record_fails_job(finding, &(struct rules){0}) && faults.count < MOST_SHOWN)
            list_add(&faults, finding);
    locate_findings(&faults, what->workspace);
    LIST_EACH (const struct recorded, fault, &faults)
        list_add(&findings, finding_of(what, fault, findings.count ? NULL : observed));
    return findings;
}
