/*
 * Handles code that is replaced by writable, executable memory. The process fills that memory with
 * no further system call to wait at. But it must have saved the original code somewhere first, so
 * the breakpoints are removed from that saved copy.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/providers/user/copies.h"
#include "runtime/symbols/process/remapped.h"

/* The saved code is recognised by any of its first few breakpoints. */
enum { SAMPLES_MAX = 8 };

/* A breakpoint, and the file's bytes around it. */
struct code_sample {
	uint64_t offset;
	size_t before, size;
	uint8_t bytes[2 * CONTEXT_BYTES];
};

/* A search for the saved copy of the file's bytes from offset `first`. */
struct source_search {
	struct uft_state *state;
	struct elf_file *file;
	struct copy copy;
	uint64_t first;
	struct code_sample samples[SAMPLES_MAX];
	size_t count;
};

static void choose_samples(struct source_search *search)
{
	const int fd = open(search->file->handle, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	vec_each(offset, &user_file(search->state, search->file)->breakpoints) {
		const uint64_t at = *offset - search->first;

		if (at >= search->copy.size || search->count == SAMPLES_MAX)
			continue;

		struct code_sample *it = &search->samples[search->count];

		it->offset = *offset;
		it->before = min_u64(min_u64(at, *offset), CONTEXT_BYTES);
		it->size = it->before + min_u64(search->copy.size - at, CONTEXT_BYTES);
		search->count += pread(fd, it->bytes, it->size, (off_t)(*offset - it->before)) ==
				 (ssize_t)it->size;
	}
	close(fd);
}

/* Whether the code around a breakpoint matches `bytes` at `at`, as far as the page reaches. */
static bool matches_sample(const struct code_sample *it, const uint8_t *bytes, size_t at,
			   size_t size)
{
	const size_t before = min_u64(it->before, at - at % breakpoint_code.size);

	return copy_is_same_code(bytes + at - before, it->bytes + it->before - before,
				 before + min_u64(it->size - it->before, size - at));
}

static void search_page(void *context, uint64_t address, const uint8_t *bytes, size_t size)
{
	struct source_search *search = context;

	for (const uint8_t *trap = bytes;
	     (trap = memmem(trap, size - (size_t)(trap - bytes), breakpoint_code.bytes,
			    breakpoint_code.size));
	     trap++) {
		const size_t at = (size_t)(trap - bytes);

		for (const struct code_sample *it = search->samples;
		     it < search->samples + search->count; it++) {
			const uint64_t position = address + at - (it->offset - search->first);

			if (position == search->copy.position ||
			    !matches_sample(it, bytes, at, size))
				continue;
			search->copy.position = position;
			copy_restore(search->state, &search->copy, search->file, search->first);
		}
	}
}

/* Whether a mapping may hold saved code. A file's data may: a static buffer can start in it. */
static bool may_hold_source(const struct mapping *mapping, int32_t thread,
			    const struct mapped_texts *texts)
{
	vec_each(text, texts)
		if (mapping->inode == text->file->inode &&
		    (mapping->end <= text->start || mapping->start >= text->end))
			return true;
	return mapping_is_memory(mapping, thread) || strcmp(mapping->path, "[stack]") == 0;
}

void saved_code_clean(struct uft_state *state, struct arena *scratch,
		      const struct user_request *request, const struct mapped_texts *texts)
{
	const int32_t thread = (int32_t)request->tid;
	const int fd = open(proc_path(scratch, thread, "mem"), O_RDWR | O_CLOEXEC);
	const struct mapping_list writable =
		mappings_read(scratch, (int32_t)request->pid, MAPPINGS_WRITABLE);

	if (fd < 0)
		return;
	vec_each(text, texts) {
		const uint64_t start = max_u64(text->start, request->address);
		const uint64_t end = min_u64(text->end, request->address + request->length);
		struct source_search search = {
			.state = state,
			.file = text->file,
			.copy = { (int32_t)request->pid, fd, 0, start, .size = end - start },
			.first = start - text->origin,
		};

		if (start < end)
			choose_samples(&search);
		vec_each(mapping, &writable)
			if (search.count && may_hold_source(mapping, thread, texts))
				resident_memory_visit(thread, fd, mapping, search_page, &search);
	}
	close(fd);
}
