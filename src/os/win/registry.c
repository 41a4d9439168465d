#include "os/registry.h"

#include "os/win/wide.h"

#include <stdlib.h>

enum { LONGEST_NAME = 16384, LONGEST_DATA = 1 << 20 };
static const char *const TYPES[] = {"REG_NONE",
                                    "REG_SZ",
                                    "REG_EXPAND_SZ",
                                    "REG_BINARY",
                                    "REG_DWORD",
                                    "REG_DWORD_BIG_ENDIAN",
                                    "REG_LINK",
                                    "REG_MULTI_SZ",
                                    "REG_RESOURCE_LIST",
                                    "REG_FULL_RESOURCE_DESCRIPTOR",
                                    "REG_RESOURCE_REQUIREMENTS_LIST",
                                    "REG_QWORD"};

static const wchar_t *below_hive(const char *key)
{
    return wide(key + strlen("HKLM\\"));
}

static LSTATUS open_key(const char *key, REGSAM access, HKEY *out)
{
    HKEY hive = str_starts(key, "HKCU") ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE;
    return RegOpenKeyExW(hive, below_hive(key), 0, access | KEY_WOW64_64KEY, out);
}

bool registry_has_key(const char *key)
{
    HKEY handle;
    return open_key(key, KEY_READ, &handle) == ERROR_SUCCESS &&
           RegCloseKey(handle) == ERROR_SUCCESS;
}

bool registry_denies(const char *key)
{
    HKEY handle;
    LSTATUS status = open_key(key, KEY_SET_VALUE | KEY_CREATE_SUB_KEY, &handle);
    if (status == ERROR_SUCCESS)
        RegCloseKey(handle);
    const char *last = strrchr(key, '\\');
    if (status == ERROR_FILE_NOT_FOUND && last != strchr(key, '\\'))
        return registry_denies(str_slice(key, (size_t)(last - key)));
    return status == ERROR_ACCESS_DENIED;
}

struct registry_value_list registry_values(const char *key)
{
    struct registry_value_list values = {0};
    HKEY handle;
    if (open_key(key, KEY_READ, &handle) != ERROR_SUCCESS)
        return values;
    wchar_t *name = mem_array(LONGEST_NAME, sizeof *name);
    BYTE *data = mem_array(LONGEST_DATA, 1);
    for (DWORD i = 0;; i++) {
        DWORD length = LONGEST_NAME, type = 0, size = LONGEST_DATA;
        if (RegEnumValueW(handle, i, name, &length, NULL, &type, data, &size) != ERROR_SUCCESS)
            break;
        struct buf hex = {0};
        for (DWORD k = 0; k < size; k++)
            buf_addf(&hex, "%02x", data[k]);
        struct registry_value *value = MEM_NEW(struct registry_value);
        *value = (struct registry_value){narrow(name), TYPES[type < COUNT(TYPES) ? type : 0],
                                         buf_finish(&hex)};
        list_add(&values, value);
    }
    RegCloseKey(handle);
    return values;
}

static bool refused(LSTATUS status, const char *key, struct err *e)
{
    fail_code(e, (DWORD)status, "write", key);
    return err_fix(e, REGISTRY_ADVICE);
}

bool registry_set(const char *key, const struct registry_value *value, struct err *e)
{
    struct registry_value_list present = registry_values(key);
    LIST_EACH (const struct registry_value, old, &present)
        if (str_equal(old->name, value->name) && str_equal(old->type, value->type) &&
            str_equal(old->hex, value->hex))
            return true;
    DWORD type = COUNT(TYPES) - 1, size = (DWORD)strlen(value->hex) / 2;
    while (type && !str_equal(TYPES[type], value->type))
        type--;
    BYTE *data = mem_array((size_t)size + 1, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (BYTE)strtoul(str_slice(value->hex + 2 * i, 2), NULL, 16);
    HKEY handle;
    LSTATUS status = RegCreateKeyExW(HKEY_LOCAL_MACHINE, below_hive(key), 0, NULL, 0,
                                     KEY_SET_VALUE | KEY_WOW64_64KEY, NULL, &handle, NULL);
    if (status == ERROR_SUCCESS) {
        status = RegSetValueExW(handle, wide(value->name), 0, type, data, size);
        RegCloseKey(handle);
    }
    return status == ERROR_SUCCESS || refused(status, key, e);
}

bool registry_remove(const char *key, const char *name, struct err *e)
{
    if (RegGetValueW(HKEY_LOCAL_MACHINE, below_hive(key), wide(name), RRF_RT_ANY, NULL, NULL,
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
        RegDeleteKeyExW(HKEY_LOCAL_MACHINE, below_hive(key), KEY_WOW64_64KEY, 0);
}
