#ifndef PROBE_CHILD_CHILD_H
#define PROBE_CHILD_CHILD_H

/* The probe's main function. `argv[0]` is not used. */
int probe_child(int argc, char **argv);

#endif
