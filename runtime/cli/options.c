#include "runtime/cli/options.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "lang/base/str.h"
#include "lang/base/units.h"
#include "runtime/base/message.h"
#include "runtime/cli/bpftrace.h"
#include "runtime/cli/choice.h"
#include "runtime/cli/parser.h"
#include "runtime/cli/words.h"
#include "runtime/output/output.h"
#include "runtime/process/host.h"

/* Any of these options makes vtrace ignore a script's #VUE_CMD_ARGS, which could contradict it. */
#define OVERRIDING_LETTERS "AcIopsX"

static const struct option long_options[] = {
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },
	{ "check", no_argument, NULL, OPTION_CHECK },
	{ "container", required_argument, NULL, OPTION_CONTAINER },
	{ "debug", no_argument, NULL, OPTION_DEBUG },
	{ "doctor", no_argument, NULL, OPTION_DOCTOR },
	{ "dump", required_argument, NULL, OPTION_DUMP },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "examples", no_argument, NULL, OPTION_EXAMPLES },
	{ "follow", no_argument, NULL, OPTION_FOLLOW },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "help", no_argument, NULL, OPTION_HELP },
	{ "host", no_argument, NULL, OPTION_HOST },
	{ "language", required_argument, NULL, OPTION_LANGUAGE },
	{ "licenses", no_argument, NULL, OPTION_LICENSES },
	{ "pname", required_argument, NULL, OPTION_PNAME },
	{ "show", required_argument, NULL, OPTION_SHOW },
	{ "stats", no_argument, NULL, OPTION_STATS },
	{ "unit", required_argument, NULL, OPTION_UNIT },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ 0 },
};

static bool set_once(const char **slot, int letter)
{
	if (*slot)
		return fail("-%c may be given only once", letter);
	*slot = optarg;
	return true;
}

static bool set_buffer_size(struct options *options, const char *text)
{
	uint64_t size;

	if (!parse_positive(text, BUFFER_BYTES_MAX / 1024, &size))
		return fail("-s needs a size in KB, from 1 to %d, not '%s'",
			    BUFFER_BYTES_MAX / 1024, text);
	options->settings.buffer_bytes = size * 1024;
	return true;
}

static bool add_headers(struct parser *parser, const char *list)
{
	for (char *rest = arena_strdup(parser->arena, list); rest;) {
		const char *path = strsep(&rest, ",");

		if (!*path)
			return fail("-I needs headers with commas between them, not '%s'", list);
		vec_push(parser->arena, &parser->options->header_paths, path);
	}
	return true;
}

static bool set_dump(struct options *options, const char *stage)
{
	if (strcmp(stage, "tree") == 0)
		options->task = TASK_DUMP_TREE;
	else if (strcmp(stage, "ir") == 0)
		options->task = TASK_DUMP_IR;
	else if (strcmp(stage, "bpf") == 0)
		options->task = TASK_DUMP_BPF;
	else
		return fail("--dump needs tree, ir or bpf, not '%s'", stage);
	return true;
}

/* The option that getopt has just rejected, as the user wrote it in `word`. */
static const char *refused_option(struct parser *parser, const char *word)
{
	return starts_with(word, "--") ? word : arena_printf(parser->arena, "-%c", optopt);
}

