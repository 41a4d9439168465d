/* Reads the state (state/state.h). This changes nothing, and takes no lock. */
#ifndef STATE_READ_H
#define STATE_READ_H

#include "state/view.h"

struct state_query {
    const struct catalog *catalog;
    const char *root;        /* --root made absolute, or NULL */
    bool contents;           /* also read the receipts, and all else that an uninstall may remove */
    struct strings prefixes; /* environments that are about to be wired */
    const char *level_zero_loader; /* --level-zero-loader, or NULL */
};

/* A wiring record that cannot be read counts as empty, and its `problem` says why. For a torn
 * record, the state has what could be salvaged (state/salvage.h). */
void state_read(const struct state_query *query, struct state *out);

/* Reads again, and keeps what was learned of privilege and of busy trees. */
void state_read_again(const struct state_query *query, struct state *state);

/* Fills in `machine.privilege`. This may run sudo, so call it only if the command needs the
 * answer. */
void state_learn_privilege(struct state *state);

/* For read.c, once it has read the records: fills in the fields of `state->machine` that
 * read_places has not. */
void state_read_machine(const struct state_query *query, struct state *state);

#endif
