/* #include, and macros that replace the headers which come with a C compiler. */
#include <errno.h>
#include <string.h>

#include "lang/preprocessor/internal.h"

/*
 * Limits the total size of included files, in case a header includes itself. Each file counts as
 * its size plus INCLUDE_COST.
 */
enum { INCLUDED_BYTES_MAX = 64 << 20, INCLUDE_COST = 4096 };

/*
 * Macros that stand in for the most used definitions of a system header, when that header is
 * skipped or not installed.
 */
static const struct {
	const char *path, *macros;
} known_headers[] = {
	{ "linux/types.h", "__s8 int8_t\n__s16 int16_t\n__s32 int32_t\n__s64 int64_t\n"
			   "__u8 uint8_t\n__u16 uint16_t\n__u32 uint32_t\n__u64 uint64_t" },
	{ "stdarg.h", "va_list __builtin_va_list\n__gnuc_va_list va_list\n_VA_LIST_DEFINED" },
	{ "stdbool.h", "bool _Bool\ntrue 1\nfalse 0" },
	{ "stddef.h", "wchar_t int" },
};

static void define_lines(struct reader *reader, const char *lines, bool are_stand_ins)
{
	struct c_file file =
		c_file_over(reader->arena, ARENA_NEW(reader->arena, struct source, "<built-in>",
						     lines, .length = strlen(lines)));

	for (struct c_tokens line = { 0 }; c_scan_line(reader, &file, &line);) {
		struct c_cursor rest = c_cursor_over(&line);
		const bool is_undefined = c_take(&rest, "!");
		const struct c_token *name = c_take_kind(&rest, C_NAME);

		if (!name) {
			diag_error(reader->diag, line.items->at, "expected the name of a macro");
			continue;
		}
		if (are_stand_ins && macro_find(reader, name->text))
			continue;

		struct macro *macro = macro_define(reader, name->text, rest);

		macro->is_predefined = true;
		macro->is_stand_in = are_stand_ins;
		macro->is_defined &= !is_undefined;
	}
}

void c_predefine(struct reader *reader, const char *lines)
{
	define_lines(reader, lines, false);
}

struct search {
	const char *path;
	bool is_quoted;
	const char *known_macros; /* set if the header is in known_headers */
	bool has_stand_in;
	struct source *found;
	size_t next_folder;
};

static bool try_path(struct reader *reader, struct loc at, struct search *search, const char *path)
{
	search->found = reader->input->read_include(reader->arena, path);
	if (!search->found && errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
		diag_error(reader->diag, at, "cannot read '%s': %s", path, strerror(errno));
	return search->found != NULL;
}

static void search_folders(struct preprocessor *pp, struct loc at, struct search *search,
			   bool is_next)
{
	struct reader *reader = &pp->reader;
	const struct name_list *folders = &reader->input->include_folders;
	const struct c_file *includer = &vec_last(&pp->files);
	const char *const neighbours[] = { includer->path, pp->files.items->path, "" };

	for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
		const int length =
			*search->path == '/' ? 0 : (int)(basename(neighbours[i]) - neighbours[i]);

		if (((search->is_quoted && !is_next) || *search->path == '/') &&
		    try_path(reader, at, search,
			     arena_printf(reader->arena, "%.*s%s", length, neighbours[i],
					  search->path)))
			return;
	}
	for (search->next_folder = is_next ? includer->next_folder : 0;
	     search->next_folder < folders->count;)
		if (try_path(reader, at, search,
			     arena_printf(reader->arena, "%s/%s",
					  folders->items[search->next_folder++], search->path)))
			return;
}