bool take_option(struct parser *parser, int option, const char *word)
{
	struct options *options = parser->options;

	if (option <= UCHAR_MAX && strchr(OVERRIDING_LETTERS, option))
		options->overrides_script_flags = true;
	switch (option) {
	case 'A':
		return set_once(&parser->program_arguments, option);
	case 'c':
		return set_once(&parser->command, option);
	case 'e':
		return set_once(&options->script_text, option);
	case 'I':
		return add_headers(parser, optarg);
	case 'l':
		options->task = TASK_LIST;
		return true;
	case 'v':
		options->lists_types = true;
		return true;
	case 'o':
		return set_once(&options->output_path, option);
	case 'p':
		if (options->style == &vtrace_style)
			return choose_pids(options, parser->arena, "-p", optarg);
		return set_once(&parser->pid, option);
	case 's':
		if (optarg[strspn(optarg, "0123456789")] && options->style == &vtrace_style)
			return take_d_option(parser, option);
		return set_buffer_size(options, optarg);
	case 'X':
		return set_once(&parser->program, option);
	case OPTION_PNAME:
		return choose_name(options, parser->arena, optarg);
	case OPTION_CGROUP:
		return choose_cgroup(options, parser->arena,
				     (struct cgroup_name){ BY_PATH, optarg });
	case OPTION_UNIT:
		return choose_cgroup(options, parser->arena,
				     (struct cgroup_name){ BY_UNIT, optarg });
	case OPTION_CONTAINER:
		return choose_cgroup(options, parser->arena,
				     (struct cgroup_name){ BY_CONTAINER, optarg });
	case OPTION_CHECK:
		if (options->task == TASK_TRACE)
			options->task = TASK_CHECK;
		return true;
	case OPTION_DEBUG:
		options->is_debugging = true;
		return true;
	case OPTION_DOCTOR:
		options->task = TASK_DOCTOR;
		return true;
	case OPTION_DUMP:
		return set_dump(options, optarg);
	case OPTION_DURATION:
		return parse_seconds(optarg, &options->duration) ||
		       fail("--duration needs a time above 0, such as 10, 0.5, 200ms or 5m, not '%s'",
			    optarg);
	case OPTION_EXAMPLES:
		options->task = TASK_EXAMPLES;
		return true;
	case OPTION_SHOW:
		if (options->shown_tool)
			return fail("--show may be given only once");
		options->task = TASK_SHOW;
		options->shown_tool = optarg;
		return true;
	case OPTION_LICENSES:
		options->task = TASK_LICENSES;
		return true;
	case OPTION_FOLLOW:
		options->settings.follows_descendants = true;
		return true;
	case OPTION_FORMAT:
		options->format = output_format_find(optarg);
		return options->format || fail("the format '%s' is not supported; there are: %s",
					       optarg, output_format_names(parser->arena));
	case 'h':
	case OPTION_HELP:
		options->task = TASK_HELP;
		return true;
	case OPTION_HOST:
		/*
		 * Act on it at once, since the pids in later options are looked up as they are
		 * read.
		 */
		parser->has_bad_setting = !host_choose();
		return !parser->has_bad_setting;
	case OPTION_LANGUAGE:
		options->dialect = dialect_named(optarg);
		return options->dialect ||
		       fail("--language needs vue, d or bpftrace, not '%s'", optarg);
	case OPTION_VERSION:
		options->task = TASK_VERSION;
		return true;
	case OPTION_STATS:
		options->settings.keeps_clause_stats = true;
		return true;
	case ':':
		return fail("the option '%s' needs a value", refused_option(parser, word));
	case '?':
		return fail("unknown option '%s'", refused_option(parser, word));
	default:
		return take_d_option(parser, option);
	}
}

/* Appends `words`, which may be NULL, and ends the command. */
static bool read_command(struct parser *parser, const char *words, struct name_list *command)
{
	const char *quotes = parser->options->style->splits_at_blanks ? "" : SHELL_QUOTES;

	if (words && !split_words(parser->arena, words, quotes, command))
		return fail("a quote is not closed in: %s", words);
	if (command->count == 0 || command->items[0][0] == '\0')
		return fail("the command to start is empty");
	vec_push(parser->arena, command, NULL);
	return true;
}

static bool read_pid(const char *text, int32_t *pid)
{
	uint64_t number;

	if (!parse_positive(text + strspn(text, " \t"), INT32_MAX, &number))
		return fail("-p needs a process id, not '%s'", text);
	*pid = (int32_t)number;
	return true;
}

/* Reads -c, -X or -p into the options. */
static bool take_target(struct parser *parser)
{
	struct options *options = parser->options;
	const int count = !!parser->command + !!parser->program + !!parser->pid;

	if (count > 1 || (count && parser->mixes_operands && options->command.count))
		return fail("only one of -c, -X and -p may be given");
	if (parser->program_arguments && !parser->program)
		return fail("-A needs -X, to name the program");
	if (parser->program)
		vec_push(parser->arena, &options->command, parser->program);
	if ((parser->command || parser->program) &&
	    !read_command(parser, parser->command ? parser->command : parser->program_arguments,
			  &options->command))
		return false;
	if (parser->pid && (!read_pid(parser->pid, &(int32_t){ 0 }) ||
			    !choose_pids(options, parser->arena, "-p", parser->pid)))
		return false;
	return check_choice(options);
}

bool take_other_target(struct parser *parser, int option, const char *text)
{
	struct other_target other = { 0 };

	if (option == 'c' ? !read_command(parser, text, &other.command)
			  : !read_pid(text, &other.pid))
		return false;
	vec_push(parser->arena, &parser->options->other_targets, other);
	return true;
}

