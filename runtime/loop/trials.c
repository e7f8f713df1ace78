#include "runtime/loop/trials.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/output/bpftrace/trials.h"
#include "runtime/process/signals.h"

/* A benchmark runs in batches, for about this long in all. The fastest batch gives the result. */
#define BENCHMARK_TIME (50 * MILLISECOND)
#define BATCH_TIME (MILLISECOND / 4)

/* Stands in for the output's format and sink while a trial runs. */
struct capture {
	struct output_format format; /* first, so that note_complaint() can find the rest */
	bool has_error;
	const struct output_format *own_format;
	struct sink own_sink;
};

static void note_complaint(struct output *output, enum complaint complaint, struct loc at,
			   const char *text)
{
	const bool is_error = complaint == COMPLAINT_ERROR || complaint == COMPLAINT_RUN_ERROR;
	const size_t length = strlen(text);
	struct arena arena = { 0 };

	((struct capture *)output->format)->has_error |= is_error;
	sink_printf(&output->sink, "%s: %s: %s%s", loc_span(&arena, at),
		    is_error ? "ERROR" : "WARNING", text,
		    length && text[length - 1] == '\n' ? "" : "\n");
	arena_free(&arena);
}

/* The text goes to a file in memory, since system() writes the sink out. */
static bool start_capture(struct capture *capture, struct output *output)
{
	const int fd = memfd_create("trial", MFD_CLOEXEC);

	if (fd < 0)
		return fail("cannot keep a probe's output: %s", strerror(errno));
	sink_flush(&output->sink);
	*capture = (struct capture){ bpftrace_text_format, .own_format = output->format,
				     .own_sink = output->sink };
	capture->format.complain = note_complaint;
	output->format = &capture->format;
	output->sink = (struct sink){ .is_flowing = true, .fd = fd };
	return true;
}

/* Appends what was printed to `text`, unless that is NULL. */
static void end_capture(const struct capture *capture, struct output *output, struct sink *text)
{
	const int fd = output->sink.fd;

	sink_close(&output->sink);
	if (text && lseek(fd, 0, SEEK_SET) == 0)
		sink_read(text, fd, SIZE_MAX);
	close(fd);
	output->format = capture->own_format;
	output->sink = capture->own_sink;
}

/* Fires the probe `count` times in that state, and gives the nanoseconds that this took. */
static bool fire(struct collector *collector, const struct trial *trial, enum run_state state,
		 uint64_t count, uint64_t *time)
{
	const uint64_t start = clock_now();

	for (; count > 0; count--) {
		collector->image->control->state = state;
		if (!collector_fire(collector, HOOK_TIMER, trial->hook))
			return false;
	}
	*time = clock_now() - start;
	return true;
}

/* In a test, `return n` is compiled as exit(n). */
static bool run_test(struct collector *collector, struct trial *test)
{
	struct output *output = collector->printer.output;
	struct control *control = collector->image->control;
	struct capture capture = { 0 };
	struct sink text = { 0 };

	print_test_start(output, test);
	if (!start_capture(&capture, output))
		return false;
	control->exit_status = 0;

	const bool has_run = fire(collector, test, STATE_TRACING, 1, &test->nanoseconds);

	end_capture(&capture, output, &text);
	test->has_failed = !has_run || control->exit_status || capture.has_error;
	print_test_end(output, test, &text);
	sink_close(&text);
	return has_run;
}

/*
 * Each run is a system call. Its cost is measured with the probe stopped, when the program returns
 * at once, and is subtracted.
 */
static bool time_batches(struct collector *collector, struct trial *benchmark)
{
	const uint64_t deadline = clock_now() + BENCHMARK_TIME;
	uint64_t batch = 1, fastest = UINT64_MAX, fastest_empty = UINT64_MAX;

	do {
		uint64_t time, empty;

		if (!fire(collector, benchmark, STATE_TRACING, batch, &time) ||
		    !fire(collector, benchmark, STATE_STOPPING, batch, &empty))
			return false;
		benchmark->runs += batch;
		fastest = min_u64(fastest, time / batch);
		fastest_empty = min_u64(fastest_empty, empty / batch);
		if (time < BATCH_TIME)
			batch *= 2;
	} while (clock_now() < deadline);
	benchmark->nanoseconds = fastest - min_u64(fastest, fastest_empty);
	return true;
}

static bool run_benchmark(struct collector *collector, struct trial *benchmark)
{
	struct capture capture = { 0 };

	if (!start_capture(&capture, collector->printer.output))
		return false;

	const bool has_run = time_batches(collector, benchmark);

	end_capture(&capture, collector->printer.output, NULL);
	return has_run;
}

static struct trial_list find_trials(const struct object *object, struct arena *arena)
{
	struct trial_list trials = { 0 };
	struct dict seen = { 0 };

	vec_each(program, &object->programs) {
		const struct probe_hook *hook = program->hook;

		if ((hook->trigger != TRIGGER_TEST && hook->trigger != TRIGGER_BENCHMARK) ||
		    dict_get(&seen, hook->name))
			continue;
		dict_put(arena, &seen, hook->name, &seen);
		vec_push(arena, &trials, { hook, .name = strchr(hook->name, ':') + 1 });
	}
	return trials;
}

bool run_trials(struct collector *collector, struct arena *arena, bool *has_failure)
{
	struct output *output = collector->printer.output;
	const bool are_tests = output->settings->run_mode == RUN_TESTS;
	struct trial_list trials = find_trials(collector->image->object, arena);
	size_t done = 0;

	if (!trials.count)
		return true;
	sink_release(&output->sink);
	if (are_tests)
		print_tests_start(output, &trials);
	for (; done < trials.count && !signals_want_stop(); done++) {
		if (!(are_tests ? run_test : run_benchmark)(collector, &trials.items[done]))
			return false;
		*has_failure |= trials.items[done].has_failed;
	}
	*has_failure |= are_tests && done < trials.count;
	collector->image->control->exit_status = 0;
	trials.count = done;
	(are_tests ? print_tests_end : print_benchmarks)(output, &trials);
	return true;
}
