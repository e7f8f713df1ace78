/* Draws histograms and time series. */
#include <inttypes.h>

#include "lang/base/bits.h"
#include "runtime/base/clock.h"
#include "runtime/output/bpftrace/parts.h"

enum { LABEL_WIDTH = 16, BAR_WIDTH = 52, UNIT = 1024 };

/* Wide enough for the difference of any two 64-bit values, times a width. */
__extension__ typedef __int128 wide;

static void pad_to(struct sink *text, size_t column)
{
	sink_repeat(text, ' ', column > text->used ? column - text->used : 0);
}

/* How many times to divide a bucket's bound by 1024 for its label: 1 gives K, 2 gives M. */
static unsigned scale_of(const struct table *table, uint64_t bound)
{
	const uint64_t step = (uint64_t)table->histogram.step;
	unsigned scale = 0;

	if (table->aggregation == AGGREGATION_BINARY) {
		for (uint64_t width = bound / step; width >= UNIT; width /= UNIT)
			scale++;
		return scale;
	}
	for (; step % UNIT == 0 && bound && bound % UNIT == 0 && scale < 2; bound /= UNIT)
		scale++;
	return scale;
}

static void put_bound(struct sink *label, const struct table *table, uint64_t bound)
{
	const unsigned scale = scale_of(table, bound);

	put_integer(label, (int64_t)(bound >> 10 * scale), false);
	sink_write(label, &" KMGTPE"[scale], scale > 0);
}

static void put_label(struct sink *label, const struct table *table, const struct span *span)
{
	sink_text(label, span->has_low ? "[" : "(...");
	if (span->has_low)
		put_bound(label, table, (uint64_t)span->low);
	if (span->has_low && span->has_high && span->low == span->high) {
		sink_text(label, "]");
		return;
	}
	sink_text(label, span->has_high ? ", " : ", ...");
	if (span->has_high)
		put_bound(label, table, (uint64_t)span->high + 1);
	sink_text(label, ")");
}

void draw_histogram(struct sink *text, const struct table *table, const struct span_list *spans)
{
	struct sink label = { 0 };
	uint64_t largest = 1;

	vec_each(span, spans)
		largest = max_u64(largest, (uint64_t)span->count);
	vec_each(span, spans) {
		const size_t bar = (size_t)((wide)(uint64_t)span->count * BAR_WIDTH / largest);

		label.used = 0;
		put_label(&label, table, span);
		pad_to(&label, LABEL_WIDTH);
		sink_write(text, label.buffer, label.used);
		sink_printf(text, "%8" PRIu64 " |", (uint64_t)span->count);
		sink_repeat(text, '@', bar);
		sink_repeat(text, ' ', BAR_WIDTH - bar);
		sink_text(text, "|\n");
	}
	sink_close(&label);
}

struct plot {
	const struct table *table;
	wide least, most;
	int decimals;
	size_t margin; /* the columns before the plot */
};

static wide value_of(const struct table *table, const struct bucket *period)
{
	return table->value->is_signed ? (wide)period->count : (wide)(uint64_t)period->count;
}

static struct plot plan_plot(const struct table *table, const struct aggregate *aggregate)
{
	const wide first = value_of(table, aggregate->buckets.items);
	const uint64_t period = aggregate->buckets.count > 1 ? (uint64_t)table->series.period : 1;
	struct plot plot = { table, first, first, 0, 0 };

	vec_each(bucket, &aggregate->buckets) {
		const wide value = value_of(table, bucket);

		plot.least = value < plot.least ? value : plot.least;
		plot.most = value > plot.most ? value : plot.most;
	}
	if (plot.least == plot.most) {
		plot.least -= first > (table->value->is_signed ? INT64_MIN : 0);
		plot.most += first < (table->value->is_signed ? (wide)INT64_MAX : (wide)UINT64_MAX);
	}
	for (uint64_t unit = SECOND; unit > period; unit /= 1000)
		plot.decimals += 3;
	plot.margin = strlen("hh:mm:ss ") + (plot.decimals ? 1 + (size_t)plot.decimals : 0);
	return plot;
}

static void draw_limits(struct sink *text, const struct plot *plot)
{
	const bool is_signed = plot->table->value->is_signed;
	struct sink line = { 0 };
	struct sink most = { 0 };

	put_integer(&most, (int64_t)plot->most, is_signed);
	pad_to(&line, plot->margin);
	put_integer(&line, (int64_t)plot->least, is_signed);
	pad_to(&line, plot->margin + BAR_WIDTH + 1 - most.used);
	sink_write(text, line.buffer, line.used);
	sink_write(text, most.buffer, most.used);
	sink_text(text, "\n");
	sink_close(&line);
	sink_close(&most);
}

static void draw_rule(struct sink *text, const struct plot *plot, const char *title, char end)
{
	sink_printf(text, "%-*s%c", (int)plot->margin, title, end);
	sink_repeat(text, '_', BAR_WIDTH - 1);
	sink_printf(text, "%c\n", end);
}

static size_t column_of(const struct plot *plot, wide value)
{
	return (size_t)((value - plot->least) * BAR_WIDTH / (plot->most - plot->least));
}

/* `period` is NULL if there was no value then. */
static void draw_period(struct sink *text, const struct plot *plot, int64_t start,
			const struct bucket *period)
{
	put_period(text, plot->table, start, "%H:%M:%S", plot->decimals);
	sink_text(text, " ");

	char *line = memset(sink_claim(text, BAR_WIDTH + 2), ' ', BAR_WIDTH + 2);

	line[0] = line[BAR_WIDTH] = '|';
	if (plot->least < 0 && plot->most > 0)
		line[column_of(plot, 0)] = '.';
	if (period) {
		line[column_of(plot, value_of(plot->table, period))] = '*';
		put_integer(text, period->count, plot->table->value->is_signed);
	}
	sink_text(text, period ? "\n" : "-\n");
}

void draw_series(struct sink *text, const struct table *table, const struct aggregate *aggregate)
{
	static const char *const titles[] = { "hh:mm:ss", "hh:mm:ss.ms", "hh:mm:ss.us",
					      "hh:mm:ss.ns" };

	if (!aggregate->buckets.count) {
		sink_text(text, "<no data>");
		return;
	}

	const struct plot plot = plan_plot(table, aggregate);
	int64_t start = aggregate->buckets.items->label;

	draw_limits(text, &plot);
	draw_rule(text, &plot, titles[plot.decimals / 3], '|');
	vec_each(period, &aggregate->buckets) {
		for (; start < period->label; start += table->series.period)
			draw_period(text, &plot, start, NULL);
		draw_period(text, &plot, period->label, period);
		start += table->series.period;
	}
	draw_rule(text, &plot, "", 'v');
	draw_limits(text, &plot);
}
