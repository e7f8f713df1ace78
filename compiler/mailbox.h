/*
 * The mailbox lets a probe send a request to the runtime and wait for the answer. The thread spins
 * in a preemptible BPF program, so the process sees no signal, no ptrace stop and no interrupted
 * system call.
 */
#pragma once

#include <stdint.h>

#include "lang/abi/user_event.h"

enum { MAILBOX_ANSWERS = 1024, ANSWER_BITS = 16, REQUEST_RING_BYTES = 1 << 16 };

/* A record in MAP_REQUESTS. */
struct user_request {
	uint64_t ticket; /* the request's serial number, from 1 */
	uint64_t cookie; /* the breakpoint's BPF cookie; see lang/abi/user_event.h */
	uint64_t pid, tid;
	uint64_t address;
	/* the number of tail calls that will return to `address`; or the bytes of copied code */
	uint64_t length;
	uint64_t source; /* where copied code is now: an address, or an offset in the file `fd` */
	uint64_t fd;
};

enum { PROBED_RANGES = 16 };

struct address_range {
	uint64_t start, end;
};

/* The memory that probes and the runtime share for requests. It lives in MAP_GLOBALS. */
struct mailbox {
	/*
	 * A robust mutex, which the runtime holds while it serves requests. Its first word holds
	 * the owner's id, which the kernel clears if vtrace is killed.
	 */
	uint64_t lock[8];
	/* nanoseconds that a thread waits while the runtime does not hold `lock` */
	uint64_t timeout;
	/*
	 * The time at which threads stop waiting for the attachment in progress. This breaks a
	 * deadlock on older kernels: attaching waits for a thread that is in the breakpoint, which
	 * in turn needs a lock that a waiting thread holds.
	 */
	uint64_t attach_deadline;
	uint64_t tickets;
	/* Set when a thread gives up waiting. No thread waits until the runtime clears it. */
	uint64_t is_overdue;
	uint64_t has_missed_wait; /* set when a thread goes on without an answer, for either reason
				   */
	uint64_t code_epoch; /* incremented when an address may have been reused for other code */
	uint64_t unused;     /* the destination of a helper call whose result is not needed */
	/* The address ranges in which traced processes have breakpoints. */
	struct address_range probed_text[PROBED_RANGES];
	/* Indexed by ticket modulo MAILBOX_ANSWERS. Holds ticket << ANSWER_BITS | answer. */
	uint64_t answers[MAILBOX_ANSWERS];
};
