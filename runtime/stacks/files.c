/* Reads files' unwind rules, and publishes them: puts them in the BPF map that the walker reads. */
#include <gnu/libc-version.h>
#include <link.h>
#include <linux/bpf.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/kernel/map.h"
#include "runtime/process/ids.h"
#include "runtime/stacks/private.h"
#include "runtime/symbols/elf/libraries.h"

bool publish_page(struct stacks *stacks, uint64_t key, const void *bytes, size_t size)
{
	uint8_t page[UNWIND_PAGE_BYTES] = { 0 };

	/* Never replace a page (BPF_NOEXIST): a BPF program may be reading it. */
	memcpy(page, bytes, size);
	return map_update(stacks->pages_fd, &key, page, BPF_NOEXIST) == 0;
}

/* Puts the unwind rows in the BPF map as a search tree of pages, leaves first. */
static bool publish_rows(struct stacks *stacks, struct arena *arena, struct unwind_rows rows,
			 struct file_note *note)
{
	uint32_t pages = 0;

	while (rows.count > (note->levels ? 1 : 0)) {
		struct unwind_rows above = { 0 };

		for (size_t first = 0; first < rows.count; first += PAGE_ROWS) {
			struct row_page page;

			memset(&page, UINT8_MAX, sizeof(page));
			for (size_t i = 0; i < min_u64(PAGE_ROWS, rows.count - first); i++) {
				page.starts[i] = rows.items[first + i].start;
				page.values[i] = rows.items[first + i].rule;
			}
			note->root = pages++;
			if (!publish_page(stacks, (uint64_t)note->number << 32 | note->root, &page,
					  sizeof(page)))
				return false;
			vec_push(arena, &above, { page.starts[0], note->root });
		}
		rows = above;
		note->levels++;
	}
	return true;
}

/* Records the span of the executable segments, to match the kernel's start_code and end_code. */
static void describe_code(const struct elf_file *elf, struct file_note *note)
{
	const GElf_Phdr *first = elf->code_segments.items;

	vec_each(segment, &elf->code_segments) {
		note->code_offset = first->p_offset;
		note->code_size = segment->p_vaddr + segment->p_filesz - first->p_vaddr;
		if (segment->p_vaddr - segment->p_offset != first->p_vaddr - first->p_offset) {
			note->code_size = 0;
			return;
		}
	}
}

/*
 * Numbers a file and puts its unwind rows in the BPF map. If that is full, stacks through the file
 * are unwound in user space, which is only slower.
 */
static struct known_file *add_file(struct stacks *stacks, struct file_version version,
				   struct elf_file *elf, struct unwind_rows rows)
{
	struct known_file *file = ARENA_NEW(&stacks->arena, struct known_file, .version = version);
	struct arena scratch = { 0 };

	file->rows = rows;
	vec_move(&stacks->arena, &file->rows);
	if (elf)
		describe_code(elf, &file->note);
	for (uint32_t i = 0; elf && i < LANGUAGES && !file->note.language; i++)
		if (languages[i]->describe && languages[i]->describe(stacks, elf, &file->note))
			file->note.language = i;
	if (stacks->numbered.count + 1 < FILES_MAX) {
		vec_push(&stacks->arena, &stacks->numbered, file);
		file->note.number = (uint32_t)stacks->numbered.count;
		if (!publish_rows(stacks, &scratch, rows, &file->note))
			file->note.number = 0;
	}
	arena_free(&scratch);
	return file;
}

static void publish_note(struct stacks *stacks, struct known_file *file, struct file_key key)
{
	file->note.key = key;
	if (file->note.number)
		publish_page(stacks, key_of_note(&key), &file->note, sizeof(file->note));
}

static struct known_file *find_file(const struct stacks *stacks, struct file_version version)
{
	const struct interned *known = interner_find(&stacks->files, &version, sizeof(version));

	return known ? known->value : NULL;
}

static struct known_file *know_file(struct stacks *stacks, struct file_version version,
				    struct elf_file *elf, struct file_key key)
{
	struct known_file *file =
		add_file(stacks, version, elf,
			 elf ? rows_of_file(&stacks->book, elf) : (struct unwind_rows){ 0 });

	intern(&stacks->files, &version, sizeof(version))->value = file;
	publish_note(stacks, file, key);
	return file;
}

static struct file_key key_of(const struct stat *status)
{
	return (struct file_key){ .inode = (uint32_t)status->st_ino,
				  .size = (uint64_t)status->st_size,
				  .modified = file_time(status->st_mtim),
				  .changed = file_time(status->st_ctim) };
}

struct known_file *know_binary(struct stacks *stacks, struct binary *binary)
{
	struct known_file *file = binary ? find_file(stacks, binary->version) : NULL;
	struct arena arena = { 0 };
	struct stat status;

	if (file || !binary || !binary->file.is_open)
		return file;
	binary_unpark(binary);
	if (fstat(binary->file.fd, &status) != 0)
		return NULL;

	struct elf_file *elf = elf_file_of_held(&arena, &binary->file, "", binary->path);

	file = know_file(stacks, binary->version, elf,
			 elf && binary_is_vdso(binary)
				 ? (struct file_key){ .inode = elf_file_word(elf) }
				 : key_of(&status));
	elf_file_close(elf);
	arena_free(&arena);
	return file;
}

