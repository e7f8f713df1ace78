/*
 * Keeps creating threads until it is released. Each then writes once to `level`, and the number of
 * threads is printed.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "tests/workloads/hold.h"

enum { THREADS_MAX = 800, STACK_BYTES = 1 << 18 };

static volatile int level;
static atomic_int is_released;
static sem_t go;

static void *write_level(void *unused)
{
	while (sem_wait(&go) != 0)
		continue;
	level = 7;
	return unused;
}

static void *create_threads(void *unused)
{
	static pthread_t threads[THREADS_MAX];
	pthread_attr_t attributes;
	int count = 0;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	for (; count < THREADS_MAX && !is_released; usleep(200))
		if (pthread_create(&threads[count++], &attributes, write_level, NULL))
			errx(1, "cannot create a thread");
	while (!is_released)
		usleep(1000);
	for (int i = 0; i < count; i++)
		sem_post(&go);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%d\n", count);
	return unused;
}

int main(void)
{
	pthread_t creator;

	if (sem_init(&go, 0, 0) || pthread_create(&creator, NULL, create_threads, NULL))
		errx(1, "cannot start");
	hold("ready");
	is_released = 1;
	return pthread_join(creator, NULL);
}
