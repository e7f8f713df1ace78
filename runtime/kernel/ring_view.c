#include "runtime/kernel/ring_view.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "lang/base/bits.h"
#include "runtime/arch/machine.h"
#include "runtime/base/message.h"

enum { STEP_BYTES = 256 << 10 };

/* Before the data, a ring has a page for the reader's position and one for the writers'. */
static size_t header_bytes(void)
{
	return 2 * (size_t)page_bytes();
}

static size_t whole_bytes(const struct ring_view *view)
{
	return header_bytes() + 2 * (size_t)view->size;
}

static bool cannot_map(const struct ring_view *view)
{
	return fail("cannot map a trace buffer of %u KB: %s", view->size / 1024, strerror(errno));
}

static bool map_part(const struct ring_view *view, size_t offset, size_t bytes, int access)
{
	return mmap((char *)view->read_position + offset, bytes, access, MAP_SHARED | MAP_FIXED,
		    view->fd, (off_t)offset) != MAP_FAILED ||
	       cannot_map(view);
}

bool ring_view_open(struct ring_view *view, int map_fd, uint32_t size)
{
	const size_t page = page_bytes();

	*view = (struct ring_view){ .fd = map_fd, .size = size };

	uint8_t *start =
		mmap(NULL, whole_bytes(view), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return cannot_map(view);
	view->read_position = (uint64_t *)start;
	view->write_position = (const uint64_t *)(start + page);
	view->data = start + header_bytes();
	if (map_part(view, 0, page, PROT_READ | PROT_WRITE) &&
	    map_part(view, page, page, PROT_READ))
		return true;
	ring_view_close(view);
	return false;
}

bool ring_view_reach(struct ring_view *view, uint64_t position, size_t bytes)
{
	const size_t end = (position & (view->size - 1)) + bytes;

	if (end <= view->mapped)
		return true;

	const size_t wanted = end <= view->size ? min_u64(round_up(end, STEP_BYTES), view->size)
						: round_up(end, page_bytes());

	if (!map_part(view, header_bytes() + view->mapped, wanted - view->mapped, PROT_READ))
		return false;
	view->mapped = wanted;
	return true;
}

void ring_view_close(struct ring_view *view)
{
	if (view->read_position)
		munmap(view->read_position, whole_bytes(view));
	*view = (struct ring_view){ 0 };
}
