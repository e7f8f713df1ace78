/*
 * Loads and attaches the programs on sys_enter and sys_exit.
 *
 * They normally go on the raw tracepoints, which cost least. But a kernel that lets those programs
 * sleep also preempts them, and skips a program for all other threads on a CPU until the preempted
 * thread runs again. There they go on the tracepoints' perf events, which run with preemption off.
 */
#pragma once

#include "runtime/providers/provider.h"

/* The offset of the call's number in the context of sys_enter, of either kind. */
enum { CONTEXT_NUMBER = 8 };

extern const struct provider syscall_provider;

/* Whether this run uses the perf events. A program's context then has no registers. */
bool syscalls_use_events(struct provider_context *context);

/* Where a program finds the address of the thread's pt_regs, and at the exit the call's result. */
const struct location *syscall_registers(struct provider_context *context);
const struct location *syscall_result(struct provider_context *context, uint8_t size);

/* The callbacks of the syscall provider. */
int syscall_load_spec(struct provider_context *context, const struct probe_hook *hook,
		      struct load_spec *spec);
int syscall_attach(struct provider_context *context, const struct program *program, int program_fd,
		   struct link_set *links);
bool syscall_allows_sleep(struct provider_context *context, const struct probe_hook *hook);