/* Of two options with one name, getopt takes the first. */
const struct option *long_options_of(const struct command_style *style, struct arena *arena)
{
	VEC(struct option) all = { 0 };

	for (const struct option *own = style->long_options; own && own->name; own++)
		vec_push(arena, &all, *own);
	for (size_t i = 0; i < COUNT_OF(long_options); i++)
		vec_push(arena, &all, long_options[i]);
	return all.items;
}

static bool is_negative_number(const char *word)
{
	return word && word[0] == '-' && isdigit((unsigned char)word[1]);
}

/* In `-p A B SCRIPT`, B is a process. After a script, it is the script's argument. */
static bool take_further_pids(struct parser *parser, char **argv)
{
	struct options *options = parser->options;

	if (options->style != &vtrace_style || options->script_text || options->script_path ||
	    options->programs.count)
		return true;
	for (; argv[optind] && is_pid_list(argv[optind]); optind++)
		if (!choose_pids(options, parser->arena, "-p", argv[optind]))
			return false;
	return true;
}

char **take_options(struct parser *parser, const struct command_style *style,
		    const struct name_list *words)
{
	struct options *options = parser->options;
	const struct option *longs = long_options_of(style, parser->arena);
	char **argv = (char **)words->items;

	assert(argv);
	/* Setting optind to 0 resets getopt. */
	optind = 0;
	while (options->task != TASK_HELP && options->task != TASK_VERSION) {
		const int next = optind ? optind : 1;
		const char *word = argv[next];
		const bool is_number = parser->mixes_operands && is_negative_number(word);
		const int option = is_number ? -1
					     : getopt_long((int)words->count - 1, argv,
							   style->letters, longs, NULL);
		const bool is_operand = option == -1 && word && strcmp(word, "--") != 0;

		/* As in dtrace, a script's arguments may be mixed with the options. */
		if (is_operand &&
		    (parser->mixes_operands || style == &dtrace_style || options->programs.count)) {
			vec_push(parser->arena, &options->arguments, word);
			optind = next + 1;
			continue;
		}
		if (option == -1) {
			options->has_end_mark = word && !is_operand;
			return take_target(parser) ? argv + optind : NULL;
		}
		if (!style->take(parser, option, word) ||
		    (option == 'p' && !take_further_pids(parser, argv)))
			return NULL;
	}
	return argv + optind;
}

static bool take_program_operands(struct parser *parser, char **operands)
{
	struct options *options = parser->options;

	if (options->script_text)
		return fail("-e cannot be combined with -n or -s");
	if (options->dialect && options->dialect != dialect_named("d"))
		return fail("-n, -s and their kin take D, and not %s", options->dialect->name);
	if (options->bpftrace_flag)
		return fail(BPFTRACE_FLAG_USAGE, options->bpftrace_flag);
	if (options->lists_types && options->task != TASK_LIST)
		report_warning("-v is ignored without -l: probes have no stability attributes");
	for (; *operands; operands++)
		vec_push(parser->arena, &options->arguments, *operands);
	return options->programs.count || fail("no program given");
}

/* `-f json` and `-f text` name a format if there is another script. Otherwise they are D. */
static bool settle_format(struct parser *parser, char **operands)
{
	struct options *options = parser->options;

	if (!parser->format)
		return true;
	if (!options->programs.count && (options->script_text || *operands))
		return take_bpftrace_format(options, parser->format);
	vec_push(parser->arena, &options->programs, { 'f', parser->format });
	return true;
}

/* As in bpftrace, options may follow the pattern of -l. */
static bool take_pattern(struct parser *parser, char **operands)
{
	struct options *options = parser->options;
	struct parser rest = { options, parser->arena, .mixes_operands = true };
	struct name_list words = { 0 };

	options->pattern = *operands;
	if (!operands[0] || !operands[1])
		return true;
	do
		vec_push(parser->arena, &words, *operands);
	while (*operands++);
	operands = take_options(&rest, options->style, &words);
	if (!operands)
		return false;
	return (!*operands && !options->arguments.count && !options->script_text &&
		!options->programs.count) ||
	       fail(LIST_USAGE);
}

