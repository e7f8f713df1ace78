/* What the text and the JSON of a map have in common. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "lang/base/bits.h"
#include "runtime/base/clock.h"
#include "runtime/output/bpftrace/parts.h"

void put_keys(struct output *output, struct sink *text, const struct table *table,
	      const struct row *row)
{
	for (size_t i = 0; i < table->keys.count; i++) {
		sink_text(text, i ? ", " : "");
		put_value(output, text, table->keys.items[i], row->cells[i]);
	}
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct snapshot *)left)->table->name,
		      ((const struct snapshot *)right)->table->name);
}

void print_each_table(struct output *output, const struct snapshot *snapshots, size_t count)
{
	if (!count)
		return;

	struct arena arena = { 0 };
	struct snapshot *sorted = arena_copy(&arena, snapshots, count * sizeof(*snapshots));

	qsort(sorted, count, sizeof(*sorted), compare_names);
	for (size_t i = 0; i < count; i++)
		output->format->print_table(output, &sorted[i]);
	arena_free(&arena);
}

struct span_list used_spans(struct arena *arena, const struct table *table,
			    const struct label_list *labels, const struct aggregate *aggregate)
{
	struct span_list spans = { 0 };
	size_t next = 0;

	vec_each(bucket, &aggregate->buckets) {
		const size_t index = bucket_index(labels, bucket->label);

		for (next = spans.count ? next : index; next <= index; next++) {
			const bool is_last = next + 1 == labels->count;

			vec_push(arena, &spans,
				 { .low = labels->items[next],
				   .high = is_last ? INT64_MAX : labels->items[next + 1] - 1,
				   .count = next == index ? bucket->count : 0,
				   .has_low = next > 0,
				   .has_high =
					   !is_last || table->aggregation == AGGREGATION_BINARY });
		}
	}
	return spans;
}

/*
 * The wall time of the boot. It is read once, so that a period has the same time whenever it is
 * printed.
 */
static uint64_t boot_time(void)
{
	static uint64_t time;

	if (!time)
		time = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME);
	return time;
}

void put_period(struct sink *text, const struct table *table, int64_t start, const char *format,
		int decimals)
{
	/* Periods are counted from boot. Rounding the boot time makes them start at round times. */
	const uint64_t boot = boot_time();
	const uint64_t time =
		boot - boot % min_u64((uint64_t)table->series.period, SECOND) + (uint64_t)start;
	const time_t seconds = (time_t)(time / SECOND);
	struct tm local = { 0 };
	char spelt[sizeof("-2147483648-12-31 23:59:59")];

	localtime_r(&seconds, &local);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	sink_write(text, spelt, strftime(spelt, sizeof(spelt), format, &local));
#pragma GCC diagnostic pop
	snprintf(spelt, sizeof(spelt), ".%09" PRIu64, time % SECOND);
	sink_write(text, spelt, decimals ? 1 + (size_t)decimals : 0);
}
