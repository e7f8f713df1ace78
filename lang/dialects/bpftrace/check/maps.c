/*
 * Infers the types of maps. A key or a value gets a type that can hold all that the script uses
 * there, so the script is checked again until no type grows.
 */
#include "lang/dialects/bpftrace/maps.h"

#include <string.h>

#include "lang/types/tuple.h"

enum { DECLARED_KEYS_MAX = 1 << 30 };

static const struct map_kind {
	const char *name;
	bool holds_function, evicts;
} kinds[] = {
	{ "hash", false, false },
	{ "lruhash", false, true },
	{ "percpuhash", true, false },
	{ "percpulruhash", true, true },
};

static const struct map_kind *kind_of(const struct bt_map_declaration *declaration)
{
	for (size_t i = 0; declaration && i < COUNT_OF(kinds); i++)
		if (strcmp(kinds[i].name, declaration->kind) == 0)
			return &kinds[i];
	return NULL;
}

struct bt_map *bt_find_map(struct bt_checker *b, const struct bt_node *name)
{
	struct bt_map *map = dict_get(&b->maps, name->text);

	if (map)
		return map;
	map = ARENA_NEW(b->arena, struct bt_map, .name = name->text, .at = name->at,
			.script = b->c->script);
	vec_each(declaration, &b->program->maps)
		if (strcmp(declaration->name, name->text) == 0)
			map->declaration = declaration;
	dict_put(b->arena, &b->maps, name->text, map);
	return map;
}

struct bt_map *bt_map_argument(struct bt_checker *b, const struct bt_node *call)
{
	const struct bt_node *name = bt_child(call, 0);

	if (name->kind == BT_MAP)
		return bt_find_map(b, name);
	reject(b->c, name->at, "%s() expects a map argument, without a key", call->text);
	return NULL;
}

bool bt_require_shape(struct bt_checker *b, struct bt_map *map, enum bt_map_shape shape,
		      struct loc at)
{
	if (map->shape == BT_SHAPE_UNKNOWN)
		map->shape = shape;
	if (map->shape == shape)
		return true;
	return !reject(b->c, at,
		       shape == BT_SHAPE_KEYED
			       ? "%s is used here as a map with keys, but earlier without a key"
			       : "%s is used here without a key, but earlier as a map with keys",
		       map->name);
}

static void describe_table(struct bt_checker *b, struct bt_map *map)
{
	struct variable *table = map->table;
	const struct map_kind *kind = kind_of(map->declaration);

	table->type = map->function ? type_integer(8, map->value->is_signed) : map->value;
	table->keys = map->keys;
	table->key_names = map->key_names;
	table->aggregation = map->function;
	table->histogram = map->histogram;
	table->series = map->series;
	table->traits = map->function ? dialect_of(b->c)->aggregations : dialect_of(b->c)->arrays;
	if (map->shape == BT_SHAPE_SCALAR && !has_bucket_key(map->function))
		return;
	table->most_keys = (uint32_t)(kind ? map->declaration->keys : b->c->settings->max_keys);
	table->evicts = kind && kind->evicts;
}

/*
 * Call when a map's key or value type has grown. Its earlier uses in this pass must then be checked
 * again.
 */
static void note_growth(struct bt_checker *b, struct bt_map *map)
{
	struct checker *c = b->c;

	if (!map->value || (map->shape != BT_SHAPE_SCALAR && !map->keys.count))
		return;
	c->has_widened |= map->is_used || map->is_awaited;
	if (!map->table) {
		map->table = new_variable(c, map->name, map->at, VARIABLE_TABLE, NULL);
		vec_push(b->arena, &c->script->tables, map->table);
		c->newly_typed++;
	}
	describe_table(b, map);
}

/*
 * Like bt_unify(). But when the script is checked for a file that is mapped later, the maps already
 * exist and cannot grow. A longer string is then truncated, and any other widening is an error.
 */
static const struct type *widen(struct bt_checker *b, const struct bt_map *map,
				const struct type *held, const struct type *added)
{
	const struct type *type = bt_unify(b, held, added);

	if (!type || !held || map->script == b->c->script || type == held)
		return type;
	return type->kind == TYPE_STRING ? held : NULL;
}

static const struct type *key_type(struct bt_checker *b, const struct type_list *types,
				   bool is_tuple)
{
	return is_tuple ? type_tuple(b->arena, types, NULL) : types->items[0];
}

