#include "runtime/tables/snapshot.h"

#include <errno.h>

#include "runtime/base/message.h"
#include "runtime/load/store_manager.h"

enum { MOST_REREADS = 1000 };

struct reader {
	struct arena *arena;
	const struct table *table;
	const struct kernel_map *map;
	uint32_t index;
	uint32_t tails_offset; /* where long strings continue in a key; 0 for short keys */
	struct generation_span span;
	bool has_writers, has_several_segments;
	void *second_read;
	VEC(struct row) rows;
	uint64_t unstable; /* rows left out because they kept changing */
};

static uint64_t word_at(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/*
 * Rereads a value that is guarded by a sequence lock until two reads agree. The kernel copies the
 * value without regard to the lock, so one read may be torn. Returns 0, -EBUSY if no two reads
 * agree, or another -errno.
 */
static int reread_until_stable(struct reader *reader, const void *key, void *value)
{
	const size_t size = reader->map->value_size;

	for (int attempt = 0; attempt < MOST_REREADS; attempt++) {
		const int error = map_lookup(reader->map->fd, key, reader->second_read);

		if (error)
			return error;
		if (word_at(value) % 2 == 0 && memcmp(value, reader->second_read, size) == 0)
			return 0;
		memcpy(value, reader->second_read, size);
	}
	return -EBUSY;
}

static struct aggregate *add_up(const struct reader *reader, const char *bucket, const char *copies)
{
	const enum aggregation aggregation = reader->table->aggregation;
	struct aggregate *aggregate = ARENA_ARRAY(reader->arena, struct aggregate, 1);

	for (size_t cpu = 0; cpu < reader->map->copies; cpu++) {
		struct accumulator accumulator = { 0 };

		memcpy(&accumulator, copies + cpu * map_value_stride(reader->map),
		       accumulator_size(reader->table));
		accumulator_add(aggregation, &aggregate->accumulator, &accumulator);
	}
	/* Zeroing a deferred table leaves its buckets in the kernel, but unused. */
	if (is_histogram(aggregation) &&
	    (aggregate->accumulator.total || !reader->table->is_deferred))
		vec_push(reader->arena, &aggregate->buckets,
			 { (int64_t)word_at(bucket), (int64_t)aggregate->accumulator.total });
	if (aggregation == AGGREGATION_SERIES && aggregate->accumulator.count)
		vec_push(
			reader->arena, &aggregate->buckets,
			{ (int64_t)aggregate->accumulator.period,
			  aggregate_figure(&(struct column){ .table = reader->table, .divisor = 1 },
					   aggregate) });
	return aggregate;
}

static union value keep(struct reader *reader, const struct type *type, const char *bytes)
{
	return value_copy(reader->arena, type, value_read(type, bytes));
}

static union value keep_long_string(struct reader *reader, const char *head, const char *tail)
{
	return (union value){ .bytes = arena_printf(reader->arena, "%s%s", head, tail) };
}

static void add_row(struct reader *reader, const char *key, const char *value)
{
	const struct table *table = reader->table;
	union value *cells = ARENA_ARRAY(reader->arena, union value, table->keys.count + 1);
	const char *tail = key + reader->tails_offset;

	key += sizeof(struct key_header);
	for (size_t i = 0; i < table->keys.count; i++) {
		const struct type *type = table->keys.items[i];
		const uint32_t tail_size = reader->tails_offset ? key_tail_size(type) : 0;

		cells[i] =
			tail_size ? keep_long_string(reader, key, tail) : keep(reader, type, key);
		key += key_head_size(type);
		tail += tail_size;
	}
	if (table->aggregation == AGGREGATION_NONE)
		cells[table->keys.count] = keep(reader, table->value, value);
	vec_push(reader->arena, &reader->rows,
		 { .cells = cells,
		   .aggregates = table->aggregation == AGGREGATION_NONE
					 ? NULL
					 : add_up(reader, key, value) });
}

static int visit_guarded(struct reader *reader, const void *key, char *value)
{
	const int error = reader->has_writers ? reread_until_stable(reader, key, value) : 0;

	if (error == -EBUSY)
		reader->unstable++;
	else if (error && error != -ENOENT) /* ENOENT: the row was just deleted */
		return error;
	else if (!error && word_at(value) != 0)
		add_row(reader, key, value + sizeof(uint64_t));
	return 0;
}

static int visit_single(struct reader *reader, const uint32_t *slot, const char *value)
{
	struct {
		struct key_header header;
		int64_t label;
	} key = { 0 };

	if (all_zero(value, map_value_stride(reader->map) * reader->map->copies))
		return 0;
	for (int64_t power = INT64_C(1) << 62; power; power /= 2)
		if (power_slot(power) == *slot || power_slot(-power) == *slot)
			key.label = power_slot(power) == *slot ? power : -power;
	add_row(reader, (const char *)&key, value);
	return 0;
}

static int visit(void *context, const void *key, void *value)
{
	struct reader *reader = context;
	struct key_header header;

	if (reader->table->is_single)
		return visit_single(reader, key, value);
	memcpy(&header, key, sizeof(header));
	if (header.table != reader->index ||
	    header.generation - reader->span.first >= reader->span.count)
		return 0;
	if (reader->table->is_guarded)
		return visit_guarded(reader, key, value);
	add_row(reader, key, value);
	return 0;
}

static int read_store(struct reader *reader, const struct store_manager *manager, uint32_t store)
{
	const struct segment_list segments = store_manager_segments(manager, store);
	int error = 0;

	reader->second_read = arena_alloc(reader->arena, segments.maps[0]->value_size);
	reader->has_several_segments |= segments.count > 1;
	for (size_t i = 0; !error && i < segments.count; i++) {
		reader->map = segments.maps[i];
		error = map_visit(reader->map, visit, reader);
	}
	return error;
}

static int read_stores(struct reader *reader, const struct store_manager *manager)
{
	const struct table *table = reader->table;
	const int error = read_store(reader, manager, table->store);

	if (error || table->long_store == table->store)
		return error;
	reader->tails_offset = store_manager_segments(manager, table->store).maps[0]->key_size;
	return read_store(reader, manager, table->long_store);
}

static int read_cell(struct reader *reader, struct table_cell cell)
{
	const int64_t value = type_narrow(reader->table->value, (int64_t)cell.value);

	if (cell.is_set)
		vec_push(reader->arena, &reader->rows,
			 { .cells = ARENA_NEW(reader->arena, union value, .integer = value) });
	return 0;
}

bool snapshot_take(struct snapshot *snapshot, struct arena *arena, struct generations *generations,
		   uint32_t table, struct generation_span span)
{
	const struct image *image = generations->image;
	const uint32_t generation = span.first + span.count - 1;
	const bool is_drain = generation != generations_current(generations, table);

	if (is_drain && !generations_is_settled(generations, table, generation) &&
	    !generations_settle(generations))
		return false;

	struct reader reader = {
		.arena = arena,
		.table = &image->object->tables.items[table],
		.index = table,
		.span = span,
		.has_writers = !generations_is_settled(generations, table, generation),
	};

	const int error =
		reader.table->cell_offset
			? read_cell(&reader, generations_cell(generations, table, is_drain))
			: read_stores(&reader, image->store_manager);

	if (error)
		return fail("cannot read '%s': %s", reader.table->name, strerror(-error));
	report_drops(CAUSE_CONTENDED, reader.unstable,
		     "rows of '%s' kept changing while being printed; "
		     "clear it as you print it, or print it in END",
		     reader.table->name);
	*snapshot = (struct snapshot){ .table = reader.table,
				       .rows = reader.rows.items,
				       .count = reader.rows.count,
				       .generation = generation,
				       .may_repeat_keys = reader.has_several_segments };
	return true;
}
