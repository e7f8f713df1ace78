#include "runtime/cli/script_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "lang/base/units.h"
#include "runtime/base/message.h"
#include "runtime/cli/choice.h"
#include "runtime/cli/late_options.h"
#include "runtime/cli/lookup.h"
#include "runtime/cli/script_help.h"
#include "runtime/cli/setting.h"
#include "runtime/symbols/process/proc.h"

/* The words after the script. Functions that take this return false after reporting bad usage. */
struct command_line {
	struct interface *interface;
	struct arena *arena;
	struct options *options;
	struct name_list words, operands;
	size_t taken;		   /* how many words have been read */
	struct name_list own;	   /* vtrace's own options, with their values */
	struct name_list command;  /* the words after `--` */
	struct parameter_list set; /* those that were given, in order */
};

static const char *take_word(struct command_line *line)
{
	return line->taken < line->words.count ? line->words.items[line->taken++] : NULL;
}

static bool ask_for_help(struct command_line *line)
{
	line->options->task = TASK_SCRIPT_HELP;
	return true;
}

static bool apply_settings(struct command_line *line, const struct parameter *parameter)
{
	const char *value =
		!parameter->given || parameter->type == PARAMETER_DURATION
			? parameter->given
			: parameter_macro(line->arena, parameter, parameter->given)->text;

	vec_each(setting, &parameter->settings) {
		const bool is_whole = parameter->type == PARAMETER_FLAG || strchr(*setting, '=');

		if (!is_whole && !value)
			continue;

		const char *problem = setting_apply(
			line->options, line->arena,
			is_whole ? *setting : arena_printf(line->arena, "%s=%s", *setting, value));

		if (problem)
			return fail("%s: %s", parameter->label, problem);
	}
	return true;
}

static bool give_processes(struct command_line *line, struct parameter *process, const char *ids)
{
	if (line->options->command.count)
		return fail("%s cannot be combined with vtrace's -c or -X", process->label);
	if (!choose_pids(line->options, line->arena, process->label, ids))
		return false;
	process->given = arena_printf(line->arena, "%d", line->options->pid);
	vec_push(line->arena, &line->set, process);
	return true;
}

/*
 * Whether a number may be meant as a pid. A small one is far more often a duration, even if a
 * process has that id.
 */
static bool may_mean_process(struct arena *arena, const char *word)
{
	enum { LONGEST_USUAL_DURATION = 900 };
	uint64_t pid;

	return parse_positive(word, INT32_MAX, &pid) && pid > LONGEST_USUAL_DURATION &&
	       access(proc_path(arena, (int32_t)pid, "exe"), F_OK) == 0;
}

/* In `-p A B`, B is another process if it runs the same program as A, and otherwise an argument. */
static bool takes_as_process(struct command_line *line, const char *word)
{
	if (!is_like_chosen(line->options, line->arena, word)) {
		if (may_mean_process(line->arena, word))
			report_notice(
				"taking %s as an argument; to trace that process too, write -p %d,%s",
				word, line->options->pid, word);
		return false;
	}
	report_notice("taking %s as a process too, since it runs the same program", word);
	return choose_pids(line->options, line->arena, "-p", word);
}

static bool give(struct command_line *line, struct parameter *parameter, const char *value)
{
	if (parameter->type == PARAMETER_PROCESS)
		return give_processes(line, parameter, value);

	const char *problem = parameter_check(line->arena, parameter, value);

	if (problem)
		return fail("%s", problem);
	if (parameter->is_once && parameter->given && strcmp(parameter->given, value) != 0)
		return fail("%s may be given only once, but has both '%s' and '%s'",
			    parameter->label, parameter->given, value);
	parameter->given = value;
	vec_push(line->arena, &line->set, parameter);
	return true;
}

/* `attached` is a value in the same word as the option, or NULL. */
static bool give_option(struct command_line *line, struct parameter *option, const char *attached)
{
	const long earlier =
		option->is_counted && option->given ? strtol(option->given, NULL, 10) : 0;

	if (option->type == PARAMETER_FLAG)
		return attached ? fail("%s takes no value", option->label)
				: give(line, option, arena_printf(line->arena, "%ld", earlier + 1));

	const char *value = attached ? attached : take_word(line);

	if (value) {
		const bool is_given = give(line, option, value);

		while (is_given && option->type == PARAMETER_PROCESS &&
		       line->taken < line->words.count &&
		       takes_as_process(line, line->words.items[line->taken]))
			line->taken++;
		return is_given;
	}
	if (option->is_positional)
		return fail("-%c needs a value, %s", option->letter, option->placeholder);
	return fail("%s needs a value, %s", option->label, option->placeholder);
}

/*
 * Returns the option named `label` or, failing that, all whose names start with `label`. The
 * caller's `help` is returned for --help, which scripts do not declare.
 */
