/*
 * Breaks a deadlock on Linux 6.1. A thread that waits for vtrace in a probe holds a per-CPU lock. A
 * second thread, in another probe, may need that lock, and vtrace cannot attach at that probe until
 * the second thread leaves it. So a thread of vtrace watches for this state, and makes the waiting
 * threads give up.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/process/signals.h"
#include "runtime/providers/user/private.h"

/*
 * The attaching thread must be blocked at this many checks in a row. A traced thread that is merely
 * passing through the probe would have left it by then.
 */
enum { CHECK_PERIOD_MS = 10, CHECKS = 5 };

/* Whether the attaching thread is asleep in the kernel, waiting for threads to leave a probe. */
static bool is_blocked(int wchan_fd)
{
	char function[64] = "";

	return pread(wchan_fd, function, sizeof(function) - 1, 0) > 0 &&
	       (strstr(function, "uprobe_register") || strcmp(function, "uprobe_apply") == 0);
}

static void *watch(void *argument)
{
	const struct attach_timer *timer = argument;
	uint64_t watched = 0;
	int checks = 0;

	while (poll(&(struct pollfd){ .fd = timer->stop_fd, .events = POLLIN }, 1,
		    CHECK_PERIOD_MS) < 1) {
		/*
		 * Each attachment sets a new deadline, so a change of deadline restarts the count.
		 */
		uint64_t deadline = __atomic_load_n(timer->deadline, __ATOMIC_SEQ_CST);

		checks = deadline == watched && is_blocked(timer->wchan_fd) ? checks + 1 : 0;
		watched = deadline;
		if (checks == CHECKS)
			__atomic_compare_exchange_n(timer->deadline, &deadline, 0, false,
						    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	}
	return NULL;
}

void attach_timer_start(struct attach_timer *timer, uint64_t *deadline)
{
	timer->deadline = deadline;
	timer->wchan_fd = open("/proc/thread-self/wchan", O_RDONLY | O_CLOEXEC);
	timer->stop_fd = eventfd(0, EFD_CLOEXEC);
	timer->is_running = timer->wchan_fd >= 0 && timer->stop_fd >= 0 &&
			    start_thread(&timer->thread, watch, timer) == 0;
}

void attach_timer_stop(struct attach_timer *timer)
{
	if (timer->is_running) {
		eventfd_write(timer->stop_fd, 1);
		pthread_join(timer->thread, NULL);
	}
	if (timer->wchan_fd >= 0)
		close(timer->wchan_fd);
	if (timer->stop_fd >= 0)
		close(timer->stop_fd);
}
