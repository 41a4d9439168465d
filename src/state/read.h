/* Takes the snapshot. It changes nothing, and takes no lock. */
#ifndef STATE_READ_H
#define STATE_READ_H

#include "state/view.h"

struct state_query {
    const struct catalog *catalog;
    const char *root;        /* --root made absolute, or NULL */
    bool contents;           /* also the receipts, and all else that an uninstall may remove */
    struct strings prefixes; /* environments that are about to be wired */
    const char *level_zero_loader; /* --level-zero-loader, or NULL */
};

/* A record that cannot be read counts as empty, and its `problem` says why. Of one that is
 * torn, the state has what could be salvaged. */
void state_read(const struct state_query *query, struct state *out);

/* Reads again, and keeps what was learned of privilege and of busy trees. */
void state_read_again(const struct state_query *query, struct state *state);

/* This may call sudo, so only a command that needs the answer asks. */
void state_learn_privilege(struct state *state);

/* For read.c: fills in all of the machine but its places, once the records are read. */
void state_read_machine(const struct state_query *query, struct state *state);

#endif
