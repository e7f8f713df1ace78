/*
 * Follows a function's control flow from its entry. Code and data may be mixed, so bytes count as
 * an instruction only if control is shown to reach them: from the instruction before, by a jump,
 * through a jump table, or because .eh_frame describes an epilogue there.
 */
#include "runtime/code/flow.h"

#include <string.h>

#include "lang/base/bits.h"
#include "runtime/symbols/elf/go.h"
#include "runtime/symbols/sorted.h"

enum { PARTS_MAX = 32, TABLE_ENTRIES_MAX = 1 << 16 };

/* What is known about each byte of code. */
enum mark {
	MARK_START = 1 << 0,  /* starts an instruction that control reaches */
	MARK_INSIDE = 1 << 1, /* is inside such an instruction */
	MARK_SWEPT = 1 << 2,  /* starts an instruction in a linear disassembly */
	MARK_QUEUED = 1 << 3, /* has been queued as code that control reaches in an unknown way */
	MARK_DATA = 1 << 4,   /* is part of a constant that an instruction loads */
};

/* The function's own range, a cold part, or other code that it jumps into. */
struct part {
	struct machine_code code;
	uint8_t *marks;
	bool is_swept, has_handlers;
	struct frame_rows rows; /* from .eh_frame; empty if it has none for this part */
};

/* What is known of the straight-line code that leads up to an instruction. */
struct run {
	struct machine_instruction previous;
	uint64_t reference; /* the last address in an operand since the last call; or 0 */
	bool has_index;	    /* an indexed memory operand has been seen since the last call */
};

struct indirect_jump {
	struct machine_instruction instruction;
	struct run run;
	bool has_table; /* its jump table was found, and the cases are queued */
};

/* An address in an operand, which may be that of a jump table. */
struct reference {
	uint64_t address;
	uint32_t registers; /* a bit for each register that the instruction names */
	bool is_table;
};

struct address_stack {
	VEC_FIELDS(uint64_t);
};

struct walk {
	struct text *text;
	struct arena scratch;
	struct function_flow *flow;
	uint64_t start;
	bool is_go;
	struct part parts[PARTS_MAX];
	size_t part_count;
	struct address_stack pending; /* code to follow */
	VEC(struct reference) references;
	size_t references_tried, jumps_tried;
	unsigned stack_uses; /* a bit for each enum stack_use */
	VEC(struct indirect_jump) indirect_jumps;
	VEC(struct edge) edges;
	bool has_gaps;	  /* some bytes were not reached, and are not padding */
	bool is_confused; /* bytes that were followed as code turned out not to be */
};

static bool holds(const struct machine_code *code, uint64_t address)
{
	return address - code->address < code->size;
}

static uint8_t *mark_at(const struct part *part, uint64_t address)
{
	return &part->marks[address - part->code.address];
}

static struct part *known_part(struct walk *walk, uint64_t address)
{
	for (size_t i = 0; i < walk->part_count; i++)
		if (holds(&walk->parts[i].code, address))
			return &walk->parts[i];
	return NULL;
}

static void mark_literals(const struct part *part)
{
	struct literal literal;

	for (uint64_t at = part->code.address;
	     (at = instruction_find_literal(&part->code, at, &literal));)
		for (uint64_t i = 0; i < literal.size; i++)
			if (holds(&part->code, literal.address + i))
				*mark_at(part, literal.address + i) |= MARK_DATA;
}

/* The part that holds `address`, which is added if it is new. NULL if no function holds it. */
static struct part *part_at(struct walk *walk, uint64_t address)
{
	struct part *part = known_part(walk, address);

	if (part || walk->part_count == PARTS_MAX)
		return part;

	const struct machine_code code = text_extent(walk->text, address);
	const struct frame_entry *entry = eh_frame_find(walk->text->file, address);

	if (!holds(&code, address))
		return NULL;
	part = &walk->parts[walk->part_count++];
	*part = (struct part){ .code = code, .marks = arena_alloc(&walk->scratch, code.size) };
	mark_literals(part);
	if (entry) {
		part->rows = eh_frame_rows(&walk->scratch, entry);
		part->has_handlers = entry->has_handlers;
	}
	return part;
}

/*
 * is_frameless(): the stack is as it was at the entry. has_frame(): it is not. Both are false
 * where .eh_frame does not say.
 */
