#include "lang/tree.h"

const struct node *node_root(const struct node *place)
{
	while (place->kind == NODE_FIELD || place->kind == NODE_INDEX)
		place = place->children.items[0];
	return place;
}

bool node_any(const struct node *node, bool (*test)(const struct node *, const void *),
	      const void *context)
{
	if (!node)
		return false;
	if (test(node, context))
		return true;
	vec_each(child, &node->children)
		if (node_any(*child, test, context))
			return true;
	return false;
}

bool node_is_key_loop(const struct node *node, const void *table)
{
	return node->kind == NODE_LOOP && node->variable && (!table || node->variable == table);
}

bool clause_has_node(const struct clause *clause, bool (*test)(const struct node *, const void *),
		     const void *context)
{
	return node_any(clause->predicate, test, context) || node_any(clause->body, test, context);
}

bool clause_has_key_loop(const struct clause *clause, const struct variable *table)
{
	return clause_has_node(clause, node_is_key_loop, table);
}

uint32_t clause_enabling(const struct script *script, const struct clause *clause,
			 const struct probe_site *site)
{
	const struct dict *probes = dict_get_number(&script->enablings, clause->enabling);
	const uint32_t *own =
		probes && site && site->description ? dict_get(probes, site->description) : NULL;

	return own ? *own : clause->enabling;
}
