#include "runtime/loop/trace.h"

#include <stdlib.h>

#include "lang/base/bits.h"
#include "lang/tree.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/base/progress.h"
#include "runtime/kernel/system.h"
#include "runtime/loop/collector.h"
#include "runtime/loop/export.h"
#include "runtime/loop/follower.h"
#include "runtime/loop/incidents.h"
#include "runtime/loop/stats.h"
#include "runtime/loop/table_actions.h"
#include "runtime/loop/target_notes.h"
#include "runtime/loop/timers.h"
#include "runtime/loop/trials.h"
#include "runtime/loop/visits.h"
#include "runtime/loop/waiter.h"
#include "runtime/loop/watchdog.h"
#include "runtime/output/frames.h"
#include "runtime/process/signals.h"
#include "runtime/symbols/elf/debuginfod.h"

/*
 * Writing a record does not wake the loop, so it polls at these intervals. Polling also catches a
 * signal that arrives just before the loop sleeps.
 */
#define IDLE_SLEEP (50 * MILLISECOND)
#define BUSY_SLEEP (5 * MILLISECOND)
#define REPORT_PERIOD SECOND
/* How long the command of -c may run for a script that has no event to wait for. */
#define COMMAND_GRACE (250 * MILLISECOND)

enum { WAKE_FRACTION = 4 };	/* a ring buffer that is a quarter full wakes the loop */
enum { BACKLOG_FRACTION = 16 }; /* pause a debuginfo download at 1/16 full */

struct trace {
	struct image *image;
	struct target *target;
	const struct trace_options *options;
	struct output *output;
	struct sink *sink;
	struct arena arena;
	struct link_set links;
	struct barrier barrier;
	struct collector collector;
	struct follower follower;
	struct waiter waiter;
	struct watchdog watchdog;
	struct timer_list timers;
	struct incident_log incidents;
	struct frame_texts frame_texts;
	bool has_unmatched_probes, has_failed_to_attach;
	uint64_t deadline, next_report, next_export;
};

static void set_state(struct trace *trace, enum run_state state)
{
	__atomic_store_n(&trace->image->control->state, state, __ATOMIC_SEQ_CST);
}

static bool has_called_exit(const struct trace *trace)
{
	return __atomic_load_n(&trace->image->control->state, __ATOMIC_ACQUIRE) == STATE_STOPPING;
}

/* When the probes stopped; NEVER while they are live. */
static uint64_t stop_time(const struct trace *trace)
{
	const uint64_t time = __atomic_load_n(&trace->image->control->stop_time, __ATOMIC_ACQUIRE);

	return time ? time : NEVER;
}

/* Whether the script, the user, or a full or failed output has asked to stop. */
static bool is_told_to_stop(const struct trace *trace)
{
	return has_called_exit(trace) || signals_want_stop() || trace->sink->error ||
	       trace->output->document.error || trace->collector.printer.retention.is_full;
}

static void refresh_system_status(const struct trace *trace)
{
	if (trace->image->object->reads_system_status)
		system_status_read(trace->image->control->system_status);
}

static void give_notices(const struct trace *trace)
{
	const size_t attached = trace->options->attached;

	if (attached && !trace->output->format->print_attached)
		fprintf(stderr, "Attached %zu probe%s\n", attached, attached == 1 ? "" : "s");
	vec_each(notice, &trace->options->notices)
		report_notice("%s", *notice);
	note_pid_namespace(trace->image, trace->options->script);
	note_empty_group(trace->output->settings);
}

static void report_incidents(struct trace *trace)
{
	sink_flush(trace->sink);
	incident_log_report(&trace->incidents);
	stacks_report_flaws(trace->output->stacks);
	timers_report_skips(&trace->timers);
	tentative_report_drops(&trace->collector.printer.tentative);
	output_flush(trace->output);
	trace->next_report = clock_now() + REPORT_PERIOD;
}

/* Rewrites a metrics file: once probes are live, when the script prints, and every exportrate. */
static bool export_if_due(struct trace *trace, uint64_t now)
{
	struct output *output = trace->output;
	const uint64_t period = min_u64(output->settings->export_period, LONGEST_SPAN);

	if (!output->is_replaced || (!output->is_stale && now < trace->next_export))
		return true;
	report_incidents(trace);

	const bool is_exported = export_document(output, &trace->collector.generations);

	trace->next_export = period ? clock_now() + period : NEVER;
	return is_exported;
}

