#include "runtime/symbols/elf/bodies.h"

#include <dwarf.h>
#include <string.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "runtime/symbols/elf/debug_info.h"
#include "runtime/symbols/elf/demangle.h"
#include "runtime/symbols/sorted.h"

/* Limits recursion, since a damaged file can nest without end. */
enum { NESTING_MAX = 256 };

struct bodies *bodies_open(struct elf_file *file, struct signatures *signatures)
{
	struct bodies *bodies = ARENA_NEW(file->arena, struct bodies, .file = file,
					  .types = signatures_types(signatures));
	Dwarf_Die die;
	uint8_t kind;

	for (Dwarf_CU *at = NULL;
	     dwarf_get_units(file->dwarf, at, &at, NULL, &kind, &die, NULL) == 0;)
		if (die.addr && (kind == DW_UT_compile || kind == DW_UT_skeleton))
			vec_push(file->arena, &bodies->units,
				 ARENA_NEW(file->arena, struct debug_unit, .skeleton = die,
					   .die = die));
	return bodies;
}

struct range_list unit_read_ranges(struct arena *arena, const struct debug_unit *unit,
				   Dwarf_Die *die)
{
	const uint64_t unit_base = dwarf_hasattr(die, DW_AT_ranges) ? unit->base : 0;
	struct range_list ranges = { 0 };
	struct code_range range;
	Dwarf_Addr base = 0;

	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;) {
		const uint64_t shift = base ? 0 : unit_base;

		if (range.start < range.end)
			vec_push(arena, &ranges, { range.start + shift, range.end + shift });
	}
	return ranges;
}