/* `operands` ends with NULL. */
static bool take_operands(struct parser *parser, char **operands)
{
	struct options *options = parser->options;

	if (options->task == TASK_HELP || options->task == TASK_VERSION ||
	    options->task == TASK_INFO)
		return true;
	if (options->task == TASK_SHOW)
		return !*operands || fail("--show takes one name");
	if (options->task == TASK_LICENSES)
		return !*operands || fail("--licenses takes no script or argument");
	if (options->task == TASK_DOCTOR)
		return !(*operands || options->arguments.count || options->script_text ||
			 options->programs.count) ||
		       fail("--doctor takes no script or argument");
	if (options->style->take_operands)
		return options->style->take_operands(parser, operands);
	if (!settle_format(parser, operands))
		return false;
	if (options->task == TASK_EXAMPLES)
		return !*operands || fail("--examples takes no script or argument");
	if (options->task == TASK_LIST && options->style == &dtrace_style &&
	    !options->programs.count)
		vec_push(parser->arena, &options->programs, { 'n', ":::" });
	if (options->programs.count || options->style == &dtrace_style)
		return take_program_operands(parser, operands);
	if (options->task == TASK_LIST && !options->script_text &&
	    !has_bpftrace_suffix(*operands)) {
		return take_pattern(parser, operands);
	}
	if (!options->script_text) {
		options->script_path = *operands ? *operands++ : options->style->default_script;
		if (!options->script_path)
			return fail("no script given");
	}
	for (; *operands; operands++)
		vec_push(parser->arena, &options->arguments, *operands);
	return true;
}

/* The kernel passes all the options of a #! line as one argument, in front of the script. */
static bool has_interpreter_line(int argc, char **argv)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *executed = (const char *)getauxval(AT_EXECFN);

	return argc > 2 && argv[1][0] == '-' && executed && strcmp(executed, argv[2]) == 0 &&
	       strcmp(executed, argv[0]) != 0;
}

static bool parse(struct parser *parser, int argc, char **argv)
{
	struct name_list words = { 0 };

	for (int i = 0; i <= argc; i++) {
		if (i != 1 || !has_interpreter_line(argc, argv))
			vec_push(parser->arena, &words, argv[i]);
		else if (!split_words(parser->arena, argv[i], SHELL_QUOTES, &words))
			return fail("a quote is not closed in the #! line of '%s'", argv[2]);
	}

	char **operands = take_options(parser, parser->options->style, &words);

	return operands && take_operands(parser, operands);
}

/* vtrace takes the flags of dtrace and of bpftrace, where they do not clash with its own. */
static bool take_any_option(struct parser *parser, int option, const char *word)
{
	if (option == 'f' && parser->mixes_operands)
		return take_bpftrace_format(parser->options, optarg);
	if (option == 'f' && !parser->format && !parser->options->programs.count &&
	    (strcmp(optarg, "text") == 0 || strcmp(optarg, "json") == 0)) {
		parser->format = optarg;
		return true;
	}
	return take_bpftrace_option(parser, option, word);
}

const struct command_style vtrace_style = {
	.name = "vtrace",
	.usage = "[OPTION...] SCRIPT|-e TEXT|-n TEXT [ARG...]",
	.letters = "+:A:c:e:hI:lo:p:s:vx:X:" D_LETTERS BPFTRACE_LETTERS,
	.long_options = bpftrace_long_options + 1,
	.take = take_any_option,
	.usage_status = EXIT_USAGE,
	.load_status = EXIT_FAILURE,
	.print_help = print_vtrace_help,
};

int options_report_usage(const struct options *options)
{
	const struct command_style *style = options->style;

	if (style->usage)
		fprintf(stderr, "Usage: %s %s; see '%s --help'\n", style->name, style->usage,
			style->name);
	else
		style->print_help(stderr);
	return style->usage_status;
}

int options_parse(struct options *options, struct arena *arena, int argc, char **argv)
{
	const struct command_style *const styles[] = { &probevue_style, &dtrace_style,
						       &bpftrace_style };
	const struct command_style *style = &vtrace_style;
	struct parser parser = { .options = options, .arena = arena };

	for (size_t i = 0; i < COUNT_OF(styles); i++)
		if (strcmp(basename(argv[0]), styles[i]->name) == 0)
			style = styles[i];
	*options = (struct options){ .style = style, .format = &text_format };
	options->dialect = style->dialect ? dialect_named(style->dialect) : NULL;
	settings_set_defaults(&options->settings);
	parser.mixes_operands = style->mixes_operands;
	if (style == &bpftrace_style) {
		report_as(style->name);
		use_span_messages(options);
	}
	if (style == &dtrace_style) {
		report_as(style->name);
		options->system_library_folder = "/usr/lib/dtrace";
		take_environment_settings(&parser);
	}
	if (parse(&parser, argc, argv)) {
		/* Under the name probevue, #VUE_CMD_ARGS needs no -w, as on AIX. */
		options->needs_w = style == &vtrace_style && !options->settings.is_destructive;
		return EXIT_SUCCESS;
	}
	return parser.has_bad_setting ? EXIT_FAILURE : options_report_usage(options);
}
