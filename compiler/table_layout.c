/* Chooses the stores and maps that hold arrays and aggregations. */
#include "compiler/layout.h"
#include "lang/base/bits.h"

enum {
	POWER_KEYS_MAX = 8192,
	/* The buckets of a binary histogram from 0 up, if none is subdivided. */
	BINARY_POWERS = 64,
	/* Older kernels allow a program 64 maps, so further tables share stores of similar size. */
	TABLES_WITH_OWN_STORES = 24,
	/* The capacity of each of the two hash maps that a growing table starts with. */
	FIRST_KEYS = ORDINARY_KEYS / 2,
	FIRST_LONG_KEYS = FIRST_KEYS / 8,
	/*
	 * A loop in a kernel probe visits every bucket of a hash map, used or not, so the first map
	 * is small.
	 */
	FIRST_WALKED_KEYS = 4096,
	PREALLOCATED_KEYS_MAX = 8192,
	PREALLOCATED_BYTES_MAX = 16 << 20,
};

/* The properties of a store that is to be created or shared. */
struct store_plan {
	struct map_spec map;
	bool grows, holds_aggregations, holds_long_keys, is_walked;
	uint32_t counts_offset;
};

static bool has_tail(const struct type *type)
{
	return type->kind == TYPE_STRING && type->string->capacity > 2 * KEY_HEAD_CHARACTERS;
}

uint32_t key_head_size(const struct type *type)
{
	return has_tail(type) ? (uint32_t)round_up(KEY_HEAD_CHARACTERS + 1, 8) : value_size(type);
}

uint32_t key_tail_size(const struct type *type)
{
	return has_tail(type) ? value_size(type) - KEY_HEAD_CHARACTERS : 0;
}

static struct map_spec *first_map(const struct layout *layout, const struct store *store)
{
	return &layout->object->maps.items[store->first];
}

static uint32_t add_store(struct layout *layout, const struct store_plan *plan)
{
	struct store store = {
		.first = layout_add_map(layout, plan->map),
		.state_offset = layout_reserve(layout, 0, sizeof(struct store_state)),
		.counts_offset = plan->counts_offset,
		.holds_aggregations = plan->holds_aggregations,
		.holds_long_keys = plan->holds_long_keys,
		.is_walked = plan->is_walked && plan->grows,
	};

	if (plan->grows) {
		struct map_spec second = plan->map;

		second.role = MAP_SECOND_SEGMENT;
		second.name = "segment";
		second.type = BPF_MAP_TYPE_HASH;
		/* Per-CPU elements are much slower to add and delete, so keep that map small. */
		if (plan->map.type != second.type) {
			first_map(layout, &store)->max_entries /= 4;
			second.max_entries += second.max_entries / 4 * 3;
		}
		if (store.is_walked) {
			first_map(layout, &store)->max_entries = FIRST_WALKED_KEYS;
			second.max_entries = 2 * second.max_entries - FIRST_WALKED_KEYS;
		}
		store.second = layout_add_map(layout, second);
		store.later = layout_add_map(
			layout, (struct map_spec){ MAP_LATER_SEGMENTS, "segments",
						   BPF_MAP_TYPE_ARRAY_OF_MAPS, sizeof(uint32_t),
						   sizeof(uint32_t), SEGMENTS_MAX, 0 });
		layout_wakeup_ring(layout);
	}
	vec_push(layout->arena, &layout->object->stores, store);
	return (uint32_t)layout->object->stores.count - 1;
}

static uint32_t size_class(uint32_t size, uint32_t smallest)
{
	while (smallest < size)
		smallest *= 4;
	return smallest;
}

static uint32_t share_store(struct layout *layout, struct store_plan plan)
{
	static const char name[] = "shared";

	plan.map.name = name;
	plan.map.key_size = size_class(plan.map.key_size, 16);
	plan.map.value_size = size_class(plan.map.value_size, 8);
	vec_each(store, &layout->object->stores) {
		struct map_spec *map = first_map(layout, store);

		if (map->name == name && map->type == plan.map.type &&
		    map->key_size == plan.map.key_size && map->value_size == plan.map.value_size &&
		    store_grows(store) == plan.grows &&
		    store->holds_aggregations == plan.holds_aggregations &&
		    store->holds_long_keys == plan.holds_long_keys) {
			if (!plan.grows)
				map->max_entries =
					(uint32_t)max_u64(map->max_entries, plan.map.max_entries);
			return (uint32_t)(store - layout->object->stores.items);
		}
	}
	return add_store(layout, &plan);
}

