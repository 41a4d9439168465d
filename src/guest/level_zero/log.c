#include "guest/level_zero/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void log_add(ze_module_build_log_handle_t log, const char *format, ...)
{
    char *line = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    size_t used = log->text ? strlen(log->text) : 0, room = (size_t)length + sizeof "\n";
    log->text = resized(log->text, used + room, 1);
    snprintf(log->text + used, room, "%s%s", line, length && line[length - 1] != '\n' ? "\n" : "");
    free(line);
}

void log_hand_over(ze_module_build_log_handle_t log, ze_module_build_log_handle_t *out)
{
    if (out)
        *out = copied(log, sizeof *log);
    else
        free(log->text);
}

ze_result_t answer_string(const char *text, size_t *size, char *out)
{
    NEED_POINTER(size);
    size_t whole = strlen(text) + 1;
    if (out && *size)
        snprintf(out, *size, "%s", text);
    if (!out || !*size || *size > whole)
        *size = whole;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_string(ze_module_build_log_handle_t log, size_t *size, char *out)
{
    NEED_HANDLE(log);
    return answer_string(log->text ? log->text : "", size, out);
}

static ze_result_t destroy(ze_module_build_log_handle_t log)
{
    NEED_HANDLE(log);
    free(log->text);
    free(log);
    return ZE_RESULT_SUCCESS;
}

void log_attach(ze_dditable_t *api, ze_api_version_t version)
{
    (void)version;
    api->ModuleBuildLog.pfnGetString = get_string;
    api->ModuleBuildLog.pfnDestroy = destroy;
}
