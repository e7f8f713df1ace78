#include "runtime/decode/lines.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "runtime/base/clock.h"
#include "runtime/decode/call_text.h"
#include "runtime/decode/shapes.h"

enum { RESULT_COLUMN = 40, HELD_SIGNAL_BYTES = 4096 };

struct traced_thread {
	struct traced_thread *next;
	uint64_t task;
	struct sink entry; /* the record of the call that it is in; empty between calls */
	bool is_begun;	   /* the start of that call has been shown */
	struct call_progress progress;
	const char *last_call;
	struct sink signals; /* lines that wait for the call to end */
};

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		out_of_memory();
	return memory;
}

/* The link that points to the thread, or else the null link at the end of its chain. */
static struct traced_thread **link_to(struct call_lines *lines, uint64_t task)
{
	if (!lines->buckets)
		lines->buckets = (struct traced_thread **)allocate(THREAD_BUCKETS, sizeof(void *));

	struct traced_thread **link =
		&lines->buckets[(task * UINT64_C(0x9e3779b97f4a7c15) >> 32) % THREAD_BUCKETS];

	while (*link && (*link)->task != task)
		link = &(*link)->next;
	return link;
}

static void release_signals(struct sink *text, struct traced_thread *thread)
{
	sink_write(text, thread->signals.buffer, thread->signals.used);
	thread->signals.used = 0;
}

static void forget(struct call_lines *lines, struct traced_thread **link)
{
	struct traced_thread *thread = *link;

	*link = thread->next;
	lines->thread_count--;
	free(thread->entry.buffer);
	free(thread->signals.buffer);
	free(thread);
}

static const struct syscall_record *entry_of(const struct traced_thread *thread)
{
	return thread->entry.used ? (const struct syscall_record *)thread->entry.buffer : NULL;
}

static void put_microseconds(struct sink *text, uint64_t nanoseconds)
{
	char *digits = sink_claim(text, strlen(".000000"));
	uint64_t left = nanoseconds % SECOND / 1000;

	digits[0] = '.';
	for (size_t i = 6; i > 0; i--, left /= 10)
		digits[i] = (char)('0' + left % 10);
}

static void put_time(struct call_lines *lines, struct sink *text,
		     const struct syscall_record *record)
{
	if (((int64_t)record->time + lines->clock_offset) / (int64_t)SECOND !=
		    lines->clock_second ||
	    !lines->clock_second) {
		struct tm local = { 0 };

		lines->clock_offset = (int64_t)(clock_read(CLOCK_REALTIME) - clock_now());
		lines->clock_second =
			((int64_t)record->time + lines->clock_offset) / (int64_t)SECOND;
		localtime_r(&(time_t){ lines->clock_second }, &local);
		strftime(lines->time_of_day, sizeof(lines->time_of_day), "%T", &local);
	}
	if (record->flags & SYSCALL_EPOCH)
		put_signed(&(struct decoding){ .text = text }, lines->clock_second);
	else
		sink_text(text, lines->time_of_day);
	if (record->flags & (SYSCALL_EPOCH | SYSCALL_MICROSECONDS))
		put_microseconds(text, record->time + (uint64_t)lines->clock_offset);
	sink_text(text, " ");
}

static void put_prefix(struct call_lines *lines, struct sink *text,
		       const struct syscall_record *record)
{
	if (lines->names_every_line)
		sink_printf(text, "%-5" PRId32 " ", record->thread_id);
	else if (record->thread_id != lines->target || lines->thread_count > 1)
		sink_printf(text, "[pid %5" PRId32 "] ", record->thread_id);
	if (record->flags & (SYSCALL_SECONDS | SYSCALL_MICROSECONDS | SYSCALL_EPOCH))
		put_time(lines, text, record);
}

void call_lines_interrupt(struct call_lines *lines, struct sink *text)
{
	if (lines->open)
		sink_text(text, " <unfinished ...>\n");
	lines->open = NULL;
}