static bool is_frameless(const struct part *part, uint64_t address)
{
	const size_t rank = sorted_rank(&part->rows, address);

	return rank && part->rows.items[rank - 1].is_frameless;
}

static bool has_frame(const struct part *part, uint64_t address)
{
	return part->rows.count && !is_frameless(part, address);
}

static void add_edge(struct walk *walk, enum edge_kind kind, const struct machine_instruction *it)
{
	vec_push(&walk->scratch, &walk->edges, { kind, *it });
}

static void follow_jump(struct walk *walk, const struct part *part,
			const struct machine_instruction *it)
{
	const bool is_inside = holds(&part->code, it->target) && it->target != part->code.address;
	const bool is_framed = has_frame(part, it->address);

	if (it->target >= walk->start && it->target <= walk->flow->entry)
		add_edge(walk, EDGE_LOOP, it);
	else if (is_inside ? is_framed || !text_symbol(walk->text, it->target)
			   : !text_starts_function(walk->text, it->target) &&
				     !text_is_stub(walk->text, it->target))
		vec_push(&walk->scratch, &walk->pending, it->target);
	/* A jump from inside a frame is no tail call, unless .eh_frame is wrong. */
	else if (is_framed)
		walk->flow->is_opaque = true;
	else
		add_edge(walk, EDGE_TAIL_CALL, it);
}

/*
 * Whether the bytes after a call can be followed as code. A compiler puts only code there, but
 * hand-written assembly may put data after a call that does not return.
 */
static bool call_returns(struct walk *walk, const struct part *part,
			 const struct machine_instruction *it)
{
	if (!it->target || it->target == it->end || it->target == walk->start)
		return true;
	if (holds(&part->code, it->target) && !text_symbol(walk->text, it->target)) {
		walk->flow->is_opaque = true;
		return false;
	}
	return walk->is_go || has_frame(part, it->address) ||
	       text_may_return(walk->text, it->target);
}

static bool mark_instruction(const struct part *part, const struct machine_instruction *it)
{
	for (uint64_t at = it->address; at < it->end; at++) {
		if (*mark_at(part, at) & (MARK_START | MARK_INSIDE))
			return false;
		*mark_at(part, at) |= at == it->address ? MARK_START : MARK_INSIDE;
	}
	return true;
}

/* Records an instruction's exits and references. Returns whether control goes on to the next. */
static bool visit(struct walk *walk, const struct part *part, const struct machine_instruction *it,
		  const struct run *run)
{
	if (it->reference)
		vec_push(&walk->scratch, &walk->references,
			 { it->reference, it->registers, false });
	walk->stack_uses |= 1U << it->stack_use;
	switch (it->flow) {
	case FLOW_CALL:
		return call_returns(walk, part, it);
	case FLOW_RETURN:
		/* A `ret` after a push, or inside a frame, does not go to the function's caller. */
		walk->flow->is_opaque |= run->previous.is_push || it->may_return_elsewhere ||
					 has_frame(part, it->address);
		add_edge(walk, EDGE_RETURN, it);
		return false;
	case FLOW_JUMP:
	case FLOW_BRANCH:
		if (it->target)
			follow_jump(walk, part, it);
		else
			vec_push(&walk->scratch, &walk->indirect_jumps, { *it, *run, false });
		return it->flow == FLOW_BRANCH;
	default:
		return it->flow == FLOW_NEXT;
	}
}

static void follow_run(struct walk *walk, uint64_t address)
{
	const struct part *part = part_at(walk, address);
	struct machine_instruction it = { .end = address };
	struct run run = { 0 };
	bool follows_call = false;

	if (!part) {
		walk->flow->is_opaque = true;
		return;
	}
	while (holds(&part->code, it.end)) {
		if (*mark_at(part, it.end) & MARK_START)
			return;
		/* Constants may follow a call that never returns. */
		if (*mark_at(part, it.end) & MARK_DATA) {
			walk->is_confused |= !follows_call;
			return;
		}
		/* glibc jumps over a lock prefix, so instructions may overlap. */
		if (*mark_at(part, it.end) & MARK_INSIDE) {
			walk->flow->is_opaque = true;
			return;
		}
		if (!text_decode(walk->text, &part->code, it.end, &it) ||
		    !mark_instruction(part, &it)) {
			walk->is_confused = true;
			return;
		}
		if (!visit(walk, part, &it, &run))
			return;
		follows_call = it.flow == FLOW_CALL || (follows_call && it.is_padding);
		if (it.flow == FLOW_CALL)
			run = (struct run){ 0 };
		run.previous = it;
		run.reference = it.reference ? it.reference : run.reference;
		run.has_index |= it.is_indexed;
	}
	/*
	 * Control falls off the end into other code, unless the last instruction was a call that
	 * never returns.
	 */
	walk->flow->is_opaque |= !follows_call;
}