bool ranges_hold(const struct range_list *ranges, uint64_t address)
{
	vec_each(range, ranges)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

bool same_source_file(const char *a, const char *b)
{
	return a && b && (a == b || strcmp(basename(a), basename(b)) == 0);
}

bool instance_is_within(const struct instance *instance, const struct instance *outer)
{
	while (instance && instance->depth > outer->depth)
		instance = instance->caller;
	return instance == outer;
}

bool instance_has_label(const struct instance *instance, uint32_t after, uint32_t last)
{
	vec_each(line, &instance->label_lines)
		if (*line > after && *line <= last)
			return true;
	return false;
}

const char *instance_name(const struct instance *instance)
{
	return dwarf_name_of(&instance->function->die);
}

uint32_t instance_last_line(const struct function_body *body, const struct instance *instance,
			    const struct range_list *ranges)
{
	struct range_list callees = { 0 };
	struct arena scratch = { 0 };
	uint32_t last = 0;

	vec_each(item, &body->instances) {
		const struct instance *callee = *item;

		if (callee->caller != instance || !callee->ranges.count ||
		    !ranges_hold(ranges, callee->ranges.items[0].start))
			continue;
		last = (uint32_t)max_u64(last, callee->called.line);
		vec_each(range, &callee->ranges)
			vec_push(&scratch, &callees, *range);
	}
	/* Only the last row at an address is that of its instruction. */
	vec_each(row, &body->rows)
		if ((row == &vec_last(&body->rows) || !row[1].at.view) && row->place.line > last &&
		    ranges_hold(ranges, row->at.address) &&
		    !ranges_hold(&callees, row->at.address) &&
		    same_source_file(row->place.path, instance->declared.path))
			last = row->place.line;
	arena_free(&scratch);
	return last;
}

/* Indexing */

static struct source_function *function_of(struct bodies *bodies, Dwarf_Die *die)
{
	struct arena *arena = bodies->file->arena;
	const Dwarf_Die origin = dwarf_last_of_chain(die, DW_AT_abstract_origin);
	struct source_function *function =
		dict_get_number(&bodies->functions, (uintptr_t)origin.addr);

	if (!function) {
		function = ARENA_NEW(arena, struct source_function, .die = origin);
		dict_put_number(arena, &bodies->functions, (uintptr_t)origin.addr, function);
	}
	return function;
}

/* NULL if the function has no code, or the linker discarded it or kept another unit's copy. */
static struct function_body *add_body(struct bodies *bodies, struct debug_unit *unit,
				      Dwarf_Die *die)
{
	struct arena *arena = bodies->file->arena;
	const struct range_list ranges = unit_read_ranges(arena, unit, die);
	const uint64_t entry = ranges.count ? ranges.items[0].start : 0;
	uint64_t offset;

	/* Linkers put discarded code at address 0 or 1. */
	if (entry <= 1 || !elf_file_offset(bodies->file, entry, &offset) ||
	    dict_get_number(&bodies->by_entry, entry))
		return NULL;

	struct function_body *body =
		ARENA_NEW(arena, struct function_body, .entry = entry, .die = *die, .unit = unit);
	struct source_function *function = function_of(bodies, die);

	dict_put_number(arena, &bodies->by_entry, entry, body);
	vec_push(arena, &unit->bodies, body);
	vec_push(arena, &function->bodies, body);
	return body;
}

/*
 * Whether an inlined call is the second part of a split function. gcc gives such a call the
 * position of the function's own declaration.
 */
static bool is_continuation(Dwarf_Die *call)
{
	const uint64_t line = dwarf_number(call, DW_AT_call_line, 0);

	return line && line == dwarf_number(call, DW_AT_decl_line, 0) &&
	       dwarf_number(call, DW_AT_call_column, 0) == dwarf_number(call, DW_AT_decl_column, 0);
}

static void note_host(struct bodies *bodies, Dwarf_Die *call, struct function_body *host)
{
	struct arena *arena = bodies->file->arena;
	struct source_function *function = function_of(bodies, call);

	if (function == function_of(bodies, &host->die) && is_continuation(call))
		return;
	if (!function->hosts.count)
		vec_push(arena, &bodies->inlined, function);
	if (!function->hosts.count || vec_last(&function->hosts) != host)
		vec_push(arena, &function->hosts, host);
}

static bool is_named_scope(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type || tag == DW_TAG_module;
}

static void index_children(struct bodies *bodies, struct debug_unit *unit, Dwarf_Die *parent,
			   struct function_body *host, unsigned depth)
{
	Dwarf_Die child;

	for (int end = depth > NESTING_MAX || dwarf_child(parent, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine && host)
			note_host(bodies, &child, host);
		if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration))
			index_children(bodies, unit, &child, add_body(bodies, unit, &child),
				       depth + 1);
		else if (tag == DW_TAG_inlined_subroutine || dwarf_is_block(tag) ||
			 is_named_scope(tag))
			index_children(bodies, unit, &child, host, depth + 1);
	}
}

const struct body_list *unit_list_bodies(struct bodies *bodies, struct debug_unit *unit)
{
	if (unit->is_indexed)
		return &unit->bodies;
	unit->is_indexed = true;
	split_dwarf_complete(bodies->types->split, &unit->die);
	if (unit->die.cu != unit->skeleton.cu)
		dwarf_lowpc(&unit->skeleton, &unit->base);
	index_children(bodies, unit, &unit->die, NULL, 0);
	return &unit->bodies;
}

const struct source_function_list *bodies_list_inlined(struct bodies *bodies)
{
	vec_each(unit, &bodies->units)
		unit_list_bodies(bodies, *unit);
	return &bodies->inlined;
}

struct function_body *bodies_find(struct bodies *bodies, uint64_t address)
{
	struct function_body *body = dict_get_number(&bodies->by_entry, address);

	vec_each(unit, &bodies->units) {
		if (body || (*unit)->is_indexed || dwarf_haspc(&(*unit)->skeleton, address) != 1)
			continue;
		unit_list_bodies(bodies, *unit);
		body = dict_get_number(&bodies->by_entry, address);
	}
	return body;
}

/* Names */

