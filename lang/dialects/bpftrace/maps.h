/* What the files that check maps share. A map is a table, even if it has no keys. */
#pragma once

#include "lang/dialects/bpftrace/checker.h"

enum bt_map_shape { BT_SHAPE_UNKNOWN, BT_SHAPE_SCALAR, BT_SHAPE_KEYED };

/* What the passes so far have learnt about a map. */
struct bt_map {
	const char *name;
	struct loc at;
	const struct bt_map_declaration *declaration; /* may be NULL */
	const struct script *script;		      /* the script that first mentioned it */
	enum bt_map_shape shape;
	/* The members of a tuple key are the table's keys. Empty until a key has a type. */
	struct type_list keys;
	struct name_list key_names;
	bool has_tuple_key;
	const struct type *value; /* for a map function, the union of its arguments */
	enum aggregation function;
	struct histogram_shape histogram;
	struct series_shape series;
	struct variable *table; /* NULL until the keys and the value have types */

	bool has_had_pass; /* a whole pass has run, so `is_assigned` is final */
	bool is_assigned;
	bool is_being_assigned, reads_itself;
	bool is_used, is_awaited; /* used in this pass: with known types; while it had none */
};

/*
 * check/maps.c: the types of maps. False or NULL means what failure() does: an error was reported,
 * or another pass is needed.
 */

struct bt_map *bt_find_map(struct bt_checker *b, const struct bt_node *name);
/* The map that is a call's first argument. */
struct bt_map *bt_map_argument(struct bt_checker *b, const struct bt_node *call);
bool bt_require_shape(struct bt_checker *b, struct bt_map *map, enum bt_map_shape shape,
		      struct loc at);
/* Checks a key, or NULL for none, and widens the map's keys to fit. */
bool bt_check_key(struct bt_checker *b, struct bt_map *map, const struct bt_node *key,
		  struct loc at, struct node *sequence, struct node_list *keys);
/* Widens the map's value to hold `type`, which is given to `function` or else stored. */
bool bt_store_type(struct bt_checker *b, struct bt_map *map, enum aggregation function,
		   const struct type *type, struct loc at);
/* NULL if the map needs another pass, or is never assigned. */
struct variable *bt_table(struct bt_checker *b, struct bt_map *map, struct loc at);
/* The type of the map's values as bpftrace names it, such as "count_t". */
const char *bt_spell_values(struct bt_checker *b, const struct bt_map *map);

/* check/map_access.c */

/* The element with the keys from bt_check_key(). */
const struct node *bt_element(struct bt_checker *b, struct bt_map *map, struct loc at,
			      const struct node_list *keys);
/* Evaluates the keys once, at the end of `sequence`, so that they can be used again. */
void bt_bind_keys(struct bt_checker *b, struct node *sequence, struct node_list *keys);
const struct node *bt_read_element(struct bt_checker *b, struct bt_map *map, struct loc at,
				   const struct node_list *keys);
/* Returns `value`, preceded by the statements of `sequence` if it has any. */
const struct node *bt_after(struct bt_checker *b, struct node *sequence, const struct node *value);

/* builtins/map_functions.c */

/* Whether the expression is a call such as count(), or a block whose value is one. */
bool bt_is_map_function(const struct bt_node *syntax);
/* `key` is NULL if the map has none. */
const struct node *bt_aggregate(struct bt_checker *b, struct bt_map *map, const struct bt_node *key,
				const struct bt_node *value, struct loc at);
