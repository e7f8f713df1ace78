#include "runtime/cli/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/source/directive.h"
#include "runtime/arch/syscall.h"
#include "runtime/base/message.h"
#include "runtime/cli/bpftrace.h"
#include "runtime/cli/d_libraries.h"
#include "runtime/cli/embedded.h"
#include "runtime/cli/library.h"
#include "runtime/cli/parser.h"
#include "runtime/cli/preprocess.h"
#include "runtime/cli/setting.h"

/* Takes the result of text_load(), and reports it if it is an error. */
static bool was_read(int error, const struct source *source, const char *what)
{
	if (error == -EFBIG)
		return fail("the %s '%s' is larger than the limit of %d MB", what, source->name,
			    SCRIPT_BYTES_MAX >> 20);
	return !error || fail("cannot read the %s '%s': %s", what, source->name, strerror(-error));
}

static bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return other && stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

struct source *source_read_script(struct arena *arena, const char *path)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	struct source *source =
		ARENA_NEW(arena, struct source, .name = is_stdin ? "<stdin>" : path);
	const int error =
		is_stdin ? text_load(arena, source, STDIN_FILENO) : text_load_file(arena, source);

	return was_read(error, source, "script") ? source : NULL;
}

static struct source *source_of_option(struct arena *arena, char letter, const char *text)
{
	struct source *source = ARENA_NEW(arena, struct source, arena_printf(arena, "-%c", letter),
					  text, .length = strlen(text));

	text_tidy(arena, source);
	return source;
}

/*
 * Whether the file is certainly not written in `dialect`. A file that has only pragmas is valid in
 * every dialect.
 */
static bool is_foreign(const struct source *source, const struct dialect *dialect)
{
	const struct dialect *own = dialect_detect(source->name, source);
	const char *suffix = strrchr(source->name, '.');
	/* The default dialect is only a guess, unless the suffix names it. */
	const bool is_certain =
		own->recognises || (suffix && strcmp(suffix, own->usual_suffix) == 0);

	return own != dialect && is_certain && source_has_code(source, "");
}

/* Appends the files that were imported since the last call, in their importer's dialect. */
static bool add_imports(struct arena *arena, const struct options *options,
			const struct dialect *dialect, struct script_input *input,
			struct interface_reader *reader)
{
	vec_each(file, &reader->imports->ordered) {
		struct source *source = (*file)->source;

		if (is_foreign(source, dialect))
			diag_error(reader->diag, (*file)->imported_at,
				   "cannot import %s: it is in another dialect than this script",
				   source->name);
		if (reader->diag->errors)
			return false;
		vec_push(arena, &input->texts,
			 { .source = source,
			   .dialect = dialect,
			   .is_preprocessed = options->preprocesses });
	}
	reader->imports->ordered.count = 0;
	return true;
}

static bool add_program(struct arena *arena, const struct options *options,
			const struct program_option *program, struct script_input *input,
			struct interface_reader *reader)
{
	static const char by_open_parts[] = "nfmP";
	const char *flag = strchr(by_open_parts, program->letter);
	const bool is_file = program->letter == 's';
	struct source *source = is_file ? source_read_script(arena, program->text)
					: source_of_option(arena, program->letter, program->text);

	if (source && is_file && strcmp(program->text, "-") != 0 &&
	    !imports_add_script(reader->imports, arena, source))
		return true;
	if (!source || !interface_read(reader, source) ||
	    !add_imports(arena, options, dialect_named("d"), input, reader))
		return false;
	vec_push(arena, &input->texts,
		 { source, dialect_named("d"), .is_option = !is_file,
		   .is_preprocessed = is_file && options->preprocesses,
		   .parts_left_open = flag ? (uint8_t)(flag - by_open_parts) : 0 });
	return true;
}

/* With -C, -I names folders for the preprocessor, and not headers. */
static bool add_headers(struct arena *arena, const struct options *options,
			const struct dialect *dialect, struct script_input *input)
{
	if (options->preprocesses)
		return true;
	vec_each(path, &options->includes) {
		struct source *line =
			source_of_option(arena, 'I', arena_printf(arena, "#include \"%s\"", *path));

		line->name = "--include";
		vec_push(arena, &input->texts, { line, dialect, .is_option = true });
	}
	vec_each(path, &options->header_paths) {
		struct source *header = ARENA_NEW(arena, struct source, .name = *path);

		if (!was_read(text_load_file(arena, header), header, "header"))
			return false;
		vec_push(arena, &input->texts, { header, dialect, .is_header = true });
	}
	return true;
}

static struct source *find_script(struct arena *arena, struct options *options)
{
	const char *text = options->script_text;

	if (text)
		return source_of_option(arena, 'e', text);
	options->script_name = options->script_path;
	if (options->standard_input)
		return arena_copy(arena, options->standard_input, sizeof(struct source));
	if (!options->style->ignores_library)
		options->script_path = library_resolve(arena, options->script_name);
	return options->script_path ? source_read_script(arena, options->script_path) : NULL;
}

