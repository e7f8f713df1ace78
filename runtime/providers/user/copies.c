/*
 * A program that copies its own code, as for huge pages, copies our breakpoints too. The kernel
 * recognises only breakpoints in files, and raises SIGTRAP at any other. So a thread waits just
 * before its copy becomes executable, while we restore the original bytes in the copy.
 */
#include "runtime/providers/user/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/message.h"
#include "runtime/process/debugger.h"
#include "runtime/symbols/process/remapped.h"
#include "runtime/symbols/sorted.h"

enum {
	/* A copy at another address is recognised by this many bytes at its start. */
	SAMPLE_BYTES = 4096,
};

void copies_note_mapping(struct uft_state *state, int32_t pid, struct elf_file *file,
			 const struct mapping *mapping)
{
	const struct mapped_text text = { .file = file,
					  .pid = pid,
					  .inode = mapping->inode,
					  .start = mapping->start,
					  .end = mapping->end,
					  .origin = mapping->start - mapping->offset };

	vec_each(it, &state->texts)
		if (it->pid == pid && it->file == file && it->origin == text.origin &&
		    it->start <= text.start && text.end <= it->end)
			return;
	vec_push(file->arena, &state->texts, text);
}

void copies_forget_process(struct uft_state *state, int32_t pid)
{
	size_t kept = 0;

	vec_each(it, &state->texts)
		if (it->pid != pid)
			state->texts.items[kept++] = *it;
	state->texts.count = kept;
}

/* If there are too many probed ranges, the last covers the rest, which only causes extra waits. */
void copies_publish(struct uft_state *state)
{
	struct address_range ranges[PROBED_RANGES] = { 0 };
	struct address_range *last = &ranges[PROBED_RANGES - 1];
	size_t count = 0;

	vec_each(it, &state->texts) {
		if (!user_file(state, it->file)->breakpoints.count)
			continue;
		if (count < PROBED_RANGES)
			ranges[count++] = (struct address_range){ it->start, it->end };
		else
			*last = (struct address_range){ min_u64(last->start, it->start),
							max_u64(last->end, it->end) };
	}
	memcpy(state->host->mailbox->probed_text, ranges, sizeof(ranges));
}

static bool is_breakpoint(const uint8_t *code)
{
	return *code == *breakpoint_code.bytes &&
	       memcmp(code, breakpoint_code.bytes, breakpoint_code.size) == 0;
}

bool copy_is_same_code(const uint8_t *copied, const uint8_t *stored, size_t size)
{
	const size_t unit = breakpoint_code.size;
	size_t breakpoints = 0;
	size_t others = 0;

	for (size_t i = 0; i + unit <= size; i += unit) {
		const bool differs = memcmp(copied + i, stored + i, unit) != 0;

		if (differs && !is_breakpoint(copied + i))
			return false;
		breakpoints += differs;
		others += !is_breakpoint(copied + i);
	}
	return others >= breakpoints;
}

/* Removes a copy's breakpoint at a file offset. 1 if the copy has that code, else 0 or -errno. */
static int restore_instruction(const struct copy *copy, int file_fd, uint64_t first,
			       uint64_t offset)
{
	const uint64_t at = offset - first;
	const uint64_t before = min_u64(min_u64(at, offset), CONTEXT_BYTES);
	uint8_t copied[2 * CONTEXT_BYTES];
	uint8_t stored[2 * CONTEXT_BYTES];
	const ssize_t size =
		pread(file_fd, stored, before + min_u64(copy->size - at, CONTEXT_BYTES),
		      (off_t)(offset - before));

	if (size < (ssize_t)(before + breakpoint_code.size) ||
	    pread(copy->memory_fd, copied, (size_t)size, (off_t)(copy->position + at - before)) !=
		    size ||
	    !copy_is_same_code(copied, stored, (size_t)size))
		return 0;
	if (memcmp(&copied[before], &stored[before], breakpoint_code.size) != 0 &&
	    pwrite(copy->memory_fd, &stored[before], breakpoint_code.size,
		   (off_t)(copy->position + at)) != breakpoint_code.size)
		return -errno;
	return 1;
}

/* The removal of one file's breakpoints from a copy. */
struct restoration {
	const struct copy *copy;
	const struct user_file *own;
	int file_fd;
	uint64_t first;
	bool has_probes;
	int error;
};

static void restore_instructions(void *context)
{
	struct restoration *job = context;

	job->error = 0;
	vec_each(offset, &job->own->breakpoints) {
		const int result =
			*offset - job->first < job->copy->size
				? restore_instruction(job->copy, job->file_fd, job->first, *offset)
				: 0;

		job->has_probes |= result != 0;
		if (result < 0)
			job->error = -result;
	}
}

