#include "runtime/cli/bpftrace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "lang/base/units.h"
#include "runtime/base/message.h"
#include "runtime/cli/bpftrace_info.h"
#include "runtime/kernel/traceable.h"
#include "runtime/output/output.h"
#include "runtime/symbols/elf/debug_file.h"

enum { EXIT_NOT_LOADED = 255 };

enum {
	OPTION_DEBUGINFO = OPTION_FIRST_OF_STYLE,
	OPTION_DRY_RUN,
	OPTION_INFO,
	OPTION_NO_WARNINGS,
	OPTION_TRACEABLE_FUNCTIONS,
	/* The remaining options mean nothing for other dialects. */
	OPTION_BENCH,
	OPTION_DWARF_PID,
	OPTION_FMT,
	OPTION_INCLUDE,
	OPTION_MODE,
	OPTION_NO_FEATURE,
	OPTION_OF_LLVM,
	OPTION_PROBE_FILTER,
	OPTION_TEST,
	OPTION_USDT_FILE_ACTIVATION,
};

const struct option bpftrace_long_options[] = {
	{ "debug", required_argument, NULL, 'd' },
	{ "bench", no_argument, NULL, OPTION_BENCH },
	{ "cmd", required_argument, NULL, 'c' },
	{ "debuginfo", required_argument, NULL, OPTION_DEBUGINFO },
	{ "dry-run", no_argument, NULL, OPTION_DRY_RUN },
	{ "dwarf-pid", required_argument, NULL, OPTION_DWARF_PID },
	{ "emit-elf", required_argument, NULL, OPTION_OF_LLVM },
	{ "emit-llvm", required_argument, NULL, OPTION_OF_LLVM },
	{ "fmt", no_argument, NULL, OPTION_FMT },
	{ "include", required_argument, NULL, OPTION_INCLUDE },
	{ "info", no_argument, NULL, OPTION_INFO },
	{ "list", no_argument, NULL, 'l' },
	{ "mode", required_argument, NULL, OPTION_MODE },
	{ "no-feature", required_argument, NULL, OPTION_NO_FEATURE },
	{ "no-warnings", no_argument, NULL, OPTION_NO_WARNINGS },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "probe-filter", required_argument, NULL, OPTION_PROBE_FILTER },
	{ "quiet", no_argument, NULL, 'q' },
	{ "test", no_argument, NULL, OPTION_TEST },
	{ "traceable-functions", required_argument, NULL, OPTION_TRACEABLE_FUNCTIONS },
	{ "unsafe", no_argument, NULL, 'w' },
	{ "usdt-file-activation", no_argument, NULL, OPTION_USDT_FILE_ACTIVATION },
	{ "verbose", no_argument, NULL, 'v' },
	{ "verify-llvm-ir", no_argument, NULL, OPTION_OF_LLVM },
	{ "warnings", no_argument, NULL, 'k' },
	{ 0 },
};

static bool is_among(const char *word, const char *choices)
{
	return choice_index(word, choices, strncmp) != NO_CHOICE;
}

static bool refuse_llvm(const char *flag, const char *value)
{
	return fail("%s%s is for LLVM, which vtrace does not use; --dump shows its own stages",
		    flag, value);
}

static bool take_mode(struct options *options, const char *mode)
{
	if (strcmp(mode, "test") == 0)
		options->settings.run_mode = RUN_TESTS;
	else if (strcmp(mode, "bench") == 0)
		options->settings.run_mode = RUN_BENCHMARKS;
	else if (strcmp(mode, "codegen") == 0)
		options->task = TASK_CHECK;
	else if (strcmp(mode, "format") == 0)
		options->task = TASK_FORMAT;
	else if (strcmp(mode, "compiler-bench") == 0)
		return refuse_llvm("--mode ", mode);
	else
		return fail("USAGE: --mode can only be 'codegen', 'bench', 'test' or 'format'.");
	return true;
}

static bool take_stages(struct parser *parser, const char *list)
{
	struct options *options = parser->options;

	for (char *rest = arena_strdup(parser->arena, list); rest;) {
		const char *stage = strsep(&rest, ",");

		if (is_among(stage, "codegen|codegen-opt"))
			return refuse_llvm("-d ", stage);
		if (!is_among(stage, "all|ast|parse|types|dis|libbpf|verifier"))
			return fail("USAGE: invalid option for -d: %s", stage);
		options->shows_tree |= is_among(stage, "all|ast|parse|types");
		options->shows_bpf |= is_among(stage, "all|dis");
		options->is_debugging |= is_among(stage, "all|libbpf|verifier");
	}
	return true;
}

/* These features change only how bpftrace attaches probes, and not what they report. */
static bool check_features(struct arena *arena, const char *list)
{
	for (char *rest = arena_strdup(arena, list); rest;)
		if (!is_among(strsep(&rest, ","), "kprobe_multi|kprobe_session|uprobe_multi"))
			return fail("USAGE: --no-feature can only have values "
				    "'kprobe_multi,kprobe_session,uprobe_multi'.");
	return true;
}

