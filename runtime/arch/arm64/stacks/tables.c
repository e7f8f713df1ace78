/*
 * Corrects unwind tables. Before version 15, LLVM described a frame only as it is at calls, and
 * left out the steps of prologues and epilogues; so does much assembly. No table says that code is
 * starting a thread or switching frames.
 */
#include "lang/base/bits.h"
#include "runtime/arch/arm64/stacks/shape.h"

enum { OVERRIDES_MAX = 8 };

struct row {
	struct code_range range;
	struct unwind_rule rule;
	bool is_known;
};

struct rows {
	struct arena *arena;
	VEC(struct row) list;
};

/* Flags for a range of code, whatever its rules. */
struct override {
	struct code_range range;
	uint16_t flags;
};

struct review {
	struct elf_file *file;
	struct machine_code code;
	bool is_coarse;	      /* the table has missed an instruction that changes the frame */
	bool starts_function; /* there is no frame at the entry's first instruction */
	bool is_resolver;     /* see omits_pushed_words() */
	struct override overrides[OVERRIDES_MAX];
	size_t override_count;
	rule_visitor *visit;
	void *context;
};

static bool is_frameless(const struct unwind_rule *rule)
{
	return rule->flags == RULE_NEEDS_LINK && rule->cfa.base == REGISTER_STACK &&
	       !rule->cfa.offset;
}

/*
 * The unwind table of glibc's lazy resolver leaves out the two words that the PLT has pushed. It
 * puts the return address above the CFA, so that CFA is not the caller's stack pointer.
 */
static bool omits_pushed_words(const struct unwind_rule *rule)
{
	return !rule->flags && rule->pc.way == RECOVER_LOAD && rule->pc.base == REGISTER_CFA &&
	       rule->pc.offset == WORD && rule->stack.base == REGISTER_CFA;
}

static void add_override(struct review *r, struct code_range range, uint16_t flags)
{
	if (r->override_count < OVERRIDES_MAX)
		r->overrides[r->override_count++] = (struct override){ range, flags };
}

static void review_frameless(struct review *r, uint64_t at, uint32_t word, uint64_t end)
{
	const bool sets_link = (word & 0x9f00001f) == 0x1000001e; /* adr x30, as in swapcontext() */
	struct shape shape = SHAPE_AT_ENTRY;
	struct clone_code clone;

	if (word == A64_SVC && clone_at(&r->code, at, &clone))
		add_override(r, clone.both, RULE_ENDS_IN_CHILD);
	else if (sets_link)
		add_override(r, (struct code_range){ at + INSTRUCTION_BYTES, end }, RULE_SWITCHES);
	else if (replaces_stack_pointer(word))
		add_override(r, run_around(&r->code, at), RULE_SWITCHES);
	/* Only an instruction whose first source is sp can make a frame. */
	else if (address_register(word, 5) == STACK_POINTER && at + INSTRUCTION_BYTES < end)
		r->is_coarse |= shape_advance(&shape, word) && shape.height;
}

static void review_framed(struct review *r, uint64_t at, uint32_t word, uint64_t end)
{
	const bool is_return = (word & 0xfffff000) == 0xd65f0000;
	/* add sp, sp, #N; or a load of a pair that then adds to sp */
	const bool pops = (word & 0xff8003ff) == 0x910003ff || (word & 0xffc003e0) == 0xa8c003e0;

	r->is_coarse |=
		is_return ||
		(pops && at + INSTRUCTION_BYTES < end &&
		 flow_at(&r->code, run_around(&r->code, at).end - INSTRUCTION_BYTES) == FLOW_JUMP &&
		 run_around(&r->code, at).end <= end);
}

static void review_row(void *context, uint64_t start, uint64_t end, const struct unwind_rule *rule)
{
	struct review *r = context;
	struct landing_code landing;

	if (!rule || rule->flags & ~RULE_NEEDS_LINK)
		return;
	r->is_resolver |= omits_pushed_words(rule);
	r->starts_function |= start == r->code.address && is_frameless(rule);
	for (uint64_t at = start; at < end; at += INSTRUCTION_BYTES) {
		const uint32_t word = word_at(&r->code, at);
		const bool adds_register = (word & 0xffe0ffff) == 0x8b2063ff; /* add sp, sp, xN */

		if (adds_register && is_frameless(rule) &&
		    landing_at(&r->code, r->file, at, &landing)) {
			add_override(r, landing.preparation, RULE_SWITCHES);
			add_override(r, landing.epilogue, RULE_SWITCHES);
		} else if (is_frameless(rule)) {
			review_frameless(r, at, word, end);
		} else {
			review_framed(r, at, word, end);
		}
	}
}

