/* The reading end of a BPF ring buffer. */
#pragma once

#include "runtime/kernel/ring_view.h"

/*
 * Handles one record, which is aligned to 8 bytes. Returns false after reporting an error, which
 * stops ring_drain().
 */
typedef bool record_handler(void *context, const void *record, size_t size);

/* A zeroed reader is closed, and reads as empty. */
struct ring_reader {
	struct ring_view view;
	uint64_t written; /* the writers' position, when it was last read */
	record_handler *handle;
	void *context;
	uint64_t drained; /* how many bytes the latest ring_drain() consumed */
	bool has_failed;
};

/* Returns false after reporting why. */
bool ring_open(struct ring_reader *ring, int map_fd, uint32_t size, record_handler *handle,
	       void *context);

/*
 * Handles the records that are waiting, up to the first that is still being written. Stops after
 * one ring's worth, so that it returns even if probes keep writing. Returns false if the handler
 * did.
 */
bool ring_drain(struct ring_reader *ring);

/* The number of unread bytes in a ring buffer. Each call does an mmap(), so this is slow. */
uint64_t ring_backlog(int map_fd);

void ring_close(struct ring_reader *ring);
