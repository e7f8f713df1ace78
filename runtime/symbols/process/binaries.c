#include "runtime/symbols/process/binaries.h"

#include <fcntl.h>
#include <string.h>

#include "lang/base/bits.h"
#include "runtime/base/message.h"
#include "runtime/symbols/elf/debug_file.h"
#include "runtime/symbols/elf/debug_info.h"
#include "runtime/symbols/elf/debuginfod.h"
#include "runtime/symbols/elf/demangle.h"
#include "runtime/symbols/elf/eh_frame.h"
#include "runtime/symbols/elf/globals.h"
#include "runtime/symbols/elf/go.h"
#include "runtime/symbols/elf/plt.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/process/mounts.h"
#include "runtime/symbols/process/proc.h"
#include "runtime/symbols/process/vdso.h"

/* Limits on copying files to memory. A small file is copied at once: its process may exit soon. */
enum { COPY_AT_ONCE_BYTES = 4 << 20, COPY_BYTES_MAX = 64 << 20, ALL_COPIES_BYTES_MAX = 256 << 20 };

struct binary_contents {
	struct elf_global_list variables; /* read when first needed */
	bool has_variables;
	struct arena arena;
	const char *image;
	struct elf_file *elf; /* NULL if the file is not ELF, or was overwritten */
	struct function_list stubs;
	struct line_index *lines;
	struct inline_index *inlines;
	struct dict inlined_calls; /* a cache of binary_inlined(), by offset */
};

static int compare_binaries(const void *left, const void *right)
{
	const struct binary *a = left;
	const struct binary *b = right;
	const int order = memcmp(&a->version, &b->version, sizeof(a->version));

	return order ? order : strcmp(a->name, b->name);
}

static struct binary *share(struct binaries *binaries, struct file_version version,
			    const char *path)
{
	const struct binary key = { .version = version, .name = basename(path) };
	struct binary *binary = tree_find(&binaries->tree, &key, compare_binaries);

	if (!binary) {
		const size_t size = strlen(path) + 1;

		binary = heap_alloc(sizeof(*binary) + size);
		memcpy(binary->path, path, size);
		binary->version = version;
		binary->name = basename(binary->path);
		binary->owner = binaries;
		tree_put(&binaries->tree, binary, compare_binaries);
	}
	binary->references++;
	return binary;
}

static void close_file(struct binary *binary)
{
	binary->owner->open_count -= binary->file.is_open;
	binary->owner->target_count -= binary->is_of_target;
	binary->owner->copied_bytes -= binary->copied_bytes;
	binary->copied_bytes = 0;
	binary->blocks_unmount = false;
	parked_file_close(&binary->parked);
	parked_file_close(&binary->parked_debug);
	held_file_close(&binary->file);
}

/*
 * A twalk_r() callback that picks a file to close: the least referenced of those that are not
 * parsed and not mapped by a target.
 */
static void consider_victim(const void *node, VISIT visit, void *context)
{
	struct binary *binary = *(struct binary *const *)node;
	struct binary **victim = context;

	(void)visit;
	if (binary->file.is_open && !binary->is_of_target && !binary->contents &&
	    !binary_is_vdso(binary) && (!*victim || binary->references < (*victim)->references))
		*victim = binary;
}

static bool may_open(struct binaries *binaries, bool is_for_target)
{
	struct binary *victim = NULL;

	if (binaries->open_count < binaries->most_open)
		return true;
	if (!binaries->has_run_out)
		report_warning("more than %zu programs and libraries are in use, so some will have "
			       "no symbols; raise the limit on open files",
			       binaries->most_open);
	binaries->has_run_out = true;
	if (is_for_target)
		twalk_r(binaries->tree, consider_victim, &victim);
	if (victim)
		close_file(victim);
	return victim != NULL;
}

static struct binary *get_vdso(struct binaries *binaries, const struct mapping *mapping,
			       int32_t pid)
{
	struct binary *binary =
		share(binaries, (struct file_version){ .device = vdso_kind(mapping) }, VDSO_NAME);

	if (!binary->file.is_open)
		binaries->open_count += vdso_copy(&binary->file, mapping, pid);
	return binary;
}

static uint64_t room_for_copy(const struct binary *binary)
{
	return min_u64(COPY_BYTES_MAX, ALL_COPIES_BYTES_MAX - binary->owner->copied_bytes);
}

