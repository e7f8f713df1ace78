/* How the running kernel schedules its own code. */
#pragma once

#include <stdbool.h>

/* Whether a thread may lose its CPU anywhere in the kernel's code. True if that is unknown. */
bool kernel_may_preempt(void);

/*
 * Between these two calls, no ordinary thread can take the caller's CPU, if real-time priority is
 * allowed. Pass the first one's result to the second, which keeps errno.
 */
int preemption_hold(void);
void preemption_release(int policy);

/* Whether the kernel is built with PREEMPT_RT. */
bool kernel_is_realtime(void);
