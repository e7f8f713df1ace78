#include "runtime/output/report.h"

#include <stdlib.h>

#include "lang/base/bits.h"

/* Rows that are summed into one line of the report. */
struct group {
	struct row *rows;
	size_t count;
	int64_t *figures; /* the sum for each aggregation */
};

struct group_list {
	VEC_FIELDS(struct group);
};

/* A part of a report: the lines that one rows() prints under one line of the level above. */
struct section {
	struct output *output;
	const struct action *action;
	const union value *fields;
	const struct snapshot *snapshot;
	const struct report_level *level;
	struct group whole;
	int64_t *running; /* the running total for each aggregation */
};

static struct typed_value integer_value(int64_t number)
{
	return (struct typed_value){ &type_long, { .integer = number } };
}

static struct typed_value percentage(int64_t part, int64_t whole)
{
	const double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	return (struct typed_value){ &type_double,
				     { .integer = float_bits(&type_double, percent) } };
}

static struct typed_value evaluate(const struct section *section, const struct group *group,
				   struct cell cell)
{
	const size_t field = section->action->tables.count + cell.index;

	switch (cell.kind) {
	case CELL_FIELD:
		return (struct typed_value){ section->action->fields.items[field],
					     section->fields[field] };
	case CELL_KEY:
		return (struct typed_value){ section->snapshot->table->keys.items[cell.index],
					     group->rows->cells[cell.index] };
	case CELL_PERCENT:
		return percentage(group->figures[cell.index], section->whole.figures[cell.index]);
	case CELL_RATIO:
		return percentage(group->figures[cell.index], group->figures[cell.whole]);
	case CELL_RUNNING:
		return integer_value(section->running[cell.index]);
	case CELL_RUNNING_PERCENT:
		return percentage(section->running[cell.index], section->whole.figures[cell.index]);
	default:
		return integer_value(group->figures[cell.index]);
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct section *section = context;
	const struct type_list *keys = &section->snapshot->table->keys;
	const struct row *a = left;
	const struct row *b = right;
	int result = 0;

	for (size_t i = 0; i < keys->count && result == 0; i++)
		if (section->level->keys & 1U << i)
			result = value_compare(keys->items[i], a->cells[i], b->cells[i]);
	return result;
}

static int compare_by(const struct section *section, const struct ordering *ordering,
		      const struct group *left, const struct group *right)
{
	const struct typed_value a = evaluate(section, left, ordering->by);
	const struct typed_value b = evaluate(section, right, ordering->by);

	return ordering->is_descending ? value_compare(a.type, b.value, a.value)
				       : value_compare(a.type, a.value, b.value);
}

static int compare_groups(const void *left, const void *right, void *context)
{
	static const struct ordering largest_first = { { .kind = CELL_FIGURE }, true };
	const struct section *section = context;
	const struct group *a = left;
	const struct group *b = right;
	int result = 0;

	vec_each(ordering, &section->level->orderings)
		if (result == 0)
			result = compare_by(section, ordering, a, b);
	if (result == 0)
		result = compare_by(section, &largest_first, a, b);
	/* Break ties by position, since the rows are sorted by key. */
	return result ? result : (a->rows > b->rows) - (a->rows < b->rows);
}

static struct group make_group(struct arena *arena, const struct snapshot *snapshot,
			       struct row *rows, size_t count)
{
	const struct group group = { rows, count,
				     ARENA_ARRAY(arena, int64_t, snapshot->columns.count) };

	for (size_t i = 0; i < snapshot->columns.count; i++) {
		const struct column *column = &snapshot->columns.items[i];
		struct aggregate sum = { 0 };

		for (size_t row = 0; row < count; row++)
			accumulator_add(column->table->aggregation, &sum.accumulator,
					&rows[row].aggregates[i].accumulator);
		group.figures[i] = aggregate_figure(column, &sum);
	}
	return group;
}

static bool is_shown(const struct report_level *level, const struct group *group)
{
	vec_each(cell, &level->required)
		if (group->figures[cell->index] == 0)
			return false;
	return true;
}

static struct group_list divide(struct arena *arena, struct section *section)
{
	struct row *rows = section->whole.rows;
	const size_t count = section->whole.count;
	struct group_list groups = { 0 };

	qsort_r(rows, count, sizeof(*rows), compare_rows, section);
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && compare_rows(&rows[first], &rows[end], section) == 0)
			end++;

		const struct group group =
			make_group(arena, section->snapshot, rows + first, end - first);

		if (is_shown(section->level, &group))
			vec_push(arena, &groups, group);
	}
	if (groups.count > 1)
		qsort_r(groups.items, groups.count, sizeof(struct group), compare_groups, section);
	return groups;
}

struct row_in_section {
	const struct section *section;
	const struct group *group;
};

static struct typed_value read_cell(const void *context, struct cell cell)
{
	const struct row_in_section *row = context;

	return evaluate(row->section, row->group, cell);
}

/* `line` has room for the types of the level's cells, and `values` for their values. */
static void print_group(struct section *section, const struct group *group, struct action *line,
			union value *values)
{
	struct c_caller *caller = &section->output->c_caller;
	const struct row_in_section row = { section, group };

	for (size_t i = 0; i < section->snapshot->columns.count; i++)
		section->running[i] =
			(int64_t)((uint64_t)section->running[i] + (uint64_t)group->figures[i]);
	if (c_caller_evaluate(caller, &section->level->cells, read_cell, &row, line->fields.items,
			      values))
		section->output->format->print_formatted(section->output, line, values);
	c_caller_forget(caller);
}

static void print_section(struct section section)
{
	const struct report_level *level = section.level;
	struct arena arena = { 0 };
	struct group_list groups = divide(&arena, &section);
	const int64_t limit =
		level->has_limit ? evaluate(&section, &section.whole, level->limit).value.integer
				 : 0;
	union value *values = ARENA_ARRAY(&arena, union value, level->cells.count);
	struct action line = {
		.kind = ACTION_REPORT,
		.value = (uint32_t)(level - section.action->report->levels.items),
		.at = section.action->at,
		.format = level->format,
		.fields = { .items = ARENA_ARRAY(&arena, const struct type *, level->cells.count),
			    .count = level->cells.count },
	};

	section.running = ARENA_ARRAY(&arena, int64_t, section.snapshot->columns.count);
	if (limit > 0)
		groups.count = min_u64(groups.count, (uint64_t)limit);
	vec_each(group, &groups) {
		struct section inner = section;

		if (!level->is_footer)
			print_group(&section, group, &line, values);
		inner.level++;
		inner.whole = *group;
		if (level != &vec_last(&section.action->report->levels))
			print_section(inner);
		if (level->is_footer)
			print_group(&section, group, &line, values);
	}
	arena_free(&arena);
}

void report_print(struct output *output, const struct action *action, const union value *fields,
		  const struct snapshot *snapshot)
{
	struct arena arena = { 0 };

	if (snapshot->count > 0)
		print_section((struct section){
			.output = output,
			.action = action,
			.fields = fields,
			.snapshot = snapshot,
			.level = action->report->levels.items,
			.whole = make_group(&arena, snapshot, snapshot->rows, snapshot->count),
		});
	arena_free(&arena);
}