static void count_copy(struct binary *binary, uint64_t size)
{
	binary->copied_bytes += size;
	binary->owner->copied_bytes += size;
}

static bool copy_to_memory(struct binary *binary, struct held_file *file)
{
	const uint64_t size = file->version.size;

	if (size > room_for_copy(binary) || !held_file_detach(file))
		return false;
	count_copy(binary, size);
	return true;
}

bool binary_allow_unmount(struct binary *binary)
{
	if (binary->blocks_unmount && !binary->parked.path)
		binary->blocks_unmount = !copy_to_memory(binary, &binary->file);
	return !binary->blocks_unmount && !binary->debug_blocks_unmount;
}

void binary_set_idle(struct binary *binary)
{
	binary->is_idle = binary->owner->needs_parking = true;
}

void binary_unpark(struct binary *binary)
{
	if (binary->has_tried_unparking ||
	    (!binary->parked.is_parked && !binary->parked_debug.is_parked))
		return;
	binary->has_tried_unparking = binary->owner->needs_parking = true;
	file_unpark(&binary->parked, &binary->file, binary->parked.path);
	if (binary->debug_blocks_unmount)
		file_unpark(&binary->parked_debug, &binary->contents->elf->debug_source,
			    binary->parked_debug.path);
}

static void park_if_idle(void *context, struct binary *binary)
{
	(void)context;
	binary->has_tried_unparking = false;
	if (binary->is_idle && binary->blocks_unmount)
		count_copy(binary,
			   file_park(&binary->parked, &binary->file, room_for_copy(binary)));
	if (binary->is_idle && binary->debug_blocks_unmount)
		count_copy(binary,
			   file_park(&binary->parked_debug, &binary->contents->elf->debug_source,
				     room_for_copy(binary)));
}

void binaries_park(struct binaries *binaries)
{
	if (binaries->needs_parking)
		binaries_visit(binaries, park_if_idle, NULL);
	binaries->needs_parking = false;
}

static void discard_contents(struct binary *binary)
{
	if (binary->contents)
		arena_free(&binary->contents->arena);
	free(binary->contents);
	binary->contents = NULL;
}

static void note_opened(struct binary *binary, const struct mapping *mapping)
{
	/* Discard the empty contents cached while the file could not be opened. */
	discard_contents(binary);
	binary->owner->open_count++;
	binary->blocks_unmount = may_be_unmounted(binary->file.fd, binary->pid);
	/*
	 * Copy a small file at once if it was mapped during the trace. Only such mappings have a
	 * time.
	 */
	if (mapping->time && binary->version.size <= COPY_AT_ONCE_BYTES)
		binary_allow_unmount(binary);
}

static void note_mapped_again(struct binary *binary, const char *path)
{
	binary->is_idle = false;
	if (!binary->parked.is_parked || !file_unpark(&binary->parked, &binary->file, path))
		return;
	if (binary->contents && !binary->contents->elf)
		discard_contents(binary);
}

/* Starts to download the debug file early, so that the user need not wait for it at the end. */
static void fetch_ahead(struct binary *binary)
{
	if (!debuginfod_is_enabled())
		return;

	struct arena scratch = { 0 };
	struct elf_file *file = elf_file_of_held(
		&scratch, &binary->file, proc_path(&scratch, binary->pid, "root"), binary->path);

	if (file && !elf_has_dwarf(file->elf) && !debug_file_find(file))
		download_ahead(build_id_of(file->elf));
	elf_file_close(file);
	arena_free(&scratch);
}

struct binary *binaries_get(struct binaries *binaries, const struct mapping *mapping,
			    const struct related_pids *pids, bool is_for_target)
{
	struct found_file found;

	if (strcmp(mapping->path, VDSO_NAME) == 0)
		return get_vdso(binaries, mapping, pids->pid);
	if (mapping->path[0] != '/')
		return NULL;
	if (!mapping_find(mapping, pids, &found))
		return share(
			binaries,
			(struct file_version){ .device = mapping->device, .inode = mapping->inode },
			mapping->path);

	struct binary *binary = share(binaries, file_version_of(&found.status), mapping->path);

	binary->pid = pids->pid;
	note_mapped_again(binary, found.path);
	/* Try twice: the process may have just exited, which invalidates a path through /proc. */
	for (int tries = 2; tries > 0 && !binary->file.is_open && may_open(binaries, is_for_target);
	     tries--)
		if (held_file_open(&binary->file, AT_FDCWD, found.path, &found.status))
			note_opened(binary, mapping);
		else if (!mapping_find(mapping, pids, &found) ||
			 found.status.st_ino != binary->version.inode)
			break;
	if (is_for_target && binary->file.is_open && !binary->is_of_target) {
		binary->is_of_target = true;
		binaries->target_count++;
		fetch_ahead(binary);
	}
	return binary;
}

