#include "runtime/loop/deferred.h"

#include <stdlib.h>

#include "runtime/loop/export.h"
#include "runtime/output/stack_keys.h"
#include "runtime/tables/refill.h"
#include "runtime/tables/snapshot.h"
#include "runtime/tables/sort.h"

struct deferred_table {
	size_t clears_ahead; /* the clears and zeroes that are still in the queue */
	bool has_ended;	     /* the first of those has already started a new generation */
};

/* The fields of ACTION_PRINT_MAP, after the generation. Both are 0 for none. */
struct print_request {
	int64_t rows, divisor;
};

static const struct object *object_of(const struct deferred *deferred)
{
	return deferred->aggregations->generations->image->object;
}

void deferred_init(struct deferred *deferred, struct arena *arena,
		   struct aggregations *aggregations)
{
	*deferred = (struct deferred){ .aggregations = aggregations };
	deferred->tables =
		ARENA_ARRAY(arena, struct deferred_table, object_of(deferred)->tables.count);
}

void deferred_close(struct deferred *deferred)
{
	free(deferred->queue.buffer);
}

bool deferred_owns(const struct deferred *deferred, const struct action *action)
{
	return action->tables.count &&
	       object_of(deferred)->tables.items[action->tables.items[0]].is_deferred;
}

bool deferred_keep(struct deferred *deferred, const struct action *action, const char *entry,
		   size_t size)
{
	const bool is_own = deferred_owns(deferred, action);

	if (deferred->is_replaying || (!is_own && !deferred->queue.used))
		return false;
	if (is_own && action->kind != ACTION_PRINT_MAP)
		deferred->tables[action->tables.items[0]].clears_ahead++;
	sink_write(&deferred->queue, entry, size);
	return true;
}

static void add_row_of_zeros(struct arena *arena, struct snapshot *snapshot)
{
	const struct type *type = snapshot->table->value;

	snapshot->count = 1;
	snapshot->rows = ARENA_NEW(arena, struct row, .cells = ARENA_ARRAY(arena, union value, 1),
				   .aggregates = ARENA_ARRAY(arena, struct aggregate, 1));
	if (!type_is_scalar(type))
		snapshot->rows->cells->bytes = arena_alloc(arena, value_size(type));
}

static bool holds_numbers(const struct table *table)
{
	return table->value->kind == TYPE_INTEGER && table->value != &type_bool;
}

static bool read_sorted(struct deferred *deferred, struct arena *arena, uint32_t index,
			struct snapshot *snapshot)
{
	struct aggregations *aggregations = deferred->aggregations;
	const struct table *table = &object_of(deferred)->tables.items[index];
	const uint32_t generation = generations_current(aggregations->generations, index) -
				    deferred->tables[index].has_ended;

	if (table->aggregation != AGGREGATION_NONE) {
		if (!aggregations_read(aggregations, arena, &index,
				       &(union value){ .integer = generation }, 1, snapshot))
			return false;
	} else {
		if (!snapshot_take(snapshot, arena, aggregations->generations, index,
				   (struct generation_span){ generation, 1 }))
			return false;
		stacks_refresh(aggregations->output->stacks);
		merge_equal_stacks(aggregations->output, snapshot);
	}
	snapshot->style = ACTION_PRINT_TABLE;
	snapshot_sort(snapshot,
		      holds_numbers(table) && table->aggregation != AGGREGATION_SERIES
			      ? SORT_BY_VALUE
			      : SORT_BY_KEY,
		      0);
	return true;
}

static void divide(struct snapshot *snapshot, int64_t divisor)
{
	const struct table *table = snapshot->table;

	if (!holds_numbers(table) || table->aggregation == AGGREGATION_LINEAR ||
	    table->aggregation == AGGREGATION_SERIES)
		return;
	vec_each(column, &snapshot->columns)
		column->divisor = divisor;
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct row *row = &snapshot->rows[i];
		union value *cell = &row->cells[table->keys.count];

		cell->integer = quotient(table->value, cell->integer, divisor);
		if (is_histogram(table->aggregation))
			vec_each(bucket, &row->aggregates->buckets)
				bucket->count /= divisor;
	}
}

