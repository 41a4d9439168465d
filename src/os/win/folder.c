/* Names, folders, access rights and locks. */
#include "base/path.h"
#include "os/fs_native.h"
#include "os/interrupt.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "os/win/wide.h"

#include <aclapi.h>
#include <sddl.h>

enum { LONGEST_PATH = 32768, RETRIES = 20, RETRIES_FOR_NEW_FILES = 600, RETRY_MS = 100 };

static HANDLE open_any(const char *path, DWORD access)
{
    return CreateFileW(wide_path(path), access,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

enum fs_kind fs_kind_followed(const char *path)
{
    DWORD attributes = GetFileAttributesW(wide_path(path));
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return FS_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? FS_FOLDER : FS_FILE;
}

enum fs_kind fs_kind(const char *path)
{
    /* On a file, a reparse point is usually just compression or deduplication. */
    enum fs_kind kind = fs_kind_followed(path);
    bool junction =
        kind == FS_FOLDER && (GetFileAttributesW(wide_path(path)) & FILE_ATTRIBUTE_REPARSE_POINT);
    return junction ? FS_LINK : kind;
}

uint64_t fs_size(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA info;
    if (!GetFileAttributesExW(wide_path(path), GetFileExInfoStandard, &info))
        return 0;
    return (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
}

bool fs_holds_programs(const char *folder)
{
    (void)folder; /* a test would leave a trace */
    return true;
}

uint64_t fs_changed_at(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA facts = {0};
    GetFileAttributesExW(wide_path(path), GetFileExInfoStandard, &facts);
    return (uint64_t)facts.ftLastWriteTime.dwHighDateTime << 32 |
           facts.ftLastWriteTime.dwLowDateTime;
}

bool fs_can_change(const char *file)
{
    return !(GetFileAttributesW(wide_path(file)) & FILE_ATTRIBUTE_READONLY);
}

const char *fs_noexec_mount(const char *path)
{
    (void)path;
    return NULL;
}

const char *fs_private_part(const char *folder)
{
    (void)folder;
    return NULL;
}

const char *fs_blocked_part(const char *path)
{
    HANDLE handle = open_any(path, GENERIC_READ);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_ACCESS_DENIED ? path : NULL;
    CloseHandle(handle);
    return NULL;
}

unsigned fs_mode(const char *path)
{
    (void)path;
    return 0;
}

bool fs_set_mode(const char *path, unsigned mode, struct err *e)
{
    (void)mode;
    return err_set(e, ERR_DISK, "cannot change who may read %s; use icacls", sys_native_path(path));
}

char *fs_resolve(const char *path)
{
    char *full = narrow_path(wide_path(path));
    HANDLE handle = open_any(full, 0);
    if (handle != INVALID_HANDLE_VALUE) {
        wchar_t *final = mem_array(LONGEST_PATH, sizeof *final);
        DWORD length = GetFinalPathNameByHandleW(handle, final, LONGEST_PATH, FILE_NAME_NORMALIZED);
        CloseHandle(handle);
        return length && length < LONGEST_PATH ? narrow_path(final) : full;
    }
    const char *parent = path_parent(full);
    if (str_equal(parent, full) || str_equal(parent, "/"))
        return full;
    return *path_name(full) ? path_join(fs_resolve(parent), path_name(full)) : fs_resolve(parent);
}

char *fs_link_target(const char *path)
{
    (void)path;
    return NULL;
}

static const char *nearest_existing(const char *path)
{
    while (fs_kind(path) == FS_MISSING && !str_equal(path_parent(path), path))
        path = path_parent(path);
    return path;
}

bool fs_can_write(const char *folder)
{
    folder = nearest_existing(folder);
    HANDLE handle = open_any(folder, FILE_ADD_SUBDIRECTORY);
    return handle != INVALID_HANDLE_VALUE && CloseHandle(handle) &&
           fs_kind_followed(folder) == FS_FOLDER;
}

static bool lets_anyone_write(const ACCESS_ALLOWED_ACE *entry)
{
    const DWORD changes =
        FILE_WRITE_DATA | FILE_DELETE_CHILD | WRITE_DAC | GENERIC_WRITE | GENERIC_ALL;
    PSID who = (PSID)&entry->SidStart;
    return entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && (entry->Mask & changes) &&
           (IsWellKnownSid(who, WinWorldSid) || IsWellKnownSid(who, WinAuthenticatedUserSid) ||
            IsWellKnownSid(who, WinBuiltinUsersSid));
}

/* What we create inherits its rights from the nearest folder that exists. */
const char *fs_unsafe_part(const char *folder)
{
    folder = nearest_existing(folder);
    PACL rights = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (GetNamedSecurityInfoW(wide_path(folder), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL,
                              NULL, &rights, NULL, &descriptor) != ERROR_SUCCESS)
        return NULL;
    bool unsafe = !rights;
    void *entry = NULL;
    for (DWORD i = 0; rights && i < rights->AceCount && GetAce(rights, i, &entry); i++)
        unsafe |= lets_anyone_write(entry);
    LocalFree(descriptor);
    return unsafe ? folder : NULL;
}

bool fs_has_no_planted_link(const char *path, struct err *e)
{
    (void)path, (void)e; /* no check; an elevated job is warned if others can write its root */
    return true;
}

struct strings fs_list(const char *folder)
{
    struct strings names = {0};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide_path(path_join(folder, "*")), &found);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = narrow(found.cFileName);
        if (!str_equal(name, ".") && !str_equal(name, ".."))
            list_add(&names, name);
    } while (FindNextFileW(search, &found));
    FindClose(search);
    str_sort(&names);
    return names;
}

/* Virus scanners and indexers hold a new file open for a while. */
static bool worth_retrying(int *tries_left)
{
    DWORD code = GetLastError();
    if (!(*tries_left)-- || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION &&
                             code != ERROR_DIR_NOT_EMPTY))
        return false;
    Sleep(RETRY_MS);
    return true;
}

