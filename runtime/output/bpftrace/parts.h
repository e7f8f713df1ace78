/* The parts of the text and JSON formats that have bpftrace's layouts. */
#pragma once

#include "runtime/output/output.h"

/* values.c */

void put_integer(struct sink *text, int64_t number, bool is_signed);
/* Appends a value as print() shows it. Traced text is escaped, unless the settings keep it raw. */
void put_value(struct output *output, struct sink *text, const struct type *type,
	       union value value);
/* Appends at most `most` bytes of a string or a char array. */
void put_string(const struct output *output, struct sink *text, const struct type *type,
		union value value, size_t most);
/* `conversion` is CONVERT_ANY, CONVERT_ESCAPED_BYTES or CONVERT_HEX_BYTES. */
void put_buffer(struct sink *text, const struct type *type, const char *buffer,
		enum conversion conversion);
/* Points `bytes` at the contents of a value of ROLE_BUFFER, and returns their length. */
size_t buffer_contents(const struct type *type, const char *buffer, const unsigned char **bytes);

/* An element or a member, with its value. */
struct part {
	const char *name; /* NULL in an array or a tuple */
	const struct type *type;
	union value value;
	bool is_first;
};

typedef void part_printer(struct output *output, struct sink *text, const struct part *part);

/* Prints each part of an array or a struct. An anonymous member's parts count as the struct's. */
void put_each_part(struct output *output, struct sink *text, const struct type *type,
		   const char *bytes, part_printer *put);
/* Whether the type's parts have no names, as in an array or a tuple. */
bool is_sequence(const struct type *type);
/* True for the members that the language has no values for: floats, and arrays of no length. */
bool is_shown_as_null(const struct type *type);

/* opaque.c */

/* Appends the text of a value whose type has a role. */
void put_opaque(struct output *output, struct sink *text, const struct type *type,
		const char *bytes);

/* stacks.c */

void put_frames(struct output *output, struct sink *text, const char *stack_trace);

/* printf.c */

/* See put_formatted in struct output_format. */
void put_conversions(struct output *output, const struct format *format,
		     const struct type *const *types, const union value *values);

/* gfp.c */

void put_gfp_flags(struct sink *text, uint64_t flags);

/* tables.c */

/* Appends a row's keys, with ", " between them. */
void put_keys(struct output *output, struct sink *text, const struct table *table,
	      const struct row *row);
/* In order of name. */
void print_each_table(struct output *output, const struct snapshot *snapshots, size_t count);

/* A histogram's bucket, from `low` to `high` inclusive. */
struct span {
	int64_t low, high, count;
	bool has_low, has_high;
};

struct span_list {
	VEC_FIELDS(struct span);
};

/* The buckets from the first that was used to the last. `labels` is from histogram_labels(). */
struct span_list used_spans(struct arena *arena, const struct table *table,
			    const struct label_list *labels, const struct aggregate *aggregate);

/* Appends the local time at which a period starts: `format` for strftime(), and then decimals. */
void put_period(struct sink *text, const struct table *table, int64_t start, const char *format,
		int decimals);

/* charts.c */

void draw_histogram(struct sink *text, const struct table *table, const struct span_list *spans);
void draw_series(struct sink *text, const struct table *table, const struct aggregate *aggregate);

/* messages.c */

/* Prints on standard error. */
void complain_in_text(struct output *output, enum complaint complaint, struct loc at,
		      const char *text);

/* An incident that bpftrace knows as the failure of one of the kernel's BPF helpers. */
struct helper_error {
	const char *helper;
	int code; /* a negative errno */
	const char *advice;
};

/* Returns false if the incident is of another kind. */
bool as_helper_error(const struct incident *incident, uint64_t value, struct helper_error *error);
bool report_in_text(struct output *output, const struct incident *incident,
		    struct incident_counter news);
