#include "os/interrupt.h"

#include "os/sys.h"
#include "os/win/wide.h"

#include <stdatomic.h>

static atomic_uint holds;
static atomic_bool received;

static BOOL WINAPI note(DWORD event)
{
    return (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) &&
           !atomic_exchange(&received, true);
}

void interrupt_hold(void)
{
    if (!holds++)
        SetConsoleCtrlHandler(note, TRUE);
}

void interrupt_release(void)
{
    if (--holds)
        return;
    SetConsoleCtrlHandler(note, FALSE);
    if (received) {
        sys_restore();
        ExitProcess(STATUS_CONTROL_C_EXIT);
    }
}

bool interrupt_pending(void)
{
    return received;
}