static bool widen_keys(struct bt_checker *b, struct bt_map *map, const struct node_list *keys,
		       bool is_tuple, struct loc at)
{
	const bool is_first = !map->keys.count;
	bool fits = is_first || (is_tuple == map->has_tuple_key && keys->count == map->keys.count);
	bool has_grown = false;
	struct type_list given = { 0 }, widened = { 0 };

	for (size_t i = 0; i < keys->count; i++) {
		const struct type *type = keys->items[i]->type;
		const struct type *held = is_first || !fits ? NULL : map->keys.items[i];

		if (!bt_unify(b, NULL, type) || type_size(type) > largest_shared_object(b->c))
			return !reject(b->c, keys->items[i]->at, "%s cannot be a key",
				       bt_spell(b, type));
		vec_push(b->arena, &given, type);
		vec_push(b->arena, &widened, widen(b, map, held, type));
		fits &= vec_last(&widened) != NULL;
		has_grown |= vec_last(&widened) != held;
	}
	if (!fits)
		return !reject(b->c, at, "Argument mismatch for %s: its key is %s, not %s",
			       map->name, bt_spell(b, key_type(b, &map->keys, map->has_tuple_key)),
			       bt_spell(b, key_type(b, &given, is_tuple)));
	if (has_grown) {
		map->keys = widened;
		map->has_tuple_key = is_tuple;
		note_growth(b, map);
	}
	return true;
}

/* A name for a key's column, in formats that have them. May be NULL. */
static const char *name_of_key(const struct bt_node *key)
{
	while (key->kind == BT_CAST)
		key = bt_child(key, 1);
	if (key->kind == BT_VARIABLE)
		return key->text + 1;
	return key->kind == BT_NAME || key->kind == BT_MEMBER || key->kind == BT_CALL ? key->text
										      : NULL;
}

static void name_keys(struct bt_checker *b, struct bt_map *map, const struct bt_node *key)
{
	for (size_t i = map->key_names.count; i < (key->kind == BT_TUPLE ? key->children.count : 1);
	     i++)
		vec_push(b->arena, &map->key_names,
			 name_of_key(key->kind == BT_TUPLE ? bt_child(key, i) : key));
}

/*
 * Appends a key's columns to `keys`: the members of a tuple, or else the single value. Returns
 * whether the key is a tuple.
 */
static bool flatten_key(struct bt_checker *b, const struct bt_node *key, struct node *sequence,
			struct node_list *keys)
{
	if (key->kind == BT_TUPLE && key->children.count) {
		vec_each(member, &key->children)
			vec_push(b->arena, keys, bt_value(b, *member));
		return true;
	}

	const struct node *value = bt_value(b, key);

	if (!type_is_tuple(value->type) || tuple_has_names(value->type)) {
		vec_push(b->arena, keys, value);
		return false;
	}
	value = bind_value(b->c, sequence, value);
	vec_each(member, &value->type->record->members)
		vec_push(b->arena, keys, read_tuple_member(b->c, key->at, value, member));
	return true;
}

bool bt_check_key(struct bt_checker *b, struct bt_map *map, const struct bt_node *key,
		  struct loc at, struct node *sequence, struct node_list *keys)
{
	if (!bt_require_shape(b, map, key ? BT_SHAPE_KEYED : BT_SHAPE_SCALAR, at))
		return false;
	if (!key)
		return true;

	const bool is_tuple = flatten_key(b, key, sequence, keys);

	vec_each(value, keys)
		if (failed(*value))
			return false;
	if (!map->keys.count)
		name_keys(b, map, key);
	return widen_keys(b, map, keys, is_tuple, key->at);
}

static const char *spell_function(enum aggregation function)
{
	static const char *const names[] = {
		[AGGREGATION_COUNT] = "count_t",    [AGGREGATION_SUM] = "sum_t",
		[AGGREGATION_AVERAGE] = "avg_t",    [AGGREGATION_MINIMUM] = "min_t",
		[AGGREGATION_MAXIMUM] = "max_t",    [AGGREGATION_STATISTICS] = "stats_t",
		[AGGREGATION_SERIES] = "tseries_t", [AGGREGATION_BINARY] = "hist_t",
		[AGGREGATION_LINEAR] = "lhist_t",
	};

	return names[function];
}

const char *bt_spell_values(struct bt_checker *b, const struct bt_map *map)
{
	return map->function ? spell_function(map->function) : bt_spell(b, map->value);
}

