#include "like/library/refusal.h"

#include "like/library/system.h"

#include <stdarg.h>
#include <string.h>

enum { LONGEST_LINE = 400, MOST_LINES = 50 };

static bool is_new(const char *line)
{
    static char said[MOST_LINES][LONGEST_LINE];
    static size_t count;
    size_t at = 0;
    system_lock();
    while (at < count && strcmp(said[at], line) != 0)
        at++;
    bool is_added = at == count && count < MOST_LINES;
    if (is_added)
        memcpy(said[count++], line, LONGEST_LINE);
    system_unlock();
    return is_added;
}

int32_t refuse(int32_t status, const char *format, ...)
{
    char line[LONGEST_LINE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!is_new(line))
        return status;
    fprintf(stderr, "%socl-setup: like %s: %s\n", settings.line_start, settings.texts[DEVICE_NAME],
            line);
    FILE *file = settings.refusals ? system_open_file(settings.refusals, "ab") : NULL;
    if (file) {
        fprintf(file, "%s\n", line);
        fclose(file);
    }
    return status;
}

int32_t refuse_feature(int32_t status, const char *subject, const char *feature)
{
    return refuse(status, "%s: that GPU has no %s", subject, feature);
}

int32_t within(enum property_index limit, uint64_t wanted, const char *subject, const char *what,
               int32_t status)
{
    unsigned long long most = profile_number(limit);
    return wanted <= most ? 0
                          : refuse(status, "%s: %s is %llu, and %s is %llu", subject, what,
                                   (unsigned long long)wanted, PROPERTY_TABLE[limit].name, most);
}