/* Whether the table is a histogram without keys, whose buckets are powers of two. */
static bool is_only_powers(const struct variable *table)
{
	return !table->keys.count &&
	       (table->aggregation == AGGREGATION_POWERS ||
		(table->aggregation == AGGREGATION_BINARY && table->histogram.step == 1));
}

static bool is_walked_in_kernel(const struct script *script, const struct variable *table)
{
	vec_each(clause, &script->clauses) {
		bool is_in_kernel = false;

		if (!table->is_looped_over || !clause_has_key_loop(clause, table))
			continue;
		vec_each(site, &clause->sites)
			is_in_kernel |= site->site->hook->kind == HOOK_KERNEL ||
					site->site->hook->kind == HOOK_ERROR;
		if (is_in_kernel)
			return true;
	}
	return false;
}

/* Whether a key may have several values, on different CPUs or in different segments. */
static bool may_have_copies(const struct layout *layout, const struct variable *table)
{
	return table->aggregation != AGGREGATION_NONE && !table->is_deleted_from &&
	       !table->is_counted && !table->evicts && !is_guarded(table) &&
	       !is_walked_in_kernel(layout->script, table);
}

static bool aggregates_into(const struct node *node, const void *table)
{
	return node->intrinsic == INTRINSIC_AGGREGATE &&
	       node_root(node_child(node, 0))->variable == table;
}

static bool is_loop_that_fills(const struct node *node, const void *table)
{
	return node->kind == NODE_LOOP && node_any(node, aggregates_into, table);
}

static bool is_filled_by_loop(const struct script *script, const struct variable *table)
{
	vec_each(clause, &script->clauses)
		if (node_any(clause->predicate, is_loop_that_fills, table) ||
		    node_any(clause->body, is_loop_that_fills, table))
			return true;
	return false;
}

/* Chooses the map for a table. `limit` is the user's limit on the number of keys, or 0. */
static struct store_plan plan_store(const struct layout *layout, const struct variable *variable,
				    const struct table *table, uint32_t limit, bool is_shared)
{
	const bool aggregates = may_have_copies(layout, variable);
	const bool is_cleared = table->generation_offset && !table->has_exact_room;
	const bool has_keys = table->keys.count || has_bucket_key(table->aggregation);
	const bool has_only_powers = is_only_powers(variable);
	const bool grows = !limit && !layout->has_plain_stores &&
			   (is_shared || (has_keys && !has_only_powers));
	const uint32_t keys = grows ? FIRST_KEYS : limit ? limit : ORDINARY_KEYS;
	/*
	 * A loop can use up the kernel's reserve of per-CPU memory, which only a kernel thread
	 * refills. A store that grows then uses its second segment, but any other would lose keys.
	 */
	const bool may_exhaust_reserve = !grows && has_keys && !has_only_powers &&
					 is_filled_by_loop(layout->script, variable);
	/* Per-CPU values are slow to allocate, and with many keys CPUs seldom contend anyway. */
	const bool is_per_cpu =
		aggregates && !may_exhaust_reserve && (keys <= ORDINARY_KEYS || !table->keys.count);
	struct map_spec map = {
		.role = MAP_TABLE,
		.name = "table",
		.type = is_per_cpu ? BPF_MAP_TYPE_PERCPU_HASH : BPF_MAP_TYPE_HASH,
		.key_size = sizeof(struct key_header),
		.value_size =
			(table->aggregation ? accumulator_size(table) : value_size(table->value)) +
			(table->is_guarded ? SEQUENCE_BYTES : 0),
		.max_entries = is_cleared ? 2 * keys : keys,
		.flags = BPF_F_NO_PREALLOC,
	};

	vec_each(key, &table->keys)
		map.key_size += key_head_size(*key);
	if (variable->evicts) {
		map.type = BPF_MAP_TYPE_LRU_HASH;
		map.flags = 0;
	}
	if (has_bucket_key(table->aggregation))
		map.key_size += sizeof(int64_t);
	/* A table with no keys needs an element for each clear() that is not yet cleaned up. */
	if (!has_keys)
		map.max_entries = is_cleared ? (uint32_t)max_u64(keys / 16, 16) : 1;
	/* quantize() has few buckets, so this is room for dozens of clear()s. */
	if (has_only_powers)
		map.max_entries = (uint32_t)min_u64(map.max_entries, POWER_KEYS_MAX);
	if (is_shared)
		map.max_entries = (uint32_t)max_u64(map.max_entries, grows ? 2 * keys : keys);
	return (struct store_plan){ .map = map, .grows = grows, .holds_aggregations = aggregates };
}