static bool is_swept(struct part *part, uint64_t address)
{
	struct machine_instruction it = { .end = part->code.address };

	while (!part->is_swept && instruction_decode(&part->code, it.end, &it))
		*mark_at(part, it.address) |= MARK_SWEPT;
	part->is_swept = true;
	return *mark_at(part, address) & MARK_SWEPT;
}

/*
 * Whether a jump table's entry could point at one of this function's cases. Unnamed functions are
 * allowed too, because in a stripped file a cold part can look like one.
 */
static bool may_be_case(struct walk *walk, uint64_t address, bool is_first)
{
	struct part *part = known_part(walk, address);

	if (!part && (text_is_fragment(walk->text, address) ||
		      (!is_first && !text_symbol(walk->text, address) &&
		       text_starts_function(walk->text, address))))
		part = part_at(walk, address);
	return part && address > 0 && is_swept(part, address) &&
	       !(*mark_at(part, address) & (MARK_INSIDE | MARK_DATA));
}

/*
 * Follows the entries of a possible jump table. Its length is not recorded, so it is taken to end
 * at the first entry that does not point into this function.
 */
static bool try_table(struct walk *walk, uint64_t table, unsigned size, uint64_t base)
{
	const struct bytes entries = elf_file_bytes(walk->text->file, table);
	uint64_t count = 0;

	for (; count < TABLE_ENTRIES_MAX; count++) {
		const int64_t entry = extend_bits(
			(int64_t)bytes_number(entries, count * size, size), 8 * size, true);
		const uint64_t target = base + (uint64_t)entry;

		/* A pointer to the function's own start is a function pointer, not a case. */
		if (!entry || !may_be_case(walk, target, count == 0) || target == walk->start)
			break;
		vec_push(&walk->scratch, &walk->pending, target);
	}
	return count > 0;
}

static void try_tables(struct walk *walk, struct reference *it)
{
	struct elf_file *file = walk->text->file;
	Elf_Scn *offsets = elf_section_named(file->elf, ".got.plt");
	GElf_Shdr got;

	it->is_table = try_table(walk, it->address, elf_file_word(file), 0);
	it->is_table |= try_table(walk, it->address, 4, it->address);
	/* In position-independent 32-bit code, entries are relative to the global offset table. */
	if (elf_file_word(file) == 4 &&
	    gelf_getshdr(offsets ? offsets : elf_section_named(file->elf, ".got"), &got))
		it->is_table |=
			try_table(walk, (uint32_t)(got.sh_addr + it->address), 4, got.sh_addr);
}

/*
 * Follows the cases of a jump table whose form was read from the code. An unused entry may point
 * anywhere.
 */
static void follow_table(struct walk *walk, struct indirect_jump *jump)
{
	const struct part *part = known_part(walk, jump->instruction.address);
	struct jump_table table;
	uint64_t target;

	if (!instruction_jump_table(&part->code, jump->instruction.address, &table))
		return;
	for (uint64_t i = 0; i < TABLE_ENTRIES_MAX && (target = text_case(walk->text, &table, i));
	     i++) {
		if (may_be_case(walk, target, i == 0) && target != walk->start) {
			vec_push(&walk->scratch, &walk->pending, target);
			jump->has_table = true;
		} else if (!table.base || !table.count) {
			/*
			 * A table of absolute addresses may list other functions too, so the jump
			 * may be a tail call.
			 */
			jump->has_table &= !table.count;
			break;
		}
	}
}

/* Whether this calls runtime.deferreturn, where Go resumes a function after a recovered panic. */
static bool is_recovery_point(struct walk *walk, const struct machine_instruction *it)
{
	const struct elf_function *callee =
		walk->is_go && it->flow == FLOW_CALL ? text_symbol(walk->text, it->target) : NULL;

	return callee && strcmp(callee->name, "runtime.deferreturn") == 0;
}

