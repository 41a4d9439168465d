#ifndef GUEST_PROBE_CHILD_H
#define GUEST_PROBE_CHILD_H

/* The probe's main function. `argv[0]` is not used. */
int probe_child(int argc, char **argv);

#endif
