/* The command line that a script declares for itself, with `#pragma vtrace`. */
#pragma once

#include "lang/source/import.h"
#include "lang/source/parameter.h"

/* Two integer parameters, where `low` may not exceed `high`. */
struct parameter_range {
	const struct parameter *low, *high;
};

/* Probes that have this field are used only when, or unless, one of the parameters is given. */
struct probe_switch {
	const char *field;
	struct parameter_list parameters;
	bool is_negated;
};

/* Giving `by` makes `required` optional. */
struct parameter_waiver {
	const struct parameter *required, *by;
};

/* All that a script and its imports declare. A zeroed struct is empty. */
struct interface {
	const char *summary; /* may be NULL */
	const char *subject; /* the tool's heading in --examples; NULL to use its folder */
	struct name_list paragraphs;
	struct name_list settings;	  /* as NAME=VALUE; the command line overrides them */
	struct name_list optional_fields; /* descriptions with one of these need no match */
	struct parameter_list options, arguments;
	struct parameter *process;	       /* the parameter of type `process`, or NULL */
	VEC(struct parameter_list) exclusions; /* sets of which at most one may be given */
	VEC(struct parameter_range) ranges;
	VEC(struct probe_switch) switches;
	VEC(struct parameter_waiver) waivers;
};

/* The state of interface_read(). Set the members up to `imports`, and zero the rest. */
struct interface_reader {
	struct interface *interface;
	struct diag *diag;
	/* Returns NULL, or what is wrong with the text of a `sets=`. */
	const char *(*check_setting)(struct arena *arena, const char *text, bool awaits_value);
	struct imports *imports; /* NULL to skip imports */

	size_t pragma_bytes;
	bool lacks_import; /* an import failed, so later errors would mislead */
};

/* Adds what `source` and its imports declare. Returns false after reporting errors. */
bool interface_read(struct interface_reader *reader, const struct source *source);

/* These two need the command line to have been parsed. */
struct name_list interface_disabled_fields(const struct interface *interface, struct arena *arena);
bool interface_requires(const struct interface *interface, const struct parameter *parameter);

/* Joins the parameters' labels into text such as "--a, --b or --c", where `last` is " or ". */
const char *labels_joined(struct arena *arena, const struct parameter_list *list, const char *last);

/* The option or argument with that short name, or NULL. */
struct parameter *interface_find_letter(const struct interface *interface, char letter);