/* The names of the scopes below `parent` that hold `die`, each followed by `::`. */
static const char *name_scopes(struct arena *arena, Dwarf_Die parent, const Dwarf_Die *die)
{
	const char *prefix = "";

	for (unsigned depth = 0; depth < NESTING_MAX; depth++) {
		Dwarf_Die holder = { 0 };
		Dwarf_Die child;

		for (int end = dwarf_child(&parent, &child); !end && child.addr <= die->addr;
		     end = dwarf_siblingof(&child, &child))
			holder = child;
		if (!holder.addr || holder.addr == die->addr)
			break;

		const char *name = dwarf_name_of(&holder);

		if (!name && dwarf_tag(&holder) == DW_TAG_namespace)
			name = "(anonymous namespace)";
		if (name)
			prefix = arena_printf(arena, "%s%s::", prefix, name);
		parent = holder;
	}
	return prefix;
}

/* A unit that dwz made has no language. */
static bool has_named_scopes(Dwarf_Die *unit)
{
	const int language = dwarf_srclang(unit);

	return language < 0 || language == DW_LANG_C_plus_plus ||
	       language == DW_LANG_C_plus_plus_03 || language == DW_LANG_C_plus_plus_11 ||
	       language == DW_LANG_C_plus_plus_14;
}

static const char *linkage_name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_inherited(die, DW_AT_linkage_name, &attribute) ||
			       dwarf_inherited(die, DW_AT_MIPS_linkage_name, &attribute)
		       ? dwarf_formstring(&attribute)
		       : NULL;
}

const char *source_function_symbol(struct bodies *bodies, struct source_function *function)
{
	if (function->symbol)
		return function->symbol;

	struct arena *arena = bodies->file->arena;
	const char *linkage_name = linkage_name_of(&function->die);
	const char *name = dwarf_name_of(&function->die);
	Dwarf_Die declaration = dwarf_last_of_chain(&function->die, DW_AT_specification);
	Dwarf_Die unit;

	/* A linkage name that is not mangled is only an alias for the assembler. */
	if (linkage_name && symbol_is_mangled(linkage_name))
		return function->symbol = linkage_name;
	function->symbol = name ? name : "";
	/* gcc gives no symbol for a C++ function that is local to its unit. */
	if (name && dwarf_diecu(&declaration, &unit, NULL, NULL) && has_named_scopes(&unit))
		function->symbol =
			arena_printf(arena, "%s%s", name_scopes(arena, unit, &declaration), name);
	return function->symbol;
}

bool source_function_may_be(struct source_function *function, const char *word)
{
	const char *name = dwarf_name_of(&function->die);

	if (name && strstr(name, word))
		return true;
	name = linkage_name_of(&function->die);
	return name && strstr(name, word);
}

bool source_function_is_external(struct source_function *function)
{
	return dwarf_inherited(&function->die, DW_AT_external, &(Dwarf_Attribute){ 0 });
}

bool source_function_is_artificial(struct source_function *function)
{
	return dwarf_inherited(&function->die, DW_AT_artificial, &(Dwarf_Attribute){ 0 });
}

struct name_list unit_list_files(struct arena *arena, struct debug_unit *unit)
{
	struct name_list paths = { 0 };
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(&unit->skeleton, &files, &count) != 0)
		return paths;
	for (size_t i = 0; i < count; i++)
		if (dwarf_filesrc(files, i, NULL, NULL))
			vec_push(arena, &paths, dwarf_filesrc(files, i, NULL, NULL));
	return paths;
}

const char *unit_folder(struct debug_unit *unit)
{
	Dwarf_Attribute attribute;
	const char *folder =
		dwarf_formstring(dwarf_attr(&unit->skeleton, DW_AT_comp_dir, &attribute));

	return folder ? folder : "";
}

/* Reading a body */

static struct source_place read_place(const struct debug_unit *unit, Dwarf_Die *die, unsigned file,
				      unsigned line, unsigned column)
{
	struct source_place place = { NULL, (uint32_t)dwarf_number(die, line, 0),
				      (uint32_t)dwarf_number(die, column, 0) };
	Dwarf_Die holder = unit->skeleton;
	Dwarf_Attribute attribute;
	Dwarf_Files *files;

	/* The file's number is in the line table of whichever unit has the attribute. */
	if (dwarf_inherited(die, file, &attribute) &&
	    (attribute.cu == unit->die.cu ||
	     dwarf_cu_die(attribute.cu, &holder, NULL, NULL, NULL, NULL, NULL, NULL)) &&
	    dwarf_getsrcfiles(&holder, &files, NULL) == 0)
		place.path = dwarf_filesrc(files, dwarf_number(die, file, SIZE_MAX), NULL, NULL);
	return place;
}