struct visit {
	binary_visitor *call;
	void *context;
};

static void visit_node(const void *node, VISIT order, void *context)
{
	const struct visit *visit = context;

	if (order == postorder || order == leaf)
		visit->call(visit->context, *(struct binary *const *)node);
}

void binaries_visit(const struct binaries *binaries, binary_visitor *visit, void *context)
{
	twalk_r(binaries->tree, visit_node, &(struct visit){ visit, context });
}

void binary_retain(struct binary *binary)
{
	if (binary)
		binary->references++;
}

void binary_release(struct binary *binary)
{
	if (!binary || --binary->references > 0)
		return;
	tdelete(binary, &binary->owner->tree, compare_binaries);
	if (binary->contents) {
		elf_file_close(binary->contents->elf);
		arena_free(&binary->contents->arena);
		free(binary->contents);
	}
	close_file(binary);
	free(binary);
}

bool binary_is_vdso(const struct binary *binary)
{
	return binary && strcmp(binary->path, VDSO_NAME) == 0;
}

static void report_gone(struct binary *binary, const char *what)
{
	report_drops(CAUSE_STACK_UNREADABLE, !binary->has_reported_loss,
		     "%s was too large to keep, and is gone, so its %s are unknown", binary->path,
		     what);
	binary->has_reported_loss = true;
}

static void read_symbols(struct binary *binary)
{
	struct binary_contents *contents = binary->contents;
	const char *root = binary->pid ? proc_path(&contents->arena, binary->pid, "root") : "";

	if (binary->parked.is_parked && !binary->parked.has_symbols)
		report_gone(binary, "symbols");
	contents->elf = elf_file_of_held(&contents->arena, &binary->file, root, binary->path);
	if (!contents->elf)
		return;
	contents->elf->is_for_names = true;
	elf_file_functions(contents->elf);
	binary->debug_blocks_unmount =
		contents->elf->debug &&
		may_be_unmounted(contents->elf->debug_source.fd, binary->pid) &&
		!copy_to_memory(binary, &contents->elf->debug_source);
	if (binary->debug_blocks_unmount && proc_has_ended(proc_live_thread(binary->pid)))
		binary_set_idle(binary);
	plt_list_stubs(contents->elf, &contents->stubs);
	function_list_sort(&contents->stubs);
}

static void take_download(struct binary_contents *contents)
{
	if (!contents->elf || !elf_file_take_download(contents->elf))
		return;
	elf_file_functions(contents->elf);
	contents->lines = NULL;
	contents->inlines = NULL;
}

static struct binary_contents *need_contents(struct binary *binary)
{
	binary_unpark(binary);
	if (binary->contents) {
		take_download(binary->contents);
		return binary->contents;
	}
	binary->contents = heap_alloc(sizeof(*binary->contents));
	binary->contents->image = string_pool_add(binary->owner->strings, binary->name);
	read_symbols(binary);
	return binary->contents;
}

bool binary_is_elf(struct binary *binary)
{
	return binary && need_contents(binary)->elf;
}

struct build_id binary_build_id(struct binary *binary)
{
	return binary_is_elf(binary) ? build_id_of(binary->contents->elf->elf)
				     : (struct build_id){ 0 };
}

static const char *show_name(const struct binaries *binaries, const char *symbol,
			     const char *suffix)
{
	struct arena scratch = { 0 };
	const char *name = string_pool_add(
		binaries->strings,
		arena_printf(&scratch, "%s%s",
			     binaries->keeps_mangled_names ? symbol : demangle(&scratch, symbol),
			     suffix));

	arena_free(&scratch);
	return name;
}

struct symbol binary_symbol(struct binary *binary, uint64_t offset, uint64_t address)
{
	struct binary_contents *contents = need_contents(binary);
	struct symbol symbol = { .image = contents->image, .offset = offset, .linked = address };

	if (!contents->elf)
		return symbol;