bool take_bpftrace_format(struct options *options, const char *name)
{
	if (!is_among(name, "text|json"))
		return fail("Invalid output format \"%s\"\nValid formats: 'text', 'json'", name);
	options->format = output_format_find(name);
	return true;
}

static void hide_warnings(struct options *options)
{
	struct diag_style style = diag_current_style();

	options->settings.hides_warnings = style.hides_warnings = true;
	diag_set_style(style);
}

bool take_bpftrace_option(struct parser *parser, int option, const char *word)
{
	struct options *options = parser->options;
	uint64_t number;

	if (option == 'k' || option >= OPTION_BENCH)
		options->bpftrace_flag =
			option == 'k' ? "-k"
				      : arena_strndup(parser->arena, word, strcspn(word, "="));
	switch (option) {
	case 'B': /* output is always written as soon as the event loop has nothing more to add */
		return is_among(optarg, "line|full|none") ||
		       fail("USAGE: -B must be either 'line', 'full', or 'none'.");
	case 'd':
		return take_stages(parser, optarg);
	case 'k':
		options->settings.warns_of_failed_reads = true;
		return true;
	case 'V':
		options->task = TASK_VERSION;
		return true;
	case OPTION_BENCH:
		return take_mode(options, "bench");
	case OPTION_DEBUGINFO:
		debug_file_search_also(optarg);
		return true;
	case OPTION_DRY_RUN:
		options->is_dry = true;
		return true;
	case OPTION_DWARF_PID: /* every process's stacks are unwound anyway */
		return parse_positive(optarg, INT32_MAX, &number) ||
		       fail("--dwarf-pid needs a process id, not '%s'", optarg);
	case OPTION_FMT:
		return take_mode(options, "format");
	case OPTION_INCLUDE:
		vec_push(parser->arena, &options->includes, optarg);
		return true;
	case OPTION_INFO:
		options->task = TASK_INFO;
		return true;
	case OPTION_MODE:
		return take_mode(options, optarg);
	case OPTION_NO_FEATURE:
		return check_features(parser->arena, optarg);
	case OPTION_NO_WARNINGS:
		hide_warnings(options);
		return true;
	case OPTION_OF_LLVM:
		return refuse_llvm(options->bpftrace_flag, "");
	case OPTION_PROBE_FILTER:
		options->settings.probe_filter = optarg;
		return true;
	case OPTION_TEST:
		return take_mode(options, "test");
	case OPTION_TRACEABLE_FUNCTIONS:
		traceable_use_list(optarg);
		return access(optarg, R_OK) == 0 ||
		       fail("cannot read '%s': %s", optarg, strerror(errno));
	case OPTION_USDT_FILE_ACTIVATION: /* semaphores are always raised by file */
		return true;
	default:
		return take_option(parser, option, word);
	}
}

/* Under the name bpftrace, a repeated flag replaces its earlier value. */
static bool take_flag(struct parser *parser, int flag, const char *word)
{
	struct options *options = parser->options;
	uint64_t pid;

	switch (flag) {
	case 'c':
		parser->command = *optarg ? optarg : NULL;
		break;
	case 'e':
		options->script_text = *optarg ? optarg : NULL;
		break;
	case 'f':
		return take_bpftrace_format(options, optarg);
	case 'I':
		vec_push(parser->arena, &options->include_folders, optarg);
		break;
	case 'o':
		options->output_path = optarg;
		break;
	case 'p':
		if (!parse_positive(optarg, INT32_MAX, &pid))
			return fail("Failed to parse pid: '%s' is not a process id", optarg);
		parser->pid = optarg;
		break;
	default:
		return take_bpftrace_option(parser, flag, word);
	}
	return !parser->command || !parser->pid || fail("USAGE: Cannot use both -c and -p.");
}

/* After `--`, a word is --NAME, --NAME=VALUE or one more operand. */
static void take_last_words(struct parser *parser, char **words)
{
	struct options *options = parser->options;

	for (; *words; words++) {
		if (!starts_with(*words, "--")) {
			vec_push(parser->arena, &options->arguments, *words);
			continue;
		}

		char *value = arena_strdup(parser->arena, *words + 2);
		struct named_argument *argument = named_argument(
			&options->named_arguments, parser->arena, strsep(&value, "="));

		*argument = (struct named_argument){ .is_given = true, .value = value };
	}
}

bool has_bpftrace_suffix(const char *path)
{
	const char *suffix = path ? strrchr(path, '.') : NULL;

	return suffix && strcmp(suffix, dialect_named("bpftrace")->usual_suffix) == 0;
}