static bool attach(struct trace *trace)
{
	const struct kernel_map *events = image_map(trace->image, MAP_EVENTS);

	if (image_has_kernel_hooks(trace->image) && !barrier_open(&trace->barrier))
		return false;
	return waiter_open(&trace->waiter, events ? events->fd : -1, trace->target,
			   symbolizer_fd(trace->output->symbolizer)) &&
	       image_attach_from(trace->image, 0, &trace->links) &&
	       follower_open(&trace->follower, trace->image, trace->options->script, trace->target,
			     &trace->links) &&
	       waiter_add(&trace->waiter, follower_request_fd(&trace->follower)) &&
	       waiter_add(&trace->waiter, follower_journal_fd(&trace->follower)) &&
	       waiter_add(&trace->waiter, stacks_fd(trace->output->stacks)) &&
	       waiter_add(&trace->waiter, follower_writes_fd(&trace->follower)) &&
	       target_prepare(trace->target) && watchdog_open(&trace->watchdog);
}

static bool is_eventless(const struct trace *trace)
{
	if (!trace->output->dialect->rules.ends_without_events)
		return false;
	vec_each(clause, &trace->options->script->clauses)
		vec_each(own, &clause->sites)
			if (!clause->is_added && own->site->hook->kind != HOOK_BEGIN &&
			    own->site->hook->kind != HOOK_END)
				return false;
	return true;
}

/* Whether an iterator has already given the script all the events that it will get. */
static bool has_iterated(const struct trace *trace)
{
	vec_each(program, &trace->image->object->programs)
		if (program->hook->visits)
			return trace->output->dialect->rules.ends_without_events;
	return false;
}

static bool has_backlog(void *context)
{
	const struct trace *trace = context;
	const struct kernel_map *events = image_map(trace->image, MAP_EVENTS);

	return events && ring_backlog(events->fd) > trace->collector.ring_bytes / BACKLOG_FRACTION;
}

/*
 * Enables the probes, prints BEGIN's output and starts the command, in that order. So the first
 * output tells the user that tracing has begun, and comes before the command's own.
 */
static bool go_live(struct trace *trace)
{
	const uint64_t duration = trace->options->duration;
	const uint64_t now = clock_now();

	trace->deadline = duration ? now + duration : NEVER;
	if (has_iterated(trace))
		trace->deadline = now;
	else if (is_eventless(trace))
		trace->deadline = min_u64(trace->deadline, now + COMMAND_GRACE);
	/* A traced command may write to the terminal at any time, so show no progress line. */
	if (!trace->target->name)
		progress_begin(duration);
	timers_start(&trace->timers, &trace->arena, trace->image->object, now);
	__atomic_store_n(&trace->image->control->start_time, now, __ATOMIC_RELEASE);
	downloads_yield_to(has_backlog, trace);
	set_state(trace, STATE_TRACING);
	if (!visit_threads(&trace->collector, VISIT_AT_BEGIN))
		return false;
	give_notices(trace);
	sink_release(trace->sink);
	report_incidents(trace);
	if (!signals_want_stop() && !trace->sink->error)
		target_release(trace->target);
	return true;
}

static bool fire_timers(struct trace *trace, uint64_t horizon)
{
	while (!is_told_to_stop(trace)) {
		const struct probe_hook *hook = timers_take(&trace->timers, horizon, clock_now());

		if (!hook)
			break;
		if (!collector_fire(&trace->collector, HOOK_TIMER, hook))
			return false;
	}
	return true;
}

static void await_signals(const struct trace *trace)
{
	vec_each(program, &trace->image->object->programs)
		if (program->hook->trigger == TRIGGER_SIGNAL)
			signals_count(program->hook->signal);
}

static bool fire_signals(struct trace *trace)
{
	vec_each(program, &trace->image->object->programs) {
		const struct probe_hook *hook = program->hook;

		while (hook->trigger == TRIGGER_SIGNAL && !has_called_exit(trace) &&
		       signals_take(hook->signal))
			if (!collector_catch_up(&trace->collector) ||
			    !collector_fire(&trace->collector, HOOK_TIMER, hook))
				return false;
	}
	return true;
}