static bool print(struct deferred *deferred, uint32_t index, struct print_request request)
{
	struct output *output = deferred->aggregations->output;
	struct arena arena = { 0 };
	struct snapshot snapshot;
	const bool is_read = read_sorted(deferred, &arena, index, &snapshot);

	if (is_read) {
		if (request.rows > 0 && (uint64_t)request.rows < snapshot.count) {
			snapshot.rows += snapshot.count - (size_t)request.rows;
			snapshot.count = (size_t)request.rows;
		}
		if (request.divisor > 1)
			divide(&snapshot, request.divisor);
		if (!snapshot.count && !snapshot.table->keys.count &&
		    !has_bucket_key(snapshot.table->aggregation))
			add_row_of_zeros(&arena, &snapshot);
		if (!output_offer(output, &snapshot))
			output->format->print_table(output, &snapshot);
	}
	arena_free(&arena);
	return is_read;
}

/* Deletes the table's old rows now. */
static bool purge(struct deferred *deferred, uint32_t index)
{
	struct generations *generations = deferred->aggregations->generations;

	return generations_mark_table(generations, index) &&
	       export_marked(deferred->aggregations->output, generations) &&
	       generations_purge(generations);
}

static bool zero(struct deferred *deferred, uint32_t index)
{
	struct refill refill = { .generations = deferred->aggregations->generations,
				 .index = index };
	const bool succeeded = refill_collect(&refill) && purge(deferred, index);

	if (succeeded)
		refill_insert(&refill);
	arena_free(&refill.arena);
	return succeeded;
}

/*
 * Ends the generations of all tables that will be cleared. Doing them together makes the tables
 * cover the same period, and needs only one wait for running programs.
 */
static void end_generations(struct deferred *deferred)
{
	for (uint32_t i = 0; i < object_of(deferred)->tables.count; i++) {
		struct deferred_table *state = &deferred->tables[i];

		if (state->clears_ahead && !state->has_ended) {
			generations_advance(deferred->aggregations->generations, i);
			state->has_ended = true;
		}
	}
}

bool deferred_perform(struct deferred *deferred, const struct action *action,
		      const union value *fields)
{
	const uint32_t index = action->tables.items[0];
	struct deferred_table *state = &deferred->tables[index];

	if (state->clears_ahead && !state->has_ended)
		end_generations(deferred);
	if (action->kind == ACTION_PRINT_MAP)
		return print(deferred, index,
			     (struct print_request){ fields[1].integer, fields[2].integer });
	state->clears_ahead--;
	state->has_ended = false;
	if (action->kind == ACTION_ZERO)
		return zero(deferred, index);

	const struct table *table = &object_of(deferred)->tables.items[index];
	/*
	 * A keyless value among the globals (a cell) remembers only its last generation, but an
	 * exported metric needs every one.
	 */
	const bool is_exported =
		table->cell_offset && deferred->aggregations->output->chosen->add_followed;

	return !(table->has_exact_room || is_exported) || purge(deferred, index);
}

bool deferred_print_all(struct deferred *deferred)
{
	struct output *output = deferred->aggregations->output;
	const struct object *object = object_of(deferred);
	struct arena arena = { 0 };
	VEC(struct snapshot) snapshots = { 0 };
	bool is_read = true;

	for (uint32_t i = 0; is_read && i < object->tables.count; i++) {
		struct snapshot snapshot;

		if (!object->tables.items[i].is_deferred || output->settings->skips_exit_tables)
			continue;
		is_read = read_sorted(deferred, &arena, i, &snapshot);
		if (is_read && !output_offer(output, &snapshot))
			vec_push(&arena, &snapshots, snapshot);
	}
	if (snapshots.count > 0 || output->dialect->style.prints_empty_summary)
		output->format->print_summary(output, snapshots.items, snapshots.count);
	arena_free(&arena);
	return is_read;
}
