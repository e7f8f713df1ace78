#include "runtime/arch/x86_64/stacks/rules.h"

#include <string.h>

#include "runtime/arch/x86_64/stacks/stack_effect.h"

struct unwind_rule rule_of_height(unsigned word, int32_t height)
{
	return (struct unwind_rule){
		.cfa = { (int32_t)((uint32_t)height + word), REGISTER_STACK, RECOVER_SUM },
		.pc = { -(int32_t)word, REGISTER_CFA, RECOVER_LOAD },
		.stack = { 0, REGISTER_CFA, RECOVER_SUM },
	};
}

static struct unwind_rule with_saved_frame(struct unwind_rule rule, unsigned word)
{
	rule.frame = (struct recovery){ -2 * (int32_t)word, REGISTER_CFA, RECOVER_LOAD };
	return rule;
}

struct unwind_rule rule_of_frame_pointer(unsigned word)
{
	struct unwind_rule rule = with_saved_frame(rule_of_height(word, (int32_t)word), word);

	rule.cfa.base = REGISTER_FRAME;
	return rule;
}

struct unwind_rule fixed_rule_of(enum fixed_rule number, unsigned word)
{
	if (number == RULE_FRAMELESS || number == RULE_PUSHED)
		return rule_of_height(word, number == RULE_PUSHED ? (int32_t)word : 0);
	return rule_of_frame_pointer(word);
}

/* On x86, compilers emit unwind rules for every instruction, so the table needs no correcting. */
bool visit_entry_rules(struct elf_file *file, const struct frame_entry *entry, rule_visitor *visit,
		       void *context)
{
	(void)file;
	return eh_frame_visit_rules(entry, visit, context);
}

void visit_go_rules(struct elf_file *file, const struct go_frame_span *span, rule_visitor *visit,
		    void *context)
{
	const unsigned word = elf_file_word(file);
	struct unwind_rule rule = rule_of_height(word, (int32_t)span->size);
	const bool switches = span->writes_sp && strcmp(span->name, "runtime.clone") != 0;
	/* Go saves the frame pointer in each frame on x86-64, but not on i386. */
	const bool has_pointer = span->size && word == 8;

	if (has_pointer)
		rule = switches ? rule_of_frame_pointer(word) : with_saved_frame(rule, word);
	visit(context, span->start, span->end, switches && !has_pointer ? NULL : &rule);
}

struct first_rule {
	uint64_t address;
	struct unwind_rule rule;
};

static void take_first_rule(void *context, uint64_t start, uint64_t end,
			    const struct unwind_rule *rule)
{
	struct first_rule *first = context;

	(void)end;
	if (start == first->address && rule)
		first->rule = *rule;
}

bool infer_rule_ahead(const struct machine_code *code, struct unwind_rule *rule)
{
	struct first_rule first = { .address = code->address };

	visit_gap_rules(code, WITHIN_FUNCTION, take_first_rule, &first);
	*rule = first.rule;
	return rule->flags == RULE_IS_INFERRED;
}

bool restores_frame(const struct machine_code *code)
{
	struct stack_effect effect;

	for (uint64_t at = 0; at < code->size; at += effect.length) {
		effect = stack_effect_at(code, code->address + at);
		if (effect.role == STACK_ROLE_RESTORES_FRAME)
			return true;
		if (effect.flow == FLOW_RETURN || effect.flow == FLOW_TRAP)
			break;
	}
	return false;
}
