#include "runtime/process/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/clock.h"

/*
 * timeout(1) signals its command and then the whole process group. Signals that arrive this close
 * together count as one.
 */
#define ECHO_TIME (100 * MILLISECOND)

/* When the first signal arrived, or 0. These are static because a signal handler sets them. */
static _Atomic uint64_t first_signal_time;
static _Atomic int first_signal, wake_fd = -1;

/* The second signal, or 0; and the number of threads that it must wait for. */
static _Atomic int fatal_signal, postponements;

static void die_if_due(void)
{
	if (!fatal_signal || postponements)
		return;
	signal(fatal_signal, SIG_DFL);
	kill(getpid(), fatal_signal);
}

static void on_stop_signal(int number)
{
	const uint64_t now = clock_now();
	const int interrupted_errno = errno;

	if (first_signal_time == 0) {
		first_signal = number;
		first_signal_time = now;
		if (wake_fd >= 0)
			eventfd_write(wake_fd, 1);
		errno = interrupted_errno;
	} else if (now - first_signal_time > ECHO_TIME) {
		fatal_signal = number;
		die_if_due();
	}
}

static bool is_ignored(int number)
{
	struct sigaction current;

	return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

void signals_catch(void)
{
	struct sigaction action = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };

	sigemptyset(&action.sa_mask);
	sigaddset(&action.sa_mask, SIGINT);
	sigaddset(&action.sa_mask, SIGTERM);
	sigaddset(&action.sa_mask, SIGHUP);

	/*
	 * SIGINT is caught even if it was ignored, since shells ignore it in every background job.
	 * An ignored SIGHUP stays so, since the user chose nohup.
	 */
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!is_ignored(SIGHUP))
		sigaction(SIGHUP, &action, NULL);
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

void signals_postpone_death(void)
{
	postponements++;
	/* The handler may have looked just before, and be about to kill us. */
	if (fatal_signal) {
		signals_allow_death();
		for (;;)
			pause();
	}
}

void signals_allow_death(void)
{
	postponements--;
	die_if_due();
}

bool signals_want_stop(void)
{
	return first_signal_time != 0;
}

int signals_first(void)
{
	return first_signal;
}

void signals_wake(int event_fd)
{
	wake_fd = event_fd;
}

static _Atomic unsigned arrivals[NSIG];

static void on_counted_signal(int number)
{
	arrivals[number]++;
}

void signals_count(int number)
{
	struct sigaction action = { .sa_handler = on_counted_signal, .sa_flags = SA_RESTART };

	sigemptyset(&action.sa_mask);
	sigaddset(&action.sa_mask, number);
	sigaction(number, &action, NULL);
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

bool signals_take(int number)
{
	if (!arrivals[number])
		return false;
	arrivals[number]--;
	return true;
}

void signals_reset(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

int start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	const int error = pthread_create(thread, NULL, run, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}
