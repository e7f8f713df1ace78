/*
 * A hash map takes its elements from a per-CPU cache, which starts almost empty. If every CPU added
 * keys at its first firing, together they would use up the map's spare elements. So before any
 * program is attached, a key is added and deleted on each CPU, which makes its cache fill.
 */
#include <bpf/bpf.h>
#include <sched.h>

#include "runtime/kernel/preemption.h"
#include "runtime/load/steps.h"

static void prime_here(const struct image *image, const void *zeros, bool primes_all)
{
	vec_each(store, &image->object->stores) {
		const int fd = image->maps.items[store->first].fd;

		if ((store->spares != SPARES_NONE || primes_all) &&
		    bpf_map_update_elem(fd, zeros, zeros, BPF_NOEXIST) == 0)
			bpf_map_delete_elem(fd, zeros);
	}
}

/* Fills each CPU's cache of hash map elements. A failure can at worst cause a counted loss. */
void prime_tables(struct loader *loader)
{
	const struct image *image = loader->image;
	const bool primes_all = kernel_is_realtime();
	cpu_set_t original, single;
	size_t largest = 0;

	if ((!image->object->spare_keys_offset && !primes_all) ||
	    sched_getaffinity(0, sizeof(original), &original) != 0)
		return;
	for (size_t i = 0; i < image->maps.count; i++) {
		const struct kernel_map *map = &image->maps.items[i];
		const size_t size = map->key_size + map_value_stride(map) * map->copies;

		if (image->object->maps.items[i].role == MAP_TABLE && size > largest)
			largest = size;
	}

	const void *zeros = arena_alloc(loader->arena, largest);

	for (uint32_t cpu = 0; cpu < loader->possible_cpus && cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&single);
		CPU_SET(cpu, &single);
		if (sched_setaffinity(0, sizeof(single), &single) == 0)
			prime_here(image, zeros, primes_all);
	}
	sched_setaffinity(0, sizeof(original), &original);
}
