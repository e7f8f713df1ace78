#include "runtime/loop/follower.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "compiler/compile.h"
#include "lang/tree.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/load/steps.h"
#include "runtime/process/ids.h"
#include "runtime/tables/sweep.h"

/* How long a traced thread waits for vtrace to start serving its request. */
#define COMMAND_WAIT_TIMEOUT (10 * SECOND)
#define OTHER_WAIT_TIMEOUT SECOND

#define SWEEP_PERIOD (2 * SECOND)

static_assert(sizeof(pthread_mutex_t) <= sizeof(((struct mailbox *)0)->lock), "the lock must fit");

static pthread_mutex_t *lock_of(const struct follower *follower)
{
	return (pthread_mutex_t *)follower->host.mailbox->lock;
}

static bool extend(struct user_host *host)
{
	struct follower *follower = (struct follower *)host;
	struct image *image = follower->image;
	struct diag diag = { .arena = image->providers->arena };
	const struct script *more = script_extend(follower->script, &diag);
	const size_t first = image->program_fds.count;

	if (more->clauses.count)
		compile_more(image->object, more, &diag);

	const bool is_sound = !diag.errors;

	/* Errors in added clauses are only warnings: the rest of the script keeps running. */
	vec_each(message, &diag.messages)
		message->severity = SEVERITY_WARNING;
	diag_flush(&diag, stderr);
	if (image->object->programs.count == first)
		return is_sound;

	const bool is_loaded = image_load_more(image) &&
			       preempter_open(&follower->preempter, image) &&
			       image_attach_from(image, first, host->links);

	host->has_goroutine_variables = image_map(image, MAP_GOROUTINE) != NULL;
	return is_loaded && is_sound;
}

static void stop_command(struct user_host *host)
{
	struct follower *follower = (struct follower *)host;

	target_pause(follower->target);
	follower->is_command_stopped = true;
}

static int load_copy(struct user_host *host, size_t program, enum bpf_attach_type attach_type,
		     int32_t only_process)
{
	return image_load_copy(((struct follower *)host)->image, program, attach_type,
			       only_process);
}

/*
 * Handles the kernel's records of new mappings, forks and exits. The flag that says that a thread
 * gave up waiting is read first, so that all of that thread's records are handled before its
 * timeout is.
 */
static void read_notes(struct follower *follower)
{
	struct provider_context *context = follower->image->providers;
	const bool was_overdue =
		__atomic_exchange_n(&follower->host.mailbox->is_overdue, 0, __ATOMIC_SEQ_CST);

	while (follower->journal && journal_read(follower->journal, user_take_note, context))
		continue;
	if (was_overdue)
		user_note_missed_waits(context);
	/* Without the journal, nothing else shows what such a process has run. */
	if (ids_are_foreign() &&
	    __atomic_exchange_n(&follower->host.mailbox->has_missed_wait, 0, __ATOMIC_SEQ_CST))
		report_drops(CAUSE_LATE_PROBES, 1,
			     "a process went on before its user probes were ready; " SHARE_PIDS);
}

static bool handle_request(void *context, const void *record, size_t size)
{
	struct follower *follower = context;
	const struct user_request *request = record;
	const bool is_exec = request->cookie >> COOKIE_EVENT == USER_AFTER_EXEC;

	(void)size;
	follower->is_command_stopped |= is_exec;
	/*
	 * At shutdown, waiting threads have timed out, so ignore their requests. A command stopped
	 * at an exec is still waiting, so serve that one.
	 */
	if (follower->is_finishing && !is_exec)
		return true;
	read_notes(follower);

	const uint64_t answer = user_serve(follower->image->providers, request);

	__atomic_store_n(&follower->host.mailbox->answers[request->ticket % MAILBOX_ANSWERS],
			 request->ticket << ANSWER_BITS | answer, __ATOMIC_SEQ_CST);
	return true;
}

static void serve_requests(struct follower *follower)
{
	ring_drain(&follower->requests);
	read_notes(follower);
	if (follower->is_command_stopped) {
		/*
		 * Handle new mappings once more before the command continues. Its probes may just
		 * have been detached, and then no thread would stop to ask for that.
		 */
		read_notes(follower);
		target_continue(follower->target);
	}
	follower->is_command_stopped = false;
}

static void open_mailbox(struct follower *follower)
{
	const struct image *image = follower->image;
	pthread_mutexattr_t attributes;

	follower->host.mailbox =
		(struct mailbox *)((char *)image->control + image->object->mailbox_offset);
	follower->host.mailbox->timeout =
		image->providers->command ? COMMAND_WAIT_TIMEOUT : OTHER_WAIT_TIMEOUT;
	follower->host.mailbox->attach_deadline = NEVER;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(lock_of(follower), &attributes);
	pthread_mutexattr_destroy(&attributes);
}

bool follower_open(struct follower *follower, struct image *image, const struct script *script,
		   struct target *target, struct link_set *links)
{
	const struct kernel_map *ring = image_map(image, MAP_REQUESTS);

	if (!ring)
		return true;
	*follower = (struct follower){
		.host = { .links = links,
			  .writes_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
			  .has_goroutine_variables = image_map(image, MAP_GOROUTINE) != NULL,
			  .extend = extend,
			  .stop_command = stop_command,
			  .load_copy = load_copy },
		.image = image,
		.script = script,
		.target = target,
	};
	open_mailbox(follower);
	if (follower->host.writes_fd < 0)
		return fail("cannot watch for changes to probed files: inotify: %s",
			    strerror(errno));
	if (user_needs_notes(image->providers) && !ids_are_foreign() &&
	    !(follower->journal = journal_open()))
		return fail_in_kernel("watch for files that are mapped later", -errno);
	if (!ring_open(&follower->requests, ring->fd, ring->max_entries, handle_request,
		       follower) ||
	    !preempter_open(&follower->preempter, image))
		return false;
	target->may_stop_at_exec = true;

	const int error = user_start(image->providers, &follower->host);

	return !error || fail_in_kernel("attach to user probes", error);
}

int follower_request_fd(const struct follower *follower)
{
	return follower->image ? image_map(follower->image, MAP_REQUESTS)->fd : -1;
}

int follower_journal_fd(const struct follower *follower)
{
	return follower->journal ? journal_fd(follower->journal) : -1;
}

int follower_writes_fd(const struct follower *follower)
{
	return follower->image ? follower->host.writes_fd : -1;
}

void follower_serve(struct follower *follower)
{
	if (!follower->image)
		return;
	pthread_mutex_lock(lock_of(follower));
	serve_requests(follower);
	user_update(follower->image->providers, clock_now());
	serve_requests(follower);
	pthread_mutex_unlock(lock_of(follower));
	if (clock_now() < follower->next_sweep)
		return;
	if (user_probes_any_process(follower->image->providers))
		sweep_ended_processes(follower->image);
	follower->next_sweep = clock_now() + SWEEP_PERIOD;
}

bool follower_finish(struct follower *follower)
{
	if (!follower->image)
		return true;
	follower->is_finishing = true;
	user_stop(follower->image->providers);
	serve_requests(follower);
	return user_finish(follower->image->providers);
}

void follower_close(struct follower *follower)
{
	/* After a failure, the traced command may still be stopped, so resume it. */
	if (follower->image && !follower->is_finishing)
		target_continue(follower->target);
	preempter_close(&follower->preempter);
	ring_close(&follower->requests);
	journal_close(follower->journal);
	if (follower_writes_fd(follower) >= 0)
		close(follower->host.writes_fd);
	*follower = (struct follower){ 0 };
}