static bool rest(struct trace *trace)
{
	const struct collector *collector = &trace->collector;
	const uint64_t now = clock_now();
	uint64_t until = now + (collector->is_busy ? BUSY_SLEEP : IDLE_SLEEP);

	if (collector->is_behind)
		until = now;
	until = min_u64(until, min_u64(trace->deadline, timers_next_due(&trace->timers)));
	if (trace->output->is_replaced)
		until = min_u64(until, trace->next_export);
	__atomic_store_n(&trace->image->control->wake_at, collector->ring_bytes / WAKE_FRACTION,
			 __ATOMIC_SEQ_CST);
	return waiter_sleep_until(&trace->waiter, until);
}

/* Starts recording processes' mappings, since stacks may be printed after the processes exit. */
static void follow_processes(const struct trace *trace)
{
	struct symbolizer *symbolizer = trace->output->symbolizer;
	const bool is_confined = sees_only_target(trace->image, trace->options->script);

	vec_each(program, &trace->image->object->programs) {
		vec_each(site, &program->sites) {
			if ((*site)->pid)
				symbolizer_follow(symbolizer, (*site)->pid);
			else if (program->hook->kind == HOOK_KERNEL && !is_confined)
				symbolizer_follow_all(symbolizer);
		}
	}
	if (trace->target->pid)
		symbolizer_follow(symbolizer, trace->target->pid);
	stacks_expect(trace->output->stacks, trace->target->pid, trace->image->providers->command);
	expect_stacks_of_group(trace->output);
	vec_each(program, &trace->image->object->programs)
		vec_each(site, &program->sites)
			if ((*site)->pid)
				stacks_expect(trace->output->stacks, (*site)->pid, NULL);
}

static bool run_loop(struct trace *trace)
{
	for (;;) {
		const uint64_t now = clock_now();

		refresh_system_status(trace);
		follower_serve(&trace->follower);
		symbolizer_refresh(trace->output->symbolizer);
		stacks_serve(trace->output->stacks);
		if (!target_check(trace->target) || !fire_signals(trace) ||
		    !fire_timers(trace, min_u64(now, min_u64(trace->deadline, stop_time(trace)))) ||
		    !collector_catch_up(&trace->collector))
			return false;
		sink_flush(trace->sink);
		if (is_told_to_stop(trace) || now >= trace->deadline ||
		    trace->waiter.has_target_exited)
			return true;
		if (now >= trace->next_report)
			report_incidents(trace);
		if (stacks_sweep(trace->output->stacks, trace->image))
			forget_frame_texts(&trace->frame_texts);
		progress_update();
		if (!export_if_due(trace, now))
			return false;
		symbolizer_close_idle_files(trace->output->symbolizer);
		if (!rest(trace))
			return false;
	}
}

static bool finish(struct trace *trace)
{
	struct printer *printer = &trace->collector.printer;
	const struct dialect *dialect = trace->output->dialect;

	watchdog_close(&trace->watchdog);
	trace->target->is_unwanted = dialect->rules.exit_ends_command && has_called_exit(trace);
	set_state(trace, STATE_STOPPING);
	if (stop_time(trace) == NEVER)
		trace->image->control->stop_time = clock_now();
	link_set_close(&trace->links);
	downloads_yield_to(NULL, NULL);
	progress_end();
	if (!barrier_wait(&trace->barrier))
		return false;
	barrier_close(&trace->barrier);
	trace->has_unmatched_probes = !follower_finish(&trace->follower);
	symbolizer_refresh(trace->output->symbolizer);
	stacks_serve(trace->output->stacks);
	sink_release(trace->sink);
	if (!collector_catch_up(&trace->collector))
		return false;
	sink_flush(trace->sink);
	incident_log_poll_providers(&trace->incidents);
	target_report_end(trace->target, trace->waiter.has_target_exited &&
						 dialect->style.reports_target_exit &&
						 !trace->output->settings->is_quiet);
	if (dialect->style.ends_interrupt_line && signals_want_stop() &&
	    trace->output->format->is_for_people)
		sink_text(trace->sink, "\n");
	if (dialect->rules.terminates_command)
		target_terminate(trace->target);
	if (dialect->rules.exit_ends_end_clauses)
		set_state(trace, STATE_DRAINING);
	printer->retention.is_ending = true;
	if (!collector_fire(&trace->collector, HOOK_END, NULL))
		return false;
	retention_close(&printer->retention, trace->output);
	/* A format that reports incidents among its events has them before the tables. */
	if (trace->output->format->report_incident)
		incident_log_report(&trace->incidents);
	return print_summary(printer);
}

