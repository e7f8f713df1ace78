#include "runtime/tables/refill.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>

#include "runtime/base/message.h"
#include "runtime/load/store_manager.h"

struct old_element {
	uint32_t store;
	const struct kernel_map *map;
	void *key;
	uint64_t first_word; /* of the value */
};

struct search {
	struct refill *refill;
	struct key_header header;
	struct old_element model;
};

static const struct table *table_of(const struct refill *refill)
{
	return &refill->generations->image->object->tables.items[refill->index];
}

static int remember(void *context, const void *key, void *value)
{
	struct search *search = context;
	struct old_element element = search->model;

	if (memcmp(key, &search->header, sizeof(search->header)) != 0)
		return 0;
	element.key = arena_copy(&search->refill->arena, key, element.map->key_size);
	memcpy(&element.first_word, value, sizeof(element.first_word));
	vec_push(&search->refill->arena, &search->refill->elements, element);
	return 0;
}

static int collect_store(struct refill *refill, uint32_t store)
{
	const struct segment_list segments =
		store_manager_segments(refill->generations->image->store_manager, store);
	struct search search = {
		.refill = refill,
		.header = { refill->index,
			    generations_current(refill->generations, refill->index) - 1 },
		.model.store = store,
	};
	int error = 0;

	for (size_t i = 0; !error && i < segments.count; i++) {
		search.model.map = segments.maps[i];
		error = map_visit(segments.maps[i], remember, &search);
	}
	return error;
}

bool refill_collect(struct refill *refill)
{
	const struct table *table = table_of(refill);

	if (table->cell_offset)
		return true;
	if (!generations_settle(refill->generations))
		return false;

	int error = collect_store(refill, table->store);

	if (!error && table->long_store != table->store)
		error = collect_store(refill, table->long_store);
	return !error || fail("cannot zero '%s': %s", table->name, strerror(-error));
}

/* Whether a program has already added the key to another segment. `value` is overwritten. */
static bool is_elsewhere(const struct image *image, const struct old_element *element, void *value)
{
	if (image->object->stores.items[element->store].holds_aggregations)
		return false;

	const struct segment_list segments =
		store_manager_segments(image->store_manager, element->store);

	for (size_t i = 0; i < segments.count; i++)
		if (segments.maps[i] != element->map &&
		    map_lookup(segments.maps[i]->fd, element->key, value) == 0)
			return true;
	return false;
}

/* Adds the key with a value of zeros. Returns false if that, or a program's update, was lost. */
static bool insert(struct refill *refill, struct old_element *element, void *value, size_t size)
{
	const struct image *image = refill->generations->image;
	const uint32_t counts = image->object->stores.items[element->store].counts_offset;
	struct key_header *header = element->key;
	const uint64_t sequence = element->first_word + 2;

	header->generation++;
	if (is_elsewhere(image, element, value))
		return true;
	memset(value, 0, size);
	if (table_of(refill)->is_guarded)
		memcpy(value, &sequence, sizeof(sequence));

	const int error = map_update(element->map->fd, element->key, value, BPF_NOEXIST);

	if (error)
		return error == -EEXIST;
	/* See check_for_duplicate() in compiler/bpf/routines.c. */
	if (is_elsewhere(image, element, value)) {
		map_delete(element->map->fd, element->key);
		return false;
	}
	if (counts)
		__atomic_fetch_add(generations_word(refill->generations, counts) +
					   header->generation % KEY_COUNTS,
				   1, __ATOMIC_SEQ_CST);
	return true;
}

void refill_insert(struct refill *refill)
{
	const struct table *table = table_of(refill);
	const struct kernel_map *map = NULL;
	void *value = NULL;
	uint64_t lost = 0;

	if (table->cell_offset && generations_cell(refill->generations, refill->index, true).is_set)
		__atomic_store_n(
			generations_word(refill->generations,
					 table->cell_offset + offsetof(struct table_cell, is_set)),
			1, __ATOMIC_SEQ_CST);
	vec_each(element, &refill->elements) {
		const size_t size = map_value_stride(element->map) * element->map->copies;

		if (element->map != map)
			value = arena_alloc(&refill->arena, size);
		map = element->map;
		lost += !insert(refill, element, value, size);
	}
	report_drops(CAUSE_TABLE_FULL, lost, "keys of '%s' could not be kept while it was zeroed",
		     table->name);
}
