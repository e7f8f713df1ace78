/* Places in a script, and messages that point at them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lang/base/dict.h"

struct source {
	const char *name; /* as shown in messages */
	const char *text; /* `length` bytes, then a NUL */
	size_t length;
	bool is_import;
	/*
	 * The source stands for a command-line argument, such as --pid. It has no text, and gets at
	 * most one error.
	 */
	bool is_argument;

	/*
	 * Preprocessed text mixes the lines of several files, so it is a chain of sources that
	 * share one `text`. Each source gives the file name and first line number for the text
	 * between its `start` and the next source's.
	 */
	struct source *next;
	uint32_t start, start_line;
	bool is_included; /* by an #include */
};

/* A position in a script. Messages at a zeroed one start with "vtrace:" instead. */
struct loc {
	const struct source *source;
	uint32_t offset;
	uint32_t line;	 /* from 1 */
	uint32_t length; /* the bytes of the construct that starts here; 0 if unknown */
};

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

struct diag_message {
	struct loc at;
	enum severity severity;
	const char *text;
	bool is_about_machine; /* it is about the running system, so is reported only once */
	/* For an error about a system call that only other systems have, its name; or NULL. */
	const char *absent_syscall;
	bool is_about_absent_event; /* the probe is valid, but its event never happens on Linux */
};

/* How every message of this process is printed. */
struct diag_style {
	/* `FILE:LINE:COLUMN-COLUMN: ERROR: text`, with `~` under the whole construct. */
	bool marks_spans;
	bool has_color; /* only with marks_spans */
	bool hides_warnings;
};

void diag_set_style(struct diag_style chosen);
struct diag_style diag_current_style(void);

/* Collects messages, so that one run can show several. Only `arena` needs setting. */
struct diag {
	struct arena *arena;
	VEC(struct diag_message) messages;
	struct dict seen;
	unsigned errors;
};

__attribute__((format(printf, 3, 4))) void diag_error(struct diag *diag, struct loc at,
						      const char *format, ...);
__attribute__((format(printf, 3, 4))) void diag_warning(struct diag *diag, struct loc at,
							const char *format, ...);
void diag_machine_error(struct diag *diag, struct loc at, const char *text);

/* Keeps a message, unless the same one is already there. */
void diag_add(struct diag *diag, struct diag_message message);

/* Prints the messages kept so far in script order, and forgets them. */
void diag_flush(struct diag *diag, FILE *out);

/* Prints `file:line:column: severity: text`, the source line and a caret. */
void diag_print(const struct diag_message *message, FILE *out);

/* `FILE:LINE:COLUMN-COLUMN`, whose end is exclusive; or `FILE:LINE-LINE` for several lines. */
const char *loc_span(struct arena *arena, struct loc at);

static inline const char *loc_text(struct loc at)
{
	return at.source->text + at.offset;
}

/* The place of an argument on the command line. Its messages start with `label`. */
struct loc loc_of_argument(struct arena *arena, const char *label);

static inline bool loc_is_argument(struct loc at)
{
	return at.source && at.source->is_argument;
}

void loc_advance(struct loc *at, size_t bytes);

/* Whether only blanks precede the place on its line. */
bool loc_starts_line(struct loc at);

/*
 * Refers to `at` in a message that is located at `from`: "line 3", or "line 3 of FILE" if `at` is
 * in another file or an imported one.
 */
const char *loc_mention(struct arena *arena, struct loc at, struct loc from);

/* The column of `at`, in characters, counted from 1. */
unsigned loc_column(struct loc at);
