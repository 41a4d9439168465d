#include "doctor/repeats.h"

bool repeats_agree(repeat_test *passes, const void *context, unsigned pairs)
{
    for (unsigned i = 0; i < 2 * pairs; i++) {
        /* The Thue-Morse sequence has no period, so a program that passes on every second or third
         * run cannot keep in step with it. */
        bool changed = __builtin_parity(i);
        if (passes(context, changed) != changed)
            return false;
    }
    return true;
}
