#include "guest/probe/report.h"

#include "guest/probe/system.h"

#include <stdarg.h>
#include <string.h>

static FILE *answer;

void report_begin(void)
{
    answer = system_begin();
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
    fprintf(answer, "%s\t%s\n", key, value);
    fflush(answer);
}
