/* What --sanitize has found in the user's command, as doctor's findings. */
#ifndef DOCTOR_KERNEL_FAULTS_H
#define DOCTOR_KERNEL_FAULTS_H

#include "doctor/command.h"

/* Waits for the record's replays first. `observed` says how the unchanged command failed. */
struct finding_list kernel_faults(const struct command_case *what, const char *record,
                                  const char *observed);

/* The command line that runs the user's command under --sanitize, with the simulator. */
const char *kernel_faults_command(const struct command_case *what);

#endif