static struct parameter_list match_long(struct command_line *line, const char *label,
					struct parameter *help)
{
	struct parameter_list matches = { 0 };

	vec_each(option, &line->interface->options) {
		if (strcmp((*option)->label, label) == 0)
			return (struct parameter_list){ option, 1, 1 };
		if (starts_with((*option)->label, label))
			vec_push(line->arena, &matches, *option);
	}
	if (strcmp(help->label, label) == 0)
		matches.count = 0;
	if (starts_with(help->label, label))
		vec_push(line->arena, &matches, help);
	return matches;
}

static bool refuse_unknown(struct command_line *line, const char *label, const char *word)
{
	static const char *const common[] = { "cgroup", "container", "duration", "follow",
					      "format", "pname",     "unit" };
	struct suggestion suggestion = { .wanted = word + strspn(word, "-") };

	vec_each(option, &line->interface->options)
		suggest_offer(&suggestion, (*option)->name);
	suggest_offer(&suggestion, "help");
	for (size_t i = 0; i < COUNT_OF(common); i++)
		suggest_offer(&suggestion, common[i]);
	if (suggestion.best)
		return fail("unknown option '%s'; did you mean '--%s'?", label, suggestion.best);
	return fail("unknown option '%s'", label);
}

/* Sets one of vtrace's own options aside. `attached` is a value in the same word, or NULL. */
static bool keep_own(struct command_line *line, enum late_option kind, const char *label,
		     const char *attached)
{
	if (kind == LATE_REFUSED)
		return fail("unknown option '%s'; vtrace's own %s goes before the script", label,
			    label);
	vec_push(line->arena, &line->own, label);
	if (kind == LATE_FLAG)
		return !attached || fail("%s takes no value", label);

	const char *value = attached ? attached : take_word(line);

	if (!value)
		return fail("the option '%s' needs a value", label);
	vec_push(line->arena, &line->own, value);
	return true;
}

static bool take_long(struct command_line *line, const char *word)
{
	char *value = arena_strdup(line->arena, word);
	const char *label = strsep(&value, "=");
	struct parameter help = { .label = "--help" };
	const struct parameter_list matches = match_long(line, label, &help);
	const enum late_option own = late_option_of(line->options, line->arena, label);

	if (own && (matches.count != 1 || strcmp(matches.items[0]->label, label) != 0))
		return keep_own(line, own, label, value);
	if (matches.count == 0)
		return refuse_unknown(line, label, label);
	if (matches.count > 1)
		return fail("the option '%s' could be %s", label,
			    labels_joined(line->arena, &matches, " or "));
	return matches.items[0] == &help ? ask_for_help(line)
					 : give_option(line, matches.items[0], value);
}

static bool take_letters(struct command_line *line, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		struct parameter *option = interface_find_letter(line->interface, *letter);

		if (*letter == 'h')
			return ask_for_help(line);
		if (!option && !isgraph((unsigned char)*letter))
			return refuse_unknown(line, word, word);
		if (!option) {
			const char *label = arena_printf(line->arena, "-%c", *letter);
			const enum late_option own =
				late_option_of(line->options, line->arena, label);

			if (!own)
				return refuse_unknown(line, label, word);
			if (own != LATE_FLAG)
				return keep_own(line, own, label, letter[1] ? letter + 1 : NULL);
			keep_own(line, own, label, NULL);
			continue;
		}
		if (option->type != PARAMETER_FLAG)
			return give_option(line, option, letter[1] ? letter + 1 : NULL);
		if (!give_option(line, option, NULL))
			return false;
	}
	return true;
}

static bool is_operand(const struct command_line *line, const char *word)
{
	if (word[0] != '-' || !word[1])
		return true;
	/* A negative number is an operand, unless the digit is an option. */
	return isdigit((unsigned char)word[1]) && !interface_find_letter(line->interface, word[1]);
}

static bool take_options(struct command_line *line)
{
	bool are_options_over = false;

	for (const char *word;
	     line->options->task != TASK_SCRIPT_HELP && (word = take_word(line));) {
		if (are_options_over && line->interface->process)
			vec_push(line->arena, &line->command, word);
		else if (are_options_over || is_operand(line, word))
			vec_push(line->arena, &line->operands, word);
		else if (strcmp(word, "--") == 0)
			are_options_over = true;
		else if (!(word[1] == '-' ? take_long : take_letters)(line, word))
			return false;
	}
	return true;
}

static bool take_command(const struct command_line *line)
{
	struct options *options = line->options;

	if (!line->command.count)
		return true;
	if (options->command.count || options->pid)
		return fail(
			"the words after '--' are a command to trace, but %s already names a process",
			options->pid ? "-p" : "-c or -X");
	if (!*line->command.items[0])
		return fail("the command to start is empty");
	options->command = line->command;
	vec_push(line->arena, &options->command, NULL);
	return true;
}

