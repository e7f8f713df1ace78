#include "runtime/kernel/merge.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/message.h"

enum {
	/*
	 * Writers poll the reader's position, so it is published only after this many bytes.
	 * Updating it for each record would slow them.
	 */
	RELEASE_BYTES = 4096,
	SPINS_BEFORE_SLEEP = 1000,
	SLEEP_MICROSECONDS = 50,
};

/* A CPU's buffer, or the shared ring. */
struct merge_source {
	struct ring_view *ring; /* NULL for a CPU's buffer */
	const uint8_t *data;
	uint64_t mask;
	uint64_t *read_position;
	const uint64_t *write_position;
	/* Of the next record; the position last published to writers. */
	uint64_t position, released;
	uint64_t due, end; /* the write position in a round's first and second pass */
	/* The next record, if `position` is before `end`. */
	const uint8_t *record;
	uint32_t size;
	uint64_t stamp;
};

bool merge_open(struct merge *merge, struct arena *arena, const struct kernel_map *ring,
		const struct kernel_map *cpu_buffers, struct cpu_buffer_shape shape,
		record_handler *handle, void *context)
{
	*merge = (struct merge){
		.sources = ARENA_ARRAY(arena, struct merge_source, shape.count + 1),
		.count = shape.count + 1,
		.heap = ARENA_ARRAY(arena, struct merge_source *, shape.count + 1),
		.handle = handle,
		.context = context,
	};
	if (!ring_view_open(&merge->ring, ring->fd, ring->max_entries))
		return false;

	char *buffers = mmap(NULL, cpu_buffers->value_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     cpu_buffers->fd, 0);

	if (buffers == MAP_FAILED)
		return fail("cannot map a trace buffer of %u KB: %s",
			    cpu_buffers->value_size / 1024, strerror(errno));
	merge->cpu_buffers = buffers;
	merge->cpu_buffers_bytes = cpu_buffers->value_size;
	for (size_t i = 0; i < shape.count; i++) {
		struct cpu_buffer *buffer =
			(struct cpu_buffer *)(buffers + i * cpu_buffer_stride(shape));

		merge->sources[i] = (struct merge_source){
			.data = buffer->data,
			.mask = shape.bytes - 1,
			.read_position = &buffer->read_position,
			.write_position = &buffer->write_position,
		};
	}
	merge->sources[shape.count] = (struct merge_source){
		.ring = &merge->ring,
		.data = merge->ring.data,
		.mask = ring->max_entries - 1,
		.read_position = merge->ring.read_position,
		.write_position = merge->ring.write_position,
	};
	return true;
}

static uint64_t write_position(const struct merge_source *source)
{
	return __atomic_load_n(source->write_position, __ATOMIC_ACQUIRE) &
	       ~(uint64_t)CPU_BUFFER_LOCK;
}

/*
 * Waits for a record in the shared ring to be complete. The kernel advances the write position
 * before it copies the record, which takes nanoseconds unless the writer is preempted. Nothing can
 * be merged meanwhile, since the record's time stamp is unknown.
 */
static uint32_t await_size(const uint32_t *header)
{
	for (uint64_t tries = 0;; tries++) {
		const uint32_t size = __atomic_load_n(header, __ATOMIC_ACQUIRE);

		if (!(size & BPF_RINGBUF_BUSY_BIT))
			return size;
		if (tries >= SPINS_BEFORE_SLEEP)
			usleep(SLEEP_MICROSECONDS);
	}
}

/* Makes the next record's header readable, and `size` bytes after it. */
static bool reach(const struct merge_source *source, uint32_t size)
{
	return !source->ring ||
	       ring_view_reach(source->ring, source->position, BPF_RINGBUF_HDR_SZ + (size_t)size);
}

/* An empty record only wakes the reader. It has no stamp, and can be taken at any time. */
static bool peek(struct merge_source *source)
{
	const uint8_t *header = source->data + (source->position & source->mask);

	if (!reach(source, 0))
		return false;
	source->size = await_size((const uint32_t *)header);
	if (!reach(source, source->size))
		return false;
	source->record = header + BPF_RINGBUF_HDR_SZ;
	source->stamp = source->size ? *(const uint64_t *)source->record : 0;
	return true;
}

static void release(struct merge_source *source)
{
	source->released = source->position;
	__atomic_store_n(source->read_position, source->position, __ATOMIC_RELEASE);
}

static bool take(struct merge *merge, struct merge_source *source)
{
	const uint64_t bytes = BPF_RINGBUF_HDR_SZ + round_up(source->size, 8);
	const bool is_handled =
		!source->size || merge->handle(merge->context, source->record + STAMP_BYTES,
					       source->size - STAMP_BYTES);

	merge->drained += bytes;
	source->position += bytes;
	if (source->position - source->released >= RELEASE_BYTES || source->position >= source->due)
		release(source);
	return is_handled;
}

static void sift_down(struct merge_source **heap, size_t count, size_t at)
{
	struct merge_source *sinking = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1]->stamp < heap[child]->stamp;
		if (sinking->stamp <= heap[child]->stamp)
			break;
		heap[at] = heap[child];
	}
	heap[at] = sinking;
}

/* The first pass. Returns how many sources have records that are due. */
static size_t find_due_records(struct merge *merge)
{
	size_t count = 0;

	for (struct merge_source *it = merge->sources; it < merge->sources + merge->count; it++) {
		it->due = write_position(it);
		count += it->position < it->due;
	}
	return count;
}

/* The second pass. Leaves the size of the heap in `count`. */
static bool fill_heap(struct merge *merge, size_t *count)
{
	for (struct merge_source *it = merge->sources; it < merge->sources + merge->count; it++) {
		it->end = write_position(it);
		if (it->position == it->end)
			continue;
		if (!peek(it))
			return false;
		merge->heap[(*count)++] = it;
	}
	for (size_t at = *count / 2; at-- > 0;)
		sift_down(merge->heap, *count, at);
	return true;
}

bool merge_drain(struct merge *merge)
{
	size_t sources_due = find_due_records(merge);
	size_t count = 0;

	merge->drained = 0;
	if (sources_due && !fill_heap(merge, &count))
		return false;
	while (sources_due > 0) {
		struct merge_source *first = merge->heap[0];

		if (!take(merge, first))
			return false;
		sources_due -= first->position == first->due;
		if (first->position >= first->end)
			merge->heap[0] = merge->heap[--count];
		else if (!peek(first))
			return false;
		sift_down(merge->heap, count, 0);
	}
	return true;
}

void merge_close(struct merge *merge)
{
	if (merge->cpu_buffers)
		munmap(merge->cpu_buffers, merge->cpu_buffers_bytes);
	ring_view_close(&merge->ring);
	*merge = (struct merge){ 0 };
}
