#include "runtime/loop/incidents.h"

#include <bpf/bpf.h>
#include <inttypes.h>
#include <string.h>

#include "lang/types/opaque.h"
#include "runtime/base/message.h"

/* The new occurrences of one kind of loss or fault, since it was last reported. */
struct news {
	const struct incident *incident;
	uint64_t count, value;
	bool is_first;
	const struct dialect *dialect;
	struct arena *arena; /* for the message */
};

void incident_log_init(struct incident_log *log, struct arena *arena, const struct image *image,
		       struct link_set *links, struct output *output)
{
	*log = (struct incident_log){
		.image = image,
		.links = links,
		.output = output,
		.arena = arena,
	};
}

static const char *counted(const struct news *news, const char *text)
{
	return news->count > 1
		       ? arena_printf(news->arena, "%s (%" PRIu64 " times)", text, news->count)
		       : text;
}

static void report_at_place(const struct news *news, enum severity severity, const char *text)
{
	const struct loc at = news->incident->at;

	text = counted(news, text);
	if (news->is_first || !at.source)
		diag_print(&(struct diag_message){ at, severity, .text = text }, stderr);
	else
		fprintf(stderr, "%s:%u:%u: %s: %s\n", at.source->name, at.line, loc_column(at),
			severity == SEVERITY_ERROR ? "error" : "warning", text);
}

static void announce(const struct news *news, enum cause cause, const char *text)
{
	notice_announce(&(struct notice){ cause, news->count, text, news->incident->at });
}

static void warn_at_place(const struct news *news, enum cause cause, const char *text)
{
	report_at_place(news, SEVERITY_WARNING, text);
	announce(news, cause, text);
}

static const char *option_for(const struct news *news, const char *setting)
{
	return setting_spelling(news->arena, setting);
}

/* The dialect's short option, unless the script's own options call for another spelling. */
static const char *buffer_option(const struct news *news)
{
	const char *spelling = setting_spelling(news->arena, "bufsize");

	return strcmp(spelling, "-x bufsize") == 0 ? news->dialect->style.buffer_option : spelling;
}

static const char *fault_cause(const struct news *news)
{
	switch (news->incident->fault) {
	case FAULT_ADDRESS:
		return arena_printf(news->arena, "invalid address 0x%" PRIx64, news->value);
	case FAULT_DIVISION:
		return "division by zero";
	case FAULT_INDEX:
		return arena_printf(news->arena, "index %" PRId64 " is out of bounds",
				    (int64_t)news->value);
	case FAULT_OPERAND:
		return arena_printf(news->arena, "the argument %" PRId64 " cannot be used here",
				    (int64_t)news->value);
	case FAULT_SCRATCH:
		return arena_printf(news->arena,
				    "out of scratch space for %" PRIu64 " bytes (see %s)",
				    news->value, option_for(news, "scratchsize"));
	case FAULT_RANGE:
		return "the range is unset, full, of another kind, or has impossible bounds";
	case FAULT_WIDTH:
		return "the process is 32-bit, and this read assumes the 64-bit layout of a long, a "
		       "pointer or a struct; declare it with int32_t, uint32_t or int64_t";
	case FAULT_NOT_LOADED:
		return "the current process has not loaded the file that holds this variable";
	case FAULT_NOT_SAVED:
		return "this floating-point value cannot be read, as vtrace could not preempt the thread in time";
	case FAULT_PACKET:
		return arena_printf(news->arena,
				    "byte %" PRIu64
				    " of the packet is in a page that cannot be read",
				    news->value);
	case FAULT_LOOP:
		return arena_printf(news->arena, "more than %" PRIu64 " loop iterations (see %s)",
				    news->value, option_for(news, "looplimit"));
	}
	return "unknown fault";
}

static const char *fault_advice(const struct news *news)
{
	enum { LOWEST_MAPPING = 1 << 16 }; /* the usual vm.mmap_min_addr */

	if (news->incident->fault != FAULT_ADDRESS || !news->incident->is_at_call_entry ||
	    (int64_t)news->value < LOWEST_MAPPING)
		return "";
	return "; its page may not be in memory yet, so keep the address and read it at the call's exit";
}

/*
 * Reports a fault. D has its own wording for faults, which shows no source line, so there the first
 * occurrence is reported in vtrace's wording as well.
 */
