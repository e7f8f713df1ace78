/* Cancels one thread that waits on a condition variable, and exits while another waits. */
#include <pthread.h>
#include <semaphore.h>

#include "tests/workloads/hold.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t locked;

static void unlock(void *unused)
{
	(void)unused;
	pthread_mutex_unlock(&mutex);
}

static void *wait_for_ever(void *unused)
{
	pthread_mutex_lock(&mutex);
	pthread_cleanup_push(unlock, NULL);
	sem_post(&locked);
	for (;;)
		pthread_cond_wait(&never, &mutex);
	pthread_cleanup_pop(0);
	return unused;
}

static pthread_t start_waiter(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, wait_for_ever, NULL) || sem_wait(&locked))
		errx(1, "cannot start a thread");
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return thread;
}

int main(void)
{
	sem_init(&locked, 0, 0);
	hold("ready");

	const pthread_t cancelled = start_waiter();

	start_waiter();
	return pthread_cancel(cancelled) || pthread_join(cancelled, NULL);
}
