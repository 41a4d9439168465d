#include "os/proc.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/log_file.h"
#include "os/sys.h"
#include "os/win/wide.h"

#include <string.h>
#include <wchar.h>

enum { CAPTURE_LIMIT = 32 << 20, POLL_MS = 100 };

static bool is_batch_file(const char *program)
{
    return str_ends(str_lower(program), ".bat") || str_ends(str_lower(program), ".cmd");
}

/* The inverse of the C runtime's parser: only backslashes in front of a quote are doubled. */
static const char *quoted(const char *word, const char *special)
{
    if (*word && !strpbrk(word, special))
        return word;
    struct buf out = {0};
    buf_adds(&out, "\"");
    for (const char *c = word; *c; c++) {
        char after_run = c[strspn(c, "\\")];
        if (*c == '"' || (*c == '\\' && (after_run == '"' || !after_run)))
            buf_adds(&out, "\\");
        buf_add(&out, c, 1);
    }
    buf_adds(&out, "\"");
    return buf_finish(&out);
}

static bool command_line(const struct proc *proc, const char *program, wchar_t **out, struct err *e)
{
    bool batch = is_batch_file(program);
    struct strings words = {0};
    for (size_t i = 0; i < proc->argv.count; i++) {
        const char *word = i ? proc->argv.items[i] : sys_native_path(program);
        /* cmd.exe parses a batch file's arguments, and no quoting protects these characters from
         * it. */
        if (batch && strpbrk(word, "%\"\r\n"))
            return err_set(e, ERR_USAGE, "'%s' cannot be passed to a batch file as text", word);
        list_add(&words, quoted(word, batch ? " \t&|<>^(),;=!" : " \t\n\v\""));
    }
    const char *line = str_join(&words, " ");
    if (batch)
        line = str_format("\"%s\\cmd.exe\" /d /v:off /s /c \"%s\"",
                          sys_native_path(sys_place(PLACE_SYSTEM_LIBRARIES)), line);
    *out = wide(line);
    return true;
}

static int by_name(const void *a, const void *b)
{
    return _stricmp(*(const char *const *)a, *(const char *const *)b);
}

static wchar_t *environment_block(const struct strings *changes)
{
    struct strings current = sys_environment();
    struct strings entries = proc_environment(&current, changes);
    list_sort(&entries, by_name); /* as Windows expects */
    struct buf block = {0};
    LIST_EACH (const char, entry, &entries) {
        const wchar_t *text = wide(entry);
        buf_add(&block, text, (wcslen(text) + 1) * sizeof *text);
    }
    buf_add(&block, L"\0", 2 * sizeof(wchar_t));
    return (wchar_t *)(void *)buf_finish(&block);
}

/* With `job`, the child and all that it starts end when that handle is closed or this process
 * ends. */
static bool start(const struct proc *proc, const char *program, STARTUPINFOW *startup, DWORD flags,
                  HANDLE *job, HANDLE *child, struct err *e)
{
    wchar_t *line = NULL;
    PROCESS_INFORMATION started;
    startup->cb = sizeof *startup;
    if (!command_line(proc, program, &line, e))
        return false;
    if (!CreateProcessW(
            NULL, line, NULL, NULL, job != NULL,
            flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, environment_block(&proc->env),
            proc->folder ? wide(sys_native_path(proc->folder)) : NULL, startup, &started))
        return fail_last(e, "run", program);
    if (job) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                           JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                           JOB_OBJECT_LIMIT_BREAKAWAY_OK};
        *job = CreateJobObjectW(NULL, NULL);
        SetInformationJobObject(*job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
        AssignProcessToJobObject(*job, started.hProcess);
    }
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    *child = started.hProcess;
    return true;
}

/* Output goes to files, so that a child can never block on us, nor we on its children. */
static HANDLE inheritable(const wchar_t *path, DWORD disposition, DWORD flags)
{
    SECURITY_ATTRIBUTES inherit = {sizeof inherit, NULL, TRUE};
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                       &inherit, disposition, flags, NULL);
}