static struct instance *add_instance(struct bodies *bodies, struct function_body *body,
				     Dwarf_Die *die, const struct instance *caller)
{
	struct arena *arena = bodies->file->arena;
	struct instance *it =
		ARENA_NEW(arena, struct instance, .die = *die, .function = function_of(bodies, die),
			  .caller = caller, .depth = caller ? caller->depth + 1 : 0,
			  .ranges = unit_read_ranges(arena, body->unit, die),
			  .declared = read_place(body->unit, die, DW_AT_decl_file, DW_AT_decl_line,
						 DW_AT_decl_column),
			  .called = read_place(body->unit, die, DW_AT_call_file, DW_AT_call_line,
					       DW_AT_call_column));
	Dwarf_Attribute attribute;

	if (!caller)
		it->entry.address = body->entry;
	else if (dwarf_formaddr(dwarf_attr(die, DW_AT_entry_pc, &attribute), &it->entry.address) ==
		 0)
		it->entry.view = (uint32_t)dwarf_number(die, DW_AT_GNU_entry_view, 0);
	it->is_continuation = caller && it->function == caller->function && is_continuation(die);
	/*
	 * DWARF gives a lambda no declaration line, so take it from the line table row at its
	 * entry.
	 */
	vec_each(row, &body->rows)
		if (it->declared.line)
			break;
		else if (row->at.address == it->entry.address && row->at.view == it->entry.view)
			it->declared = row->place;
	vec_push(arena, &body->instances, it);
	return it;
}

static bool is_in_frame(Dwarf_Attribute *location)
{
	Dwarf_Op *ops;
	size_t count;

	return dwarf_read_expression(location, &ops, &count) && count && ops->atom == DW_OP_fbreg;
}

static void note_variable(struct function_body *body, Dwarf_Die *variable, bool is_argument)
{
	Dwarf_Attribute location;

	if (!dwarf_attr(variable, DW_AT_location, &location))
		body->is_optimised |= dwarf_hasattr(variable, DW_AT_const_value);
	else if (dwarf_is_list(&location))
		body->is_optimised = true;
	else
		body->stores_arguments |= is_argument && is_in_frame(&location);
}

static void read_scope(struct bodies *bodies, struct function_body *body, Dwarf_Die *scope,
		       struct instance *instance, unsigned depth)
{
	Dwarf_Die child;

	for (int end = depth > NESTING_MAX || dwarf_child(scope, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine)
			read_scope(bodies, body, &child,
				   add_instance(bodies, body, &child, instance), depth + 1);
		else if (dwarf_is_block(tag))
			read_scope(bodies, body, &child, instance, depth + 1);
		else if (tag == DW_TAG_label)
			vec_push(bodies->file->arena, &instance->label_lines,
				 (uint32_t)dwarf_number(&child, DW_AT_decl_line, 0));
		else if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			note_variable(body, &child, tag == DW_TAG_formal_parameter && !depth);
	}
}

static uint64_t address_of_row(Dwarf_Lines *lines, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
	return address;
}

static void read_rows(struct arena *arena, struct function_body *body, Dwarf_Lines *lines,
		      size_t count, struct code_range range)
{
	size_t first = 0;

	for (size_t high = count; first < high;) {
		const size_t middle = first + (high - first) / 2;

		if (address_of_row(lines, middle) < range.start)
			first = middle + 1;
		else
			high = middle;
	}
	for (size_t i = first; i < count && address_of_row(lines, i) < range.end; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		struct line_row row = { .at.address = address_of_row(lines, i),
					.place.path = dwarf_linesrc(line, NULL, NULL) };
		bool is_end = false;

		dwarf_lineendsequence(line, &is_end);
		dwarf_lineno(line, (int *)&row.place.line);
		dwarf_linecol(line, (int *)&row.place.column);
		dwarf_linebeginstatement(line, &row.is_statement);
		dwarf_lineprologueend(line, &row.ends_prologue);
		if (body->rows.count && vec_last(&body->rows).at.address == row.at.address)
			row.at.view = vec_last(&body->rows).at.view + 1;
		if (!is_end)
			vec_push(arena, &body->rows, row);
	}
}

