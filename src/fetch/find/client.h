/* The machine's own package clients. They only download, by name, into a scratch folder, so their
 * mirrors, proxies and credentials apply and nothing is installed. */
#ifndef FETCH_FIND_CLIENT_H
#define FETCH_FIND_CLIENT_H

#include "base/events.h"
#include "catalog/release.h"

#include <stdatomic.h>

struct client {
    const char *name;
    struct strings command;
    const char *folder; /* where its downloads go */
    struct events *events;
    double timeout;
    atomic_bool stop;      /* set it to end a running download */
    struct err failure;    /* set after a failure, and then it is not used again */
    bool has_own_lists;    /* apt: it now uses fresh package lists of ours */
    const cJSON *settings; /* conda: the user's configuration, once it has been read */

    /* `download` and `resolve` leave their files somewhere below `folder`. */
    bool (*download)(struct client *self, const struct package_list *packages,
                     const struct target *target, struct err *e);
    /* Gives no packages if the index has no such version. */
    bool (*resolve)(struct client *self, const struct lookup *lookup, struct package_list *packages,
                    struct err *e);
    /* For pip and conda: whether the user has pointed it at an index of their own. */
    bool (*has_own_index)(struct client *self);
    /* For apt: gets fresh package lists. False if that was done before. */
    bool (*refresh)(struct client *self);
};

/* Each fills in the name, command and functions, or gives false if the machine has no such client.
 */
bool client_find_pip(struct client *client);
bool client_find_conda(struct client *client);
bool client_find_apt(struct client *client);

/* The paths of the files in its folder. */
struct strings client_files(const struct client *client);

/* Helpers for the client_*.c files. */
struct proc;
struct proc client_command(const struct client *client);
bool client_run(const struct client *client, struct proc *proc, struct err *e);

#endif