static HANDLE capture_file(void)
{
    wchar_t folder[MAX_PATH + 2] = L".", path[MAX_PATH] = L"";
    GetTempPathW(COUNT(folder), folder);
    GetTempFileNameW(folder, L"ocl", 0, path);
    return inheritable(path, CREATE_ALWAYS, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

static const char *captured(HANDLE file)
{
    struct buf text = {0};
    char block[1 << 14];
    DWORD got = 0;
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    while (text.size < CAPTURE_LIMIT && ReadFile(file, block, sizeof block, &got, NULL) && got)
        buf_add(&text, block, got);
    CloseHandle(file);
    return str_replace(buf_finish(&text), "\r\n", "\n");
}

/* Copies the child's new output to the log. `reader` has its own file position, so it does not
 * disturb the child's writes. */
static void copy_news(HANDLE reader, struct log_file *log)
{
    char block[1 << 14];
    for (DWORD got = 0; log && ReadFile(reader, block, sizeof block, &got, NULL) && got;)
        log_file_add(log, block, got);
}

static void supervise(struct proc *proc, HANDLE child, HANDLE reader)
{
    double deadline = sys_seconds() + proc->timeout;
    while (WaitForSingleObject(child, POLL_MS) == WAIT_TIMEOUT && !(proc->stop && *proc->stop) &&
           (proc->steady || !interrupt_pending()) && !(proc->timed_out = sys_seconds() > deadline))
        copy_news(reader, proc->log_file);
}

bool proc_run(struct proc *proc, struct err *e)
{
    HANDLE input = inheritable(L"NUL", OPEN_EXISTING, 0), output = capture_file();
    HANDLE log = capture_file(), job = NULL, child = NULL;
    STARTUPINFOW startup = {.dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = input,
                            .hStdOutput = proc->split ? output : log,
                            .hStdError = log};
    bool ok = interrupt_absent(e) && start(proc, proc->argv.items[0], &startup, 0, &job, &child, e);
    if (ok) {
        DWORD status = 0;
        HANDLE reader = ReOpenFile(log, GENERIC_READ,
                                   FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
        supervise(proc, child, reader);
        GetExitCodeProcess(child, &status);
        TerminateJobObject(job, 1);
        TerminateProcess(child, 1);
        WaitForSingleObject(child, 10000);
        CloseHandle(child);
        CloseHandle(job);
        copy_news(reader, proc->log_file);
        CloseHandle(reader);
        if (proc->log_file) {
            SetFilePointer(log, 0, NULL, FILE_BEGIN);
            SetEndOfFile(log);
        }
        bool crashed = status >= 0x80000000 && !proc->timed_out;
        proc->status = crashed || proc->timed_out ? -1 : (int)status;
        proc->signal = crashed ? str_format("exception 0x%08lX", status) : NULL;
    }
    CloseHandle(input);
    proc->output = captured(output);
    proc->log = captured(log);
    return ok && interrupt_absent(e);
}

bool proc_detach(const struct proc *proc, struct err *e)
{
    const DWORD flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    const char *program = proc->argv.items[0];
    HANDLE child = NULL;
    return (start(proc, program, &(STARTUPINFOW){0}, flags | CREATE_BREAKAWAY_FROM_JOB, NULL,
                  &child, e) ||
            start(proc, program, &(STARTUPINFOW){0}, flags, NULL, &child, e)) &&
           CloseHandle(child);
}

/* Ctrl-C reaches the command too; we wait for it to end. */
static BOOL WINAPI ignore_interrupt(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

static const char *with_extension(const char *path)
{
    struct strings extensions = str_split(".exe .com .cmd .bat", " ");
    LIST_EACH (const char, extension, &extensions) {
        const char *candidate =
            str_ends(str_lower(path), extension) ? path : str_format("%s%s", path, extension);
        if (fs_kind_followed(candidate) == FS_FILE)
            return narrow_path(wide_path(candidate));
    }
    return NULL;
}

bool proc_hand_over(struct proc *proc, int *status, struct err *e)
{
    const char *name = proc->argv.items[0];
    const char *program = strpbrk(name, "/\\:") ? with_extension(name) : proc_find(name);
    if (!program)
        program = with_extension(name);
    *status = program ? 126 : 127;
    if (!program)
        return fail_code(e, ERROR_FILE_NOT_FOUND, "run", name);
    STARTUPINFOW startup = {.dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    HANDLE job = NULL, child = NULL;
    sys_restore();
    SetConsoleCtrlHandler(ignore_interrupt, TRUE);
    if (!start(proc, program, &startup, 0, &job, &child, e))
        return false;
    DWORD code = 0;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &code);
    /* The command ended normally, so do not kill the processes that it left running. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION none = {0};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &none, sizeof none);
    *status = (int)code;
    return true;
}

const char *proc_find(const char *name)
{
    struct strings folders = str_split(sys_env("PATH"), ";\"");
    LIST_EACH (const char, folder, &folders) {
        const char *path = with_extension(path_join(folder, name));
        if (path)
            return path;
    }
    return NULL;
}

/* On Windows, the exit status of a crashed process is its exception code. */
bool proc_has_crashed(int status)
{
    const DWORD code = (DWORD)status, heap_corruption = 0xc0000374;
    return code == STATUS_ACCESS_VIOLATION || code == STATUS_ILLEGAL_INSTRUCTION ||
           code == heap_corruption;
}

bool proc_was_interrupted(int status)
{
    return (DWORD)status == STATUS_CONTROL_C_EXIT;
}

void proc_end_like_command(void)
{
}