/* Whether `word` looks like the command of `strace ls`, in the place of a duration. */
static bool is_command_for(const struct command_line *line, const struct parameter *argument,
			   const char *word)
{
	return argument->type == PARAMETER_DURATION && line->interface->process &&
	       !has_target(line->options) && (isalpha((unsigned char)*word) || strchr(word, '/'));
}

static bool take_operands(struct command_line *line)
{
	struct parameter_list wanted = { 0 };

	/* Arguments that were given by their short names take no operand. */
	vec_each(argument, &line->interface->arguments)
		if (!(*argument)->given)
			vec_push(line->arena, &wanted, *argument);

	const struct name_list *operands = &line->operands;
	size_t taken = 0;

	/*
	 * If there is a target already, the process argument takes no word, unless there are words
	 * for all the arguments.
	 */
	const bool omits_process = has_target(line->options) && operands->count < wanted.count;

	vec_each(argument, &wanted) {
		const bool is_process = (*argument)->type == PARAMETER_PROCESS;

		if (taken == operands->count || (omits_process && is_process))
			continue;
		if (is_command_for(line, *argument, operands->items[taken]))
			return fail("%s needs a time, not '%s'; a command to trace goes after '--'",
				    (*argument)->label, operands->items[taken]);
		if (!give(line, *argument, operands->items[taken++]))
			return false;
		while (is_process && taken < operands->count &&
		       takes_as_process(line, operands->items[taken]))
			taken++;
	}
	return taken == operands->count ||
	       fail("the argument '%s' is one too many", operands->items[taken]);
}

static bool check_exclusions(const struct command_line *line)
{
	vec_each(members, &line->interface->exclusions) {
		const struct parameter *first = NULL;

		vec_each(member, members) {
			if ((*member)->given && first)
				return fail("%s cannot be combined with %s", first->label,
					    (*member)->label);
			if ((*member)->given)
				first = *member;
		}
	}
	return true;
}

/* Gets the parameter's value or default. False if it has neither. */
static bool integer_of(const struct parameter *parameter, int64_t *value)
{
	const char *text = parameter->given ? parameter->given : parameter->default_value;

	return text && parse_integer(text, value);
}

static bool check_ranges(const struct command_line *line)
{
	vec_each(range, &line->interface->ranges) {
		int64_t low, high;

		if (integer_of(range->low, &low) && integer_of(range->high, &high) && low > high)
			return fail("nothing can match: %s is %" PRId64
				    ", above %s, which is %" PRId64,
				    range->low->label, low, range->high->label, high);
	}
	return true;
}

/*
 * Applies the `sets=` of what was given. They come after vtrace's own options, which they override.
 * A name, or a command after `--`, counts as a value of the process.
 */
static bool apply_all_settings(struct command_line *line)
{
	struct parameter *process = line->interface->process;

	if (process && (line->command.count || line->options->group.names.count))
		vec_push(line->arena, &line->set, process);
	vec_each(parameter, &line->set)
		if (!apply_settings(line, *parameter))
			return false;
	return true;
}

/* Required parameters matter only for tracing; --check and --dump make up values. */
static bool check_required(const struct command_line *line, const struct parameter_list *list)
{
	if (line->options->task != TASK_TRACE)
		return true;
	vec_each(parameter, list)
		if (interface_requires(line->interface, *parameter) && !(*parameter)->given &&
		    !(*parameter == line->interface->process && has_target(line->options)))
			return fail(
				"%s is required%s", (*parameter)->label,
				*parameter == line->interface->process
					? ", or else --pname, --cgroup, --unit, --container or a command after '--'"
					: "");
	return true;
}

/*
 * Checks that the threads, CPUs and disks that the user named exist. This is done only when
 * tracing, since --check may be run on another machine.
 */
static bool look_up_all(const struct command_line *line, const struct parameter_list *list)
{
	if (line->options->task != TASK_TRACE)
		return true;
	vec_each(item, list) {
		const char *problem = (*item)->given
					      ? parameter_look_up(line->arena, *item, line->options)
					      : NULL;

		if (problem)
			return fail("%s: %s", (*item)->label, problem);
	}
	return true;
}

static bool take_all(struct command_line *line)
{
	if (!take_options(line))
		return false;
	return line->options->task == TASK_SCRIPT_HELP ||
	       (late_options_take(line->options, line->arena, &line->own) && take_command(line) &&
		take_operands(line) && check_choice(line->options) && apply_all_settings(line) &&
		check_exclusions(line) && check_ranges(line) &&
		check_required(line, &line->interface->options) &&
		check_required(line, &line->interface->arguments) &&
		look_up_all(line, &line->interface->options) &&
		look_up_all(line, &line->interface->arguments));
}

