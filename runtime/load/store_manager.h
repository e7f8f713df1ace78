/*
 * Adds hash maps and spare elements to tables as they fill; see compiler/store.h. This has its own
 * thread, because the event loop may be blocked on output, or running a program.
 */
#pragma once

#include "runtime/load/image.h"

/* Sets image->store_manager, and begins to add the first spare elements in the background. */
void store_manager_open(struct image *image, struct arena *arena, struct growth_budget budget);
/* Waits for those, and starts the thread. Returns false after reporting why. */
bool store_manager_start(const struct image *image);
/* Accepts NULL. */
void store_manager_close(struct store_manager *manager);

/* Waits until every hash map that a table has asked for has been added, or has failed. */
void store_manager_catch_up(struct store_manager *manager);

/* The maps that may hold keys of a store. */
struct segment_list {
	const struct kernel_map *maps[SEGMENTS_MAX];
	size_t count;
};

struct segment_list store_manager_segments(const struct store_manager *manager, uint32_t store);
