#include "runtime/kernel/preemption.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "runtime/base/file.h"
#include "runtime/kernel/tracefs.h"

enum { NOT_HELD = -1 };

static bool may_preempt;

/* The kernel's version string names its preemption model, as in "#1 SMP PREEMPT_DYNAMIC". */
static bool is_built_with(const char *model)
{
	struct utsname system;

	return uname(&system) == 0 && strstr(system.version, model);
}

static bool was_booted_without_preemption(void)
{
	struct arena arena = { 0 };
	const char *parameters = file_read(&arena, "/proc/cmdline").bytes;
	const bool is_off =
		strstr(parameters, "preempt=none") || strstr(parameters, "preempt=voluntary");

	arena_free(&arena);
	return is_off;
}

static bool is_preemption_on(void)
{
	if (!is_built_with("PREEMPT_DYNAMIC"))
		return is_built_with("PREEMPT");

	/* It reads like "none (voluntary) full". A kernel that is locked down hides it. */
	FILE *file = debugfs_open("sched/preempt");
	char modes[64];

	if (!file)
		return !was_booted_without_preemption();

	const bool is_off = fgets(modes, sizeof(modes), file) &&
			    (strstr(modes, "(none)") || strstr(modes, "(voluntary)"));

	fclose(file);
	return !is_off;
}

static void read_mode(void)
{
	may_preempt = is_preemption_on();
}

bool kernel_may_preempt(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_mode);
	return may_preempt;
}

int preemption_hold(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };
	struct rlimit most_time;

	/* The kernel kills a process that has spent RLIMIT_RTTIME at real-time priority. */
	if (!kernel_may_preempt() || getrlimit(RLIMIT_RTTIME, &most_time) != 0 ||
	    most_time.rlim_cur != RLIM_INFINITY)
		return NOT_HELD;

	const int policy = sched_getscheduler(0);
	const bool is_ordinary = sched_get_priority_max(policy & ~SCHED_RESET_ON_FORK) == 0;

	return is_ordinary && sched_setscheduler(0, SCHED_FIFO, &lowest) == 0 ? policy : NOT_HELD;
}

void preemption_release(int policy)
{
	const int error = errno;

	if (policy != NOT_HELD)
		sched_setscheduler(0, policy, &(struct sched_param){ 0 });
	errno = error;
}

bool kernel_is_realtime(void)
{
	return is_built_with("PREEMPT_RT");
}