static bool rename_within(int tries, const char *from, const char *to, struct err *e)
{
    while (!MoveFileExW(wide_path(from), wide_path(to), MOVEFILE_REPLACE_EXISTING))
        if (!worth_retrying(&tries))
            return fail_last(e, "write", to);
    return true;
}

/* Retry for longer if `to` is new, since a virus scanner takes long over a folder of large DLLs. If
 * `to` exists, a program may keep it open indefinitely, so give up sooner. */
bool fs_rename(const char *from, const char *to, struct err *e)
{
    return rename_within(fs_kind(to) == FS_MISSING ? RETRIES_FOR_NEW_FILES : RETRIES, from, to, e);
}

bool fs_move_aside(const char *path, const char *to, struct err *e)
{
    return rename_within(RETRIES, path, to, e) ||
           err_fix(e, "end the programs that use %s", sys_native_path(path));
}

bool fs_swap(const char *path, const char *other)
{
    (void)path, (void)other;
    return false;
}

bool fs_make_folder(const char *folder, struct err *e)
{
    if (CreateDirectoryW(wide_path(folder), NULL))
        return true;
    DWORD code = GetLastError();
    return fs_kind_followed(folder) == FS_FOLDER || fail_code(e, code, "create", folder);
}

bool fs_remove_one(const char *path, struct err *e)
{
    enum fs_kind kind = fs_kind_followed(path);
    const wchar_t *name = wide_path(path);
    for (int tries = RETRIES;
         kind && !(kind == FS_FOLDER ? RemoveDirectoryW(name) : DeleteFileW(name));)
        if (!worth_retrying(&tries))
            return fail_last(e, "remove", path);
    return true;
}

void fs_remove_if_empty(const char *folder)
{
    RemoveDirectoryW(wide_path(folder));
}

/* The temporary folder is the user's own. */
bool fs_is_own_folder(const char *path)
{
    return fs_kind(path) == FS_FOLDER;
}

