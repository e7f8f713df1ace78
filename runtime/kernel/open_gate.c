#include "runtime/kernel/open_gate.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "lang/base/vec.h"
#include "runtime/base/clock.h"
#include "runtime/process/signals.h"

/*
 * A limit on holding a process, since the event loop may itself be waiting for that process, as in
 * system().
 */
#define LONGEST_HOLD (10 * SECOND)

/* Each held open takes a descriptor. Further ones wait in the kernel's queue. */
enum { HELD_MAX = 64 };

struct watched_file {
	const char *path;
	int watch; /* its inotify watch descriptor; -1 once it is released */
	bool is_shut;
};

struct open_gate {
	struct arena arena; /* holds this struct too */
	pthread_t thread;
	int32_t exempt;
	int wake_fd, writes_fd;

	pthread_mutex_t lock; /* guards the rest */
	/* The fanotify group while opens of any file are held; otherwise -1. */
	int opens_fd;
	VEC(struct watched_file) files;
	int held[HELD_MAX];
	size_t held_count;
	uint64_t deadline;
	bool is_ending;
};

/* Closing the group allows every open that it has not answered. */
static void let_all_pass(struct open_gate *gate)
{
	if (gate->opens_fd >= 0)
		close(gate->opens_fd);
	while (gate->held_count)
		close(gate->held[--gate->held_count]);
	vec_each(file, &gate->files)
		file->is_shut = false;
	gate->opens_fd = -1;
	gate->deadline = NEVER;
}

static void shut(struct open_gate *gate, struct watched_file *file)
{
	if (gate->opens_fd < 0)
		gate->opens_fd = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC | FAN_NONBLOCK,
					       O_RDONLY | O_CLOEXEC);
	file->is_shut = fanotify_mark(gate->opens_fd, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD,
				      file->path) == 0;
	gate->deadline = clock_now() + LONGEST_HOLD;
}

static void take_writes(struct open_gate *gate)
{
	/* Events on a watched file carry no name, so the bare struct is large enough. */
	struct inotify_event event;

	while (read(gate->writes_fd, &event, sizeof(event)) > 0)
		vec_each(file, &gate->files)
			if (event.mask & IN_MODIFY && file->watch == event.wd)
				shut(gate, file);
}

static void take_opens(struct open_gate *gate)
{
	struct fanotify_event_metadata event;

	while (gate->held_count < HELD_MAX && read(gate->opens_fd, &event, sizeof(event)) > 0) {
		const struct fanotify_response allow = { event.fd, FAN_ALLOW };
		const bool is_exempt =
			event.pid == getpid() || (event.pid && event.pid == gate->exempt);

		if (is_exempt && write(gate->opens_fd, &allow, sizeof(allow)) > 0)
			close(event.fd);
		else
			gate->held[gate->held_count++] = event.fd;
	}
}

static bool is_any_shut(const struct open_gate *gate)
{
	vec_each(file, &gate->files)
		if (file->is_shut)
			return true;
	return false;
}

/* Unlocks the gate while it sleeps. */
static void await_event(struct open_gate *gate)
{
	struct pollfd sources[] = {
		{ .fd = gate->wake_fd, .events = POLLIN },
		{ .fd = gate->writes_fd, .events = POLLIN },
		{ .fd = gate->held_count < HELD_MAX ? gate->opens_fd : -1, .events = POLLIN },
	};
	const struct timespec timeout = clock_span_until(gate->deadline);
	const bool has_deadline = gate->deadline != NEVER;
	eventfd_t wakes;

	pthread_mutex_unlock(&gate->lock);
	ppoll(sources, COUNT_OF(sources), has_deadline ? &timeout : NULL, NULL);
	eventfd_read(gate->wake_fd, &wakes);
	pthread_mutex_lock(&gate->lock);
}

static void *keep_gate(void *argument)
{
	struct open_gate *gate = argument;

	pthread_mutex_lock(&gate->lock);
	while (!gate->is_ending) {
		take_writes(gate);
		if (is_any_shut(gate) && clock_now() < gate->deadline)
			take_opens(gate);
		else
			let_all_pass(gate);
		await_event(gate);
	}
	let_all_pass(gate);
	pthread_mutex_unlock(&gate->lock);
	return NULL;
}

static void destroy(struct open_gate *gate)
{
	struct arena arena = gate->arena;

	if (gate->wake_fd >= 0)
		close(gate->wake_fd);
	if (gate->writes_fd >= 0)
		close(gate->writes_fd);
	arena_free(&arena);
}

struct open_gate *open_gate_new(int32_t exempt)
{
	struct arena arena = { 0 };
	struct open_gate *gate = ARENA_NEW(&arena, struct open_gate, .exempt = exempt,
					   .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
					   .writes_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
					   .lock = PTHREAD_MUTEX_INITIALIZER, .opens_fd = -1);

	gate->arena = arena;
	if (gate->wake_fd < 0 || gate->writes_fd < 0 ||
	    start_thread(&gate->thread, keep_gate, gate)) {
		destroy(gate);
		return NULL;
	}
	pthread_setschedparam(gate->thread, SCHED_FIFO,
			      &(struct sched_param){ sched_get_priority_max(SCHED_FIFO) });
	return gate;
}

void open_gate_free(struct open_gate *gate)
{
	if (!gate)
		return;
	pthread_mutex_lock(&gate->lock);
	gate->is_ending = true;
	pthread_mutex_unlock(&gate->lock);
	eventfd_write(gate->wake_fd, 1);
	pthread_join(gate->thread, NULL);
	destroy(gate);
}

void open_gate_watch(struct open_gate *gate, const char *path)
{
	if (!gate)
		return;
	pthread_mutex_lock(&gate->lock);

	const int watch = inotify_add_watch(gate->writes_fd, path, IN_MODIFY | IN_ONESHOT);

	vec_push(&gate->arena, &gate->files, { path, .watch = watch });
	pthread_mutex_unlock(&gate->lock);
}

void open_gate_release(struct open_gate *gate, const char *path)
{
	if (!gate)
		return;
	pthread_mutex_lock(&gate->lock);
	vec_each(file, &gate->files)
		if (strcmp(file->path, path) == 0)
			*file = (struct watched_file){ file->path, .watch = -1 };
	pthread_mutex_unlock(&gate->lock);
	eventfd_write(gate->wake_fd, 1);
}
