/*
 * Detaches from tracepoints in the background. Closing a tracepoint's last perf event waits for an
 * RCU grace period while holding a lock that all tracepoints share (perf_trace_event_unreg() in the
 * kernel). On some kernels detaching its program does too. For thousands of tracepoints that takes
 * minutes, however many threads do it.
 */
#pragma once

#include "runtime/kernel/links.h"

/*
 * Programs on tracepoints' perf events. They stay attached for a while after tracing has stopped,
 * and must then do nothing.
 */
struct lingering {
	struct link_set links;
	VEC(int) events;
};

/*
 * Forks a child that closes the links and then the events, and may outlive vtrace. The child
 * inherits our mappings, so unmap the BPF maps first.
 */
void lingering_close(struct lingering *lingering);