static void give_stores(struct layout *layout, const struct variable *variable, struct table *table,
			uint32_t limit, bool is_shared)
{
	struct store_plan plan = plan_store(layout, variable, table, limit, is_shared);
	uint32_t tails = 0;

	plan.is_walked = is_walked_in_kernel(layout->script, variable);
	if (variable->is_counted)
		plan.counts_offset = layout_reserve(layout, 0, KEY_COUNTS * sizeof(uint64_t));
	if (table->is_single)
		plan.map = (struct map_spec){ MAP_TABLE,
					      "accumulator",
					      BPF_MAP_TYPE_PERCPU_ARRAY,
					      sizeof(uint32_t),
					      sizeof(struct accumulator),
					      is_histogram(table->aggregation) ? POWER_SLOTS : 1,
					      0 };
	table->store = is_shared ? share_store(layout, plan) : add_store(layout, &plan);
	table->long_store = table->store;
	layout->object->stores.items[table->store].is_summed |= variable->is_read;
	vec_each(key, &table->keys)
		tails += key_tail_size(*key);
	if (!tails)
		return;
	plan.holds_long_keys = true;
	plan.map.name = "long_keys";
	if (!variable->evicts)
		plan.map.type = BPF_MAP_TYPE_HASH;
	plan.map.key_size =
		first_map(layout, &layout->object->stores.items[table->store])->key_size + tails;
	if (plan.grows)
		plan.map.max_entries = FIRST_LONG_KEYS;
	table->long_store = is_shared ? share_store(layout, plan) : add_store(layout, &plan);
}

static bool has_key_in_role(const struct type_list *keys, enum type_role role)
{
	vec_each(key, keys)
		if (holds_role(*key, role))
			return true;
	return false;
}

static bool overwrites(const struct node *node, const void *table)
{
	const bool is_addition = node->op == OP_ADD || node->op == OP_SUBTRACT;

	return (node->kind == NODE_ASSIGN || (node->kind == NODE_UPDATE && !is_addition)) &&
	       node_root(node_child(node, 0))->variable == table;
}

static bool is_only_added_to(const struct script *script, const struct variable *table)
{
	vec_each(clause, &script->clauses)
		if (node_any(clause->predicate, overwrites, table) ||
		    node_any(clause->body, overwrites, table))
			return false;
	return table->type->kind == TYPE_INTEGER;
}

bool may_run_with_others(const struct clause *clause)
{
	vec_each(own, &clause->sites)
		if (own->site->hook->kind != HOOK_BEGIN && own->site->hook->kind != HOOK_END)
			return true;
	return !clause->sites.count;
}

static bool empties(const struct node *node, const void *table)
{
	return (node->action == ACTION_TRUNCATE || node->action == ACTION_ZERO) &&
	       node->tables.items[0] == table;
}

static bool is_cleared_while_tracing(const struct script *script, const struct variable *table)
{
	vec_each(clause, &script->clauses)
		if (may_run_with_others(clause) && (node_any(clause->predicate, empties, table) ||
						    node_any(clause->body, empties, table)))
			return true;
	return false;
}

/* The most keys that the table may hold, or 0 if it grows. */
static uint32_t key_limit(const struct variable *variable, const struct table *table,
			  const struct settings *settings)
{
	const uint64_t chosen = table->has_stack_key ? settings->max_stacks : settings->max_keys;

	/* The user's limit applies to the script's tables, not to the internal table of calls. */
	if (table->holds_calls)
		return 0;
	/*
	 * A map without keys gets no limit, or keyless maps that share a store would share the
	 * limit too.
	 */
	if (!table->keys.count && !has_bucket_key(table->aggregation) && table->is_deferred)
		return 0;
	return variable->most_keys ? variable->most_keys : (uint32_t)chosen;
}

