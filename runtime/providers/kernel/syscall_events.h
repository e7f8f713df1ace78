/*
 * The trace events sys_enter_NAME and sys_exit_NAME. The kernel derives them all from the
 * tracepoints sys_enter and sys_exit. vtrace does the same, which saves a perf event for each.
 */
#pragma once

#include "runtime/providers/kernel/tracepoint.h"

/* Moves the event's site to sys_enter or sys_exit, unless the call is unknown. */
void syscall_event_reroute(struct provider_context *context, const char *event,
			   struct probe_site *site);

/*
 * Whether this event is raw_syscalls' sys_enter or sys_exit, and the tracepoint has each of its
 * fields that is among `read_names`. That may be NULL, for any.
 */
bool raw_syscall_event_is_needless(const struct event_name *name,
				   const struct name_list *read_names);
/* Moves the site of such an event to the tracepoint. */
void raw_syscall_event_reroute(struct provider_context *context, struct probe_site *site);
