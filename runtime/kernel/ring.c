#include "runtime/kernel/ring.h"

#include <linux/bpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/arch/machine.h"

bool ring_open(struct ring_reader *ring, int map_fd, uint32_t size, record_handler *handle,
	       void *context)
{
	*ring = (struct ring_reader){ .handle = handle, .context = context };
	if (!ring_view_open(&ring->view, map_fd, size))
		return false;
	ring->written = *ring->view.read_position;
	return true;
}

/* Returns false if there is no whole record, or after a failure. */
static bool take_record(struct ring_reader *ring)
{
	struct ring_view *view = &ring->view;
	const uint64_t position = *view->read_position;
	const uint8_t *header = view->data + (position & (view->size - 1));

	/* The writers' position is in a cache line that they keep changing, so it is read seldom.
	 */
	if (position == ring->written)
		ring->written = __atomic_load_n(view->write_position, __ATOMIC_ACQUIRE);
	if (position == ring->written)
		return false;
	ring->has_failed = !ring_view_reach(view, position, BPF_RINGBUF_HDR_SZ);
	if (ring->has_failed)
		return false;

	/* No program discards a record, so the only flag is that of one being written. */
	const uint32_t size = __atomic_load_n((const uint32_t *)header, __ATOMIC_ACQUIRE);
	const uint64_t bytes = BPF_RINGBUF_HDR_SZ + round_up(size, 8);

	if (size & BPF_RINGBUF_BUSY_BIT)
		return false;
	ring->has_failed = !ring_view_reach(view, position, bytes) ||
			   !ring->handle(ring->context, header + BPF_RINGBUF_HDR_SZ, size);
	ring->drained += bytes;
	__atomic_store_n(view->read_position, position + bytes, __ATOMIC_RELEASE);
	return !ring->has_failed;
}

bool ring_drain(struct ring_reader *ring)
{
	ring->drained = 0;
	while (ring->drained < ring->view.size && take_record(ring))
		continue;
	return !ring->has_failed;
}

/* The reader's position is in the map's first page, and the writers' in its second. */
uint64_t ring_backlog(int map_fd)
{
	const size_t page = page_bytes();
	uint64_t *positions = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, map_fd, 0);

	if (positions == MAP_FAILED)
		return UINT64_MAX;

	const uint64_t backlog = positions[page / sizeof(*positions)] - positions[0];

	munmap(positions, 2 * page);
	return backlog;
}

void ring_close(struct ring_reader *ring)
{
	ring_view_close(&ring->view);
}
