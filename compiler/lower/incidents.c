/* Counts faults and losses. The counters are in the globals, so a full ring cannot hide them. */
#include <stddef.h>

#include "compiler/lower/lower.h"

void add_to_counter(struct lowering *l, struct operand counter, struct operand amount)
{
	ir_atomic(l->ir, BPF_ADD, 8, ir_cpu_copy(l->ir, counter), amount);
}

void count_incident(struct lowering *l, struct incident incident, struct operand value)
{
	incident.stats = l->stats;

	const struct operand counter = ir_cpu_copy(l->ir, layout_incident(l->layout, incident));

	if (value.kind != OPERAND_NONE)
		ir_store(l->ir, 8, ir_offset(counter, offsetof(struct incident_counter, value)),
			 value);
	ir_atomic(l->ir, BPF_ADD, 8, counter, ir_constant(1));
}

struct operand loss_counter(struct lowering *l, enum incident_kind kind,
			    const struct variable *variable)
{
	const bool is_located = variable && variable->traits.is_deferred &&
				(kind == INCIDENT_TABLE_FULL || kind == INCIDENT_STACKS_FULL);

	return layout_incident(l->layout,
			       (struct incident){ .kind = kind,
						  .at = is_located ? l->ir->at : (struct loc){ 0 },
						  .variable = variable ? variable->name : NULL,
						  .stats = l->stats });
}

void count_loss(struct lowering *l, enum incident_kind kind, const struct variable *variable)
{
	add_to_counter(l, loss_counter(l, kind, variable), ir_constant(1));
}

static void note_fault(struct lowering *l, enum fault fault, struct operand value)
{
	const struct operand fields[FAULT_FIELDS] = {
		[FAULT_KIND] = ir_constant(fault),
		[FAULT_VALUE] = value.kind == OPERAND_NONE ? ir_constant(0) : value,
		[FAULT_ENABLING] = l->inputs.enabling,
		[FAULT_STATEMENT] = ir_constant(l->statement),
		[FAULT_LINE] = ir_constant(l->ir->at.line),
	};

	for (int64_t i = 0; i < FAULT_FIELDS; i++)
		ir_store(l->ir, 8, ir_offset(l->fault, 8 * i), fields[i]);
	l->may_fault = true;
}

/* Returns the clause's probe, or NULL if it has several. One probe may have many sites. */
static const struct probe_site *only_probe(const struct clause *clause)
{
	const struct probe_site *probe = NULL;

	vec_each(own, &clause->sites) {
		if (probe && probe->id != own->site->id)
			return NULL;
		probe = own->site;
	}
	return probe;
}

void raise_fault(struct lowering *l, enum fault fault, struct operand value)
{
	struct incident incident = { .kind = INCIDENT_FAULT, .fault = fault, .at = l->ir->at };

	incident.is_at_call_entry = l->plan->hook->precedes_page_faults;
	if (l->clause) {
		incident.statement = l->statement;
		incident.probe = only_probe(l->clause);
		incident.enabling = clause_enabling(l->layout->script, l->clause, incident.probe);
	}
	count_incident(l, incident, value);
	if (fault == FAULT_ADDRESS && l->clause && l->clause->dialect->rules.failed_reads_give_zero)
		return;
	if (l->plan->hook->pin_path)
		print_pinned_fault(l, "clause abandoned");
	if (l->fault.kind != OPERAND_NONE && l->clause && !l->is_on_error)
		note_fault(l, fault, value);
	ir_jump(l->ir, l->targets.abandon);
}

void require(struct lowering *l, uint32_t code, struct operand a, int64_t b, enum fault fault,
	     struct operand value)
{
	const uint32_t sound = ir_label(l->ir);

	/*
	 * Skip a test that always passes. The optimiser would remove it too, but only after the
	 * ERROR clauses had been copied.
	 */
	if (code == BPF_JNE && a.kind == OPERAND_CONSTANT && a.value != b)
		return;
	ir_branch_constant(l->ir, code, a, b, sound);
	raise_fault(l, fault, value);
	ir_place(l->ir, sound);
}