static void add_table(struct layout *layout, const struct variable *variable,
		      const struct settings *settings)
{
	const uint32_t index = (uint32_t)layout->object->tables.count;
	const bool is_shared = layout->tables_with_stores >= TABLES_WITH_OWN_STORES &&
			       !variable->is_counted && !variable->most_keys &&
			       !is_walked_in_kernel(layout->script, variable);
	struct table table = {
		.name = variable->name,
		.keys = variable->keys,
		.key_names = variable->key_names,
		.value = variable->type,
		.aggregation = variable->aggregation,
		.is_printed_at_exit = variable->traits.is_printed_at_exit && !variable->is_printed,
		.is_never_printed = !variable->traits.is_printed_at_exit && !variable->is_printed,
		.has_decimal_pointer_keys = variable->traits.has_decimal_pointer_keys,
		.is_deferred = variable->traits.is_deferred,
		.histogram = variable->histogram,
		.series = variable->series,
		.has_sums = is_histogram(variable->aggregation) &&
			    (layout->script->tracer.output_needs & NEEDS_HISTOGRAM_SUMS),
		.is_subtracted_from = variable->is_subtracted_from,
		.keeps_rows = variable->keeps_rows,
		.has_stack_key = has_key_in_role(&variable->keys, ROLE_STACK),
		.holds_calls = variable->holds_calls,
		.is_guarded = is_guarded(variable),
		.is_single = may_have_copies(layout, variable) && !variable->keys.count &&
			     (!is_histogram(variable->aggregation) || is_only_powers(variable)) &&
			     !variable->is_cleared && !is_shared &&
			     (!variable->most_keys || variable->most_keys > BINARY_POWERS),
		.generation_offset =
			variable->is_cleared ? layout_reserve(layout, 0, sizeof(uint64_t)) : 0,
	};

	table.holds_stacks = table.has_stack_key || holds_role(variable->type, ROLE_STACK);
	table.only_adds = (table.has_stack_key || table.is_deferred) &&
			  is_only_added_to(layout->script, variable);
	table.has_exact_room = variable->most_keys && variable->is_cleared &&
			       !is_cleared_while_tracing(layout->script, variable);
	layout->object->captures_stacks |=
		has_key_in_role(&table.keys, ROLE_SYMBOL) || holds_role(table.value, ROLE_SYMBOL);
	if (table.is_deferred && !table.keys.count && !table.aggregation &&
	    type_is_scalar(table.value)) {
		table.cell_offset = layout_reserve(layout, 0, sizeof(struct table_cell));
		table.store = table.long_store = NO_STORE;
	} else {
		give_stores(layout, variable, &table, key_limit(variable, &table, settings),
			    is_shared);
		layout->tables_with_stores++;
	}
	vec_push(layout->arena, &layout->object->tables, table);
	layout->homes[variable->id] = (struct variable_home){ .is_placed = true, .offset = index };
}

void layout_add_tables(struct layout *layout, const struct settings *settings)
{
	vec_each(table, &layout->script->tables)
		add_table(layout, *table, settings);
}

static void reserve_spare_keys(struct layout *layout)
{
	uint64_t longest = 0;

	vec_each(map, &layout->object->maps)
		longest = max_u64(longest, map->key_size);
	layout->object->spare_keys_offset =
		layout_reserve(layout, 0, SPARES_MAX * sizeof(struct key_header) + longest);
}

bool layout_ask_for_spares(struct layout *layout, struct store *store, enum spare_need need)
{
	struct map_spec *map = first_map(layout, store);
	const uint64_t bytes = (uint64_t)map->max_entries * (map->key_size + map->value_size);

	if (need == SPARES_NONE || map->type == BPF_MAP_TYPE_LRU_HASH)
		return false;
	if (!store_grows(store) && map->max_entries <= PREALLOCATED_KEYS_MAX &&
	    bytes <= PREALLOCATED_BYTES_MAX) {
		map->flags &= ~(uint32_t)BPF_F_NO_PREALLOC;
		return false;
	}
	if (layout->has_plain_stores)
		return false;
	/* Not per-CPU, since creating thousands of per-CPU spare elements would take too long. */
	if (need == SPARES_FOR_A_BURST && !store_grows(store) && !store->is_summed)
		map->type = BPF_MAP_TYPE_HASH;
	/* The spares are kept in the first map. */
	if (need == SPARES_FOR_A_BURST && store->is_walked && !store->holds_long_keys)
		map->max_entries = 2 * SPARES_MAX;
	if (need > store->spares)
		store->spares = need;
	if (!layout->object->spare_keys_offset)
		reserve_spare_keys(layout);
	return true;
}
