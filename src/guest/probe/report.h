/* The probe's answer: lines of "KEY<tab>VALUE" on the original stdout, each flushed at once so
 * that the parent knows how far a crashed or hung driver got. A newline in a value becomes 0x1e. */
#ifndef GUEST_PROBE_REPORT_H
#define GUEST_PROBE_REPORT_H

void report_begin(void);
void report(const char *key, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
