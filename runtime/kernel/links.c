#include "runtime/kernel/links.h"

#include <bpf/bpf.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/parallel.h"
#include "runtime/process/signals.h"

/* One thread may close a set while another adds to it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int link_set_add(struct link_set *links, int fd_or_error)
{
	if (fd_or_error < 0)
		return fd_or_error;
	pthread_mutex_lock(&lock);
	vec_push(links->arena, &links->fds, fd_or_error);
	pthread_mutex_unlock(&lock);
	return 0;
}

int link_set_add_kprobes(struct link_set *links, int fd_or_error)
{
	if (fd_or_error < 0)
		return fd_or_error;
	pthread_mutex_lock(&lock);
	vec_push(links->arena, &links->fds, fd_or_error);
	vec_push(links->arena, &links->kprobes, fd_or_error);
	pthread_mutex_unlock(&lock);
	return 0;
}

/* The members of struct bpf_link_info that came with Linux 6.7, which older headers lack. */
struct kprobe_link_info {
	uint32_t type, id, program_id, padding;
	union {
		struct {
			uint64_t addresses;
			uint32_t count, flags;
			uint64_t missed;
		} batch;
		struct {
			uint32_t event_type, padding;
			uint64_t name;
			uint32_t name_length, offset;
			uint64_t address, missed;
		} single;
	};
};

static uint64_t count_kprobe_misses(const struct link_set *links)
{
	uint64_t misses = links->closed_kprobe_misses;

	vec_each(fd, &links->kprobes) {
		struct kprobe_link_info info;
		uint32_t size = sizeof(info);

		memset(&info, 0, sizeof(info));
		if (bpf_obj_get_info_by_fd(*fd, &info, &size) == 0)
			misses += info.type == BPF_LINK_TYPE_KPROBE_MULTI ? info.batch.missed
									  : info.single.missed;
	}
	return misses;
}

uint64_t link_set_kprobe_misses(struct link_set *links)
{
	pthread_mutex_lock(&lock);

	const uint64_t misses = count_kprobe_misses(links);

	pthread_mutex_unlock(&lock);
	return misses;
}

static void close_link(void *end, size_t age)
{
	close(*((const int *)end - 1 - age));
}

/*
 * Closing a link may wait for an RCU grace period. Threads that close links at once share one wait.
 * The newest link is closed first. A thread that is killed meanwhile cannot write to the traced
 * processes, and would leave their breakpoints and semaphores behind.
 */
static void close_all(int *fds, size_t count)
{
	if (!count)
		return;
	signals_postpone_death();
	parallel_for(count, count, close_link, fds + count);
	signals_allow_death();
}

void link_set_close(struct link_set *links)
{
	pthread_mutex_lock(&lock);
	links->closed_kprobe_misses = count_kprobe_misses(links);
	links->kprobes.count = 0;
	close_all(links->fds.items, links->fds.count);
	links->fds.count = 0;
	pthread_mutex_unlock(&lock);
}

/*
 * Links that were taken out of their set to be closed. The struct is allocated in its own `arena`.
 */
struct closing_batch {
	struct arena arena;
	VEC(int) fds;
};

static struct closing_batch *take_out(struct link_set *links, const int *fds, size_t count)
{
	struct arena arena = { 0 };
	struct closing_batch *batch = ARENA_ARRAY(&arena, struct closing_batch, 1);
	int highest = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		highest = fds[i] > highest ? fds[i] : highest;

	bool *is_closing = ARENA_ARRAY(&arena, bool, (size_t)highest + 1);

	for (size_t i = 0; i < count; i++)
		is_closing[fds[i]] = true;
	pthread_mutex_lock(&lock);
	vec_each(fd, &links->fds) {
		if (*fd <= highest && is_closing[*fd])
			vec_push(&arena, &batch->fds, *fd);
		else
			links->fds.items[kept++] = *fd;
	}
	links->fds.count = kept;
	pthread_mutex_unlock(&lock);
	batch->arena = arena;
	return batch;
}

static void *close_batch(void *argument)
{
	const struct closing_batch *batch = argument;
	struct arena arena = batch->arena;

	close_all(batch->fds.items, batch->fds.count);
	arena_free(&arena);
	return NULL;
}

void link_set_close_some(struct link_set *links, const int *fds, size_t count)
{
	close_batch(take_out(links, fds, count));
}

void link_set_abandon(struct link_set *links, const int *fds, size_t count, uint64_t timeout)
{
	struct closing_batch *batch = take_out(links, fds, count);
	const uint64_t end = clock_read(CLOCK_REALTIME) + timeout;
	const struct timespec deadline = { (time_t)(end / SECOND), (long)(end % SECOND) };
	pthread_t thread;

	if (pthread_create(&thread, NULL, close_batch, batch) != 0)
		close_batch(batch);
	else if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
		pthread_detach(thread);
}