bool fs_new_scratch(const char **out, struct err *e)
{
    wchar_t place[MAX_PATH + 2] = L".";
    GetTempPathW(COUNT(place), place);
    for (unsigned n = 0;; n++) {
        *out = path_join(narrow_path(place), str_format(SCRATCH_PREFIX "%lu-%u", sys_process(), n));
        if (CreateDirectoryW(wide_path(*out), NULL))
            return true;
        if (GetLastError() != ERROR_ALREADY_EXISTS)
            break;
    }
    fail_last(e, "create", *out);
    *out = NULL;
    return err_fix(e, "set TMP to a folder that you can write");
}

bool fs_give_tree(const char *path, unsigned long user, struct err *e)
{
    (void)user;
    return fail_code(e, ERROR_NOT_SUPPORTED, "change the owner of", path);
}

/* By default other users cannot open an administrator's mutex or event. These rights let them wait
 * for it. */
static SECURITY_ATTRIBUTES *open_to_all(void)
{
    static SECURITY_ATTRIBUTES attributes = {.nLength = sizeof attributes};
    if (!attributes.lpSecurityDescriptor)
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            L"D:(A;;GA;;;SY)(A;;GA;;;BA)(A;;0x100001;;;WD)", SDDL_REVISION_1,
            &attributes.lpSecurityDescriptor, NULL);
    return &attributes;
}

/* The exclusive lock is a mutex, which the system frees when its owner dies. The shared lock is a
 * named event, which exists as long as any process has it open. */
static HANDLE try_lock(HANDLE mutex, const wchar_t *event_name, enum lock_mode mode)
{
    enum { BRIEF_MS = 50 }; /* a process that takes the shared lock holds the mutex briefly */
    if (WaitForSingleObject(mutex, BRIEF_MS) == WAIT_TIMEOUT)
        return NULL;
    HANDLE event =
        CreateEventExW(open_to_all(), event_name, CREATE_EVENT_MANUAL_RESET, SYNCHRONIZE);
    /* An event that we may not open is another user's. */
    bool shared_already = !event || GetLastError() == ERROR_ALREADY_EXISTS;
    if (mode == LOCK_MODE_SHARED) {
        event = event ? event : OpenEventW(SYNCHRONIZE, FALSE, event_name);
        ReleaseMutex(mutex);
        return event ? event : INVALID_HANDLE_VALUE;
    }
    if (event)
        CloseHandle(event);
    if (shared_already)
        ReleaseMutex(mutex);
    return shared_already ? NULL : mutex;
}

bool fs_acquire_lock(const char *folder, enum lock_mode mode, bool wait, intptr_t *lock,
                     struct err *e)
{
    const char *name = str_format("Global\\ocl-setup-%.32s", sha256_of_text(str_lower(folder)));
    const wchar_t *event_name = wide(str_format("%s-shared", name));
    HANDLE mutex = CreateMutexExW(open_to_all(), wide(name), 0, SYNCHRONIZE | MUTEX_MODIFY_STATE),
           held = NULL;
    *lock = NO_LOCK;
    /* If the mutex is another user's and we may not open it, go on without a shared lock. */
    if (!mutex)
        return mode == LOCK_MODE_SHARED || fail_last(e, "lock", folder);
    while (!(held = try_lock(mutex, event_name, mode)) && wait && !interrupt_pending())
        Sleep(RETRY_MS);
    if (held != mutex)
        CloseHandle(mutex);
    *lock = (intptr_t)held;
    return held || (wait ? interrupt_absent(e) : err_set(e, ERR_NONE, "%s is in use", folder));
}

/* Nothing to do: this process waits for the user's command, and holds the locks meanwhile. */
void fs_inherit_lock(intptr_t *lock)
{
    (void)lock;
}

bool fs_has_exclusive_lock(const char *file)
{
    (void)file;
    return false;
}

void fs_release_lock(intptr_t lock)
{
    if (lock == NO_LOCK)
        return;
    ReleaseMutex((HANDLE)lock); /* does nothing if the handle is an event */
    CloseHandle((HANDLE)lock);
}
