/* What every use case is given. */
#ifndef APP_APP_H
#define APP_APP_H

#include "base/events.h"
#include "catalog/catalog.h"
#include "fetch/fetcher.h"
#include "store/store.h"
#include "wire/scope.h"
#include "wire/wiring.h"

struct options {
    struct strings runtimes; /* as typed: RUNTIME[@VERSION] */
    struct strings files;    /* the operands of a command that takes no runtimes */
    struct strings command;  /* after `--` */
    struct strings from, urls, digests, require, with;
    const char *lock, *output, *runtime_list, *junit, *emit, *logs;
    unsigned jobs;
    bool trust, timeout_given;
    const char *root, *catalog, *cache, *program, *python, *prefix, *level_zero_loader, *to,
        *target, *shell;
    enum scope scope;
    double timeout, download_timeout;
    bool no_download, sycl, strict, fix, markdown, build_kit, no_export, keep_preinstalled;
    bool only, verify, all, available, json, dry_run, no_check, offline, quiet, verbose;
};

struct app {
    const struct options *options;
    struct events *events;
    struct catalog catalog;
    struct request_list requests; /* one for each runtime word */
    const char *root;             /* --root made absolute, or NULL */
    bool privilege_known;
    enum privilege privilege;
};

/* Loads the catalogue and the lock, and reads the runtime words. */
bool app_init(struct app *app, const struct options *options, struct events *events, struct err *e);

/* Makes absolute a path that the user has named for us to write. */
bool app_resolve(const char *path, const char **out, struct err *e);

/* Writes a file that the user has named. */
bool app_save(const char *path, const char *text, struct err *e);

/* Where a root keeps Python environments. */
const char *app_environments(const char *root);

/* A fetcher for --from, --offline and --cache. */
bool app_fetcher(const struct app *app, struct fetcher *fetcher, struct err *e);

enum privilege app_privilege(struct app *app);

/* Acts through sudo only if `folder` needs it and the job has it. */
struct writer app_writer(struct app *app, const char *folder);

/* The first default job root that this user can write. */
bool app_own_root(const char **root, struct err *e);
/* The root for a new job-scope install: --root, else that. */
bool app_job_root(const struct app *app, const char **root, struct err *e);

/* The roots to look in, job roots first: --root alone if it was given. */
struct strings app_roots(const struct app *app);

/* The first root that has a driver wired, else an add-on; or NULL. */
bool app_wired_root(const struct app *app, const char **root, struct wiring *wiring, struct err *e);

#endif
