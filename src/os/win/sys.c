#include "os/sys.h"

#include "base/path.h"
#include "os/sha256.h"
#include "os/win/wide.h"

#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <shellapi.h>
#include <stdlib.h>

enum { LONGEST_PATH = 32768 };

static const char *self;
static UINT callers_code_page;
static bool emulated;

/* Windows before version 1709 lacks this function, and emulates nothing. */
static bool is_arm(void)
{
    BOOL(WINAPI * ask)
    (HANDLE, USHORT *, USHORT *) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernel32"), "IsWow64Process2");
    USHORT own = 0, native = 0;
    return ask && ask(GetCurrentProcess(), &own, &native) && native == IMAGE_FILE_MACHINE_ARM64;
}

struct strings sys_init(int argc, char **argv)
{
    (void)argv; /* argv has lost the characters that the ANSI code page lacks */
    struct strings words = {0};
    wchar_t **given = CommandLineToArgvW(GetCommandLineW(), &argc);
    for (int i = 1; given && i < argc; i++)
        list_add(&words, narrow(given[i]));
    LocalFree(given);
    wchar_t *path = mem_array(LONGEST_PATH, sizeof *path);
    GetModuleFileNameW(NULL, path, LONGEST_PATH);
    self = narrow_path(path);
    emulated = is_arm();

    setlocale(LC_CTYPE, ".UTF-8");
    /* Git Bash would take a carriage return for part of a value. */
    _setmode(_fileno(stdout), _O_BINARY);
    callers_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(sys_restore);
    return words;
}

void sys_restore(void)
{
    fflush(NULL);
    if (callers_code_page)
        SetConsoleOutputCP(callers_code_page);
    callers_code_page = 0;
}

const char *sys_env(const char *name)
{
    DWORD length = GetEnvironmentVariableW(wide(name), NULL, 0);
    wchar_t *value = mem_array((size_t)length + 1, sizeof *value);
    return GetEnvironmentVariableW(wide(name), value, length) ? narrow(value) : NULL;
}

struct strings sys_environment(void)
{
    struct strings entries = {0};
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1)
        list_add(&entries, narrow(entry));
    FreeEnvironmentStringsW(block);
    return entries;
}

struct strings sys_account_roots(void)
{
    return (struct strings){0};
}

const char *sys_self(void)
{
    return self;
}

const struct target *sys_target(void)
{
    return target_find(emulated ? "windows-arm64" : "windows-x64");
}

const char *sys_native_path(const char *path)
{
    return path ? str_replace(path, "/", "\\") : NULL;
}

static const char *below(const char *variable, const char *fallback, const char *name)
{
    const char *folder = sys_env(variable) ? sys_env(variable) : fallback;
    return folder ? path_join(narrow_path(wide(folder)), name) : NULL;
}

const char *sys_place(enum standard_path place)
{
    wchar_t system[MAX_PATH] = L"";
    switch (place) {
    case PLACE_SYSTEM_ROOT:
        return below("ProgramFiles", "C:/Program Files", "ocl-setup");
    case PLACE_SYSTEM_RECORD:
        return path_join(sys_place(PLACE_SYSTEM_ROOT), "system.json");
    case PLACE_USER_ROOT:
        return below("LOCALAPPDATA", NULL, "ocl-setup");
    case PLACE_SPARE_ROOT:
        return below("ProgramData", "C:/ProgramData",
                     str_format("ocl-setup-%.8s", sha256_of_text(below("USERPROFILE", "", ""))));
    case PLACE_SYSTEM_LIBRARIES:
        GetSystemDirectoryW(system, COUNT(system));
        return narrow_path(system);
    }
    return NULL;
}

unsigned long sys_user(void)
{
    return 0;
}

unsigned long sys_process(void)
{
    return GetCurrentProcessId();
}

/* Decides as Khronos's loader does: by integrity level and not by group. If the query fails, the
 * process counts as not elevated. */
bool sys_is_root(void)
{
    HANDLE token;
    union {
        TOKEN_MANDATORY_LABEL label;
        char room[sizeof(TOKEN_MANDATORY_LABEL) + SECURITY_MAX_SID_SIZE];
    } answer;
    DWORD size = 0;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool known = GetTokenInformation(token, TokenIntegrityLevel, &answer, sizeof answer, &size);
    CloseHandle(token);
    if (!known)
        return false;
    PSID level = answer.label.Label.Sid;
    return *GetSidSubAuthority(level, *GetSidSubAuthorityCount(level) - 1U) >
           SECURITY_MANDATORY_MEDIUM_RID;
}

unsigned sys_cores(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

void sys_limit_cores(unsigned count)
{
    if (count < 64)
        SetProcessAffinityMask(GetCurrentProcess(), ((DWORD_PTR)1 << count) - 1);
}

double sys_seconds(void)
{
    return (double)GetTickCount64() / 1e3;
}

unsigned sys_terminal_width(FILE *file)
{
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(file));
    CONSOLE_SCREEN_BUFFER_INFO info;
    DWORD mode = 0;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &info) ||
        !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return (unsigned)(info.srWindow.Right - info.srWindow.Left + 1);
}