bool bt_store_type(struct bt_checker *b, struct bt_map *map, enum aggregation function,
		   const struct type *type, struct loc at)
{
	const struct map_kind *kind = kind_of(map->declaration);
	const struct type *widened =
		!map->value || map->function == function ? widen(b, map, map->value, type) : NULL;

	if (kind && kind->holds_function != (function != AGGREGATION_NONE))
		return !reject(b->c, at, "Incompatible map types: %s is declared as a %s, but %s",
			       map->name, kind->name,
			       function ? "a map function needs a percpuhash or percpulruhash"
					: "a plain value needs a hash or lruhash");
	if (!widened && !map->value)
		return !reject(b->c, at, "%s cannot hold %s", map->name, bt_spell(b, type));
	if (!widened)
		return !reject(b->c, at, "Type mismatch for %s: it holds %s, not %s", map->name,
			       bt_spell_values(b, map),
			       function ? spell_function(function) : bt_spell(b, type));
	if (!check_variable_type(b->c, at, map->name, VARIABLE_TABLE, widened))
		return false;
	if (widened != map->value || !map->table) {
		map->value = widened;
		map->function = function;
		note_growth(b, map);
	}
	return true;
}

struct variable *bt_table(struct bt_checker *b, struct bt_map *map, struct loc at)
{
	struct checker *c = b->c;

	map->is_used |= map->table != NULL;
	if (map->table)
		return map->table;
	if (map->has_had_pass && !map->is_assigned) {
		struct suggestion suggestion = { .wanted = map->name };

		vec_each(entry, &b->maps.entries)
			if (((const struct bt_map *)entry->value)->is_assigned)
				suggest_offer(&suggestion, entry->name);
		reject(c, at, "Undefined map: %s%s", map->name,
		       suggest_phrase(b->arena, &suggestion));
		return NULL;
	}
	map->is_awaited = true;
	map->reads_itself |= map->is_being_assigned;
	if (!c->untyped_reads++)
		c->first_untyped_read = at;
	return NULL;
}

const struct node *bt_map_value_type(struct bt_checker *b, const struct bt_node *map)
{
	struct bt_map *known = bt_find_map(b, map);
	const struct variable *table = bt_table(b, known, map->at);

	if (!table)
		return failure();
	return make_node(b->c, NODE_INPUT, map->at,
			 known->keys.count ? key_type(b, &known->keys, known->has_tuple_key)
					   : table->type);
}

static void check_declarations_of_maps(struct bt_checker *b)
{
	vec_each(declaration, &b->program->maps) {
		if (!kind_of(declaration))
			reject(b->c, declaration->at,
			       "Invalid bpf map type: %s; the types are hash, lruhash, percpuhash "
			       "and percpulruhash",
			       declaration->kind);
		else if (!dict_get(&b->maps, declaration->name))
			diag_warning(b->c->diag, declaration->at, "Unused map: %s",
				     declaration->name);
		else if (!declaration->keys || declaration->keys > DECLARED_KEYS_MAX)
			reject(b->c, declaration->at, "a map must have room for 1 to %d keys",
			       DECLARED_KEYS_MAX);
	}
}

static void assume_integers(struct bt_checker *b, struct bt_map *map)
{
	if (!map->value)
		map->value = bt_signless_type(1);
	if (map->shape == BT_SHAPE_KEYED && !map->keys.count)
		vec_push(b->arena, &map->keys, bt_signless_type(1));
	note_growth(b, map);
}

/*
 * Called when each untyped map depends on the type of an untyped map. Maps that read themselves, as
 * in `@n = @n + 1`, are assumed to hold integers. If there is no such map, the first untyped one
 * is.
 */
static void break_cycles(struct bt_checker *b)
{
	for (int needs_self_read = 1; needs_self_read >= 0 && !b->c->has_widened;
	     needs_self_read--) {
		vec_each(entry, &b->maps.entries) {
			struct bt_map *map = entry->value;

			if (!map->table && map->is_awaited && map->is_assigned &&
			    (needs_self_read ? map->reads_itself : !b->c->has_widened))
				assume_integers(b, map);
		}
	}
}

void bt_finish_maps(struct bt_checker *b)
{
	bool may_be_undefined = false;

	check_declarations_of_maps(b);
	vec_each(entry, &b->maps.entries) {
		const struct bt_map *map = entry->value;

		may_be_undefined |= !map->has_had_pass && !map->is_assigned;
	}
	if (!b->c->diag->errors && !may_be_undefined)
		break_cycles(b);
	vec_each(entry, &b->maps.entries) {
		struct bt_map *map = entry->value;

		map->has_had_pass = true;
		map->is_used = map->is_awaited = false;
	}
}
