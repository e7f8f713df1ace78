#include "runtime/decode/call_text.h"

#include <errno.h>
#include <inttypes.h>

#include "lang/base/bits.h"

enum { LARGEST_ERROR = 4095, FIRST_KERNEL_ERROR = 512 };

/*
 * Error codes that are internal to the kernel. Those with a `meaning` become a restart of the call,
 * or EINTR.
 */
static const struct kernel_error {
	const char *name, *meaning;
} kernel_errors[] = {
	{ "ERESTARTSYS", "To be restarted if SA_RESTART is set" },
	{ "ERESTARTNOINTR", "To be restarted" },
	{ "ERESTARTNOHAND", "To be restarted if no handler" },
	{ "ENOIOCTLCMD", NULL },
	{ "ERESTART_RESTARTBLOCK", "Interrupted by signal" },
	[524 - FIRST_KERNEL_ERROR] = { "ENOTSUPP", NULL },
};

static struct kernel_error kernel_error_of(int64_t result)
{
	const uint64_t index = -(uint64_t)result - FIRST_KERNEL_ERROR;

	return index < COUNT_OF(kernel_errors) ? kernel_errors[index] : (struct kernel_error){ 0 };
}

bool has_failed(const struct syscall_record *exit)
{
	return exit->words[FROM_RESULT - 1] >= (uint64_t)-LARGEST_ERROR;
}

const struct call_row *row_of(const struct syscall_record *record)
{
	return &call_rows()[record->row < SYSCALL_ROWS ? record->row : ROW_UNKNOWN];
}

static const struct syscall_record *first_record(const struct decoding *d)
{
	return d->entry ? d->entry : d->exit;
}

static uint64_t argument_from(const struct syscall_record *record, struct syscall_source source)
{
	if (source.kind == SOURCE_HALVES)
		return record->words[source.offset - 1] << 32 | record->words[source.argument - 1];
	return source.kind == SOURCE_ARGUMENT ? record->words[source.argument - 1] : 0;
}

struct decoding start_decoding(struct sink *text, const struct syscall_record *entry,
			       const struct syscall_record *exit)
{
	const struct syscall_record *first = entry ? entry : exit;
	const struct call_row *row = row_of(first);
	struct decoding d = { text, entry, exit, .model = row->model, .limit = first->limit };

	memcpy(d.words, first->words, sizeof(d.words));
	for (size_t i = 0; row->layout && i < SYSCALL_ARGUMENTS; i++)
		d.words[i] = argument_from(first, row->layout[i]);
	d.words[FROM_RESULT - 1] = exit ? exit->words[FROM_RESULT - 1] : 0;
	return d;
}

void put_call_name(struct decoding *d)
{
	const struct syscall_record *record = first_record(d);

	if (row_of(record)->name)
		put(d, row_of(record)->name);
	else
		sink_printf(d->text, "syscall_%#" PRIx32, (uint32_t)record->number);
}

/* Moves on to the next argument that is shown, and returns its shape; NULL after the last. */
static const struct shape *next_shape(const struct decoding *d, struct call_progress *progress)
{
	const struct shape *const *shapes = row_of(first_record(d))->shape.arguments;

	for (; progress->next < SYSCALL_ARGUMENTS && shapes[progress->next]; progress->next++) {
		const struct shape *shape = resolve_shape(d, shapes[progress->next]);

		if (shape)
			return shape;
	}
	return NULL;
}

static void put_comma(struct decoding *d, struct call_progress *progress)
{
	if (progress->needs_comma)
		put(d, ", ");
	progress->needs_comma = false;
}

/*
 * Stops at an argument whose memory could not be read. That is shown at the exit, by which time it
 * is paged in.
 */
void put_entry_arguments(struct decoding *d, struct call_progress *progress)
{
	for (const struct shape *shape;
	     !progress->awaits_change && (shape = next_shape(d, progress));) {
		put_comma(d, progress);
		if (shape->direction != DIRECTION_IN && shape->direction != DIRECTION_BOTH)
			return;

		const size_t start = d->text->used;

		d->has_missed = false;
		put_shaped(d, shape, d->words[progress->next]);
		if (d->has_missed) {
			d->text->used = start;
			return;
		}
		progress->next++;
		progress->needs_comma = true;
		progress->awaits_change = shape->direction == DIRECTION_BOTH;
	}
}

