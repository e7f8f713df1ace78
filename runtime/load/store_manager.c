#include "runtime/load/store_manager.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/message.h"
#include "runtime/base/parallel.h"
#include "runtime/kernel/ring.h"
#include "runtime/load/spares.h"
#include "runtime/load/steps.h"
#include "runtime/process/signals.h"

enum {
	/* Wake at least this often, since a program in an NMI can fail to write to MAP_WAKEUP. */
	LONGEST_SLEEP_MS = 500,
	/*
	 * Wake this often if a table needs a spare element for each thread on the machine. About a
	 * thousand threads can start in this time.
	 */
	WATCHFUL_SLEEP_MS = 50,
	/*
	 * A table asks for another hash map when its newest has room for only this many keys. The
	 * first constant applies to the table's second map, and the other to later maps.
	 */
	FIRST_HEADROOM_KEYS = 60 << 10,
	HEADROOM_KEYS_MAX = 512 << 10,
	UNIT_KEYS_MAX = 64 << 10,
};

/*
 * The size of each hash map of a table, as a multiple of the second map's size. The sizes rise
 * steeply to keep the maps few, since a lookup that misses must try them all.
 */
static const uint32_t segment_sizes[SEGMENTS_MAX] = { 1, 1, 8, 32, 128, 256 };

struct segment {
	struct kernel_map map; /* its descriptor is -1 until it is created */
	uint32_t number;
	int later_fd;
	/* Adding a map to an array of maps blocks in the kernel, so each gets its own thread. */
	pthread_t maker;
	bool has_maker;
};

struct managed_store {
	const struct store *store;
	struct store_state *state;
	struct segment segments[SEGMENTS_MAX];
	uint32_t segment_count;
	uint32_t spare_count;
	uint64_t spares_replaced; /* the value of spares_taken when spares were last refilled */
};

struct store_manager {
	struct managed_store *stores;
	size_t store_count;
	struct control *control;
	const struct key_header *spare_keys;
	struct growth_budget budget;
	bool watches_threads;
	uint32_t first_threads;

	pthread_mutex_t lock; /* held during maintain() */
	pthread_t thread, stocker;
	bool has_thread, has_stocker;
	struct ring_reader wakeup_ring;
	int wakeup_fd, stop_fd;
};

