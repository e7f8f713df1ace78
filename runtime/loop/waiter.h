/* Puts the event loop to sleep until it has something to do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/process/target.h"

/* Initialise `epoll_fd` to -1, so that waiter_close() is safe before waiter_open(). */
struct waiter {
	int epoll_fd;
	const struct target *target;
	bool has_target_exited; /* every target in its list has exited */
};

/* These return false after reporting why. Any descriptor may be -1. */
bool waiter_open(struct waiter *waiter, int ring_fd, const struct target *target, int symbols_fd);

/* Adds another descriptor that ends the sleep when it becomes readable. */
bool waiter_add(struct waiter *waiter, int fd);

/* Returns early on a signal, the target's exit, a readable descriptor or a program's wake-up. */
bool waiter_sleep_until(struct waiter *waiter, uint64_t time);

void waiter_close(struct waiter *waiter);
