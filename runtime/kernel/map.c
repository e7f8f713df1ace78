#include "runtime/kernel/map.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>

#include "lang/base/arena.h"
#include "lang/base/bits.h"
#include "runtime/kernel/preemption.h"

enum { BATCH_BYTES = 128 * 1024 };

/* A walk over a map. The kernel returns whole buckets, so no element is seen twice. */
struct batch {
	const struct kernel_map *map;
	struct arena arena;
	char *keys, *values;
	uint32_t count, capacity;
	uint32_t next_bucket;
	bool has_started, is_last;
};

size_t map_value_stride(const struct kernel_map *map)
{
	return map->copies > 1 ? round_up(map->value_size, 8) : map->value_size;
}

static size_t value_bytes(const struct kernel_map *map)
{
	return map_value_stride(map) * map->copies;
}

int map_lookup(int fd, const void *key, void *value)
{
	const int policy = preemption_hold();
	const int error = bpf_map_lookup_elem(fd, key, value);

	preemption_release(policy);
	return error;
}

int map_update(int fd, const void *key, const void *value, uint64_t flags)
{
	const int policy = preemption_hold();
	const int error = bpf_map_update_elem(fd, key, value, flags);

	preemption_release(policy);
	return error;
}

int map_update_many(const struct kernel_map *map, const char *keys, const char *values,
		    uint32_t count)
{
	for (size_t done = 0; done < count;) {
		uint32_t stored = count - (uint32_t)done;
		const int policy = preemption_hold();
		const int error =
			bpf_map_update_batch(map->fd, keys + done * map->key_size,
					     values + done * value_bytes(map), &stored, NULL);

		preemption_release(policy);
		/* With PREEMPT_RT, the thread that refills the map's allocator had to wait for us.
		 */
		if (error != -ENOMEM || !stored)
			return error;
		done += stored;
	}
	return 0;
}

int map_delete(int fd, const void *key)
{
	const int policy = preemption_hold();
	const int error = bpf_map_delete_elem(fd, key);

	preemption_release(policy);
	return error;
}

static void grow(struct batch *batch)
{
	const size_t key_size = batch->map->key_size;
	const size_t value_size = value_bytes(batch->map);

	if (batch->capacity == 0)
		batch->capacity = (uint32_t)(BATCH_BYTES / (key_size + value_size)) + 1;
	else
		batch->capacity *= 2;
	batch->keys = arena_alloc(&batch->arena, key_size * batch->capacity);
	batch->values = arena_alloc(&batch->arena, value_size * batch->capacity);
}

static int read_batch(struct batch *batch)
{
	int error;

	if (batch->capacity == 0)
		grow(batch);
	do {
		const int policy = preemption_hold();

		batch->count = batch->capacity;
		error = bpf_map_lookup_batch(
			batch->map->fd, batch->has_started ? &batch->next_bucket : NULL,
			&batch->next_bucket, batch->keys, batch->values, &batch->count, NULL);
		preemption_release(policy);
		if (error == -ENOSPC) /* the buffer cannot hold even one bucket */
			grow(batch);
	} while (error == -ENOSPC);
	batch->has_started = true;
	batch->is_last = error == -ENOENT;
	return batch->is_last ? 0 : error;
}

int map_visit(const struct kernel_map *map, element_visitor *visit, void *context)
{
	struct batch batch = { .map = map };
	int error = 0;

	while (!error && !batch.is_last) {
		error = read_batch(&batch);
		for (size_t i = 0; !error && i < batch.count; i++)
			error = visit(context, batch.keys + i * map->key_size,
				      batch.values + i * value_bytes(map));
	}
	arena_free(&batch.arena);
	return error;
}

static int delete_keys(const struct kernel_map *map, const char *keys, uint32_t count)
{
	for (size_t done = 0; done < count;) {
		uint32_t deleted = count - (uint32_t)done;
		const int policy = preemption_hold();
		const int error =
			bpf_map_delete_batch(map->fd, keys + done * map->key_size, &deleted, NULL);

		preemption_release(policy);
		if (error != -ENOENT)
			return error;
		/*
		 * The kernel stops at a key that a BPF program has deleted meanwhile. Skip it and
		 * go on.
		 */
		done += deleted + 1;
	}
	return 0;
}

/* Moves the chosen keys to the front, and returns their number. */
static uint32_t select_keys(struct batch *batch, key_filter *is_chosen, void *context)
{
	const size_t key_size = batch->map->key_size;
	uint32_t chosen = 0;

	for (size_t i = 0; i < batch->count; i++)
		if (is_chosen(context, batch->keys + i * key_size))
			memmove(batch->keys + chosen++ * key_size, batch->keys + i * key_size,
				key_size);
	return chosen;
}

int map_delete_where(const struct kernel_map *map, key_filter *should_delete, void *context)
{
	struct batch batch = { .map = map };
	int error = 0;

	while (!error && !batch.is_last) {
		error = read_batch(&batch);
		if (!error)
			error = delete_keys(map, batch.keys,
					    select_keys(&batch, should_delete, context));
	}
	arena_free(&batch.arena);
	return error;
}
