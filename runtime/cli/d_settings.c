/* The settings of dtrace that stand for flags, and those that come from the environment. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "runtime/base/message.h"
#include "runtime/cli/parser.h"

#define VARIABLE_PREFIX "DTRACE_OPT_"

/* -D NAME[=BODY] or -U NAME, in the form that the preprocessor takes. */
static const char *definition(struct arena *arena, bool is_removed, const char *text)
{
	const int length = (int)strcspn(text, "=");

	return arena_printf(arena, "%s%.*s %s", is_removed ? "!" : "", length, text,
			    text[length] ? text + length + 1 : "1");
}

static const char *set_variable(struct arena *arena, const char *text)
{
	char *value = arena_strdup(arena, text);
	const char *name = strsep(&value, "=");

	return value && setenv(name, value, true) == 0 ? NULL
						       : "the setting setenv needs NAME=VALUE";
}

/* These functions return NULL, or an error message. */

static const char *apply_with_value(struct parser *parser, const char *name, const char *value)
{
	struct options *options = parser->options;
	struct arena *arena = parser->arena;

	if (!value || !*value)
		return arena_printf(arena, "the setting %s needs a value", name);
	if (is_word_in(name, "define undef"))
		vec_push(arena, &options->definitions, definition(arena, *name == 'u', value));
	else if (strcmp(name, "incdir") == 0)
		vec_push(arena, &options->include_folders, value);
	else if (strcmp(name, "libdir") == 0)
		vec_push(arena, &options->library_folders, value);
	else if (strcmp(name, "syslibdir") == 0)
		options->system_library_folder = value;
	else if (strcmp(name, "setenv") == 0)
		return set_variable(arena, value);
	else if (unsetenv(value) != 0)
		return "the setting unsetenv needs the name of a variable";
	return NULL;
}

static const char *apply(struct parser *parser, const char *text)
{
	struct options *options = parser->options;
	char *value = arena_strdup(parser->arena, text);
	const char *name = strsep(&value, "=");
	bool *const flag = strcmp(name, "cpp") == 0	  ? &options->preprocesses
			   : strcmp(name, "cpphdrs") == 0 ? &options->lists_includes
			   : strcmp(name, "verbose") == 0 ? &options->shows_code
							  : NULL;

	if (is_word_in(name, "define undef incdir libdir syslibdir setenv unsetenv"))
		return apply_with_value(parser, name, value);
	if (!flag)
		return settings_apply(&options->settings, parser->arena, text);
	*flag = true;
	return value && *value ? arena_printf(parser->arena, "the setting %s takes no value", name)
			       : NULL;
}

bool take_setting(struct parser *parser, const char *text)
{
	const char *problem = apply(parser, text);

	/* dtrace exits with 1 for a bad setting, and not with the status for bad usage. */
	parser->has_bad_setting = problem && parser->options->style == &dtrace_style;
	return !problem || fail("%s", problem);
}

void take_environment_settings(struct parser *parser)
{
	struct name_list texts = { 0 };

	/* Copy the variables first, since applying a setting can change the environment. */
	for (char **variable = environ; *variable; variable++) {
		if (!starts_with(*variable, VARIABLE_PREFIX))
			continue;

		char *text = arena_strdup(parser->arena, *variable + strlen(VARIABLE_PREFIX));

		for (char *letter = text; *letter && *letter != '='; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		vec_push(parser->arena, &texts, text);
	}
	vec_each(text, &texts) {
		const char *problem = apply(parser, *text);

		if (problem)
			report_warning("a " VARIABLE_PREFIX " variable is ignored: %s", problem);
	}
}
