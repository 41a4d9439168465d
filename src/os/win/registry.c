#include "os/registry.h"

#include "os/win/wide.h"

#include <string.h>

enum { LONGEST_NAME = 16384 };

static const wchar_t *below_machine(const char *key)
{
    return wide(key + strlen("HKLM\\"));
}

static LSTATUS open_key(const char *key, REGSAM access, HKEY *out)
{
    return RegOpenKeyExW(HKEY_LOCAL_MACHINE, below_machine(key), 0, access | KEY_WOW64_64KEY, out);
}

bool registry_has_key(const char *key)
{
    HKEY handle;
    return open_key(key, KEY_READ, &handle) == ERROR_SUCCESS &&
           RegCloseKey(handle) == ERROR_SUCCESS;
}

static struct list values(const char *key, bool oversized)
{
    struct list names = {0};
    HKEY handle;
    if (open_key(key, KEY_READ, &handle) != ERROR_SUCCESS)
        return names;
    wchar_t *name = mem_array(LONGEST_NAME, sizeof *name);
    LSTATUS status = ERROR_SUCCESS;
    for (DWORD i = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; i++) {
        DWORD length = LONGEST_NAME, type = 0, value = 1, size = sizeof value;
        status = RegEnumValueW(handle, i, name, &length, NULL, &type,
                               oversized ? NULL : (BYTE *)&value, &size);
        if (status == ERROR_SUCCESS &&
            (oversized ? size > sizeof value : type == REG_DWORD && value == 0))
            list_add(&names, narrow(name));
    }
    RegCloseKey(handle);
    return names;
}

struct list registry_zeros(const char *key)
{
    return values(key, false);
}

const char *registry_oversized(const char *key)
{
    struct list names = values(key, true);
    return names.count ? names.items[0] : NULL;
}

static bool refused(LSTATUS status, const char *key, struct err *e)
{
    fail_code(e, (DWORD)status, "write", key);
    return err_fix(e, "run it as an administrator who may write that key; or from a shell that is "
                      "not elevated, where variables are enough");
}

bool registry_set_zero(const char *key, const char *name, struct err *e)
{
    struct list present = registry_zeros(key);
    if (str_listed(&present, name))
        return true;
    HKEY handle;
    LSTATUS status = RegCreateKeyExW(HKEY_LOCAL_MACHINE, below_machine(key), 0, NULL, 0,
                                     KEY_SET_VALUE | KEY_WOW64_64KEY, NULL, &handle, NULL);
    if (status == ERROR_SUCCESS) {
        const DWORD zero = 0;
        status = RegSetValueExW(handle, wide(name), 0, REG_DWORD, (const BYTE *)&zero, sizeof zero);
        RegCloseKey(handle);
    }
    return status == ERROR_SUCCESS || refused(status, key, e);
}

bool registry_remove(const char *key, const char *name, struct err *e)
{
    if (RegGetValueW(HKEY_LOCAL_MACHINE, below_machine(key), wide(name), RRF_RT_ANY, NULL, NULL,
                     NULL) == ERROR_FILE_NOT_FOUND)
        return true;
    HKEY handle;
    LSTATUS status = open_key(key, KEY_SET_VALUE, &handle);
    if (status == ERROR_SUCCESS) {
        status = RegDeleteValueW(handle, wide(name));
        RegCloseKey(handle);
    }
    return status == ERROR_SUCCESS || refused(status, key, e);
}

void registry_remove_if_empty(const char *key)
{
    HKEY handle;
    DWORD keys = 1, values = 1;
    if (open_key(key, KEY_READ, &handle) != ERROR_SUCCESS)
        return;
    RegQueryInfoKeyW(handle, NULL, NULL, NULL, &keys, NULL, NULL, &values, NULL, NULL, NULL, NULL);
    RegCloseKey(handle);
    if (!keys && !values)
        RegDeleteKeyExW(HKEY_LOCAL_MACHINE, below_machine(key), KEY_WOW64_64KEY, 0);
}