static void report_fault(const struct news *news)
{
	static const enum cause causes[] = {
		[FAULT_ADDRESS] = CAUSE_ADDRESS,   [FAULT_OPERAND] = CAUSE_OPERAND,
		[FAULT_DIVISION] = CAUSE_DIVISION, [FAULT_SCRATCH] = CAUSE_SCRATCH,
		[FAULT_INDEX] = CAUSE_INDEX,	   [FAULT_PACKET] = CAUSE_PACKET,
		[FAULT_LOOP] = CAUSE_LOOP,	   [FAULT_RANGE] = CAUSE_RANGE,
		[FAULT_WIDTH] = CAUSE_WIDTH,	   [FAULT_NOT_LOADED] = CAUSE_ADDRESS,
		[FAULT_NOT_SAVED] = CAUSE_OPERAND,
	};
	const struct text_style *style = &news->dialect->style;
	const struct incident *incident = news->incident;
	const struct fault_report report = { incident->fault,	  news->value,	incident->enabling,
					     incident->statement, incident->at, incident->probe };

	announce(news, causes[incident->fault], fault_cause(news));
	if (style->describe_fault)
		report_notice("%s", counted(news, style->describe_fault(news->arena, &report)));
	if (!style->describe_fault || news->is_first)
		report_at_place(news, SEVERITY_ERROR,
				arena_printf(news->arena, "%s; clause abandoned%s",
					     fault_cause(news), fault_advice(news)));
}

static const char *cut_text(const struct news *news)
{
	const char *text =
		arena_printf(news->arena, "string cut to %" PRIu64 " characters", news->value);

	if (news->incident->variable)
		return arena_printf(news->arena, "%s as a key of '%s'; raise the limit with %s",
				    text, news->incident->variable, option_for(news, "keysize"));
	if (news->dialect->rules.has_sized_strings && news->value < STRING_MAX)
		return arena_printf(
			news->arena,
			"%s, so it equals any that starts alike; raise the limit with %s", text,
			option_for(news, "strsize"));
	return text;
}

static const char *variable_or(const struct news *news, const char *otherwise)
{
	const char *name = news->incident->variable;

	return name ? arena_printf(news->arena, "'%s'", name) : otherwise;
}

/* The dialect's word for a lost update of this variable. */
static const char *store_noun(const struct news *news)
{
	const char *name = news->incident->variable;

	return name && name[0] == '@' ? news->dialect->style.aggregation_drop
				      : news->dialect->style.variable_drop;
}

static void report_news(const struct news *news)
{
	const uint64_t count = news->count;

	switch (news->incident->kind) {
	case INCIDENT_FAULT:
		report_fault(news);
		break;
	case INCIDENT_STRING_CUT:
		warn_at_place(news, CAUSE_STRING_CUT, cut_text(news));
		break;
	case INCIDENT_RING_FULL:
		report_drops(CAUSE_BUFFER_FULL, count,
			     "the trace buffer was full; raise its size with %s",
			     buffer_option(news));
		break;
	case INCIDENT_NO_SCRATCH:
		report_drops(CAUSE_SCRATCH_BUSY, count,
			     "too many clauses needed scratch memory at once; use shorter strings");
		break;
	case INCIDENT_NO_STACK:
		report_drops(CAUSE_NO_STACK, count,
			     "the kernel could not capture a stack; it is shown empty");
		break;
	case INCIDENT_UNSEEN_RETURN:
		report_drops(
			CAUSE_UNSEEN_RETURN, count,
			"a function left by a jump, and the place that it returns to could not "
			"be probed in time, or is not in a file; probe the function it jumps to");
		break;
	case INCIDENT_CANCELLED_WAIT:
		report_drops(
			CAUSE_UNSEEN_RETURN, count,
			"no probe sees the mutex being taken again when a wait on a condition is cancelled");
		break;
	case INCIDENT_UNSEEN_COMPLETION:
		report_drops(
			CAUSE_UNSEEN_COMPLETION, count,
			"the kernel does not show the outcome of a request to io_uring or AIO");
		break;
	case INCIDENT_UNSEEN_EVENT:
		report_drops(CAUSE_UNSEEN_EVENT, count,
			     "only probes of kernel functions see closes by exit, execve or "
			     "close_range, and setpriority() on a group or a user");
		break;
	case INCIDENT_NEW_FILTER:
		report_drops(CAUSE_UNSEEN_EVENT, count,
			     "a process has installed a seccomp filter, and the calls that it "
			     "refuses are not seen; add a probe on any system call's exit");
		break;
	case INCIDENT_UNCOUNTED_CALL:
		report_drops(CAUSE_UNCOUNTED_CALL, count,
			     "optimised code hid a call's argument or exit, or how many calls an "
			     "inlined copy stands for; %s accepts inexact counts",
			     option_for(news, "inexact"));
		break;
	case INCIDENT_NO_SPECULATION:
		report_losses(CAUSE_NO_SPECULATION, count, "failed speculation",
			      " (no speculative buffer available); raise the limit with %s",
			      option_for(news, "nspec"));
		break;
	case INCIDENT_TABLE_FULL:
		report_losses(CAUSE_TABLE_FULL, count, store_noun(news),
			      ": %s was full; raise the limit with %s",
			      variable_or(news, "a table"), option_for(news, "maxkeys"));
		break;
	case INCIDENT_STACKS_FULL:
		report_drops(CAUSE_TABLE_FULL, count,
			     "%s had no room for more stacks; raise the limit with %s",
			     variable_or(news, "a table"), option_for(news, "maxstacks"));
		break;
	case INCIDENT_TABLE_REFUSED:
		report_losses(
			CAUSE_NO_MEMORY, count, store_noun(news),
			": the kernel was busy or had no memory at hand for %s; use fewer keys",
			variable_or(news, "a table"));
		break;
	case INCIDENT_THREAD_STORAGE:
		report_losses(CAUSE_NO_MEMORY, count, store_noun(news),
			      ": the kernel could not provide storage for %s; "
			      "use an array keyed by thread id",
			      variable_or(news, "thread variables"));
		break;
	case INCIDENT_DISTURBED_LOOP:
		report_drops(CAUSE_CONTENDED, count,
			     "a loop over %s may have missed or repeated keys, since another probe "
			     "deleted some meanwhile; loop in a timer or in END",
			     variable_or(news, "a table"));
		break;
	case INCIDENT_CONTENDED:
		report_drops(
			CAUSE_CONTENDED, count,
			"%s stayed locked by another probe; use a thread variable, or more keys",
			variable_or(news, "a shared value"));
		break;
	}
}