void copy_restore(struct uft_state *state, const struct copy *copy, struct elf_file *file,
		  uint64_t first)
{
	struct user_file *own = user_file(state, file);
	const int fd = own->breakpoints.count ? open(file->handle, O_RDONLY | O_CLOEXEC) : -1;
	struct restoration job = { .copy = copy, .own = own, .file_fd = fd, .first = first };

	if (fd < 0)
		return;
	restore_instructions(&job);
	if (job.error == EIO && copy->thread)
		run_as_debugger(copy->thread, restore_instructions, &job);
	close(fd);
	if (job.error)
		report_drops(
			CAUSE_LATE_PROBES, 1,
			"process %d has copied code of %s, and its breakpoints cannot be taken "
			"out of the copy: %s",
			copy->pid, file->path, strerror(job.error));
	else if (job.has_probes && own->last_copier != copy->pid)
		report_drops(CAUSE_LATE_PROBES, 1,
			     "process %d has copied code of %s to other memory, where its probes "
			     "cannot fire",
			     copy->pid, file->path);
	if (job.has_probes)
		own->last_copier = copy->pid;
}

static bool restore_in_place(struct uft_state *state, const struct copy *copy,
			     const struct mapped_text *text)
{
	if (text->start >= copy->destination + copy->size || copy->destination >= text->end)
		return false;
	copy_restore(state, copy, text->file, copy->destination - text->origin);
	return true;
}

/* Returns the longest range of the sample without a breakpoint. */
static struct address_range plain_stretch(const uint8_t *sample)
{
	struct address_range best = { 0 };

	for (uint64_t start = 0, end = 0; end <= SAMPLE_BYTES; end += breakpoint_code.size) {
		if (end < SAMPLE_BYTES && !is_breakpoint(sample + end))
			continue;
		if (end - start > best.end - best.start)
			best = (struct address_range){ start, end };
		start = end + breakpoint_code.size;
	}
	return best;
}

static void search_segment(struct uft_state *state, const struct copy *copy, const uint8_t *sample,
			   struct elf_file *file, const GElf_Phdr *segment)
{
	const struct address_range key = plain_stretch(sample);
	const struct bytes data = elf_file_bytes(file, segment->p_vaddr);
	const uint8_t *code = data.start;

	for (size_t at = 0; key.end && at + SAMPLE_BYTES <= data.size; at++) {
		const uint8_t *found = memmem(code + at + key.start, data.size - at - key.start,
					      sample + key.start, key.end - key.start);

		if (!found)
			return;
		at = (size_t)(found - code) - key.start;
		if (at + SAMPLE_BYTES <= data.size &&
		    copy_is_same_code(sample, code + at, SAMPLE_BYTES))
			copy_restore(state, copy, file, segment->p_offset + at);
	}
}

/* Handles a copy that will run at another address, as V8 makes of its built-in functions. */
static void restore_elsewhere(struct uft_state *state, const struct copy *copy,
			      struct elf_file *file)
{
	uint8_t sample[SAMPLE_BYTES];

	if (!user_file(state, file)->breakpoints.count ||
	    pread(copy->memory_fd, sample, sizeof(sample), (off_t)copy->position) !=
		    sizeof(sample) ||
	    memcmp(sample, sample + 1, sizeof(sample) - 1) == 0)
		return;
	vec_each(segment, &file->code_segments)
		search_segment(state, copy, sample, file, segment);
}

static void add_segments(struct arena *scratch, struct elf_file *file, uint64_t bias,
			 struct mapped_texts *texts)
{
	vec_each(it, &file->code_segments)
		vec_push(scratch, texts,
			 { .file = file,
			   .start = bias + it->p_vaddr,
			   .end = bias + it->p_vaddr + it->p_filesz,
			   .origin = bias + it->p_vaddr - it->p_offset });
}

/* Adds the executable's code ranges, found from its entry point, so even if they are unmapped. */
static void add_program(struct uft_state *state, struct arena *scratch, int32_t thread,
			struct mapped_texts *texts)
{
	struct elf_file *file = user_open_program(state, 0, proc_path(scratch, thread, "exe"));

	if (file)
		add_segments(scratch, file,
			     remapped_entry_point(scratch, thread, elf_file_word(file)) -
				     file->header.e_entry,
			     texts);
}

/*
 * Adds a library's code ranges, found from any mapping of it. Even its ELF header may have been
 * replaced, since that can share a page with code. Two segments can share a page too, and then both
 * are tried.
 */
static void add_library(struct arena *scratch, struct elf_file *file,
			const struct mapping_list *mappings, struct mapped_texts *texts)
{
	struct dict biases = { 0 };

	vec_each(mapping, mappings) {
		if (mapping->inode != file->inode)
			continue;
		vec_each(segment, &file->segments) {
			uint64_t bias = 0;

			if (!mapping_bias(mapping, segment, &bias) ||
			    dict_get_number(&biases, bias))
				continue;
			dict_put_number(scratch, &biases, bias, file);
			add_segments(scratch, file, bias, texts);
		}
	}
}

static void add_libraries(struct uft_state *state, struct arena *scratch,
			  const struct mapping_list *mappings, const struct elf_file *program,
			  struct mapped_texts *texts)
{
	vec_each(entry, &state->user_files.entries) {
		const struct user_file *own = entry->value;
		struct elf_file *file = own->text.file;

		if (own->breakpoints.count && file != program && !file->is_outdated)
			add_library(scratch, file, mappings, texts);
	}
}