static uint64_t load(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

/* Adds a hash map to a table. If this fails, the table fills up and programs count the losses. */
static void *make_segment(void *argument)
{
	struct segment *segment = argument;
	const struct bpf_map_create_opts options = { .sz = sizeof(options),
						     .map_flags = BPF_F_NO_PREALLOC };
	struct kernel_map *map = &segment->map;

	map->fd = bpf_map_create(BPF_MAP_TYPE_HASH, "segment", map->key_size, map->value_size,
				 map->max_entries, &options);
	if (map->fd >= 0)
		map_update(segment->later_fd, &segment->number, &map->fd, BPF_ANY);
	return NULL;
}

static void grow_if_due(struct store_manager *manager, struct managed_store *managed)
{
	const uint32_t number = managed->segment_count;
	struct store_state *state = managed->state;
	uint64_t first = 0;

	if (!store_grows(managed->store) || number == SEGMENTS_MAX ||
	    __atomic_load_n(&state->countdowns[number - 1], __ATOMIC_ACQUIRE) > 0)
		return;
	/*
	 * An aggregation that needs another map is getting new keys faster than the kernel can
	 * allocate per-CPU values. So stop adding keys to its first map, which is the per-CPU one.
	 */
	if (managed->store->holds_aggregations)
		__atomic_compare_exchange_n(&state->current, &first, 1, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST);

	struct segment *segment = &managed->segments[number];
	const struct kernel_map *model = &managed->segments[1].map;
	const uint32_t unit = (uint32_t)min_u64(model->max_entries, UNIT_KEYS_MAX);
	const uint32_t keys = growth_grant(&manager->budget, model, unit * segment_sizes[number]);

	if (!keys)
		return;
	*segment = (struct segment){ { -1, model->key_size, model->value_size, keys, 1 },
				     number,
				     .later_fd = managed->segments[1].later_fd };
	state->countdowns[number] = (int64_t)(keys - min_u64(keys / 2, HEADROOM_KEYS_MAX));
	managed->segment_count++;
	segment->has_maker = start_thread(&segment->maker, make_segment, segment) == 0;
	if (!segment->has_maker)
		make_segment(segment);
}

/*
 * Refills the spares, in the current segment, and then tells programs where they are. `threads` is
 * the number of threads that the machine may soon have.
 */
static void restock_if_due(const struct store_manager *manager, struct managed_store *managed,
			   uint64_t threads)
{
	struct store_state *state = managed->state;
	const uint64_t number = max_u64(load(&state->current), state->spare_segment);
	const struct kernel_map *map = &managed->segments[number].map;
	const uint64_t taken = load(&state->spares_taken) - managed->spares_replaced;
	const uint64_t wanted =
		max_u64(2 * taken, spares_follow_threads(managed->store) ? threads : 0);

	/*
	 * Keep spare_segment current even if the table has no spare elements: a program also adds a
	 * key there when an aggregation's per-CPU map refuses it.
	 */
	if (!managed->spare_count) {
		__atomic_store_n(&state->spare_segment, number, __ATOMIC_RELEASE);
		return;
	}

	/* A map of fixed size has room only for its initial number of spares. */
	const uint32_t count = store_grows(managed->store)
				       ? spares_raised(map, managed->spare_count, wanted)
				       : managed->spare_count;

	if (!taken && number == state->spare_segment && count == managed->spare_count)
		return;
	managed->spare_count = count;
	managed->spares_replaced += taken;
	spares_stock(map, manager->spare_keys, count);
	__atomic_store_n(&state->spare_segment, number, __ATOMIC_RELEASE);
	__atomic_store_n(&state->spare_mask, count - 1, __ATOMIC_RELEASE);
}

static void maintain(struct store_manager *manager)
{
	const uint64_t threads = manager->watches_threads ? machine_threads() : 0;
	const uint64_t new_threads = threads - min_u64(threads, manager->first_threads);

	for (size_t i = 0; i < manager->store_count; i++)
		grow_if_due(manager, &manager->stores[i]);
	for (size_t i = 0; i < manager->store_count; i++)
		restock_if_due(manager, &manager->stores[i], threads + new_threads);
}

static void *run_manager(void *argument)
{
	struct store_manager *manager = argument;
	struct pollfd sources[] = { { manager->stop_fd, POLLIN, 0 },
				    { manager->wakeup_fd, POLLIN, 0 } };
	const int timeout = manager->watches_threads ? WATCHFUL_SLEEP_MS : LONGEST_SLEEP_MS;

	/*
	 * Raise this thread's priority, since it is needed most when thousands of threads are
	 * runnable. Other threads are not affected.
	 */
	setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MIN);
	while (poll(sources, COUNT_OF(sources), timeout) < 0 || !sources[0].revents) {
		ring_drain(&manager->wakeup_ring);
		pthread_mutex_lock(&manager->lock);
		maintain(manager);
		pthread_mutex_unlock(&manager->lock);
	}
	return NULL;
}

static void await_makers(struct store_manager *manager, struct managed_store *managed)
{
	pthread_mutex_lock(&manager->lock);

	const uint32_t count = managed->segment_count;

	pthread_mutex_unlock(&manager->lock);
	for (struct segment *segment = managed->segments; segment < managed->segments + count;
	     segment++) {
		if (segment->has_maker)
			pthread_join(segment->maker, NULL);
		segment->has_maker = false;
	}
}

void store_manager_catch_up(struct store_manager *manager)
{
	__atomic_store_n(&manager->control->wants_growth, 0, __ATOMIC_SEQ_CST);
	pthread_mutex_lock(&manager->lock);
	maintain(manager);
	pthread_mutex_unlock(&manager->lock);
	for (size_t i = 0; i < manager->store_count; i++)
		await_makers(manager, &manager->stores[i]);
}

struct segment_list store_manager_segments(const struct store_manager *manager, uint32_t store)
{
	const struct managed_store *managed = &manager->stores[store];
	const uint64_t used = load(&managed->state->used) | 1;
	struct segment_list list = { 0 };

	for (unsigned number = 0; number < SEGMENTS_MAX; number++)
		if (used >> number & 1)
			list.maps[list.count++] = &managed->segments[number].map;
	return list;
}

static void adopt(struct store_manager *manager, const struct image *image, size_t index)
{
	const struct store *store = &image->object->stores.items[index];
	const struct kernel_map *maps = image->maps.items;
	struct managed_store *managed = &manager->stores[index];

	*managed = (struct managed_store){
		.store = store,
		.state = (struct store_state *)((char *)image->control + store->state_offset),
		.segments = { { .map = maps[store->first] } },
		.segment_count = 1,
		.spare_count = image->spare_counts[index],
	};
	if (store_grows(store)) {
		const uint32_t room = maps[store->second].max_entries;

		managed->segments[managed->segment_count++] =
			(struct segment){ maps[store->second], 1,
					  .later_fd = maps[store->later].fd };
		managed->state->countdowns[1] =
			room - (int64_t)min_u64(room - room / 16, FIRST_HEADROOM_KEYS);
		managed->state->spare_segment = store->holds_aggregations;
	}
	manager->watches_threads |= spares_follow_threads(store) && store_grows(store);
}

