#include "runtime/process/debugger.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "runtime/process/ids.h"
#include "runtime/process/signals.h"

struct job {
	pid_t thread, debugger;
	debugger_work *work;
	void *context;
};

static void *seize_and_work(void *argument)
{
	struct job *job = argument;

	job->debugger = gettid();
	if (ptrace(PTRACE_SEIZE, job->thread, NULL, NULL) == 0)
		job->work(job->context);
	return NULL;
}

/* PTRACE_DETACH needs a stopped tracee. So the debugger is a new thread, whose exit detaches it. */
void run_as_debugger(pid_t thread, debugger_work *work, void *context)
{
	struct job job = { .thread = thread, .work = work, .context = context };
	pthread_t debugger;

	if (ids_are_foreign() || start_thread(&debugger, seize_and_work, &job) != 0)
		return;
	pthread_join(debugger, NULL);
	/* The join returns a moment before the kernel has detached the tracee. */
	while (tgkill(getpid(), job.debugger, 0) == 0)
		sched_yield();
}