/*
 * A function may keep its return address in a scratch register while it calls another that it knows
 * well, as rawmemchr() calls strlen().
 */
static bool trusts_callee(const struct unwind_rule *rule)
{
	return rule->flags == RULE_NEEDS_REGISTERS && rule->cfa.base == REGISTER_STACK &&
	       rule->pc.way == RECOVER_SUM && rule->pc.base < VENEER_REGISTER;
}

static void pass_on(void *context, uint64_t start, uint64_t end, const struct unwind_rule *rule)
{
	const struct review *r = context;

	while (start < end) {
		struct unwind_rule changed = rule ? *rule : (struct unwind_rule){ 0 };
		uint64_t stop = end;

		if (trusts_callee(&changed))
			changed.flags = RULE_TRUSTS_CALLEE;
		if (r->is_resolver)
			changed.stack.offset = 2 * WORD;
		for (size_t i = 0; i < r->override_count; i++) {
			const struct code_range range = r->overrides[i].range;

			if (start >= range.start && start < range.end)
				changed.flags |= r->overrides[i].flags;
			if (start < range.end)
				stop = min_u64(stop, start < range.start ? range.start : range.end);
		}
		r->visit(r->context, start, stop, rule ? &changed : NULL);
		start = stop;
	}
}

static void add_row(void *context, uint64_t start, uint64_t end, const struct unwind_rule *rule)
{
	struct rows *rows = context;
	struct row row = { .range = { start, end }, .is_known = rule != NULL };

	if (rule)
		row.rule = *rule;
	vec_push(rows->arena, &rows->list, row);
}

static bool has_call(const struct machine_code *code, struct code_range range)
{
	for (uint64_t at = range.start; at < range.end; at += INSTRUCTION_BYTES)
		if (flow_at(code, at) == FLOW_CALL)
			return true;
	return false;
}

/*
 * Chooses between the table's rule and the one inferred from the code. The inferred rule wins,
 * unless the two disagree at a call.
 */
static void choose(struct review *r, const struct row *stated, const struct row *inferred)
{
	const struct code_range range = { max_u64(stated->range.start, inferred->range.start),
					  min_u64(stated->range.end, inferred->range.end) };
	struct unwind_rule rule = inferred->rule;

	rule.flags &= (uint16_t)~RULE_IS_INFERRED;
	if (!inferred->is_known || rule.flags & ~RULE_NEEDS_LINK ||
	    stated->rule.flags & ~RULE_NEEDS_LINK ||
	    (stated->is_known && stated->rule.pc.way == RECOVER_LOAD &&
	     stated->rule.pc.offset != rule.pc.offset && has_call(&r->code, range)))
		pass_on(r, range.start, range.end, stated->is_known ? &stated->rule : NULL);
	else
		pass_on(r, range.start, range.end, &rule);
}

static void refine(struct review *r, const struct frame_entry *entry)
{
	struct arena arena = { 0 };
	struct rows stated = { .arena = &arena }, inferred = { .arena = &arena };

	eh_frame_visit_rules(entry, add_row, &stated);
	visit_function_rules(&r->code, add_row, &inferred);
	for (size_t i = 0, j = 0; i < stated.list.count && j < inferred.list.count;) {
		const struct row *ours = &inferred.list.items[j], *theirs = &stated.list.items[i];

		choose(r, theirs, ours);
		i += theirs->range.end <= ours->range.end;
		j += ours->range.end <= theirs->range.end;
	}
	arena_free(&arena);
}

bool visit_entry_rules(struct elf_file *file, const struct frame_entry *entry, rule_visitor *visit,
		       void *context)
{
	struct review r = { .file = file,
			    .code = code_in(file, (struct code_range){ entry->start, entry->end }),
			    .visit = visit,
			    .context = context };

	if (elf_file_word(file) != WORD ||
	    (r.code.size && !eh_frame_visit_rules(entry, review_row, &r)))
		return false;
	if (!r.is_coarse || r.is_resolver || !r.starts_function ||
	    (entry->start | entry->end) % INSTRUCTION_BYTES)
		return eh_frame_visit_rules(entry, pass_on, &r);
	refine(&r, entry);
	return true;
}

/* glibc describes longjmp() and setcontext() as returning to the state that x0 points to. */
struct code_range switch_near(struct elf_file *file, const struct machine_code *code,
			      struct code_range span, const struct unwind_rule *rule)
{
	(void)file, (void)code;
	return rule->flags & RULE_NEEDS_REGISTERS && rule->cfa.base == walk_register(0, false)
		       ? span
		       : (struct code_range){ 0 };
}