static bool is_filled_in(const struct decoding *d, const struct shape *shape)
{
	if (shape->is_shown_on_failure)
		return true;
	if (!d->exit)
		return false;
	if (shape->direction == DIRECTION_IF_INTERRUPTED)
		return result_of(d) == -EINTR || kernel_error_of(result_of(d)).meaning;
	return !has_failed(d->exit) && (result_of(d) > 0 || !shape->needs_positive_result);
}

/*
 * A successful exec destroys the memory that it was given. If the entry could not read some of it,
 * the copy on the new program's stack is shown.
 */
static void put_exec_argument(struct decoding *d, const struct shape *shape, unsigned index)
{
	const struct shape *const *new_shapes = row_of(d->exit)->shape.arguments;
	struct decoding old = start_decoding(d->text, d->entry, NULL);
	struct decoding new = start_decoding(d->text, NULL, d->exit);
	const size_t start = d->text->used;

	put_shaped(&old, shape, d->words[index]);
	for (size_t i = 0; i < SYSCALL_ARGUMENTS && old.has_missed; i++) {
		if (new_shapes[i] != shape)
			continue;
		d->text->used = start;
		put_shaped(&new, shape, new.words[i]);
	}
}

static void put_argument(struct decoding *d, const struct shape *shape, unsigned index)
{
	const bool is_input =
		shape->direction == DIRECTION_IN || shape->direction == DIRECTION_BOTH;

	d->reads_exit = !is_input && d->exit;
	if (d->entry && d->exit && row_of(d->entry)->executes && result_of(d) == 0)
		put_exec_argument(d, shape, index);
	else
		put_shaped(d, is_input || is_filled_in(d, shape) ? shape : &shape_address,
			   d->words[index]);
}

static void put_change(struct decoding *d, unsigned index)
{
	const struct shape *shape = row_of(first_record(d))->shape.arguments[index];

	d->reads_exit = d->exit != NULL;
	shape->show_change(d, shape, d->words[index]);
}

void put_other_arguments(struct decoding *d, struct call_progress *progress)
{
	if (progress->awaits_change)
		put_change(d, progress->next - 1U);
	for (const struct shape *shape; (shape = next_shape(d, progress)); progress->next++) {
		put_comma(d, progress);
		put_argument(d, shape, progress->next);
		if (shape->direction == DIRECTION_BOTH)
			put_change(d, progress->next);
		progress->needs_comma = true;
	}
}

static void put_error(struct decoding *d)
{
	const int code = (int)-result_of(d);
	const struct kernel_error own = kernel_error_of(result_of(d));
	const char *name = own.name ? own.name : strerrorname_np(code);

	put(d, own.meaning ? "? " : "-1 ");
	if (!name) {
		sink_printf(d->text, "(errno %d)", code);
		return;
	}
	put(d, name);
	put(d, " (");
	put(d, own.meaning ? own.meaning : own.name ? "Unknown error" : strerrordesc_np(code));
	put(d, ")");
}

void put_result(struct decoding *d)
{
	const struct shape *shape = resolve_shape(d, row_of(first_record(d))->shape.result);

	d->reads_exit = true;
	put(d, "= ");
	if (!d->exit || d->exit->flags & SYSCALL_IS_KILLED)
		put(d, "?");
	else if (has_failed(d->exit))
		put_error(d);
	else
		put_shaped(d, shape ? shape : &shape_ulong, (uint64_t)result_of(d));
}

void describe_record(struct sink *text, const struct syscall_record *record)
{
	const bool is_exit = record->event == RECORDED_EXIT;

	/* A script can also get a decoded_t by a cast, and it may then hold anything. */
	if (record->size < sizeof(*record) ||
	    record->size > sizeof(*record) + RECORD_PIECES_BYTES ||
	    (record->event == RECORDED_VALUE) != (row_of(record)->is_value))
		return;

	struct decoding d = start_decoding(text, is_exit ? NULL : record, is_exit ? record : NULL);

	if (record->event == RECORDED_VALUE) {
		d.model = record->flags & SYSCALL_IS_32_BIT ? MODEL_32 : MODEL_64;
		put_shaped(&d, row_of(record)->shape.arguments[0], d.words[0]);
		return;
	}
	put_call_name(&d);
	put(&d, "(");
	put_other_arguments(&d, &(struct call_progress){ 0 });
	put(&d, ")");
	if (is_exit && !(record->flags & SYSCALL_NO_RESULT)) {
		put(&d, " ");
		put_result(&d);
	}
}
