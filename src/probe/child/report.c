#include "probe/child/report.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int answer = STDOUT_FILENO;

void report_begin(void)
{
    answer = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

void report(const char *key, const char *format, ...)
{
    static char value[1 << 16];
    va_list args;
    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    for (char *c = value; (c = strchr(c, '\n'));)
        *c = '\x1e';
    dprintf(answer, "%s\t%s\n", key, value);
}
