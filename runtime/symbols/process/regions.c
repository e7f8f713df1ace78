#include "runtime/symbols/process/regions.h"

#include <string.h>

#include "lang/base/bits.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/sorted.h"

struct region_map {
	size_t references, count;
	struct region items[]; /* sorted, and not overlapping */
};

static bool holds_the_same(const struct region *a, const struct region *b)
{
	return a->binary == b->binary && a->origin == b->origin &&
	       a->is_contested == b->is_contested;
}

/*
 * Whether `lost`, a file that could not be opened when it was recorded, is the same file as
 * `found`.
 */
static bool stands_for(const struct binary *lost, const struct binary *found)
{
	return lost && found && !lost->file.is_open &&
	       lost->version.inode == found->version.inode && strcmp(lost->path, found->path) == 0;
}

struct region region_reconcile(const struct region *a, const struct region *b)
{
	if (holds_the_same(a, b) || (a->origin == b->origin && stands_for(b->binary, a->binary)))
		return *a;
	if (a->origin == b->origin && stands_for(a->binary, b->binary))
		return *b;
	return (struct region){ .is_contested = true };
}

static void append(struct region_map *map, struct region region, uint64_t start, uint64_t end)
{
	struct region *last = map->count ? &map->items[map->count - 1] : NULL;

	if (start >= end)
		return;
	if (last && last->end == start && holds_the_same(last, &region)) {
		last->end = end;
		return;
	}
	region.start = start;
	region.end = end;
	binary_retain(region.binary);
	map->items[map->count++] = region;
}

static size_t count_overlaps(const struct region_map *map, const struct region *region)
{
	size_t count = 0;

	for (size_t i = 0; map && i < map->count; i++)
		count += map->items[i].start < region->end && region->start < map->items[i].end;
	return count;
}

struct region_map *region_map_add(struct region_map *map, struct region region)
{
	const struct region *known = region_map_find(map, region.start);

	if (known && region.end <= known->end && holds_the_same(known, &region))
		return map;

	const size_t count = map ? map->count : 0;
	const size_t overlaps = count_overlaps(map, &region);
	/* The worst case: each overlap splits the new region, which itself splits two old ones. */
	const size_t room = count + 1 + (overlaps ? overlaps + 1 : 0);
	struct region_map *sum = heap_alloc(sizeof(*sum) + room * sizeof(region));
	uint64_t rest = region.start;

	sum->references = 1;
	for (size_t i = 0; i < count; i++) {
		const struct region old = map->items[i];
		const uint64_t from = max_u64(old.start, region.start);
		const uint64_t to = min_u64(old.end, region.end);

		append(sum, old, old.start, min_u64(old.end, region.start));
		append(sum, region, rest, min_u64(old.start, region.end));
		if (from < to)
			append(sum, region_reconcile(&old, &region), from, to);
		append(sum, old, max_u64(old.start, region.end), old.end);
		rest = max_u64(rest, old.end);
	}
	append(sum, region, rest, region.end);
	region_map_release(map);
	return sum;
}

struct region_map *region_map_retain(struct region_map *map)
{
	if (map)
		map->references++;
	return map;
}

void region_map_release(struct region_map *map)
{
	if (!map || --map->references > 0)
		return;
	for (size_t i = 0; i < map->count; i++)
		binary_release(map->items[i].binary);
	free(map);
}

const struct region *region_map_find(const struct region_map *map, uint64_t address)
{
	return map ? sorted_holder(map, address) : NULL;
}

const struct region *region_map_next(const struct region_map *map, uint64_t address)
{
	const size_t rank = map ? sorted_rank(map, address) : 0;

	if (rank && address < map->items[rank - 1].end)
		return &map->items[rank - 1];
	return map && rank < map->count ? &map->items[rank] : NULL;
}

const struct region *region_map_previous(const struct region_map *map, uint64_t address)
{
	const size_t rank = map ? sorted_rank(map, address) : 0;

	return rank ? &map->items[rank - 1] : NULL;
}

const struct region *region_map_find_named(const struct region_map *map, const char *name)
{
	for (size_t i = 0; map && i < map->count; i++)
		if (map->items[i].binary && strcmp(map->items[i].binary->name, name) == 0)
			return &map->items[i];
	return NULL;
}

void region_map_visit(const struct region_map *map, binary_visitor *visit, void *context)
{
	for (size_t i = 0; map && i < map->count; i++)
		if (map->items[i].binary)
			visit(context, map->items[i].binary);
}