/* A failed test decides the exit status, whatever END does. */
static bool run_trials_to_end(struct trace *trace)
{
	bool has_failure = false;
	const bool has_run =
		run_trials(&trace->collector, &trace->arena, &has_failure) && finish(trace);

	return has_run && !has_failure;
}

static bool attach_or_fail(struct trace *trace)
{
	trace->has_failed_to_attach = !attach(trace);
	return !trace->has_failed_to_attach;
}

static bool run_script(struct trace *trace)
{
	if (trace->options->is_dry)
		return attach_or_fail(trace);
	if (trace->output->settings->run_mode != RUN_TRACE)
		return run_trials_to_end(trace);
	if (trace->options->attached && trace->output->format->print_attached)
		trace->output->format->print_attached(trace->output, trace->options->attached);
	refresh_system_status(trace);
	if (is_eventless(trace) && !trace->target->name) {
		give_notices(trace);
		sink_release(trace->sink);
		return collector_fire(&trace->collector, HOOK_BEGIN, NULL) && finish(trace);
	}
	if (!collector_fire(&trace->collector, HOOK_BEGIN, NULL))
		return false;
	if (is_told_to_stop(trace)) {
		give_notices(trace);
		return finish(trace);
	}
	/* Probes stay live during the last pass over the threads, to see any that exit first. */
	return attach_or_fail(trace) && go_live(trace) && run_loop(trace) &&
	       visit_threads(&trace->collector, VISIT_AT_END) && finish(trace);
}

int trace_run(struct image *image, struct target *target, struct output *output,
	      const struct trace_options *options)
{
	struct trace trace = {
		.image = image,
		.target = target,
		.options = options,
		.output = output,
		.sink = &output->sink,
		.links = { .arena = &trace.arena },
		.waiter = { .epoll_fd = -1 },
		.watchdog = { .control = image->control,
			      .links = &trace.links,
			      .duration = options->duration,
			      .target = target,
			      .wake_fd = -1 },
	};

	incident_log_init(&trace.incidents, &trace.arena, image, &trace.links, output);
	await_signals(&trace);
	output->start = clock_now();
	output->frame_texts = &trace.frame_texts;
	output->stacks = stacks_open(image, output->symbolizer);
	if (!output->stacks)
		return EXIT_FAILURE;
	if (image->object->captures_stacks)
		follow_processes(&trace);

	bool succeeded =
		collector_open(&trace.collector, &trace.arena, image, &trace.barrier, output) &&
		run_script(&trace);

	watchdog_close(&trace.watchdog);
	set_state(&trace, STATE_STOPPING);
	link_set_close(&trace.links);
	downloads_yield_to(NULL, NULL);
	progress_end();
	if (output->c_caller.has_crashed)
		sink_release(trace.sink);
	trace.incidents.is_ending = true;
	report_incidents(&trace);
	/* A run that fails still writes out what the script has printed. */
	if ((succeeded && !options->is_dry) || output->is_stale)
		succeeded &= export_document(output, &trace.collector.generations);
	if (succeeded)
		suggest_following(image, options->script);
	stats_print(image, stderr);
	follower_close(&trace.follower);
	waiter_close(&trace.waiter);
	collector_close(&trace.collector);
	barrier_close(&trace.barrier);
	stacks_close(output->stacks);
	forget_frame_texts(&trace.frame_texts);
	arena_free(&output->users.arena);
	free(output->field.buffer);
	arena_free(&trace.arena);
	if (trace.has_failed_to_attach)
		return options->attach_failure;
	return succeeded && !trace.has_unmatched_probes ? (uint8_t)image->control->exit_status
							: EXIT_FAILURE;
}