static const struct dialect *choose_dialect(struct options *options, const struct source *source)
{
	const struct dialect *dialect =
		options->dialect ? options->dialect : dialect_detect(options->script_path, source);

	if (options->dialect || dialect->recognises || options->preprocesses)
		return dialect;
	for (const struct dialect *const *other = dialects; *other; other++) {
		const enum likeness likeness =
			(*other)->likeness ? (*other)->likeness(source) : LIKENESS_NONE;
		const bool has_its_flags = options->bpftrace_flag || options->task == TASK_LIST;

		if (likeness != LIKENESS_NONE && (*other)->takes_bpftrace_flags && has_its_flags)
			return *other;
		if (likeness != LIKENESS_NONE)
			options->second_guess = (struct dialect_guess){ *other, likeness };
	}
	return dialect;
}

static bool adopt_dialect(struct arena *arena, struct options *options,
			  const struct dialect *dialect, struct source *source,
			  const struct interface *interface)
{
	options->is_misused = !fit_flags_to_dialect(
		options, arena, dialect, interface->options.count || interface->arguments.count);
	if (dialect->inline_name &&
	    (!options->script_path || strcmp(options->script_path, "-") == 0))
		source->name = dialect->inline_name;
	for (const char *const *setting = dialect->default_settings; setting && *setting; setting++)
		settings_suggest(&options->settings, arena, *setting);
	if (dialect->style.marks_spans)
		use_span_messages(options);
	return !options->is_misused;
}

/*
 * Whether the script refers to a target and reads no arguments. This searches the text, since the
 * command must be known before the script is parsed.
 */
static bool uses_only_target(const struct source *source)
{
	static const char *const words[] = { "in_target", "$target", "$__CPID", ":target:" };
	bool has_word = false;

	for (size_t i = 0; i < COUNT_OF(words); i++)
		has_word |= strstr(source->text, words[i]) != NULL;
	for (const char *dollar = source->text; (dollar = strchr(dollar, '$')); dollar++)
		if (dollar[1] >= '1' && dollar[1] <= '9')
			return false;
	return has_word;
}

static bool add_script(struct arena *arena, struct options *options, struct script_input *input,
		       struct interface_reader *reader)
{
	struct source *source = find_script(arena, options);

	if (source && options->script_path != options->script_name &&
	    library_ships(arena, options->script_path))
		input->tool = options->script_name;
	if (source && options->script_path && strcmp(options->script_path, "-") != 0)
		imports_add_script(reader->imports, arena, source);
	if (!source || !interface_read(reader, source))
		return false;

	const struct dialect *dialect = choose_dialect(options, source);

	if (!adopt_dialect(arena, options, dialect, source, reader->interface))
		return false;
	if (!dialect->takes_preprocessor && options->preprocesses)
		return fail("-C is for D scripts");
	if (dialect != dialect_named("d") && options->library_folders.count)
		return fail("the setting libdir is for D scripts");
	if ((dialect->has_embedded_options && !embedded_apply(options, arena, source)) ||
	    !add_headers(arena, options, dialect, input) ||
	    (dialect == dialect_named("d") && !d_libraries_add(arena, options, input)) ||
	    !add_imports(arena, options, dialect, input, reader))
		return false;
	vec_push(arena, &input->texts,
		 { source, dialect, .is_option = !options->script_path,
		   .is_preprocessed = options->preprocesses });
	return true;
}

static bool add_texts(struct arena *arena, struct options *options, struct script_input *input,
		      struct interface_reader *reader)
{
	if (!options->programs.count)
		return add_script(arena, options, input, reader);
	if (!add_headers(arena, options, dialect_named("d"), input) ||
	    !d_libraries_add(arena, options, input))
		return false;
	vec_each(program, &options->programs)
		if (!add_program(arena, options, program, input, reader))
			return false;
	return true;
}

bool source_read(struct arena *arena, struct options *options, struct script_input *input,
		 struct interface *interface, struct diag *diag)
{
	struct imports imports = { .folders = library_folders(arena),
				   .processor = syscall_arch.processor };
	struct interface_reader reader = { interface, diag, setting_check, .imports = &imports };

	if (!add_texts(arena, options, input, &reader))
		return false;
	preprocess_configure(arena, options, input);

	const struct script_text *script = &vec_last(&input->texts);

	options->uses_target = options->style == &vtrace_style && options->programs.count <= 1 &&
			       !script->dialect->takes_bpftrace_flags &&
			       uses_only_target(script->source);
	return true;
}

bool source_is_spared(const struct options *options, const struct script_input *input)
{
	vec_each(text, &input->texts)
		if (!text->is_option && is_same_file(text->source->name, options->output_path))
			return fail("-o %s would overwrite the script", options->output_path);
	return true;
}
