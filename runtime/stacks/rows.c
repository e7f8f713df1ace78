#include "runtime/stacks/rows.h"

#include <string.h>

#include "lang/base/bits.h"
#include "runtime/symbols/sorted.h"

/* A range of code that has one unwind rule, at its link-time address. */
struct span {
	uint64_t start;
	uint32_t size, rule;
};

struct builder {
	struct rule_book *book;
	struct elf_file *file;
	unsigned word;
	VEC(struct span) spans;
	bool is_sorted;
	struct unwind_rows rows;
	const GElf_Phdr *segment; /* the segment whose rows are being built */
	uint64_t covered;	  /* the rows so far reach this address */
};

static bool is_saved_or_same(struct recovery recovery)
{
	return recovery.way == RECOVER_SAME ||
	       (recovery.way == RECOVER_LOAD && recovery.base == REGISTER_CFA);
}

/*
 * Whether the rule is plain, which lets BPF follow it by a faster path. The caller's stack pointer
 * must be at a fixed distance from the stack or frame pointer. Each other register must be
 * unchanged, or saved at a fixed distance from the caller's stack pointer. The return address may
 * also be in the link register.
 */
static bool is_plain(const struct unwind_rule *rule)
{
	const bool returns_plainly = rule->flags & RULE_NEEDS_LINK
					     ? rule->pc.way == RECOVER_SUM && !rule->pc.offset
					     : rule->pc.way && is_saved_or_same(rule->pc);

	return !(rule->flags & ~(RULE_IS_INFERRED | RULE_NEEDS_LINK)) && returns_plainly &&
	       rule->cfa.way == RECOVER_SUM &&
	       (rule->cfa.base == REGISTER_STACK || rule->cfa.base == REGISTER_FRAME) &&
	       rule->stack.way == RECOVER_SUM && rule->stack.base == REGISTER_CFA &&
	       !rule->stack.offset && is_saved_or_same(rule->frame) &&
	       is_saved_or_same(rule->extra);
}

static void publish_rule(struct rule_book *book, uint32_t number, struct unwind_rule rule)
{
	book->rules[number] = rule;
	rule.flags |= is_plain(&rule) ? RULE_IS_PLAIN : 0;
	book->published[number] = rule;
}

void rule_book_open(struct rule_book *book, struct unwind_rule *published)
{
	book->numbers = (struct interner){ 0 };
	book->published = published;
	for (unsigned word = 4; word <= 8; word += 4) {
		for (enum fixed_rule number = 0; number < FIXED_RULES; number++) {
			struct unwind_rule rule = fixed_rule_of(number, word);

			rule.flags |=
				RULE_IS_INFERRED | (number == RULE_UNKNOWN ? RULE_IS_GUESS : 0);
			publish_rule(book, fixed_rule(number, word), rule);
		}
	}
}

static uint32_t number_of(struct builder *b, const struct unwind_rule *rule)
{
	const uint32_t known = b->book->numbers.count;
	const uint32_t index =
		rule ? intern_number(&b->book->numbers, rule, sizeof(*rule)) : RULES_MAX;
	const uint32_t number = 2 * FIXED_RULES + index;

	if (number >= RULES_MAX)
		return fixed_rule(RULE_UNKNOWN, b->word);
	if (index == known)
		publish_rule(b->book, number, *rule);
	return number;
}

static void add_span(void *context, uint64_t start, uint64_t end, const struct unwind_rule *rule)
{
	struct builder *b = context;

	b->is_sorted &= !b->spans.count || vec_last(&b->spans).start <= start;
	vec_push(b->file->arena, &b->spans, { start, (uint32_t)(end - start), number_of(b, rule) });
}

static void add_entries(struct builder *b, const struct frame_table *table, bool only_in_gaps)
{
	vec_each(entry, table) {
		const size_t before = b->spans.count;

		if ((!only_in_gaps || !eh_frame_find(b->file, entry->start)) &&
		    !visit_entry_rules(b->file, entry, add_span, b))
			b->spans.count = before;
	}
}

/* Go's scheduler runs on a stack of its own, and never returns to the goroutine that called it. */
static bool ends_go_stack(const struct go_frame_span *span)
{
	return span->is_top_frame || strcmp(span->name, "runtime.mcall") == 0 ||
	       strcmp(span->name, "runtime.morestack") == 0;
}

static void add_go_span(void *context, const struct go_frame_span *span)
{
	struct builder *b = context;

	if (ends_go_stack(span))
		add_span(b, span->start, span->end, &(struct unwind_rule){ .flags = RULE_ENDS });
	else
		visit_go_rules(b->file, span, add_span, b);
}

