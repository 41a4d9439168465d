/* Starts a probe process, and reads its answer (guest/probe/report.h). */
#ifndef PROBE_ASK_H
#define PROBE_ASK_H

#include "os/proc.h"
#include "probe/probe.h"

struct record {
    const char *key, *value;
};
LIST_TYPE(record_list, const struct record);

struct proc ask_command(const struct probe *probe, bool cxx, const char *verb);

/* Runs a child and collects its records. The outcome tells only how the child itself ended. */
struct outcome ask(const struct probe *probe, struct proc *proc, struct record_list *records);

/* The same for a child with a single task. An error that it reports also becomes the outcome. */
struct outcome ask_one(const struct probe *probe, struct proc *proc, struct record_list *records);

/* The fault that a record's key stands for, if any. */
enum fault ask_fault(const char *key);

#endif