struct search {
	const struct file_key *key;
	struct binary *found;
};

static void match_key(void *context, struct binary *binary)
{
	struct search *search = context;

	if ((uint32_t)binary->version.inode == search->key->inode &&
	    binary->version.size == search->key->size &&
	    binary->version.modified == search->key->modified)
		search->found = binary;
}

struct known_file *know_missed_file(struct stacks *stacks, const struct stack_record *record)
{
	const struct walk_state *state = &record->state;
	const struct region region = symbolizer_region(stacks->symbolizer, record->header.space,
						       state->registers[REGISTER_PC] - 1);
	struct search search = { .key = &state->key };

	/* Several files may have been at this address in turn; the key identifies the right one. */
	if (binary_is_vdso(region.binary) && !state->key.size)
		search.found = region.binary;
	else if (region.binary)
		match_key(&search, region.binary);
	if (!search.found && region.binary &&
	    (uint32_t)region.binary->version.inode == state->key.inode)
		symbolizer_reread(stacks->symbolizer, record->header.space.pid);
	if (!search.found)
		symbolizer_visit_files(stacks->symbolizer, match_key, &search);

	struct known_file *file = know_binary(stacks, search.found);
	const uint64_t key = key_of_note(&state->key);
	uint8_t page[UNWIND_PAGE_BYTES];

	if (map_lookup(stacks->pages_fd, &key, page) == 0)
		return file;
	if (file) {
		publish_note(stacks, file, state->key);
	} else if (record->header.space.pid < 0 || thread_exists(record->header.space.pid)) {
		/* The file cannot be opened. Give BPF a dummy rule, so that it stops asking. */
		struct unwind_row row = { 0, fixed_rule(RULE_UNKNOWN, state->word) };

		publish_note(stacks,
			     add_file(stacks, (struct file_version){ 0 }, NULL,
				      (struct unwind_rows){ &row, 1, 1 }),
			     state->key);
	}
	return file;
}

static void preload(void *context, struct binary *binary)
{
	know_binary(context, binary);
}

static void preload_if_interpreter(void *context, struct binary *binary)
{
	for (size_t i = 0; i < LANGUAGES; i++)
		if (languages[i]->may_run_in && languages[i]->may_run_in(binary->name))
			know_binary(context, binary);
}

void preload_new_files(struct stacks *stacks)
{
	const size_t open_files = symbolizer_open_files(stacks->symbolizer);

	if (stacks->pages_fd < 0)
		return;
	vec_each(process, &stacks->preloaded)
		symbolizer_visit_process(stacks->symbolizer, process->pid, process->tag, preload,
					 stacks);
	if (open_files != stacks->open_files)
		symbolizer_visit_files(stacks->symbolizer, preload_if_interpreter, stacks);
	stacks->open_files = open_files;
}

/* Reads the unwind rules of a program and its libraries, and returns those files. */
static struct file_list preload_path(struct stacks *stacks, struct elf_files *files,
				     const char *path)
{
	struct elf_file *program = path ? elf_files_open_path(files, path) : NULL;
	const struct file_list all =
		program ? libraries_of(files, program) : (struct file_list){ 0 };
	struct stat status;

	vec_each(elf, &all)
		if (stat((*elf)->handle, &status) == 0 &&
		    !find_file(stacks, file_version_of(&status)))
			know_file(stacks, file_version_of(&status), *elf, key_of(&status));
	return all;
}

static void preload_command(struct stacks *stacks, const char *command)
{
	struct arena arena = { 0 };
	struct elf_files files = { .arena = &arena };
	const struct file_list all = preload_path(stacks, &files, command);

	vec_each(elf, &all)
		for (size_t i = 0; i < LANGUAGES; i++)
			if (languages[i]->will_load)
				preload_path(stacks, &files, languages[i]->will_load(&arena, *elf));
	elf_files_close(&files);
	arena_free(&arena);
}

/* Nearly every process uses the same C library, dynamic linker and vDSO as vtrace. */
static void preload_common_files(struct stacks *stacks)
{
	const uint64_t addresses[] = { (uintptr_t)gnu_get_libc_version, _r_debug.r_brk,
				       getauxval(AT_SYSINFO_EHDR) };

	for (size_t i = 0; i < COUNT_OF(addresses); i++)
		know_binary(stacks,
			    symbolizer_region(stacks->symbolizer,
					      (struct address_space){ .pid = own_ids().pid },
					      addresses[i])
				    .binary);
}

void stacks_expect(struct stacks *stacks, int32_t pid, const char *command)
{
	if (stacks->pages_fd < 0)
		return;
	if (!stacks->files.count)
		preload_common_files(stacks);
	vec_each(process, &stacks->preloaded)
		if (process->pid == pid)
			return;
	if (command)
		preload_command(stacks, command);
	/*
	 * Until its exec, a command has only vtrace's files. Record the tag of its present address
	 * space, so that it is skipped until the tag changes.
	 */
	if (pid)
		vec_push(&stacks->arena, &stacks->preloaded,
			 { pid, command ? symbolizer_tag(stacks->symbolizer, pid) : 0 });
	preload_new_files(stacks);
	for (size_t i = 0; pid && !command && i < LANGUAGES; i++)
		if (languages[i]->expect)
			languages[i]->expect(
				stacks, (struct address_space){
						pid, symbolizer_tag(stacks->symbolizer, pid) });
}