/*
 * Queues an address at most once. MARK_START alone would not ensure that, since an address inside
 * another instruction never gets it.
 */
static void queue_once(struct walk *walk, const struct part *part, uint64_t address)
{
	if (!(*mark_at(part, address) & (MARK_START | MARK_QUEUED)))
		vec_push(&walk->scratch, &walk->pending, address);
	*mark_at(part, address) |= MARK_QUEUED;
}

/*
 * Looks through the bytes that control was not shown to reach. They get no breakpoint, but their
 * jumps may reveal the function's cold parts.
 */
static void survey_gaps(struct walk *walk, const struct part *part)
{
	struct machine_instruction it;

	for (uint64_t at = part->code.address; holds(&part->code, at);) {
		if (*mark_at(part, at) & (MARK_START | MARK_INSIDE | MARK_DATA)) {
			at++;
		} else if (!instruction_decode(&part->code, at, &it)) {
			walk->has_gaps = true;
			at++;
		} else {
			walk->has_gaps |= !it.is_padding;
			if (is_recovery_point(walk, &it))
				queue_once(walk, part, at);
			else if (it.target && it.flow != FLOW_CALL &&
				 !holds(&part->code, it.target) &&
				 text_is_fragment(walk->text, it.target))
				part_at(walk, it.target);
			at = it.end;
		}
	}
}

/*
 * Follows the epilogues that .eh_frame describes. Code that is reached in an unknown way, such as
 * an exception handler, must still leave through one of them.
 */
static void add_epilogues(struct walk *walk, const struct part *part)
{
	for (size_t i = 1; i < part->rows.count; i++) {
		const struct frame_row *row = &part->rows.items[i];

		if (row->is_frameless && holds(&part->code, row->start))
			queue_once(walk, part, row->start);
	}
}

/* Queues the code that is reached only through a jump table or by exception handling. */
static void find_hidden_code(struct walk *walk)
{
	bool has_hidden_jumps = walk->indirect_jumps.count > 0;

	while (walk->jumps_tried < walk->indirect_jumps.count)
		follow_table(walk, &walk->indirect_jumps.items[walk->jumps_tried++]);
	while (has_hidden_jumps && walk->references_tried < walk->references.count)
		try_tables(walk, &walk->references.items[walk->references_tried++]);
	if (walk->pending.count)
		return;
	walk->has_gaps = false;
	for (size_t i = 0; i < walk->part_count; i++) {
		survey_gaps(walk, &walk->parts[i]);
		has_hidden_jumps |= walk->parts[i].has_handlers;
	}
	for (size_t i = 0; has_hidden_jumps && i < walk->part_count; i++)
		add_epilogues(walk, &walk->parts[i]);
}

/*
 * Whether the jump goes to `table` plus one of its entries, as a position-independent switch does.
 * The table's address may have been loaded much earlier, ahead of a loop.
 */
static bool adds_entry_of(const struct indirect_jump *jump, const struct reference *table)
{
	const struct machine_instruction *sum = &jump->run.previous;

	if (!sum->is_addition || !(sum->registers & jump->instruction.registers))
		return false;
	return jump->run.reference ? jump->run.reference == table->address
				   : jump->run.has_index && sum->registers & table->registers;
}

/* Whether an indirect jump is known to be a switch, and so stays inside the function. */
static bool is_switch(const struct walk *walk, const struct indirect_jump *jump)
{
	if (walk->has_gaps)
		return false;
	if (jump->has_table)
		return true;
	vec_each(it, &walk->references)
		if (it->is_table &&
		    (it->address == jump->instruction.reference || adds_entry_of(jump, it) ||
		     (walk->is_go && jump->instruction.is_indexed)))
			return true;
	return false;
}

/* Old compilers leave epilogues out of .eh_frame, so that the frame seems to last to the end. */
static bool describes_epilogues(const struct part *part)
{
	for (size_t i = 1; i < part->rows.count; i++)
		if (part->rows.items[i].is_frameless)
			return true;
	return false;
}

static void classify_indirect_jumps(struct walk *walk)
{
	vec_each(jump, &walk->indirect_jumps) {
		const struct part *part = known_part(walk, jump->instruction.address);

		if (is_switch(walk, jump))
			continue;
		if (is_frameless(part, jump->instruction.address))
			add_edge(walk, EDGE_TAIL_CALL, &jump->instruction);
		else if (!part->rows.count || !describes_epilogues(&walk->parts[0]))
			walk->flow->is_opaque = true;
	}
}