static void stock_first_spares(void *context, size_t index)
{
	const struct store_manager *manager = context;
	const struct managed_store *managed = &manager->stores[index];

	if (!managed->spare_count)
		return;
	spares_stock(&managed->segments[managed->state->spare_segment].map, manager->spare_keys,
		     managed->spare_count);
	managed->state->spare_mask = managed->spare_count - 1;
}

static void *stock_all(void *argument)
{
	struct store_manager *manager = argument;

	parallel_for(manager->store_count, loading_threads(), stock_first_spares, manager);
	return NULL;
}

static void await_stocker(struct store_manager *manager)
{
	if (manager->has_stocker)
		pthread_join(manager->stocker, NULL);
	manager->has_stocker = false;
}

static bool list_first_segments(const struct managed_store *managed)
{
	for (uint32_t number = 0; managed->store->is_walked && number < 2; number++) {
		const int error = map_update(managed->segments[1].later_fd, &number,
					     &managed->segments[number].map.fd, BPF_ANY);

		if (error)
			return fail("cannot prepare a table for loops: %s", strerror(-error));
	}
	return true;
}

static bool ignore_record(void *context, const void *record, size_t size)
{
	(void)context, (void)record, (void)size;
	return true;
}

static bool listen_to(struct store_manager *manager, const struct kernel_map *wakeup_ring)
{
	if (!ring_open(&manager->wakeup_ring, wakeup_ring->fd, wakeup_ring->max_entries,
		       ignore_record, NULL))
		return false;
	manager->wakeup_fd = wakeup_ring->fd;
	manager->stop_fd = eventfd(0, EFD_CLOEXEC);

	const int error =
		manager->stop_fd < 0 ? errno : start_thread(&manager->thread, run_manager, manager);

	manager->has_thread = !error;
	return !error || fail("cannot start the thread that enlarges tables: %s", strerror(error));
}

void store_manager_open(struct image *image, struct arena *arena, struct growth_budget budget)
{
	const struct object *object = image->object;
	struct key_header *spare_keys =
		(struct key_header *)((char *)image->control + object->spare_keys_offset);
	struct store_manager *manager = ARENA_NEW(
		arena, struct store_manager,
		.stores = ARENA_ARRAY(arena, struct managed_store, object->stores.count),
		.store_count = object->stores.count, .control = image->control,
		.spare_keys = spare_keys, .budget = budget, .first_threads = machine_threads(),
		.lock = PTHREAD_MUTEX_INITIALIZER, .stop_fd = -1);

	image->store_manager = manager;
	spares_write_keys(object, spare_keys);
	for (size_t i = 0; i < manager->store_count; i++)
		adopt(manager, image, i);
	if (!object->spare_keys_offset)
		return;
	manager->has_stocker = start_thread(&manager->stocker, stock_all, manager) == 0;
	if (!manager->has_stocker)
		stock_all(manager);
}

bool store_manager_start(const struct image *image)
{
	struct store_manager *manager = image->store_manager;
	const struct kernel_map *wakeup_ring = image_map(image, MAP_WAKEUP);

	await_stocker(manager);
	for (size_t i = 0; i < manager->store_count; i++)
		if (!list_first_segments(&manager->stores[i]))
			return false;
	return !wakeup_ring || listen_to(manager, wakeup_ring);
}

void store_manager_close(struct store_manager *manager)
{
	if (!manager)
		return;
	await_stocker(manager);
	if (manager->has_thread) {
		eventfd_write(manager->stop_fd, 1);
		pthread_join(manager->thread, NULL);
	}
	if (manager->stop_fd >= 0)
		close(manager->stop_fd);
	ring_close(&manager->wakeup_ring);
	for (size_t i = 0; i < manager->store_count; i++) {
		struct managed_store *managed = &manager->stores[i];

		await_makers(manager, managed);
		/* The first two maps are closed by image_close(). */
		for (uint32_t number = 2; number < managed->segment_count; number++)
			if (managed->segments[number].map.fd >= 0)
				close(managed->segments[number].map.fd);
	}
}