/* A script that declares no parameters gets its words as $1, $2 and so on, apart from --help. */
static bool take_only_help(struct command_line *line)
{
	const char *word = take_word(line);

	if (word && (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) &&
	    (line->interface->summary || line->interface->paragraphs.count))
		ask_for_help(line);
	return true;
}

/*
 * For a script that declares no parameters: the words after `--` are a command to run, unless the
 * script uses them as arguments.
 */
static bool take_only_command(struct command_line *line)
{
	struct options *options = line->options;
	const bool has_mark = line->words.count && strcmp(line->words.items[0], "--") == 0;

	if (!options->uses_target || has_target(options) ||
	    (!has_mark && (!options->has_end_mark || options->script_path)))
		return true;
	for (size_t i = has_mark; i < line->words.count; i++)
		vec_push(line->arena, &line->command, line->words.items[i]);
	options->arguments.count = 0;
	return take_command(line);
}

static void name_settings(const struct parameter_list *options)
{
	vec_each(option, options)
		vec_each(setting, &(*option)->settings)
			if (!strchr(*setting, '='))
				report_setting_as(*setting, (*option)->label);
}

bool script_options_take(struct interface *interface, struct arena *arena, struct options *options)
{
	struct command_line line = { interface, arena, options, .words = options->arguments };

	/* These settings were validated when their pragmas were read. */
	vec_each(setting, &interface->settings) {
		/* This changes nothing if the command line has chosen a format other than text. */
		if (strncmp(*setting, "format=", strlen("format=")) == 0)
			setting_apply(options, arena, *setting);
		else
			settings_suggest(&options->settings, arena, *setting);
	}
	/* If the script declares its own -s or -b, advice about the buffer must name -x. */
	if (interface_find_letter(interface, 's') || interface_find_letter(interface, 'b'))
		report_setting_as("bufsize", "-x bufsize=SIZE before the script's name");
	name_settings(&interface->options);
	if (!interface->options.count && !interface->arguments.count)
		return take_only_help(&line) && take_only_command(&line);
	options->arguments = (struct name_list){ 0 };
	if (take_all(&line))
		return true;
	print_script_usage(interface, options, stderr);
	return false;
}

static bool sets_duration(const struct parameter *parameter)
{
	vec_each(setting, &parameter->settings)
		if (strcmp(*setting, "duration") == 0)
			return parameter->type == PARAMETER_DURATION;
	return false;
}

static const char *value_of(const struct parameter *parameter, struct arena *arena,
			    const struct options *options, int32_t target)
{
	const char *value = parameter->given;

	if (parameter->type == PARAMETER_PROCESS && has_target(options))
		value = arena_printf(arena, "%d", is_group(options) ? GROUP_OF_PROCESSES : target);
	else if (!value && options->duration && sets_duration(parameter))
		value = arena_printf(arena, "%" PRIu64 "ns", options->duration);
	else if (!value)
		value = parameter->is_required && options->task != TASK_TRACE
				? parameter_sample(arena, parameter)
				: parameter_default(arena, parameter);
	return value;
}

/* `$NAME_ms` of a duration. It is never 0, so that it can always be a timer's period. */
static struct script_macro *milliseconds_macro(struct arena *arena, const char *label,
					       const char *value)
{
	const uint64_t millisecond = SECOND / 1000;
	const struct parameter integer = { .type = PARAMETER_INT, .label = label };
	uint64_t span;

	if (!parse_seconds(value, &span))
		span = 1;
	return parameter_macro(
		arena, &integer,
		arena_printf(arena, "%" PRIu64, (span + millisecond - 1) / millisecond));
}

/* Returns the parameter's own macro. */
static struct script_macro *add_macros(struct dict *macros, const struct parameter *parameter,
				       struct arena *arena, const char *value)
{
	const char *name = parameter_macro_name(arena, parameter);
	const char *name_ms = arena_printf(arena, "%s_ms", name);
	struct script_macro *macro = parameter_macro(arena, parameter, value);

	dict_put(arena, macros, name, macro);
	if (parameter->type == PARAMETER_DURATION && !dict_get(macros, name_ms))
		dict_put(arena, macros, name_ms,
			 milliseconds_macro(arena, parameter->label, value));
	return macro;
}

struct dict script_options_macros(const struct interface *interface, struct arena *arena,
				  const struct options *options, int32_t target)
{
	struct dict macros = { 0 };
	size_t position = 0;

	vec_each(option, &interface->options)
		add_macros(&macros, *option, arena, value_of(*option, arena, options, target));
	vec_each(argument, &interface->arguments) {
		struct script_macro *macro = add_macros(
			&macros, *argument, arena, value_of(*argument, arena, options, target));

		/* Arguments are also $1, $2 and so on, as on AIX and Solaris. */
		dict_put(arena, &macros, arena_printf(arena, "%zu", ++position), macro);
	}
	return macros;
}