/* Looks for the header that an #include names. After an error, the result's path is NULL. */
static struct search find(struct preprocessor *pp, struct loc at, struct c_cursor operand,
			  bool is_next)
{
	struct reader *reader = &pp->reader;
	const struct c_tokens expanded = macro_expand(reader, operand);
	const char *text = c_spell(
		reader->arena, c_is_at(operand, "<") ? operand : c_cursor_over(&expanded), false);
	struct search search = { .is_quoted = *text == '"' };
	const char *end = *text == '<' || search.is_quoted
				  ? strchr(text + 1, search.is_quoted ? '"' : '>')
				  : NULL;

	if (!end) {
		diag_error(reader->diag, at, "expected <FILE> or \"FILE\"");
		return search;
	}
	search.path = arena_strndup(reader->arena, text + 1, (size_t)(end - text - 1));
	for (size_t i = 0; i < COUNT_OF(known_headers); i++)
		if (strcmp(search.path, known_headers[i].path) == 0)
			search.known_macros = known_headers[i].macros;
	search.has_stand_in = pp->stand_in && pp->stand_in->serves(search.path);
	/* An installed version.h describes the kernel that it came from, not the running one. */
	if (search.has_stand_in && strcmp(search.path, "linux/version.h") == 0)
		return search;
	/* -I skips system headers, so that a script means the same on machines that lack them. */
	if (search.is_quoted || !reader->text->is_header || pp->stand_in)
		search_folders(pp, at, &search, is_next);
	else if (!search.known_macros)
		reader->parsing->unread_header = text;
	pp->included_bytes += INCLUDE_COST + (search.found ? search.found->length : 0);
	if (pp->included_bytes <= INCLUDED_BYTES_MAX && pp->files.count <= C_NESTING_MAX)
		return search;
	diag_error(reader->diag, at, "includes nest at most %d deep, and come to at most %d MB",
		   C_NESTING_MAX, INCLUDED_BYTES_MAX >> 20);
	reader->is_swallowed = true;
	return (struct search){ 0 };
}

/* Whether a file with this base name was given with -I, as the current header or an earlier one. */
static bool is_given(const struct reader *reader, const char *path)
{
	vec_each(text, &reader->input->texts) {
		if (text->is_header && strcmp(basename(text->source->name), basename(path)) == 0)
			return true;
		if (text == reader->text)
			break;
	}
	return false;
}

bool c_has_include(struct preprocessor *pp, struct loc at, struct c_cursor operand, bool is_next)
{
	const struct search search = find(pp, at, operand, is_next);

	return search.found || search.known_macros || search.has_stand_in;
}

void c_include(struct preprocessor *pp, struct loc at, struct c_cursor operand, bool is_next)
{
	struct reader *reader = &pp->reader;
	const struct search search = find(pp, at, operand, is_next);

	if (!search.path || (search.is_quoted && is_given(reader, search.path)))
		return;
	if (search.has_stand_in && !pp->has_stand_in_macros)
		define_lines(reader, pp->stand_in->macros(reader->arena), true);
	pp->has_stand_in_macros |= search.has_stand_in;
	if (!search.found && search.known_macros)
		c_predefine(reader, search.known_macros);
	else if (!search.found && !search.has_stand_in &&
		 (search.is_quoted || !reader->text->is_header || pp->stand_in))
		diag_error(reader->diag, at, "cannot find the header '%s'", search.path);
	if (!search.found || dict_get(&reader->parsing->included_once, search.found->text) ||
	    !reader_open(&(struct reader){ 0 }, reader->parsing,
			 &(struct script_text){ .source = search.found }))
		return;
	search.found->is_included = true;
	if (dict_get_number(&pp->kernel_sources, (uintptr_t)at.source) ||
	    (search.has_stand_in && pp->stand_in->is_kernels(search.path) &&
	     starts_with(search.found->name, "/usr/")))
		dict_put_number(reader->arena, &pp->kernel_sources, (uintptr_t)search.found, pp);
	if (reader->input->include_log) {
		for (size_t i = 0; i < pp->files.count; i++)
			fputc('.', reader->input->include_log);
		fprintf(reader->input->include_log, " %s\n", search.found->name);
	}
	vec_push(reader->arena, &pp->files, c_file_over(reader->arena, search.found));
	vec_last(&pp->files).next_folder = search.next_folder;
	vec_last(&pp->files).outer_sections = pp->sections.count;
}
