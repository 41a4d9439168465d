/* From a simulator's report to a finding. */
#ifndef GUEST_LAYER_SIMULATOR_REPORTS_H
#define GUEST_LAYER_SIMULATOR_REPORTS_H

#include "like/record_format.h"

/* On a GPU every barrier orders both local and global memory, and well-known kernels rely on that
 * by naming only one. So each flag is redefined to have both bits, and a third bit that keeps the
 * two values distinct. */
#define WIDE_FENCES                                                                                \
    "#undef CLK_LOCAL_MEM_FENCE\n#define CLK_LOCAL_MEM_FENCE 0x13\n"                               \
    "#undef CLK_GLOBAL_MEM_FENCE\n#define CLK_GLOBAL_MEM_FENCE 0x23\n"

/* A report is a heading, and then lines that start with a tab, such as these. */
#define KERNEL_LINE "\n\tKernel:"
#define PLACE_LINE "\n\tAt line "

enum finding_kind reports_kind(const char *heading);
void reports_take(const char *report);

#endif