bool is_bpftrace_pattern(const char *pattern)
{
	static const char words[] =
		"f|fentry|fexit|fr|h|hardware|it|iter|k|kfunc|kprobe|kr|kretfunc|kretprobe|"
		"rawtracepoint|rt|s|software|t|u|U|uprobe|ur|uretprobe|usdt|struct|union|enum";
	struct arena arena = { 0 };
	const size_t length = pattern ? strcspn(pattern, ": ") : 0;
	const bool is_known = length && pattern[length] &&
			      is_among(arena_strndup(&arena, pattern, length), words);

	arena_free(&arena);
	return is_known;
}

static bool names_script(const char *word)
{
	struct stat status;

	return has_bpftrace_suffix(word) || strcmp(word, "-") == 0 ||
	       (stat(word, &status) == 0 && S_ISREG(status.st_mode));
}

static bool take_operands(struct parser *parser, char **last_words)
{
	struct options *options = parser->options;
	struct name_list *operands = &options->arguments;

	take_last_words(parser, last_words);
	if (options->script_text)
		return true;
	if (options->task == TASK_LIST && (!operands->count || !names_script(operands->items[0]))) {
		options->pattern = operands->count ? operands->items[0] : NULL;
		return operands->count <= 1 || fail(LIST_USAGE);
	}
	if (!operands->count)
		return fail("USAGE: filename or -e 'program' required.");
	options->script_path = operands->items[0];
	*operands =
		(struct name_list){ operands->items + 1, operands->count - 1, operands->count - 1 };
	return true;
}

const struct command_style bpftrace_style = {
	.name = "bpftrace",
	.letters = "+:c:e:f:hI:lo:p:qv" BPFTRACE_LETTERS,
	.long_options = bpftrace_long_options,
	.take = take_flag,
	.take_operands = take_operands,
	.dialect = "bpftrace",
	.splits_at_blanks = true,
	.mixes_operands = true,
	.shares_stdout = true,
	.ignores_library = true,
	.version = "bpftrace " BPFTRACE_RELEASE,
	.usage_status = EXIT_FAILURE,
	.load_status = EXIT_NOT_LOADED,
	.print_help = print_bpftrace_help,
};

void use_span_messages(const struct options *options)
{
	const char *variable = getenv("BPFTRACE_COLOR");
	const char *color = variable ? variable : "auto";

	if (diag_current_style().marks_spans)
		return;
	diag_set_style((struct diag_style){
		.marks_spans = true,
		.has_color = strcmp(color, "always") == 0 ||
			     (strcmp(color, "never") != 0 && isatty(STDERR_FILENO)),
		.hides_warnings = options->settings.hides_warnings,
	});
	if (!is_among(color, "auto|always|never"))
		report_warning("BPFTRACE_COLOR must be auto, always or never, not '%s'", color);
}

/* Under the name vtrace, these words were left for the script while its dialect was unknown. */
static bool take_flags_after_script(struct options *options, struct arena *arena)
{
	struct parser parser = { .options = options, .arena = arena, .mixes_operands = true };
	const char *text = options->script_text;
	struct name_list words = { 0 };

	vec_push(arena, &words, options->style->name);
	if (options->has_end_mark)
		vec_push(arena, &words, "--");
	vec_each(word, &options->arguments)
		vec_push(arena, &words, *word);
	vec_push(arena, &words, NULL);
	options->arguments = (struct name_list){ 0 };

	char **last_words = take_options(&parser, options->style, &words);

	if (!last_words)
		return false;
	if (options->programs.count || options->script_text != text)
		return fail("only one script may be given");
	take_last_words(&parser, last_words);
	return true;
}

/* vtrace's -I names headers, and bpftrace's names folders of them. */
static void sort_headers(struct options *options, struct arena *arena)
{
	struct stat status;

	vec_each(path, &options->header_paths) {
		const bool is_file = stat(*path, &status) == 0 && !S_ISDIR(status.st_mode);

		vec_push(arena, is_file ? &options->includes : &options->include_folders, *path);
	}
	options->header_paths.count = 0;
}

static bool refuse_flags(const struct options *options)
{
	if (options->bpftrace_flag)
		return fail(BPFTRACE_FLAG_USAGE, options->bpftrace_flag);
	if (options->task == TASK_LIST)
		return fail(LIST_USAGE);
	return !options->lists_types || fail("-v needs -l");
}

bool fit_flags_to_dialect(struct options *options, struct arena *arena,
			  const struct dialect *dialect, bool has_own_options)
{
	if (!dialect->takes_bpftrace_flags)
		return refuse_flags(options);
	if (!options->style->mixes_operands && !has_own_options &&
	    !take_flags_after_script(options, arena))
		return false;
	sort_headers(options, arena);
	options->settings.only_process = (uint64_t)options->pid;
	options->settings.has_command = options->command.count > 0;
	options->settings.named_arguments = &options->named_arguments;
	return true;
}