static void start_line(struct call_lines *lines, struct sink *text,
		       const struct syscall_record *record)
{
	call_lines_interrupt(lines, text);

	const size_t start = text->used;

	put_prefix(lines, text, record);
	lines->column = text->used - start;
}

static void begin_call(struct call_lines *lines, struct traced_thread *thread, struct decoding *d)
{
	const struct syscall_record *record = d->entry ? d->entry : d->exit;

	start_line(lines, d->text, record);

	const size_t start = d->text->used;

	put_call_name(d);
	put(d, "(");
	if (row_of(record)->resumes)
		sink_printf(d->text, "<... resuming interrupted %s ...>",
			    thread->last_call ? thread->last_call : "system call");
	else
		thread->last_call = row_of(record)->name;
	thread->progress = (struct call_progress){ 0 };
	if (d->entry && !d->exit)
		put_entry_arguments(d, &thread->progress);
	lines->column += d->text->used - start;
	lines->open = thread;
	thread->is_begun = true;
}

static void resume_call(struct call_lines *lines, struct decoding *d)
{
	start_line(lines, d->text, d->exit ? d->exit : d->entry);

	const size_t start = d->text->used;

	put(d, "<... ");
	put_call_name(d);
	put(d, " resumed>");
	lines->column += d->text->used - start;
}

static void end_call(struct call_lines *lines, struct traced_thread *thread, struct decoding *d)
{
	if (!thread->is_begun)
		begin_call(lines, thread, d);
	else if (lines->open != thread)
		resume_call(lines, d);

	const size_t start = d->text->used;

	put_other_arguments(d, &thread->progress);
	put(d, ") ");
	lines->column += d->text->used - start;
	if (lines->column < RESULT_COLUMN)
		sink_repeat(d->text, ' ', RESULT_COLUMN - lines->column);
	put_result(d);
	if (d->entry && d->exit && d->entry->event == RECORDED_ENTRY &&
	    (d->exit->flags & (SYSCALL_DURATION | SYSCALL_IS_KILLED)) == SYSCALL_DURATION) {
		put_labelled(d, " <", &shape_uint64, (d->exit->time - d->entry->time) / SECOND);
		put_microseconds(d->text, d->exit->time - d->entry->time);
		put(d, ">");
	}
	put(d, "\n");
	lines->open = NULL;
}

static void leave_call(struct call_lines *lines, struct sink *text, struct traced_thread *thread)
{
	thread->entry.used = 0;
	thread->is_begun = false;
	if (thread->signals.used || lines->open == thread)
		call_lines_interrupt(lines, text);
	release_signals(text, thread);
}

static void add_entry(struct call_lines *lines, struct sink *text, struct traced_thread *thread,
		      const struct syscall_record *record)
{
	const bool depends_on_result = record->flags & (SYSCALL_FAILED | SYSCALL_SUCCEEDED);
	struct decoding d = start_decoding(text, record, NULL);

	leave_call(lines, text, thread);
	if (row_of(record)->never_returns) {
		if (!depends_on_result)
			end_call(lines, thread, &d);
		thread->is_begun = false;
		return;
	}
	sink_write(&thread->entry, (const char *)record, record->size);
	if (!depends_on_result && !lines->keeps_lines_whole)
		begin_call(lines, thread, &d);
}

/* If records were lost, an exit may belong to a later call than the last entry. */
static bool is_exit_of(const struct syscall_record *entry, const struct syscall_record *exit)
{
	if (row_of(entry)->restores_registers)
		return row_of(exit)->restores_registers;
	if (row_of(entry)->executes && !has_failed(exit))
		return row_of(exit)->executes;
	return entry->row == exit->row &&
	       memcmp(entry->words, exit->words, SYSCALL_ARGUMENTS * sizeof(uint64_t)) == 0;
}