static void add_row(struct builder *b, uint64_t address, uint32_t rule)
{
	const uint64_t offset = address - b->segment->p_vaddr + b->segment->p_offset;
	struct unwind_row *last = &vec_last(&b->rows);

	if (offset == last->start)
		last->rule = rule;
	else if (offset > last->start && offset < UINT32_MAX && rule != last->rule)
		vec_push(b->file->arena, &b->rows, { (uint32_t)offset, rule });
}

static void cover(struct builder *b, uint64_t start, uint64_t end, uint32_t rule)
{
	if (end <= b->covered)
		return;
	add_row(b, max_u64(start, b->covered), rule);
	b->covered = end;
}

static void cover_by_rule(void *context, uint64_t start, uint64_t end,
			  const struct unwind_rule *rule)
{
	cover(context, start, end, number_of(context, rule));
}

/*
 * Infers unwind rules for the code from `b->covered` to `end`. If sigreturn code starts at `end`,
 * the byte before it gets its rule: a walk looks that byte up, and the FDE may not cover it.
 */
static void fill_gap(struct builder *b, const struct machine_code *code, uint64_t end)
{
	if (end <= b->covered)
		return;

	const struct unwind_rule *signal_rule = signal_return_at(code, end);
	const struct machine_code gap = { code->bytes + (b->covered - code->address), b->covered,
					  end - b->covered - !!signal_rule, code->is_32_bit };

	visit_gap_rules(&gap, b->file->header.e_entry, cover_by_rule, b);
	if (signal_rule)
		cover_by_rule(b, end - 1, end, signal_rule);
}

/*
 * Adds a span's unwind rows. If the span is in code that switches frames, such as longjmp(), that
 * code may start earlier, and its rule then replaces the rows already added.
 */
static void cover_span(struct builder *b, const struct machine_code *code, struct code_range span,
		       uint32_t rule)
{
	if (span.end <= b->covered)
		return;

	const struct code_range range = switch_near(b->file, code, span, &b->book->rules[rule]);

	if (range.end) {
		const uint64_t offset = range.start - b->segment->p_vaddr + b->segment->p_offset;

		cover(b, span.start, range.start, rule);
		while (vec_last(&b->rows).start > offset)
			b->rows.count--;
		b->covered = range.start;
		cover_by_rule(b, range.start, range.end,
			      &(struct unwind_rule){ .flags = RULE_SWITCHES });
	}
	cover(b, span.start, span.end, rule);
}

/* Adds the unwind rows for a range of code in the current segment. */
static void add_code(struct builder *b, uint64_t start, uint64_t size)
{
	const uint64_t skipped = start - b->segment->p_vaddr;
	const uint64_t end = start + size;

	if (skipped > b->segment->p_filesz || size > b->segment->p_filesz - skipped || end <= start)
		return;

	const struct bytes data = elf_file_bytes(b->file, start);

	if (data.size < size)
		return;

	const struct machine_code code = { data.start, start, size, b->word == 4 };
	const size_t rank = sorted_rank(&b->spans, start);

	b->covered = start;
	for (size_t i = rank ? rank - 1 : 0; i < b->spans.count && b->spans.items[i].start < end;
	     i++) {
		const struct span *span = &b->spans.items[i];

		fill_gap(b, &code, span->start);
		cover_span(
			b, &code,
			(struct code_range){ max_u64(span->start, start),
					     span->start + min_u64(span->size, end - span->start) },
			span->rule);
	}
	fill_gap(b, &code, end);
	add_row(b, end, fixed_rule(RULE_UNKNOWN, b->word));
}

/* Adds rows for the executable sections only, since the segment may also hold constants. */
static void add_segment(struct builder *b, const GElf_Phdr *segment)
{
	bool has_sections = false;
	GElf_Shdr header;

	b->segment = segment;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(b->file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		has_sections = true;
		add_code(b, header.sh_addr, header.sh_size);
	}
	if (!has_sections)
		add_code(b, segment->p_vaddr, segment->p_filesz);
}

struct unwind_rows rows_of_file(struct rule_book *book, struct elf_file *file)
{
	struct builder b = {
		.book = book, .file = file, .word = elf_file_word(file), .is_sorted = true
	};

	add_entries(&b, eh_frame_entries(file), false);
	if (!go_visit_frames(file, add_go_span, &b)) {
		const struct frame_table table = debug_frame_entries(file);

		add_entries(&b, &table, true);
	}
	if (!b.is_sorted)
		vec_sort(&b.spans, compare_starts);
	vec_push(file->arena, &b.rows, { 0, fixed_rule(RULE_UNKNOWN, b.word) });
	vec_each(segment, &file->code_segments)
		add_segment(&b, segment);
	return b.rows;
}

uint32_t rows_find(const struct unwind_rows *rows, uint64_t offset)
{
	size_t low = 0;

	for (size_t high = rows->count; high - low > 1;) {
		const size_t middle = low + (high - low) / 2;

		if (rows->items[middle].start <= offset)
			low = middle;
		else
			high = middle;
	}
	return rows->items[low].rule;
}
