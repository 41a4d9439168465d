/* The command line as it was parsed. It stays in cli/: each command_*.c makes from it a request
 * that holds only what that command uses. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "app/run.h"

struct options {
    struct strings runtimes;      /* as typed: RUNTIME[@VERSION] */
    struct request_list requests; /* the same, once the catalogue and the lock are read */
    struct strings files;         /* the operands of a command that takes no runtimes */
    struct strings command;       /* after `--` */
    struct strings from, urls, digests, require, with, imports;
    const char *root, *catalog, *cache, *lock, *output, *to, *target, *shell;
    const char *program, *python, *prefix, *level_zero_loader;
    const char *runtime_list, *junit, *emit, *logs, *like, *kernel_cache;
    enum scope scope;
    unsigned jobs;
    double timeout, download_timeout;
    bool timeout_given;
    struct rules rules;
    bool sycl, trust, fix, markdown, build_kit, no_export, keep_preinstalled;
    bool only, verify, all, available, json, dry_run, no_check, offline, quiet, verbose;
};

/* These build the parts that several requests share. */
struct sources options_sources(const struct options *options);
struct check_request options_check(const struct options *options);
struct run_options options_run(const struct options *options);
const struct target *options_target(const struct options *options);

#endif
