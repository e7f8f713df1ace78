/* All of a script's output goes through here. To add a format, add a file and a row in output.c. */
#pragma once

#include "compiler/object.h"
#include "lang/abi/moment.h"
#include "lang/dialect.h"
#include "lang/settings.h"
#include "runtime/base/notice.h"
#include "runtime/base/sink.h"
#include "runtime/output/c_calls.h"
#include "runtime/output/users.h"
#include "runtime/stacks/interner.h"
#include "runtime/stacks/stacks.h"
#include "runtime/tables/rows.h"

/* One run of a clause that prints something. */
struct firing {
	const struct probe_site *probe;
	uint32_t cpu, ordinal;
	uint64_t thread; /* a number that tells threads apart, if -F may be on */
};

/* The cache of frame_text(). */
struct frame_texts {
	struct interner texts;
	struct interner spellings; /* from a frame and style to its entry in `texts` */
};

struct output {
	const struct output_format *chosen;
	void *state;	  /* the chosen format's own: `state_size` bytes, zeroed at first */
	const char *path; /* NULL for standard output */
	/*
	 * The format that prints events to `sink`: the chosen one, or text if the chosen one writes
	 * a document.
	 */
	const struct output_format *format;
	struct sink sink;
	struct sink document;
	bool is_replaced;	   /* each output_publish() replaces the document's file */
	bool is_stale;		   /* a table has been printed since the last output_publish() */
	struct sink notices;	   /* reports of losses and faults, until output_flush() */
	struct settings *settings; /* a script may change them as it runs */
	const struct dialect *dialect;
	const struct object *object;
	/* The current action, and the probe that sent it. Each is NULL if unknown. */
	const struct action *action;
	const char *probe;
	uint64_t start; /* when the run began, on the clock of `timestamp` */
	int32_t target; /* the process of -c or -p; 0 if there is none */
	struct symbolizer *symbolizer;
	struct stacks *stacks;
	struct frame_texts *frame_texts;
	struct user_names users;
	struct c_caller c_caller;
	struct sink field; /* a temporary buffer for a value's text before padding */
	bool has_heading;
	struct flows *flows; /* call depths for -F; allocated on first use */
};

/* When rows with different stacks are merged into one. */
enum stack_merging {
	MERGE_AS_STYLED, /* if the stacks print the same */
	MERGE_BY_NAMES,	 /* if the stacks print the same without addresses */
	MERGE_NONE,	 /* never, so every frame keeps its address */
};

/*
 * A format either prints events as they come, or writes a document, such as a flame graph, from
 * tables. A document gets the output file to itself, and events then go to standard error as text.
 */
struct output_format {
	const char *name;
	/* If set, this replaces the format of the same name for dialects whose style names it. */
	const char *variant;
	bool is_for_people; /* human-readable, so other programs' output may be mixed in */
	bool is_binary;
	unsigned needs; /* enum output_need */
	enum stack_merging merging;
	size_t state_size;
	/* These may be NULL. suits() refuses a script by reporting an error and returning false. */
	bool (*suits)(const struct object *object);
	void (*note_notice)(struct output *output, const struct notice *notice);
	void (*release)(struct output *output); /* frees what `state` points to */

	/* For event formats. `values` are the action's fields. */
	void (*print_formatted)(struct output *output, const struct action *action,
				const union value *values);
	void (*print_recorded)(struct output *output, const struct action *action,
			       const union value *values);
	void (*print_value)(struct output *output, const struct type *type, union value value);
	void (*print_table)(struct output *output, const struct snapshot *snapshot);
	/* `format` is applied to each row, unless it is NULL. */
	void (*print_joined)(struct output *output, const struct snapshot *snapshot,
			     const struct format *format);
	/* Prints, at exit, the aggregations that the script has not printed. */
	void (*print_summary)(struct output *output, const struct snapshot *snapshots,
			      size_t count);
	/* Called around each firing's output, in this order. Only start_firing() is required. */
	void (*print_heading)(struct output *output);
	void (*start_firing)(struct output *output, const struct firing *firing);
	void (*end_firing)(struct output *output);

	/* For an event format whose file has a start and an end. `stop_time` may be 0. */
	void (*start)(struct output *output);
	void (*finish)(struct output *output, uint64_t stop_time);
	/* With NEEDS_MOMENTS: gets each moment, and NULL at the end of each record. */
	void (*note_moment)(struct output *output, const struct moment *moment);
	/* Writes any text that the format has kept back, since `sink` is about to change. */
	void (*end_text)(struct output *output);

	/* For a variant of a format: replaces print_format(). */
	void (*put_formatted)(struct output *output, const struct format *format,
			      const struct type *const *types, const union value *values);
	/* Prints what an action such as ACTION_PRINT_FILE has produced. */
	void (*print_text)(struct output *output, enum action_kind kind, const char *text,
			   size_t length);
	void (*complain)(struct output *output, enum complaint complaint, struct loc at,
			 const char *text);
	/* If set, the number of probes is the first event, and not a message on standard error. */
	void (*print_attached)(struct output *output, size_t probes);
	/* `news` has the new occurrences. Returns false to leave them to the usual report. */
	bool (*report_incident)(struct output *output, const struct incident *incident,
				struct incident_counter news);

	/* For document formats: whether a table is accepted. The script must have at least one. */
	bool (*takes)(const struct table *table);
	const char *taken; /* describes those tables, for an error message */
	/*
	 * A document format has one of these two. add_printed() gets each table that the script
	 * prints. add_followed() gets every accepted table, printed or not: its contents at each
	 * clear(), with `has_ended` set, and its current contents before each write.
	 */
	void (*add_printed)(struct output *output, const struct snapshot *snapshot);
	void (*add_followed)(struct output *output, const struct snapshot *snapshot,
			     bool has_ended);
	/* Writes the whole document. NULL if add_printed() writes as it goes. */
	void (*write)(struct output *output);
};

/* The default format. It also prints the events when another format writes a document. */
extern const struct output_format text_format;

/* The text format of the script's dialect. */
const struct output_format *output_text_format(const struct output *output);

const struct output_format *output_format_find(const char *name);
/* The names of all formats, separated by commas. */
const char *output_format_names(struct arena *arena);

/* Whether what other programs print must be kept out of standard output. */
bool output_owns_stdout(const struct output_format *format, const char *path);

/* These return false after reporting why. An open output must not move. */
bool output_suits(const struct output_format *format, const struct object *object);
bool output_open(struct output *output, bool appends);
/* Writes the document. Call it only once, unless `is_replaced` is set. */
bool output_publish(struct output *output);
bool output_close(struct output *output);

/* Later events are appended to `path`, or to the original output if that is NULL. */
void output_reopen(struct output *output, const char *path);

/* Writes out the events so far, and the reports of losses and faults. */
void output_flush(struct output *output);

/* Prints the arguments of a format to `sink`, as the script's printf() would in text. */
void output_put_formatted(struct output *output, const struct format *format,
			  const struct type *const *types, const union value *values);

/* Prints D's `CPU ID FUNCTION:NAME` heading, if the dialect and format have one. */
void output_heading(struct output *output);
/* Like output_heading(), but does nothing with bufpolicy=ring, which prints only at the end. */
void output_before_firings(struct output *output);

/*
 * Whether this table belongs in the document of a format such as pprof, which gathers tables
 * instead of printing events.
 */
bool output_takes(const struct output *output, const struct table *table);
/* Like output_takes(), but also adds the table to the document if it belongs there. */
bool output_offer(struct output *output, const struct snapshot *snapshot);
