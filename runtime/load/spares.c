#include "runtime/load/spares.h"

#include <string.h>
#include <sys/sysinfo.h>

#include "lang/base/bits.h"
#include "runtime/load/budget.h"

enum {
	FOR_A_FIRING = 64,
	FOR_A_BURST = 4096,
	FOR_LONG_KEYS = 16,
	START_BYTES_MAX = 8 << 20,
	LATER_BYTES_MAX = 64 << 20,
	BATCH_BYTES = 64 << 10,
};

static uint32_t doubled_to(uint32_t count, uint64_t wanted, uint64_t bytes_each, uint64_t limit)
{
	while (count < min_u64(wanted, SPARES_MAX) && 2 * bytes_each * count <= limit)
		count *= 2;
	return count;
}

uint32_t machine_threads(void)
{
	struct sysinfo machine;

	return sysinfo(&machine) == 0 ? machine.procs : 0;
}

bool spares_follow_threads(const struct store *store)
{
	return store->spares == SPARES_FOR_A_BURST && !store->holds_long_keys;
}

uint32_t spares_at_start(const struct object *object, const struct store *store)
{
	const struct map_spec *map = &object->maps.items[store->first];
	const uint64_t bytes = element_bytes(map->key_size, map->value_size);

	if (store->spares == SPARES_NONE)
		return 0;
	if (!spares_follow_threads(store))
		return store->holds_long_keys ? FOR_LONG_KEYS : FOR_A_FIRING;
	return doubled_to(doubled_to(FOR_A_FIRING, FOR_A_BURST, bytes, START_BYTES_MAX),
			  machine_threads(), bytes, LATER_BYTES_MAX);
}

uint32_t spares_raised(const struct kernel_map *map, uint32_t count, uint64_t wanted)
{
	return doubled_to(count, wanted, element_bytes(map->key_size, map->value_size),
			  LATER_BYTES_MAX);
}

void spares_write_keys(const struct object *object, struct key_header *keys)
{
	for (uint32_t i = 0; object->spare_keys_offset && i < SPARES_MAX; i++)
		keys[i] = (struct key_header){ SPARE_TABLE, i };
}

void spares_stock(const struct kernel_map *map, const struct key_header *keys, uint32_t count)
{
	const size_t value_bytes = map_value_stride(map) * map->copies;
	const uint32_t batch =
		(uint32_t)min_u64(count, BATCH_BYTES / (map->key_size + value_bytes) + 1);
	struct arena arena = { 0 };
	char *batch_keys = arena_alloc(&arena, (size_t)batch * map->key_size);
	const char *zeros = arena_alloc(&arena, batch * value_bytes);

	/* Spares that still exist are overwritten, which is quicker than checking for them. */
	for (uint32_t first = 0; first < count; first += batch) {
		const uint32_t size = (uint32_t)min_u64(batch, count - first);

		for (size_t i = 0; i < size; i++)
			memcpy(batch_keys + i * map->key_size, &keys[first + i], map->key_size);
		map_update_many(map, batch_keys, zeros, size);
	}
	arena_free(&arena);
}
