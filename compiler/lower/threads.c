/*
 * Thread variables. They live in task storage, which is looked up once in a firing. A goroutine's
 * variables have the same offsets, in a hash map. In this file, a "page" is one map of variables.
 */
#include "compiler/lower/lower.h"

static const struct thread_page *find_page(const struct lowering *l, uint32_t map)
{
	vec_each(page, &l->thread_pages)
		if (page->map == map)
			return page;
	return NULL;
}

static void open_pages_within(struct lowering *l, const struct node *node)
{
	if (!node)
		return;
	vec_each(child, &node->children)
		open_pages_within(l, *child);
	if (!node->variable || node->variable->class != VARIABLE_THREAD)
		return;

	const uint32_t map = layout_home(l->layout, node->variable)->map;

	if (find_page(l, map))
		return;
	vec_push(l->ir->arena, &l->thread_pages, { map, ir_pointer_register(l->ir) });
	ir_move(l->ir, vec_last(&l->thread_pages).pointer, ir_constant(0));
}

void open_thread_pages(struct lowering *l, const struct node *other)
{
	/* A pointer cannot survive a yield, so the event loop's programs do not cache any. */
	if (l->ir->owns_scratch)
		return;
	open_pages_within(l, other);
	vec_each(clause, &l->plan->clauses) {
		open_pages_within(l, (*clause)->predicate);
		open_pages_within(l, (*clause)->body);
	}
}

bool is_of_goroutine(const struct lowering *l, const struct variable *variable)
{
	return variable->follows_goroutine && l->clause && l->clause->is_in_go;
}

static struct operand goroutine_key(struct lowering *l)
{
	const struct node *const *parts = l->layout->script->goroutine_keys;
	const struct operand key = temporary(l, GOROUTINE_KEY_BYTES);

	ir_store(l->ir, 8, key, lower_scalar(l, parts[0]));
	ir_store(l->ir, 8, ir_offset(key, 8), lower_scalar(l, parts[1]));
	return key;
}

/* Ends a lookup of thread storage: emits the failure path, and then the label `found`. */
static void end_lookup(struct lowering *l, const struct variable *variable, bool creates,
		       struct operand storage, uint32_t found, uint32_t absent)
{
	if (creates)
		count_loss(l, INCIDENT_THREAD_STORAGE, variable);
	ir_jump(l->ir, absent);
	ir_place(l->ir, found);
	if (creates && variable->tracks_assignment)
		ir_store(l->ir, 1,
			 ir_offset(storage, layout_home(l->layout, variable)->assigned_offset),
			 ir_constant(1));
}

static struct operand goroutine_storage(struct lowering *l, const struct variable *variable,
					bool creates, uint32_t absent)
{
	struct ir_program *ir = l->ir;
	const struct variable_home *home = layout_home(l->layout, variable);
	const struct operand map = map_operand(layout_goroutine_page(l->layout, home->map));
	const struct operand key = goroutine_key(l);
	const struct operand storage = ir_pointer_register(ir);
	const uint32_t found = ir_label(ir);

	IR_CALL_INTO(ir, storage, map_lookup_elem, map, key);
	ir_branch_constant(ir, BPF_JNE, storage, 0, found);
	if (creates) {
		IR_CALL_HELPER(ir, map_update_elem, map, key,
			       layout_zeros(l->layout, THREAD_STORAGE_BYTES_MAX),
			       ir_constant(BPF_NOEXIST));
		IR_CALL_INTO(ir, storage, map_lookup_elem, map, key);
		ir_branch_constant(ir, BPF_JNE, storage, 0, found);
	}
	end_lookup(l, variable, creates, storage, found, absent);
	return storage;
}

/* Deletes a goroutine's variables, since Go reuses an ended goroutine's record for a new one. */
struct operand lower_forget_goroutine(struct lowering *l, const struct node *node)
{
	struct dict pages = { 0 };

	(void)node;
	vec_each(own, &l->layout->script->lasting_variables) {
		if (!(*own)->follows_goroutine || (*own)->class != VARIABLE_THREAD)
			continue;

		const uint32_t map =
			layout_goroutine_page(l->layout, layout_home(l->layout, *own)->map);
		const char *name = arena_printf(l->ir->arena, "%u", map);

		if (!dict_get(&pages, name))
			IR_CALL_HELPER(l->ir, map_delete_elem, map_operand(map), goroutine_key(l));
		dict_put(l->ir->arena, &pages, name, l);
	}
	return (struct operand){ 0 };
}

struct operand thread_storage(struct lowering *l, const struct variable *variable, bool creates,
			      uint32_t absent)
{
	if (is_of_goroutine(l, variable))
		return goroutine_storage(l, variable, creates, absent);

	struct ir_program *ir = l->ir;
	const struct variable_home *home = layout_home(l->layout, variable);
	const struct thread_page *page = ir->open_loops.count ? NULL : find_page(l, home->map);
	const struct operand storage = page ? page->pointer : ir_pointer_register(ir);
	const uint32_t found = ir_label(ir);

	if (page)
		ir_branch_constant(ir, BPF_JNE, storage, 0, found);

	const struct operand task = current_task(l);

	ir_call_kfunc(ir, ir->preempt_disable);
	IR_CALL_INTO(ir, storage, task_storage_get, map_operand(home->map), task, ir_constant(0),
		     ir_constant(creates ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0));
	ir_call_kfunc(ir, ir->preempt_enable);
	ir_branch_constant(ir, BPF_JNE, storage, 0, found);
	end_lookup(l, variable, creates, storage, found, absent);
	return storage;
}

struct operand is_assigned(struct lowering *l, const struct variable *variable)
{
	const struct place flag = {
		.kind = PLACE_THREAD,
		.type = &type_uchar,
		.variable = variable,
		.offset = layout_home(l->layout, variable)->assigned_offset,
	};

	return load_scalar(l, &flag);
}
