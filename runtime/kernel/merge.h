/*
 * Reads the CPUs' buffers and the shared ring as one series of records. compiler/cpu_buffers.h says
 * why their order is right.
 */
#pragma once

#include "compiler/cpu_buffers.h"
#include "lang/base/arena.h"
#include "runtime/kernel/map.h"
#include "runtime/kernel/ring.h"

/* A zeroed merge is closed. */
struct merge {
	struct merge_source *sources;
	size_t count;
	struct merge_source **heap; /* those with records, the one with the lowest stamp first */
	struct ring_view ring;
	void *cpu_buffers;
	size_t cpu_buffers_bytes;
	record_handler *handle; /* gets each record without its stamp */
	void *context;
	uint64_t drained; /* how many bytes the latest merge_drain() consumed */
};

/* Returns false after reporting why. */
bool merge_open(struct merge *merge, struct arena *arena, const struct kernel_map *ring,
		const struct kernel_map *cpu_buffers, struct cpu_buffer_shape shape,
		record_handler *handle, void *context);

/*
 * Handles every record that was written before the call, and perhaps some later ones. Returns false
 * if the handler did.
 */
bool merge_drain(struct merge *merge);

void merge_close(struct merge *merge);
