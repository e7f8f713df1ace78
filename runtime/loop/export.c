#include "runtime/loop/export.h"

#include "runtime/tables/snapshot.h"

static struct generation_span span_to_export(const struct generations *generations, uint32_t index,
					     bool has_ended)
{
	const struct table *table = &generations->image->object->tables.items[index];

	/* Assigned values cannot be summed over generations, so cleared ones are not exported. */
	if (table->aggregation == AGGREGATION_NONE &&
	    (!table->only_adds || table->is_subtracted_from))
		return (struct generation_span){ generations_current(generations, index),
						 !has_ended };
	return has_ended ? generations_marked(generations, index)
			 : generations_remaining(generations, index);
}

static bool hand_over(struct output *output, struct generations *generations, bool has_ended)
{
	const struct object *object = generations->image->object;
	bool is_read = true;

	if (!output->chosen->add_followed)
		return true;
	for (uint32_t i = 0; is_read && i < object->tables.count; i++) {
		const struct generation_span span = span_to_export(generations, i, has_ended);
		struct arena arena = { 0 };
		struct snapshot snapshot;

		if (!span.count || !output_takes(output, &object->tables.items[i]))
			continue;
		is_read = snapshot_take(&snapshot, &arena, generations, i, span);
		stacks_refresh(output->stacks);
		if (is_read)
			output->chosen->add_followed(output, &snapshot, has_ended);
		arena_free(&arena);
	}
	return is_read;
}

bool export_marked(struct output *output, struct generations *generations)
{
	return hand_over(output, generations, true);
}

bool export_document(struct output *output, struct generations *generations)
{
	return !output->chosen->takes ||
	       (hand_over(output, generations, false) && output_publish(output));
}
