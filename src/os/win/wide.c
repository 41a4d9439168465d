#include "os/win/wide.h"

#include "os/sys.h"

wchar_t *wide(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *result = mem_array((size_t)length + 1, sizeof *result);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, result, length);
    return result;
}

char *narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *result = mem_array((size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, result, size, NULL, NULL);
    return result;
}

wchar_t *wide_path(const char *path)
{
    /* "C:" alone would mean that drive's current folder. */
    const wchar_t *given = wide(str_ends(path, ":") ? str_format("%s/", path) : path);
    DWORD length = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = mem_array((size_t)length + 1, sizeof *full);
    GetFullPathNameW(given, length, full, NULL);
    const char *text = narrow(full);
    if (str_starts(text, "\\\\?\\") || str_starts(text, "\\\\.\\"))
        return full;
    return wide(str_starts(text, "\\\\") ? str_format("\\\\?\\UNC%s", text + 1)
                                         : str_format("\\\\?\\%s", text));
}

char *narrow_path(const wchar_t *path)
{
    char *text = str_replace(narrow(path), "\\", "/");
    if (str_starts(text, "//?/UNC/"))
        return str_format("/%s", text + 7);
    return str_starts(text, "//?/") ? text + 4 : text;
}

bool fail_code(struct err *e, DWORD code, const char *action, const char *path)
{
    wchar_t reason[512] = L"";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0,
                   reason, COUNT(reason), NULL);
    err_set(e, ERR_DISK, "cannot %s %s: %s (error %lu)", action, sys_native_path(path),
            str_trim(narrow(reason)), code);
    if (code == ERROR_DISK_FULL)
        err_fix(e, "free some space there; a runtime needs about 500 MB");
    if (code == ERROR_SHARING_VIOLATION)
        err_fix(e, "close the programs that use OpenCL, then try again");
    return false;
}