static bool is_from_gcc(struct debug_unit *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_producer, &attribute));

	return producer && starts_with(producer, "GNU ");
}

bool body_may_be_rewritten(struct function_body *body)
{
	return !is_from_gcc(body->unit) &&
	       !dwarf_inherited(&body->die, DW_AT_external, &(Dwarf_Attribute){ 0 });
}

/*
 * Detects whether the unit has gcc's statement markers. A marker has no code, so it shows as a
 * statement row followed by a non-statement row at the same address.
 */
static void examine_unit(struct debug_unit *unit, Dwarf_Lines *lines, size_t count)
{
	const bool may_mark = is_from_gcc(unit);

	unit->is_examined = true;
	for (size_t i = 1; i < count && may_mark && !unit->marks_statements; i++) {
		bool is_marker = false, is_statement = true;

		dwarf_linebeginstatement(dwarf_onesrcline(lines, i - 1), &is_marker);
		dwarf_linebeginstatement(dwarf_onesrcline(lines, i), &is_statement);
		unit->marks_statements = is_marker && !is_statement &&
					 address_of_row(lines, i - 1) == address_of_row(lines, i);
	}
}

/*
 * The previous function may end with line table rows that have no code, and so have this function's
 * address. This function's rows start at the one that is nearest to its declaration.
 */
static void drop_earlier_rows(struct function_body *body, const struct instance *own)
{
	struct line_row *rows = body->rows.items;
	size_t first = 0, opening = SIZE_MAX;

	while (first < body->rows.count && rows[first].at.address != body->entry)
		first++;
	for (size_t i = first; i < body->rows.count && rows[i].at.address == body->entry; i++)
		if (same_source_file(rows[i].place.path, own->declared.path) &&
		    rows[i].place.line >= own->declared.line &&
		    (opening == SIZE_MAX || rows[i].place.line < rows[opening].place.line))
			opening = i;
	if (opening == SIZE_MAX || opening == first)
		return;
	memmove(rows + first, rows + opening, (body->rows.count - opening) * sizeof(*rows));
	body->rows.count -= opening - first;
	for (size_t i = first; i < body->rows.count && rows[i].at.address == body->entry; i++)
		rows[i].at.view = (uint32_t)(i - first);
}

static bool is_split_part(const struct bodies *bodies, const struct function_body *body)
{
	uint64_t offset = 0;

	elf_file_offset(bodies->file, body->entry, &offset);

	const struct elf_function *symbol = elf_file_function_at(bodies->file, offset);

	return symbol && symbol_is_split_part(symbol->name);
}

void body_read(struct bodies *bodies, struct function_body *body)
{
	struct arena *arena = bodies->file->arena;
	Dwarf_Lines *lines = NULL;
	size_t count = 0;

	if (body->instances.count)
		return;

	struct range_list ranges = unit_read_ranges(arena, body->unit, &body->die);

	if (dwarf_getsrclines(&body->unit->skeleton, &lines, &count) != 0)
		count = 0;
	if (!body->unit->is_examined)
		examine_unit(body->unit, lines, count);
	vec_sort(&ranges, compare_starts);
	vec_each(range, &ranges)
		read_rows(arena, body, lines, count, *range);

	struct instance *own = add_instance(bodies, body, &body->die, NULL);

	read_scope(bodies, body, &body->die, own, 0);
	drop_earlier_rows(body, own);
	body->is_split_part = is_split_part(bodies, body);
	vec_each(row, &body->rows)
		if (row->at.address == body->entry && !row->at.view &&
		    same_source_file(row->place.path, own->declared.path) &&
		    row->place.line > own->function->opening_line)
			own->function->opening_line = row->place.line;
}
