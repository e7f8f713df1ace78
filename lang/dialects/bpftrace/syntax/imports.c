/* `import "PATH";` */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

#define NEEDS_COMPILER "importing C functions, as from '%s', is not supported"

static const char *suffix_of(const char *path)
{
	const char *dot = strrchr(basename(path), '.');

	return dot ? dot : "";
}

/* Notes the file, and returns whether this is the first time. */
static bool is_new(struct bt_parser *p, const char *path)
{
	struct stat status;
	const char *key = stat(path, &status) == 0
				  ? arena_printf(p->arena, "%ju %ju", (uintmax_t)status.st_dev,
						 (uintmax_t)status.st_ino)
				  : path;

	if (dict_get(&p->reading->imported, key))
		return false;
	dict_put(p->arena, &p->reading->imported, key, p);
	return true;
}

/* Refuses a world-writable folder, where anybody could plant a script. */
static bool is_protected(struct bt_parser *p, struct loc at, const char *folder)
{
	struct stat status;

	if (stat(folder, &status) != 0 || !(status.st_mode & S_IWOTH))
		return true;
	bt_fail(p, at, "cannot import from '%s', since that folder is world-writable", folder);
	return false;
}

static void import_file(struct bt_parser *p, struct loc at, const char *path)
{
	const char *suffix = suffix_of(path);
	struct source *source = p->reader->input->read_include(p->arena, path);

	if (is_word_in(suffix, ".c .o"))
		bt_fail(p, at, NEEDS_COMPILER, path);
	else if (!source)
		bt_fail(p, at, "cannot import '%s': %s", path, strerror(errno));
	else if (!is_word_in(suffix, ".bt .h"))
		bt_fail(p, at, "cannot import '%s': it is not a .bt file, a .h file or a folder",
			path);
	else if (!reader_open(&(struct reader){ 0 }, p->reader->parsing,
			      &(struct script_text){ .source = source }))
		bt_stop(p);
	if (!source || p->has_failed || !is_new(p, path))
		return;
	source->is_import = true;
	source->is_included = strcmp(suffix, ".h") == 0;
	if (source->is_included)
		bt_add_c_text(p, source);
	else
		bt_parse_source(p, source);
}

static int is_importable(const struct dirent *entry)
{
	return entry->d_type != DT_DIR && is_word_in(suffix_of(entry->d_name), ".bt .h .c .o");
}

static void import_folder(struct bt_parser *p, struct loc at, const char *folder)
{
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, is_importable, alphasort);

	if (count < 0)
		bt_fail(p, at, "cannot import '%s': %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (!p->has_failed)
			import_file(p, at,
				    arena_printf(p->arena, "%s/%s", folder, entries[i]->d_name));
		free(entries[i]);
	}
	free((void *)entries);
}

/* The parts of bpftrace's standard library, whose functions are all built in here. */
static bool is_standard(const char *name)
{
	return is_word_in(name, "stdlib stdlib/map stdlib/process stdlib/stack stdlib/strings "
				"stdlib/system stdlib/task stdlib/test stdlib/usdt");
}

static const char *path_beside(struct bt_parser *p, const char *importer, const char *name)
{
	const int folder_length = *name == '/' ? 0 : (int)(basename(importer) - importer);

	return arena_printf(p->arena, "%.*s%s", folder_length, importer, name);
}

struct bt_node *bt_parse_import_path(struct bt_parser *p)
{
	if (p->token.kind == TOKEN_STRING)
		return bt_parse_string(p);
	bt_expected(p, "a path in double quotes");
	return bt_leaf(p, BT_STRING, p->token.at, "");
}

/*
 * An import inside a block is for C code, which vtrace does not compile. A header is accepted
 * there, but declares nothing for the script.
 */
const char *bt_import_problem(struct bt_parser *p, const struct bt_node *import)
{
	const char *name = bt_child(import, 0)->text;
	const char *path = path_beside(p, import->at.source->name, name);

	if (starts_with(name, "stdlib/") && stat(path, &(struct stat){ 0 }) != 0)
		return NULL;
	if (is_word_in(suffix_of(path), ".c .o"))
		return arena_printf(p->arena, NEEDS_COMPILER, path);
	if (strcmp(suffix_of(path), ".h") != 0)
		return "an import inside a block takes only a header or a C file";
	if (!p->reader->input->read_include(p->arena, path))
		return arena_printf(p->arena, "cannot import '%s': %s", path, strerror(errno));
	return NULL;
}

void bt_parse_import(struct bt_parser *p, struct loc start)
{
	const char *importer = start.source->name;
	const char *name = bt_parse_import_path(p)->text;

	if (p->has_failed)
		return;

	const struct loc at = bt_span(p, start);
	const char *path = path_beside(p, importer, name);
	const bool is_folder = !p->reader->input->read_include(p->arena, path) && errno == EISDIR;
	const char *parent = arena_printf(p->arena, "%.*s.", (int)(basename(path) - path), path);

	bt_expect(p, ";");
	is_new(p, importer);
	if (is_standard(name) && stat(path, &(struct stat){ 0 }) != 0)
		return;
	if (!is_protected(p, at, is_folder ? path : parent) || !bt_enter(p))
		return;
	if (is_folder)
		import_folder(p, at, path);
	else
		import_file(p, at, path);
	p->depth--;
}
