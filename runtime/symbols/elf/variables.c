#include "runtime/symbols/elf/variables.h"

#include <dwarf.h>

#include "runtime/symbols/elf/debug_info.h"

enum { NESTING_MAX = 64, MEMBERS_MAX = 64 };

/* How likely it is that a name refers to this variable. In a tie, the one declared last wins. */
enum standing {
	STANDING_NONE,
	STANDING_OMITTED, /* only the function's abstract entry has it */
	STANDING_NEARBY,  /* its block has code at this address, but none from this line or later */
	STANDING_IN_SCOPE,
};

struct candidate {
	Dwarf_Die die;
	enum standing standing;
	uint64_t line;
};

struct search {
	const struct vantage *vantage;
	const struct instance *instance;
	uint32_t line;
	struct arena scratch;
	struct dict candidates; /* by name */
};

/* Lists the members of a value that is in pieces, at all levels, up to the list's size `limit`. */
static void add_members(const struct vantage *vantage, const struct piece_list *pieces,
			const struct probe_value *whole, uint64_t bit, size_t limit,
			struct value_list *values)
{
	struct arena *arena = vantage->bodies->file->arena;
	const struct type *type = whole->type;
	const size_t count = type_is_record(type)	? type_record(type)->members.count
			     : type->kind == TYPE_ARRAY ? type->length
							: 0;

	for (size_t i = 0; i < count && values->count < limit; i++) {
		const struct member member = type_part(type, i);
		struct probe_value part = pieces_read(vantage, pieces, member.type,
						      bit + member.bit_offset, member.bit_width);

		part.name = type->kind == TYPE_ARRAY
				    ? arena_printf(arena, "%s[%zu]", whole->name, i)
			    : member.name ? arena_printf(arena, "%s.%s", whole->name, member.name)
					  : whole->name;
		vec_push(arena, values, part);
		add_members(vantage, pieces, &part, bit + member.bit_offset, limit, values);
	}
}

/* Appends the variable to `values`, and its members, if they need names, to `members`. */
static void add_variable(const struct vantage *vantage, Dwarf_Die *die, struct value_list *values,
			 struct value_list *members)
{
	const struct piece_list pieces = locate_variable(vantage, die);
	struct probe_value value = pieces_read(
		vantage, &pieces, dwarf_types_convert(vantage->bodies->types, die), 0, 0);

	value.name = dwarf_name_of(die);
	vec_push(vantage->bodies->file->arena, values, value);
	if (value.name && (pieces.count > 1 || !pieces.items[0].problem))
		add_members(vantage, &pieces, &value, 0, members->count + MEMBERS_MAX, members);
}

/* Cached, since finding it takes a pass over the whole function, and each line asks again. */
static uint32_t last_line_of(const struct search *s, const Dwarf_Die *block,
			     const struct range_list *ranges)
{
	struct bodies *bodies = s->vantage->bodies;
	uint32_t *line = dict_get_number(&bodies->last_lines, (uintptr_t)block->addr);

	if (!line) {
		line = ARENA_NEW(bodies->file->arena, uint32_t,
				 instance_last_line(s->vantage->body, s->instance, ranges));
		dict_put_number(bodies->file->arena, &bodies->last_lines, (uintptr_t)block->addr,
				line);
	}
	return *line;
}

/*
 * How surely the block's variables are in scope. DWARF gives only a block's instructions, which an
 * optimiser may move, so in optimised code its source lines decide too.
 */
static enum standing standing_of(struct search *s, Dwarf_Die *block)
{
	const struct function_body *body = s->vantage->body;
	const struct range_list ranges = unit_read_ranges(&s->scratch, body->unit, block);
	const uint64_t address = s->vantage->at.address;
	const bool is_held = ranges_hold(&ranges, address);

	if (!ranges.count)
		return STANDING_NEARBY;
	if (!body->unit->marks_statements && (is_held || !body->is_optimised))
		return is_held ? STANDING_IN_SCOPE : STANDING_NONE;
	if (s->line <= last_line_of(s, block, &ranges))
		return STANDING_IN_SCOPE;
	return is_held || ranges_hold(&ranges, address - 1) ? STANDING_NEARBY : STANDING_NONE;
}

