/*
 * The kernel makes an update to a map of maps wait for all running BPF programs, so that none can
 * still see the old value (maybe_wait_bpf_programs() in kernel/bpf/syscall.c). That wait is the
 * barrier. Unlike membarrier(2), it also works on nohz_full and single-CPU machines, and on recent
 * kernels takes 0.1 ms instead of 10. It does not wait for sleepable programs.
 */
#include "runtime/kernel/barrier.h"

#include <bpf/bpf.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/message.h"
#include "runtime/kernel/map.h"

static int create_slot(enum bpf_map_type type, const struct bpf_map_create_opts *options)
{
	return bpf_map_create(type, "vtrace_barrier", sizeof(uint32_t), sizeof(uint32_t), 1,
			      options);
}

static bool cannot_wait(int error)
{
	return fail("cannot wait for running probes: %s", strerror(-error));
}

bool barrier_open(struct barrier *barrier)
{
	const int inner_fd = create_slot(BPF_MAP_TYPE_ARRAY, NULL);

	if (inner_fd < 0)
		return cannot_wait(inner_fd);

	const struct bpf_map_create_opts options = {
		.sz = sizeof(options),
		.inner_map_fd = (uint32_t)inner_fd,
	};
	const int outer_fd = create_slot(BPF_MAP_TYPE_ARRAY_OF_MAPS, &options);

	if (outer_fd < 0) {
		close(inner_fd);
		return cannot_wait(outer_fd);
	}
	*barrier = (struct barrier){ .is_open = true, .outer_fd = outer_fd, .inner_fd = inner_fd };
	return true;
}

bool barrier_wait(const struct barrier *barrier)
{
	const uint32_t slot = 0;

	if (!barrier->is_open)
		return true;

	const int error = map_update(barrier->outer_fd, &slot, &barrier->inner_fd, BPF_ANY);

	return error ? cannot_wait(error) : true;
}

void barrier_close(struct barrier *barrier)
{
	if (!barrier->is_open)
		return;
	close(barrier->outer_fd);
	close(barrier->inner_fd);
	barrier->is_open = false;
}