/* A read that gave zero, after which the clause went on. */
static bool is_failed_read(const struct news *news)
{
	return news->dialect->rules.failed_reads_give_zero &&
	       news->incident->kind == INCIDENT_FAULT && news->incident->fault == FAULT_ADDRESS;
}

static void report_in_format(struct output *output, const struct news *news)
{
	const struct incident_counter counter = { news->count, news->value };

	if (is_failed_read(news) && !output->settings->warns_of_failed_reads)
		warn_at_place(news, CAUSE_ADDRESS,
			      arena_printf(news->arena, "a read failed, and gave zero: %s%s",
					   fault_cause(news), fault_advice(news)));
	else if (output->format != output->chosen || !output->format->report_incident ||
		 !output->format->report_incident(output, news->incident, counter))
		report_news(news);
}

static void report_counter(struct incident_log *log, size_t index, struct arena *arena)
{
	const struct object *object = log->image->object;
	uint64_t *reported = &log->reported.items[index * object->counter_copies];
	struct news news = {
		.incident = &object->incidents.items[index],
		.is_first = true,
		.dialect = log->output->dialect,
		.arena = arena,
	};

	if (is_failed_read(&news) && !log->is_ending &&
	    !log->output->settings->warns_of_failed_reads)
		return;
	for (size_t copy = 0; copy < object->counter_copies; copy++) {
		const size_t offset = news.incident->offset + copy * CACHE_LINE_BYTES;
		const uint64_t total =
			image_global(log->image, offset + offsetof(struct incident_counter, count));

		if (total != reported[copy])
			news.value = image_global(
				log->image, offset + offsetof(struct incident_counter, value));
		news.count += total - reported[copy];
		news.is_first &= reported[copy] == 0;
		reported[copy] = total;
	}
	if (news.count)
		report_in_format(log->output, &news);
}

/* Reports firings that the kernel skipped because the program was already running on that CPU. */
static void report_misses(struct incident_log *log, size_t index)
{
	const struct probe_hook *hook = log->image->object->programs.items[index].hook;
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	if (hook->kind != HOOK_KERNEL || hook->may_sleep ||
	    bpf_obj_get_info_by_fd(log->image->program_fds.items[index], &info, &size) != 0)
		return;
	report_drops(CAUSE_REENTERED, info.recursion_misses - log->reported_misses.items[index],
		     "%s fired while its clauses were running on that CPU; make them shorter",
		     hook->name);
	log->reported_misses.items[index] = info.recursion_misses;
}

static void report_kprobe_misses(struct incident_log *log)
{
	const uint64_t total = link_set_kprobe_misses(log->links);

	if (total <= log->reported_kprobe_misses)
		return;
	report_drops(
		CAUSE_KPROBE_MISSED, total - log->reported_kprobe_misses,
		"the kernel skipped a kprobe, in any process, as too many calls were in progress or it "
		"fired within another; probe fewer functions");
	log->reported_kprobe_misses = total;
}

void incident_log_poll_providers(const struct incident_log *log)
{
	const struct image *image = log->image;
	const bool is_tracing =
		__atomic_load_n(&image->control->state, __ATOMIC_ACQUIRE) == STATE_TRACING;

	vec_each(program, &image->object->programs)
		if (program->hook->kind == HOOK_KERNEL && program->hook->provider->poll)
			program->hook->provider->poll(image->providers, program,
						      is_tracing ? log->links : NULL);
}

void incident_log_report(struct incident_log *log)
{
	const struct object *object = log->image->object;
	struct arena arena = { 0 };

	/* Programs may be added while tracing. */
	while (log->reported.count < object->incidents.count * object->counter_copies)
		vec_push(log->arena, &log->reported, 0);
	while (log->reported_misses.count < log->image->program_fds.count)
		vec_push(log->arena, &log->reported_misses, 0);
	for (size_t i = 0; i < object->incidents.count; i++)
		report_counter(log, i, &arena);
	for (size_t i = 0; i < log->reported_misses.count; i++)
		report_misses(log, i);
	report_kprobe_misses(log);
	incident_log_poll_providers(log);
	arena_free(&arena);
}
