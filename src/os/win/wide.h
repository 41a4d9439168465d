/* UTF-16 stays in this folder: everything else speaks UTF-8, with `/` between folders. */
#ifndef OS_WIN_WIDE_H
#define OS_WIN_WIDE_H

#include "base/err.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

wchar_t *wide(const char *text);
char *narrow(const wchar_t *text);

/* Convert a path to and from the absolute `\\?\` form, which has no length limit. */
wchar_t *wide_path(const char *path);
char *narrow_path(const wchar_t *path);

/* "cannot ACTION PATH: reason", for a Windows error code. */
bool fail_code(struct err *e, DWORD code, const char *action, const char *path);
#define fail_last(e, action, path) fail_code(e, GetLastError(), action, path)

#endif
