/*
 * The heat map format: an HTML page, followed by JSON with the counts that each histogram gained
 * between one print and the next.
 */
#include <inttypes.h>

#include "runtime/base/clock.h"
#include "runtime/output/formats/fold.h"
#include "runtime/output/formats/pages.h"

/* How much a bucket's count rose since the previous print. */
struct gain {
	uint32_t print, bucket;
	int64_t count;
};

/* One key's histogram. */
struct history {
	VEC(struct gain) gains;
	VEC(struct bucket) latest; /* as last printed */
	uint32_t since;		   /* the generation from which `latest` counts */
};

struct chart {
	const struct table *table;
	struct label_list labels;
	VEC(uint64_t) times;   /* of its prints, since the run began */
	struct dict histories; /* by the text of their keys */
};

struct heatmap {
	struct arena arena;
	struct dict charts; /* by the names of their tables */
	uint64_t losses[CAUSE_COUNT];
};

static bool takes(const struct table *table)
{
	return is_histogram(table->aggregation) && !table->is_never_printed;
}

static struct chart *chart_of(struct heatmap *heatmap, const struct table *table)
{
	struct arena *arena = &heatmap->arena;
	struct chart *chart = dict_get(&heatmap->charts, table->name);

	if (!chart) {
		chart = ARENA_NEW(arena, struct chart,
				  .table = arena_copy(arena, table, sizeof(*table)),
				  .labels = histogram_labels(arena, table));
		dict_put(arena, &heatmap->charts, table->name, chart);
	}
	return chart;
}

/* The row's keys, as the elements of a JSON array. */
static const char *keys_of(struct output *output, struct arena *arena, const struct table *table,
			   const struct row *row)
{
	struct sink text = { 0 };

	for (size_t i = 0; i < table->keys.count; i++) {
		sink_repeat(&text, ',', i > 0);
		page_string(&text, fold_value(output, arena, table->keys.items[i], row->cells[i]));
	}

	const char *keys = text.used ? arena_strndup(arena, text.buffer, text.used) : "";

	sink_close(&text);
	return keys;
}

static struct history *history_of(struct arena *arena, struct chart *chart, const char *keys)
{
	struct history *history = dict_get(&chart->histories, keys);

	if (!history) {
		history = ARENA_ARRAY(arena, struct history, 1);
		dict_put(arena, &chart->histories, arena_strdup(arena, keys), history);
	}
	return history;
}

/* Records how `aggregate` differs from the last print, or all of it if it was cleared since. */
static void add_gains(struct arena *arena, const struct chart *chart, struct history *history,
		      const struct aggregate *aggregate, uint32_t since)
{
	const struct bucket *earlier = history->latest.items;
	const size_t known = history->since == since ? history->latest.count : 0;
	size_t at = 0;

	vec_each(bucket, &aggregate->buckets) {
		uint64_t count = (uint64_t)bucket->count;

		while (at < known && earlier[at].label < bucket->label)
			at++;
		if (at < known && earlier[at].label == bucket->label)
			count -= (uint64_t)earlier[at].count;
		if (count)
			vec_push(arena, &history->gains,
				 { (uint32_t)chart->times.count - 1,
				   (uint32_t)bucket_index(&chart->labels, bucket->label),
				   (int64_t)count });
	}
	history->since = since;
	history->latest.count = 0;
	vec_each(bucket, &aggregate->buckets)
		vec_push(arena, &history->latest, *bucket);
}

static void gather(struct output *output, const struct snapshot *snapshot)
{
	struct heatmap *heatmap = output->state;
	struct arena *arena = &heatmap->arena;
	struct arena scratch = { 0 };

	for (size_t i = 0; i < snapshot->columns.count; i++) {
		const struct column *column = &snapshot->columns.items[i];

		if (!takes(column->table))
			continue;

		struct chart *chart = chart_of(heatmap, column->table);

		vec_push(arena, &chart->times, clock_now() - output->start);
		for (size_t at = 0; at < snapshot->count; at++) {
			const struct row *row = &snapshot->rows[at];
			const char *keys = keys_of(output, &scratch, snapshot->table, row);

			add_gains(arena, chart, history_of(arena, chart, keys), &row->aggregates[i],
				  column->generation - row->aggregates[i].age);
		}
	}
	arena_free(&scratch);
}

/* Each bucket's least and greatest value, as strings, since JavaScript would round large ones. */
static void put_buckets(struct sink *sink, const struct chart *chart)
{
	const struct label_list *labels = &chart->labels;

	for (size_t i = 0; i < labels->count; i++) {
		if (i)
			sink_printf(sink, ",[\"%" PRId64 "\",",
				    bucket_top(chart->table, labels, i - 1) + 1);
		else
			sink_text(sink, "[null,");
		if (i + 1 < labels->count)
			sink_printf(sink, "\"%" PRId64 "\"]", bucket_top(chart->table, labels, i));
		else
			sink_text(sink, "null]");
	}
}

static void put_chart(struct sink *sink, const struct chart *chart)
{
	sink_text(sink, "{\"name\":");
	page_string(sink, chart->table->name);
	sink_text(sink, ",\"buckets\":[");
	put_buckets(sink, chart);
	sink_text(sink, "],\n\"times\":[");
	vec_each(time, &chart->times)
		sink_printf(sink, "%s%" PRIu64, time == chart->times.items ? "" : ",", *time);
	sink_text(sink, "],\"rows\":[");
	vec_each(entry, &chart->histories.entries) {
		const struct history *history = entry->value;

		sink_printf(sink, "%s\n{\"keys\":[%s],\"gains\":[",
			    entry == chart->histories.entries.items ? "" : ",", entry->name);
		vec_each(gain, &history->gains)
			sink_printf(sink, "%s[%" PRIu32 ",%" PRIu32 ",%" PRId64 "]",
				    gain == history->gains.items ? "" : ",", gain->print,
				    gain->bucket, gain->count);
		sink_text(sink, "]}");
	}
	sink_text(sink, "]}");
}

static void write_page(struct output *output)
{
	struct sink *sink = &output->document;
	const struct heatmap *heatmap = output->state;
	const uint64_t began = clock_read(CLOCK_REALTIME) - (clock_now() - output->start);
	const char *separator = "";

	page_begin(sink, heatmap_page);
	sink_printf(sink,
		    "<script type=\"application/json\" id=\"data\">\n{\"began\":%" PRIu64
		    ",\"losses\":{",
		    began / (uint64_t)MILLISECOND);
	for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
		if (!heatmap->losses[cause])
			continue;
		sink_printf(sink, "%s\"%s\":%" PRIu64, separator, cause_name(cause),
			    heatmap->losses[cause]);
		separator = ",";
	}
	sink_text(sink, "},\"charts\":[\n");
	vec_each(entry, &heatmap->charts.entries) {
		sink_repeat(sink, ',', entry != heatmap->charts.entries.items);
		put_chart(sink, entry->value);
	}
	sink_text(sink, "]}\n</script>\n");
}

static void note_notice(struct output *output, const struct notice *notice)
{
	struct heatmap *heatmap = output->state;

	if (notice_kind(notice->cause) != NOTICE_WARNING)
		heatmap->losses[notice->cause] += notice->count;
}

static void release(struct output *output)
{
	struct heatmap *heatmap = output->state;

	arena_free(&heatmap->arena);
}

const struct output_format heatmap_format = {
	.name = "heatmap",
	.merging = MERGE_BY_NAMES,
	.state_size = sizeof(struct heatmap),
	.note_notice = note_notice,
	.release = release,
	.takes = takes,
	.taken = "a histogram",
	.add_printed = gather,
	.write = write_page,
};
