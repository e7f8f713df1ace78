/*
 * A BPF ring buffer in vtrace's memory. The kernel offers its data twice in a row, so that no
 * record wraps, and every page that is mapped counts as resident. So pages are mapped as records
 * reach them, and most of the second copy never is.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed view is closed. */
struct ring_view {
	int fd;
	uint32_t size;
	uint64_t *read_position; /* the start of the view */
	const uint64_t *write_position;
	const uint8_t *data;
	size_t mapped; /* bytes of `data` */
};

/* These return false after reporting why. */

bool ring_view_open(struct ring_view *view, int map_fd, uint32_t size);
/* Makes `bytes` readable, from the place that `position` stands for. */
bool ring_view_reach(struct ring_view *view, uint64_t position, size_t bytes);

void ring_view_close(struct ring_view *view);