/*
 * Whether the function both saves and replaces the stack pointer, as swapcontext() does. Other code
 * may then return from the call. Compiled code does that only along with a frame pointer.
 */
static bool switches_stacks(const struct walk *walk)
{
	return !walk->is_go && (walk->stack_uses & ~(1U << STACK_OTHER)) ==
				       (1U << STACK_COPIED | 1U << STACK_LOADED);
}

/*
 * Whether the function saves the stack pointer, and the address of code of its own that it never
 * jumps to. arm64's swapcontext() does that, and returns from there when it is resumed.
 */
static bool is_resumed_from_outside(const struct walk *walk)
{
	const struct part *own = &walk->parts[0];

	if (walk->is_go || walk->indirect_jumps.count || !(walk->stack_uses & 1U << STACK_COPIED))
		return false;
	vec_each(it, &walk->references)
		if (holds(&own->code, it->address) &&
		    !(*mark_at(own, it->address) & (MARK_START | MARK_INSIDE | MARK_DATA)))
			return true;
	return false;
}

static void keep_edges(struct walk *walk)
{
	struct function_flow *flow = walk->flow;
	/*
	 * Code such as _start, or a signal trampoline, is never called and has no return address.
	 */
	const bool is_never_called = has_frame(&walk->parts[0], walk->start);

	flow->is_opaque |=
		walk->is_confused || switches_stacks(walk) || is_resumed_from_outside(walk);
	vec_each(edge, &walk->edges) {
		if (edge->instruction.can_be_probed || walk->is_confused)
			continue;
		if (edge->kind == EDGE_LOOP)
			flow->obstacle =
				"it loops to its first instruction, by a jump that the kernel "
				"cannot probe";
		flow->is_opaque = true;
	}
	vec_each(edge, &walk->edges)
		if (edge->kind == EDGE_LOOP ? !walk->is_confused
					    : !flow->is_opaque && !is_never_called)
			vec_push(walk->text->file->arena, &flow->edges, *edge);
	flow->is_opaque &= !is_never_called;
}

static void follow_all(struct walk *walk)
{
	vec_push(&walk->scratch, &walk->pending, walk->start);
	while (walk->pending.count && !walk->is_confused) {
		follow_run(walk, walk->pending.items[--walk->pending.count]);
		if (!walk->pending.count || walk->is_confused)
			find_hidden_code(walk);
	}
}

static void analyse(struct walk *walk)
{
	const struct part *own = part_at(walk, walk->start);

	walk->flow->entry = own ? instruction_next_probeable(&own->code, walk->start, false) : 0;
	if (!walk->flow->entry) {
		walk->flow->obstacle =
			"the kernel cannot probe the instruction that it starts with";
		return;
	}
	follow_all(walk);
	classify_indirect_jumps(walk);
	keep_edges(walk);
}

const struct function_flow *flow_of_function(struct text *text, uint64_t address)
{
	struct arena *arena = text->file->arena;
	struct function_flow *flow = dict_get_number(&text->flows, address);

	if (flow)
		return flow;
	flow = ARENA_ARRAY(arena, struct function_flow, 1);
	dict_put_number(arena, &text->flows, address, flow);

	struct walk walk = { .text = text,
			     .flow = flow,
			     .start = address,
			     .is_go = go_holds_function(text->file, address) };

	analyse(&walk);
	arena_free(&walk.scratch);
	return flow;
}

struct instruction_list flow_instructions(struct text *text, struct arena *arena, uint64_t address)
{
	struct instruction_list list = { 0 };
	struct function_flow flow = { .entry = address };
	struct walk walk = { .text = text,
			     .flow = &flow,
			     .start = address,
			     .is_go = go_holds_function(text->file, address) };
	const struct part *own = part_at(&walk, address);
	struct machine_instruction it;

	if (own)
		follow_all(&walk);
	for (uint64_t at = address; own && !walk.is_confused && holds(&own->code, at); at++)
		if (*mark_at(own, at) & MARK_START && instruction_decode(&own->code, at, &it))
			vec_push(arena, &list, it);
	arena_free(&walk.scratch);
	return list;
}