static void add_exit(struct call_lines *lines, struct sink *text, struct traced_thread *thread,
		     const struct syscall_record *record)
{
	const struct call_row *row = row_of(record);

	if (entry_of(thread) && !is_exit_of(entry_of(thread), record))
		leave_call(lines, text, thread);

	struct decoding d = start_decoding(text, entry_of(thread), record);
	/*
	 * A new thread returns from a call that it never entered. So does an exec, if the call that
	 * was entered is not in the traced set.
	 */
	const bool is_stray = !d.entry && !result_of(&d) && (row->creates_thread || row->executes);

	if (!is_stray &&
	    !(record->flags & (has_failed(record) ? SYSCALL_SUCCEEDED : SYSCALL_FAILED)))
		end_call(lines, thread, &d);
	leave_call(lines, text, thread);
}

static void put_signal(struct sink *text, const struct syscall_record *record)
{
	enum { FROM_USER, FROM_KERNEL }; /* what the kernel passes in place of a siginfo */
	struct decoding d = { text, record, .model = MODEL_64 };
	const uint64_t signal = record->words[0], address = record->words[1];
	const char *bytes = copied(&d, address, signal_info.size);
	siginfo_t plain = { .si_signo = (int)signal,
			    .si_code = address == FROM_KERNEL ? SI_KERNEL : SI_USER };

	plain.si_pid = (pid_t)record->words[2];
	plain.si_uid = (uid_t)record->words[3];
	put_labelled(&d, "--- ", &signal_number, signal);
	put(&d, " ");
	put_stored(&d, &signal_info, bytes ? bytes : (const char *)&plain);
	put(&d, " ---\n");
}

/* A signal that is sent during a call follows the call's line, where it would be delivered. */
static void add_signal(struct call_lines *lines, struct sink *text, struct traced_thread *thread,
		       const struct syscall_record *record)
{
	put_prefix(lines, &thread->signals, record);
	put_signal(&thread->signals, record);
	if (entry_of(thread) && thread->signals.used < HELD_SIGNAL_BYTES)
		return;
	call_lines_interrupt(lines, text);
	release_signals(text, thread);
}

static void add_end(struct call_lines *lines, struct sink *text, struct traced_thread *thread,
		    const struct syscall_record *record)
{
	const int status = (int)record->words[FROM_RESULT - 1];
	struct decoding d = { .text = text };

	/* A thread can die inside a call, as when seccomp kills it. */
	if (thread->is_begun) {
		struct decoding call = start_decoding(text, entry_of(thread), NULL);

		end_call(lines, thread, &call);
	}
	leave_call(lines, text, thread);
	start_line(lines, text, record);
	if (WIFEXITED(status))
		put_labelled(&d, "+++ exited with ", &shape_int, WEXITSTATUS(status));
	else
		put_labelled(&d, "+++ killed by ", &signal_number, WTERMSIG(status));
	put(&d, WCOREDUMP(status) ? " (core dumped) +++\n" : " +++\n");
}

void call_lines_add(struct call_lines *lines, struct sink *text,
		    const struct syscall_record *record)
{
	struct traced_thread **link = link_to(lines, record->task);

	/*
	 * What an iterator saw of a thread is ignored if the thread has records of its own, which
	 * are more exact.
	 */
	if (*link && record->event == RECORDED_IN_CALL)
		return;
	if (!*link) {
		*link = allocate(1, sizeof(**link));
		(*link)->task = record->task;
		lines->thread_count++;
	}
	if (record->event == RECORDED_EXIT) {
		add_exit(lines, text, *link, record);
	} else if (record->event == RECORDED_SIGNAL) {
		add_signal(lines, text, *link, record);
	} else if (record->event == RECORDED_END) {
		add_end(lines, text, *link, record);
		forget(lines, link);
	} else {
		add_entry(lines, text, *link, record);
	}
}

void call_lines_close(struct call_lines *lines, struct sink *text)
{
	if (lines->open)
		sink_text(text, " <detached ...>\n");
	lines->open = NULL;
	for (size_t i = 0; lines->buckets && i < THREAD_BUCKETS; i++) {
		while (lines->buckets[i]) {
			release_signals(text, lines->buckets[i]);
			forget(lines, &lines->buckets[i]);
		}
	}
	free((void *)lines->buckets);
	lines->buckets = NULL;
}