	const bool is_loaded = elf_file_address(contents->elf, offset, &symbol.linked);
	struct elf_function *own = function_list_find(&contents->elf->functions, offset);
	struct elf_function *function = own ? own : function_list_find(&contents->stubs, offset);

	if (!function) {
		const struct frame_entry *entry =
			is_loaded ? eh_frame_find(contents->elf, symbol.linked) : NULL;

		symbol.unnamed_start = entry ? entry->start : 0;
		return symbol;
	}
	if (!function->shown)
		function->shown = show_name(binary->owner, function->name, own ? "" : "@plt");
	symbol.name = function->shown;
	symbol.offset -= function->offset;
	return symbol;
}

const char *binary_variable(struct binary *binary, uint64_t origin, uint64_t code_offset,
			    uint64_t address)
{
	if (!binary_is_elf(binary) || !held_file_is_intact(&binary->file))
		return NULL;

	struct binary_contents *contents = binary->contents;
	const GElf_Phdr *code = NULL;

	vec_each(segment, &contents->elf->code_segments)
		if (segment->p_offset <= code_offset)
			code = segment;
	if (!code)
		return NULL;
	if (!contents->has_variables)
		contents->variables = elf_globals_listed(contents->elf);
	contents->has_variables = true;

	const uint64_t linked = address - origin - code->p_offset + code->p_vaddr;

	vec_each(variable, &contents->variables)
		if (variable->storage == ELF_STATIC && linked - variable->value < variable->size)
			return show_name(binary->owner, variable->full_name, "");
	return NULL;
}

static const struct line_index *need_lines(struct binary *binary)
{
	struct binary_contents *contents = binary->contents;

	if (contents->lines)
		return contents->lines;

	const bool is_gone = elf_has_dwarf(contents->elf->elf) ? binary->parked.is_parked
							       : binary->parked_debug.is_parked;
	const bool is_readable = !is_gone && held_file_is_intact(&binary->file);

	if (is_gone)
		report_gone(binary, "source lines");
	contents->lines = line_index_new(&contents->arena,
					 is_readable ? elf_file_dwarf(contents->elf) : NULL);
	return contents->lines;
}

static struct source_line keep_line(struct string_pool *strings, struct source_line line)
{
	if (line.file)
		line.file = string_pool_add(strings, line.file);
	return line;
}

struct source_line binary_line(struct binary *binary, uint64_t offset)
{
	struct binary_contents *contents = need_contents(binary);
	struct source_line line;
	uint64_t address;

	if (!contents->elf || !elf_file_address(contents->elf, offset, &address))
		return (struct source_line){ 0 };
	if (!go_find_line(contents->elf, address, &line))
		line = line_index_find(need_lines(binary), address);
	return keep_line(binary->owner->strings, line);
}

static struct inlined_calls keep_calls(struct string_pool *strings, struct inlined_calls calls)
{
	vec_each(call, &calls) {
		call->name = string_pool_add(strings, call->name);
		call->line = keep_line(strings, call->line);
	}
	vec_move(strings->arena, &calls);
	calls.outer_line = keep_line(strings, calls.outer_line);
	return calls;
}

static struct inlined_calls find_inlined(struct binary *binary, struct arena *arena,
					 uint64_t address)
{
	struct binary_contents *contents = binary->contents;
	struct inlined_calls calls;

	if (go_find_inlined(contents->elf, arena, address, &calls))
		return calls;
	if (!contents->inlines)
		contents->inlines = inline_index_new(contents->elf, need_lines(binary));
	return inline_index_find(contents->inlines, arena, address);
}

struct inlined_calls binary_inlined(struct binary *binary, uint64_t offset)
{
	struct binary_contents *contents = need_contents(binary);
	struct arena scratch = { 0 };
	uint64_t address;

	if (!contents->elf || !elf_file_address(contents->elf, offset, &address))
		return (struct inlined_calls){ 0 };

	const struct inlined_calls *known = dict_get_number(&contents->inlined_calls, offset);

	if (known)
		return *known;

	const struct inlined_calls calls =
		keep_calls(binary->owner->strings, find_inlined(binary, &scratch, address));

	/* Do not cache an empty result: finding it again is just as fast. */
	if (calls.count)
		dict_put_number(&contents->arena, &contents->inlined_calls, offset,
				arena_copy(&contents->arena, &calls, sizeof(calls)));
	arena_free(&scratch);
	return calls;
}