static bool has_inode(const struct mapping_list *mappings, uint64_t inode)
{
	vec_each(mapping, mappings)
		if (mapping->inode == inode)
			return true;
	return false;
}

/* Lists the process's code ranges, except those of unloaded libraries, which a JIT may reuse. */
static struct mapped_texts texts_of(struct uft_state *state, struct arena *scratch,
				    const struct user_request *request,
				    const struct mapping_list *mappings)
{
	struct mapped_texts texts = { 0 };
	size_t kept = 0;

	add_program(state, scratch, (int32_t)request->tid, &texts);

	const struct elf_file *program = texts.count ? texts.items[0].file : NULL;

	vec_each(it, &state->texts) {
		const bool is_own = it->pid == (int32_t)request->pid;

		if (is_own && !has_inode(mappings, it->inode))
			continue;
		if (is_own && it->file != program)
			vec_push(scratch, &texts, *it);
		state->texts.items[kept++] = *it;
	}
	state->texts.count = kept;
	if (!user_watch_of(state, (int32_t)request->pid))
		add_libraries(state, scratch, mappings, program, &texts);
	return texts;
}

static void clean(struct uft_state *state, const struct copy *copy,
		  const struct mapped_texts *texts)
{
	bool is_in_place = false;

	vec_each(text, texts)
		is_in_place |= restore_in_place(state, copy, text);
	if (!is_in_place && copy->size >= DISTANT_COPY_MIN)
		vec_each(text, texts)
			restore_elsewhere(state, copy, text->file);
}

/* Removes breakpoints from code copied to anonymous memory. The kernel handles file mappings. */
static void clean_memory(struct uft_state *state, struct arena *scratch,
			 const struct user_request *request, const struct mapping_list *mappings,
			 const struct mapped_texts *texts)
{
	const int32_t thread = (int32_t)request->tid;
	const int fd = open(proc_path(scratch, thread, "mem"), O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return;
	vec_each(mapping, mappings) {
		const uint64_t start = max_u64(mapping->start, request->source);
		const uint64_t end = min_u64(mapping->end, request->source + request->length);

		if (start < end && mapping_is_memory(mapping, thread))
			clean(state,
			      &(struct copy){ (int32_t)request->pid, fd, start,
					      start - request->source + request->address,
					      end - start, thread },
			      texts);
	}
	close(fd);
}

/*
 * Whether a file is deleted or on hugetlbfs. Any other file may outlive the run, so we never write
 * to it.
 */
static bool is_scratch_file(const char *path, struct stat *status)
{
	struct statfs system;

	return stat(path, status) == 0 && S_ISREG(status->st_mode) && statfs(path, &system) == 0 &&
	       (!status->st_nlink || system.f_type == HUGETLBFS_MAGIC);
}

/* Removes breakpoints from code copied to a file, through a mapping: hugetlbfs has no write(). */
static void clean_file(struct uft_state *state, struct arena *scratch,
		       const struct user_request *request, const struct mapped_texts *texts)
{
	const char *path =
		arena_printf(scratch, "/proc/%d/fd/%d", (int)request->tid, (int)request->fd);
	struct stat status;

	if (!is_scratch_file(path, &status))
		return;
	vec_each(text, texts)
		if (text->file->inode == status.st_ino)
			return;

	const size_t block = (size_t)status.st_blksize;
	const size_t size = (request->length + block - 1) / block * block;
	const int fd = open(path, O_RDWR | O_CLOEXEC);
	void *view = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd,
			  (off_t)request->source);
	/* Access the mapping through /proc, so that a missing page gives an error, not SIGBUS. */
	const int memory_fd = open("/proc/self/mem", O_RDWR | O_CLOEXEC);

	if (view != MAP_FAILED) {
		clean(state,
		      &(struct copy){ (int32_t)request->pid, memory_fd, (uintptr_t)view,
				      request->address, .size = request->length },
		      texts);
		munmap(view, size);
	}
	if (memory_fd >= 0)
		close(memory_fd);
	if (fd >= 0)
		close(fd);
}

void copies_serve(struct uft_state *state, const struct user_request *request)
{
	struct arena scratch = { 0 };
	const struct mapping_list mappings =
		mappings_read(&scratch, (int32_t)request->pid, MAPPINGS_ALL);

	if (!mappings.error) {
		const struct mapped_texts texts = texts_of(state, &scratch, request, &mappings);
		const struct mapping *replaced = sorted_holder(&mappings, request->address);
		const bool is_mmap = (request->cookie & REMAP_CALL_MASK) == REMAP_BY_MMAP;

		if (is_mmap)
			clean_file(state, &scratch, request, &texts);
		else
			clean_memory(state, &scratch, request, &mappings, &texts);
		if (request->cookie & REMAP_STAYS_WRITABLE &&
		    (is_mmap || (replaced && mapping_is_memory(replaced, (int32_t)request->tid))))
			saved_code_clean(state, &scratch, request, &texts);
	}
	arena_free(&scratch);
}
