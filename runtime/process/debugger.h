/*
 * Some kernels let only a thread's debugger write to its read-only pages through /proc/PID/mem
 * (proc_mem.force_override=ptrace).
 */
#pragma once

#include <sys/types.h>

typedef void debugger_work(void *context);

/*
 * Calls `work` as the debugger of `thread`, which is neither stopped nor signalled. Does nothing if
 * ptrace is refused, as when the thread has a debugger already.
 */
void run_as_debugger(pid_t thread, debugger_work *work, void *context);
