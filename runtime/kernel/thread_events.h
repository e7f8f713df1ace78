/* Looks through a thread's perf events, inherited ones included, which no system call shows. */
#pragma once

#include "runtime/kernel/btf.h"

/* Set `btf`, and zero the rest. The BPF program is loaded at the first query. */
struct thread_events {
	struct kernel_btf *btf;
	bool is_open;
	int iterator_fd, cursor_fd;
};

/*
 * Whether the thread has a breakpoint event at `address` that runs this BPF program. Returns 1, 0
 * or -errno; -EAGAIN if its events changed meanwhile.
 */
int thread_has_breakpoint(struct thread_events *events, int32_t thread, int program_fd,
			  uint64_t address);

void thread_events_close(struct thread_events *events);