static void offer(struct search *s, Dwarf_Die *die, enum standing standing)
{
	const char *name = dwarf_name_of(die);
	const struct candidate *known = name ? dict_get(&s->candidates, name) : NULL;
	const uint64_t line =
		dwarf_tag(die) == DW_TAG_variable ? dwarf_number(die, DW_AT_decl_line, 0) : 0;

	if (!name || line > s->line || dwarf_hasattr(die, DW_AT_declaration) ||
	    (known &&
	     (known->standing != standing ? known->standing > standing : known->line > line)))
		return;
	dict_put(&s->scratch, &s->candidates, name,
		 ARENA_NEW(&s->scratch, struct candidate, *die, standing, line));
}

static void search_scope(struct search *s, Dwarf_Die *scope, enum standing standing, unsigned depth)
{
	Dwarf_Die child;

	for (int end = depth > NESTING_MAX || !standing || dwarf_child(scope, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			offer(s, &child, standing);
		else if (tag == DW_TAG_GNU_formal_parameter_pack)
			search_scope(s, &child, standing, depth + 1);
		else if (dwarf_is_block(tag))
			search_scope(s, &child,
				     standing == STANDING_OMITTED ? standing
								  : standing_of(s, &child),
				     depth + 1);
	}
}

struct value_list variables_in_scope(const struct vantage *vantage, const struct instance *instance,
				     uint32_t line)
{
	struct search s = { vantage, instance, .line = line };
	Dwarf_Die own = instance->die;
	struct value_list values = { 0 };

	search_scope(&s, &own, STANDING_IN_SCOPE, 0);
	if (instance->function->die.addr != own.addr)
		search_scope(&s, &instance->function->die, STANDING_OMITTED, 0);
	vec_each(entry, &s.candidates.entries)
		add_variable(vantage, &((struct candidate *)entry->value)->die, &values, &values);
	arena_free(&s.scratch);
	return values;
}

/* Finds the entry below `scope` that describes one copy of an abstract parameter. */
static bool find_copy(Dwarf_Die *scope, const Dwarf_Die *abstract, bool is_pack, Dwarf_Die *copy)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_last_of_chain(&child, DW_AT_abstract_origin).addr == abstract->addr) {
			*copy = child;
			return true;
		}
		if (!is_pack && dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack &&
		    find_copy(&child, abstract, true, copy))
			return true;
	}
	return false;
}

/* A copy of a function may omit or reorder parameters, so follow the abstract entry's list. */
static void add_parameters(const struct vantage *vantage, Dwarf_Die *list, Dwarf_Die *instance,
			   bool is_pack, struct parameter_values *parameters)
{
	Dwarf_Die child;

	for (int end = dwarf_child(list, &child); !end; end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);
		Dwarf_Die copy = child;
		Dwarf_Attribute attribute;
		bool is_result = false;

		parameters->is_variadic |= tag == DW_TAG_unspecified_parameters;
		if (tag == DW_TAG_GNU_formal_parameter_pack && !is_pack)
			add_parameters(vantage, &child, instance, true, parameters);
		/* Go lists its results among the parameters. */
		dwarf_formflag(dwarf_attr(&child, DW_AT_variable_parameter, &attribute),
			       &is_result);
		if (tag != DW_TAG_formal_parameter || is_result)
			continue;
		find_copy(instance, &child, false, &copy);
		add_variable(vantage, &copy, &parameters->values, &parameters->members);
	}
}

struct parameter_values variables_of_call(const struct vantage *vantage,
					  const struct instance *instance)
{
	Dwarf_Die *abstract = &instance->function->die;
	Dwarf_Die own = instance->die;
	struct parameter_values parameters = { 0 };
	Dwarf_Attribute attribute;

	add_parameters(vantage, abstract, &own, false, &parameters);
	parameters.is_known = parameters.values.count ||
			      dwarf_inherited(abstract, DW_AT_type, &attribute) ||
			      dwarf_inherited(abstract, DW_AT_prototyped, &attribute) ||
			      vantage->body->is_optimised;
	return parameters;
}
