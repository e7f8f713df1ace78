/*
 * Turns sites into breakpoints. An entry probe needs one on the function's first instruction, and
 * one on each jump back to it. An exit probe needs one on each return and tail call, also in the
 * functions that are tail-called. If those are unknown, the caller's return site is probed instead;
 * see return_sites.c.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lang/base/bits.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/private.h"
#include "runtime/symbols/elf/go.h"
#include "runtime/symbols/elf/plt.h"

enum {
	/* How deep tail calls are followed. Each followed function costs two more traps a call. */
	TAIL_CALLS_FOLLOWED = 3,
	POPPED_BYTES_MAX = 4 * ((1 << (64 - COOKIE_POPPED)) - 1),
};

/* A scope says in which processes a place is probed: one of these, or a pid. */
enum { EVERY_PROCESS = 0, DESCENDANTS = -1 };

struct node {
	uint64_t address, selector;
	const struct function_flow *flow;
	unsigned flags;	   /* enum user_flag */
	unsigned distance; /* the number of tail calls from a function with an exit probe */
	/*
	 * The most probed calls that one return from here can end, through a chain of tail calls.
	 */
	unsigned chain;
	bool asks_runtime; /* so the thread waits at its entry */
};

struct draft {
	struct plan *plan;
	struct text *text;
	struct dict nodes; /* struct node, by address */
	bool has_go_sites;
};

struct planner {
	struct uft_state *state;
	const struct program_set *programs;
	struct arena scratch;
	struct dict drafts;    /* by file and scope */
	struct dict scopes;    /* struct wanted_scopes, by selector */
	struct dict is_placed; /* the sites already planned, by selector and pid */
};

struct wanted_scopes {
	bool everywhere, in_descendants, in_one;
};

static uint64_t make_cookie(const struct plan *plan, enum user_event event, unsigned flags,
			    unsigned condition)
{
	if (plan->is_for_descendants)
		flags |= USER_IF_FOLLOWED;
	if (elf_file_word(plan->file) == 4)
		flags |= USER_IN_32_BIT;
	return (uint64_t)event << COOKIE_EVENT | (uint64_t)condition << COOKIE_CONDITION |
	       (uint64_t)flags << COOKIE_FLAGS | (uint64_t)plan->id % PLANS_MAX << COOKIE_PLAN;
}

static struct plan *add_plan(struct uft_state *state, const struct program_set *programs,
			     struct elf_file *file, int32_t scope)
{
	struct plan *plan =
		ARENA_NEW(file->arena, struct plan, .id = (uint32_t)state->plans.count,
			  .file = file, .pid = scope > 0 ? scope : 0,
			  .is_for_descendants = scope == DESCENDANTS, .programs = programs);

	if (scope == DESCENDANTS)
		plan->pid = group_scope_of(state, file);
	vec_push(file->arena, &state->plans, plan);
	user_hold_file(state, file);
	overwrites_watch(state, file);
	return plan;
}

struct plan *plan_find(const struct uft_state *state, const struct elf_file *file, int32_t pid)
{
	vec_each(plan, &state->plans)
		if ((*plan)->file == file && (*plan)->pid == pid)
			return *plan;
	return NULL;
}

struct plan *plan_for_links(struct uft_state *state, struct elf_file *file, int32_t pid)
{
	struct plan *plan = plan_find(state, file, pid);

	if (!plan) {
		plan = add_plan(state, state->first_set, file, pid);
		plan->only_waits = true;
	}
	return plan;
}

static void add_wait(const struct plan *plan, struct breakpoints *breakpoints, uint64_t address,
		     uint64_t cookie)
{
	vec_push(plan->file->arena, &breakpoints->main, { address, cookie, PASS_JUMP });
	vec_push(plan->file->arena, &breakpoints->waiting, { address, 0, PASS_JUMP });
}

static struct wanted_scopes *scopes_of(struct planner *p, const struct probe_site *site)
{
	struct wanted_scopes *scopes = dict_get_number(&p->scopes, site->first_selector);

	if (!scopes) {
		scopes = ARENA_ARRAY(&p->scratch, struct wanted_scopes, 1);
		dict_put_number(&p->scratch, &p->scopes, site->first_selector, scopes);
	}
	return scopes;
}

static const struct uft_place *place_of(const struct planner *p, const struct probe_site *site)
{
	const uint64_t index = site->first_selector & ~(uint64_t)SELECTOR_OF_EXIT;

	return index == NO_PLACE ? NULL : &p->state->places.items[index];
}

static void note_scope(struct planner *p, const struct probe_site *site)
{
	struct wanted_scopes *scopes = scopes_of(p, site);

	if (site->pid)
		scopes->in_one = true;
	else if (site->may_match_more &&
		 (place_of(p, site)->is_function || place_of(p, site)->point ||
		  group_is_probed_singly(p->state)))
		scopes->in_descendants = true;
	else
		scopes->everywhere = true;
}

/*
 * The pid to probe, DESCENDANTS or EVERY_PROCESS. Picks the widest scope that any site wants, so
 * that no process traps twice.
 */
static int32_t scope_of(struct planner *p, const struct probe_site *site)
{
	const struct wanted_scopes *scopes = scopes_of(p, site);

	if (scopes->everywhere || (scopes->in_descendants && scopes->in_one))
		return EVERY_PROCESS;
	return scopes->in_descendants ? DESCENDANTS : site->pid;
}

/*
 * Returns the draft plan for a site's file and scope. NULL if an earlier site had the same
 * selector, scope and purpose.
 */
static struct draft *draft_for(struct planner *p, const struct probe_site *site, char purpose)
{
	struct elf_file *file = place_of(p, site)->file;
	const int32_t scope = scope_of(p, site);
	const char *own =
		arena_printf(&p->scratch, "%" PRIu64 "%c%d", site->first_selector, purpose, scope);
	const char *key = arena_printf(&p->scratch, "%s:%d", file->identity, scope);
	struct draft *draft = dict_get(&p->drafts, key);

	if (dict_get(&p->is_placed, own))
		return NULL;
	if (!draft)
		draft = ARENA_NEW(&p->scratch, struct draft,
				  .plan = add_plan(p->state, p->programs, file, scope),
				  .text = &user_file(p->state, file)->text);
	dict_put(&p->scratch, &p->drafts, key, draft);
	dict_put(&p->scratch, &p->is_placed, own, draft);
	return draft;
}

static struct node *node_at(struct planner *p, struct draft *draft, uint64_t address)
{
	struct node *node = dict_get_number(&draft->nodes, address);

	if (node)
		return node;
	node = ARENA_NEW(&p->scratch, struct node, .address = address,
			 .flow = flow_of_function(draft->text, address),
			 .flags = go_holds_function(draft->plan->file, address) ? USER_IN_GO : 0);
	dict_put_number(&p->scratch, &draft->nodes, address, node);
	return node;
}

static struct breakpoints *breakpoints_for(struct plan *plan, const struct uft_place *place)
{
	return place->semaphore && semaphore_needs_relocation(place->file, place->semaphore)
		       ? &plan->after_relocation
		       : &plan->breakpoints;
}

/* Adds the breakpoints of a point inside a function. Most need no help from the prelude. */
static void add_point(struct plan *plan, const struct uft_place *place, uint64_t selector,
		      unsigned in_go)
{
	const struct code_point *point = place->point;
	const unsigned flags = in_go | (point->bypasses.count ? USER_HAS_LOOP : 0);
	const bool is_plain = !flags && !plan->is_for_descendants;
	struct breakpoint_list *list = &plan->breakpoints.main;

	vec_push(plan->file->arena, list,
		 { point->address,
		   selector | (is_plain ? 0 : make_cookie(plan, USER_POINT, flags | USER_FIRES, 0)),
		   place->pass });
	vec_each(bypass, &point->bypasses)
		vec_push(plan->file->arena, list,
			 { bypass->address,
			   selector | make_cookie(plan, USER_POINT, in_go, bypass->condition),
			   PASS_JUMP });
}

static void add_site(struct planner *p, const struct probe_site *site)
{
	const struct uft_place *place = place_of(p, site);
	/* Another site may have the same entry. Adding an entry twice does no harm. */
	struct draft *draft = draft_for(p, site, site->asks_runtime ? 'w' : 'm');

	if (!draft)
		return;
	draft->has_go_sites |= site->is_in_go;
	if (place->point) {
		add_point(draft->plan, place, site->first_selector,
			  site->is_in_go ? USER_IN_GO : 0);
		return;
	}
	if (!place->is_function) {
		vec_push(place->file->arena, &breakpoints_for(draft->plan, place)->main,
			 { place->address, site->first_selector, PASS_STATIC_PROBE });
		return;
	}

	struct node *node = node_at(p, draft, place->address);

	node->selector = site->first_selector & ~(uint64_t)SELECTOR_OF_EXIT;
	node->flags |= site->point == POINT_EXIT ? USER_HAS_EXIT : USER_FIRES;
	node->asks_runtime |= site->asks_runtime;
}

static bool is_tracked(const struct node *node)
{
	return node && node->flags & (USER_HAS_EXIT | USER_IS_CALLEE);
}

static bool may_follow(struct draft *draft, const struct edge *edge)
{
	const uint64_t target = edge->instruction.target;

	if (edge->kind != EDGE_TAIL_CALL || !target || text_is_stub(draft->text, target))
		return false;

	const struct function_flow *flow = flow_of_function(draft->text, target);

	return !flow->obstacle && !flow->is_opaque;
}

/* Returns the target of a tail call if the target's exits have breakpoints, or else NULL. */
static struct node *callee_of(struct draft *draft, const struct edge *edge)
{
	struct node *callee = may_follow(draft, edge)
				      ? dict_get_number(&draft->nodes, edge->instruction.target)
				      : NULL;

	return is_tracked(callee) ? callee : NULL;
}

static void add_callees(struct planner *p, struct draft *draft, unsigned distance)
{
	for (size_t i = 0; i < draft->nodes.entries.count; i++) {
		const struct node *node = draft->nodes.entries.items[i].value;

		if (!is_tracked(node) || node->distance != distance)
			continue;
		vec_each(edge, &node->flow->edges) {
			struct node *callee = may_follow(draft, edge)
						      ? node_at(p, draft, edge->instruction.target)
						      : NULL;

			if (callee && !is_tracked(callee)) {
				callee->flags |= USER_IS_CALLEE;
				callee->distance = distance + 1;
			}
		}
	}
}

/* Counts the probed calls that each return ends, along tail calls. The cap stops cycles. */
static void lengthen_chain(struct draft *draft, struct node *node, unsigned callers)
{
	const unsigned chain =
		(unsigned)min_u64(callers + !!(node->flags & USER_HAS_EXIT), SHORT_CHAIN_MAX);

	if (chain <= node->chain)
		return;
	node->chain = chain;
	vec_each(edge, &node->flow->edges) {
		struct node *callee = callee_of(draft, edge);

		if (callee)
			lengthen_chain(draft, callee, chain);
	}
}

/* The low bits of the cookie of a return or a tail call: its offset in the function. */
static uint64_t exit_offset(const struct node *node, const struct machine_instruction *instruction)
{
	const int64_t offset = (int64_t)(instruction->address - node->address);

	return (uint64_t)(llabs(offset) <= SELECTOR_MASK / 2 ? offset : -1) & SELECTOR_MASK;
}

static void add_tail_call(struct draft *draft, const struct node *node, const struct edge *edge)
{
	struct plan *plan = draft->plan;
	const struct machine_instruction *it = &edge->instruction;
	const bool is_near = callee_of(draft, edge) != NULL;
	const bool may_be_long = is_near && node->chain == SHORT_CHAIN_MAX;
	const unsigned flags = (node->flags & USER_IN_GO) | (may_be_long ? USER_HAS_LOOP : 0) |
			       (elf_file_word(plan->file) == 4 ? USER_MAY_POP : 0);
	const uint64_t cookie =
		make_cookie(plan, is_near ? USER_NEAR_TAIL_CALL : USER_FAR_TAIL_CALL, flags,
			    it->condition) |
		exit_offset(node, it);

	if (is_near && !may_be_long)
		vec_push(plan->file->arena, &plan->breakpoints.main,
			 { it->address, cookie, PASS_JUMP });
	else
		add_wait(plan, &plan->breakpoints, it->address, cookie);
}

static void add_function(struct draft *draft, const struct node *node)
{
	struct plan *plan = draft->plan;
	struct arena *arena = plan->file->arena;
	struct breakpoint_list *list = &plan->breakpoints.main;
	const unsigned in_go = node->flags & USER_IN_GO;
	unsigned flags = node->flags;

	vec_each(edge, &node->flow->edges) {
		const struct machine_instruction *it = &edge->instruction;
		const uint64_t popped = min_u64(it->popped, POPPED_BYTES_MAX) / 4 << COOKIE_POPPED;

		if (edge->kind == EDGE_LOOP) {
			flags |= USER_HAS_LOOP;
			vec_push(arena, list,
				 { it->address, make_cookie(plan, USER_LOOP, in_go, it->condition),
				   PASS_JUMP });
		} else if (edge->kind == EDGE_TAIL_CALL && is_tracked(node)) {
			add_tail_call(draft, node, edge);
		}
		for (unsigned i = 0; edge->kind == EDGE_RETURN && i < node->chain; i++)
			vec_push(arena, list,
				 { it->address,
				   make_cookie(plan, USER_RETURN, in_go, 0) | popped |
					   exit_offset(node, it),
				   PASS_RETURN + i });
	}

	const bool is_plain = flags == USER_FIRES && !plan->is_for_descendants;

	vec_push(arena, list,
		 { node->flow->entry,
		   node->selector | (is_plain ? 0 : make_cookie(plan, USER_ENTRY, flags, 0)),
		   PASS_ENTRY });
	if (node->flow->is_opaque && is_tracked(node))
		add_wait(plan, &plan->breakpoints, node->flow->entry,
			 make_cookie(plan, USER_FAR_TAIL_CALL, in_go | USER_MAY_POP,
				     CONDITION_ALWAYS));
	else if (node->asks_runtime)
		vec_push(arena, &plan->breakpoints.waiting, { node->flow->entry, 0, PASS_JUMP });
}

/* Makes threads wait for vtrace in the file's start-up code, which runs once it is relocated. */
static void wait_for_relocation(struct draft *draft)
{
	struct plan *plan = draft->plan;
	GElf_Shdr header = { .sh_addr = plan->file->header.e_entry };
	Elf_Scn *section = elf_section_named(plan->file->elf, ".init");

	if (section)
		gelf_getshdr(section, &header);
	if (header.sh_addr)
		add_wait(plan, &plan->breakpoints, header.sh_addr,
			 make_cookie(plan, USER_LIBRARIES_CHANGED, 0, 0));
}

static void watch_goroutines(struct draft *draft)
{
	struct plan *plan = draft->plan;
	uint64_t address = 0;

	/* goexit1 never returns, so it does no harm if this fires twice. */
	if (go_find_function(plan->file, "runtime.goexit1", &address) &&
	    !flow_of_function(draft->text, address)->obstacle)
		vec_push(plan->file->arena, &plan->breakpoints.main,
			 { flow_of_function(draft->text, address)->entry,
			   make_cookie(plan, USER_GOROUTINE_END, USER_IN_GO, 0), PASS_JUMP });
}

static struct function_list find_remap_functions(struct elf_file *file, unsigned abilities)
{
	static const char *const names[] = { "mprotect", "pkey_mprotect", "mremap", "mmap",
					     "mmap64" };
	struct function_list functions = { 0 };
	uint64_t address = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (abilities & user_ability_of(names[i]) &&
		    elf_file_own_symbol(file, names[i], &address))
			vec_push(file->arena, &functions, { .name = names[i], .address = address });
	return functions;
}

/* Makes threads wait for vtrace at a call that could make copied code executable; see copies.c. */
static void add_remap_wait(struct plan *plan, uint64_t address, uint64_t selector)
{
	if (!plan->pid)
		selector |= REMAP_IN_ANY_PROCESS;
	vec_push(plan->file->arena, &plan->breakpoints.waiting,
		 { address, make_cookie(plan, USER_BEFORE_REMAP, 0, 0) | selector, PASS_JUMP });
}

/*
 * The address for a breakpoint at the function's entry, or 0. A PLT stub's control flow is not
 * followed, since that would cover the whole PLT.
 */
static uint64_t probeable_entry(struct text *text, uint64_t function)
{
	if (text_is_stub(text, function)) {
		const struct machine_code code = text_between(text, function, UINT64_MAX);

		return instruction_next_probeable(&code, function, false);
	}

	const struct function_flow *flow = flow_of_function(text, function);

	return flow->obstacle ? 0 : flow->entry;
}

static void wait_for_remaps(struct plan *plan, struct text *text,
			    const struct function_list *functions)
{
	vec_each(function, functions) {
		const unsigned ability = user_ability_of(function->name) & MAY_REMAP;
		const enum remap_call call = ability == MAY_MPROTECT ? REMAP_BY_MPROTECT
					     : ability == MAY_MREMAP ? REMAP_BY_MREMAP
								     : REMAP_BY_MMAP;
		const uint64_t entry = ability ? probeable_entry(text, function->address) : 0;

		if (entry)
			add_remap_wait(plan, entry, call);
	}
}

static bool starts_one_of(const struct function_list *functions, uint64_t address)
{
	vec_each(function, functions)
		if (function->address == address)
			return true;
	return false;
}

/*
 * Makes threads wait for vtrace at the mmap-like system calls inside a probed file, in case they
 * remap its code. A plan for every process also uses the file's PLT stubs, since a breakpoint in
 * the C library would trap in all processes.
 */
static void wait_for_own_remaps(struct planner *p, struct draft *draft)
{
	struct plan *plan = draft->plan;
	struct function_list functions = find_remap_functions(plan->file, MAY_REMAP);
	struct remap_sites sites = { 0 };

	if (!user_is_program(plan->file) && (user_is_dynamic_linker(plan->file) ||
					     find_remap_functions(plan->file, MAY_MPROTECT).count))
		return;
	text_find_remap_calls(draft->text, &p->scratch, &sites);
	vec_each(site, &sites) {
		const uint64_t function = text_extent(draft->text, site->address).address;

		/* Go's runtime maps memory often, but never code. */
		if (!starts_one_of(&functions, function) &&
		    !go_holds_function(plan->file, function))
			add_remap_wait(plan, site->address, (uint64_t)site->call | site->place);
	}
	if (plan->pid)
		return;
	plt_list_stubs(plan->file, &functions);
	wait_for_remaps(plan, draft->text, &functions);
}

static void finish_draft(struct planner *p, struct draft *draft)
{
	for (unsigned distance = 0; distance < TAIL_CALLS_FOLLOWED; distance++)
		add_callees(p, draft, distance);
	vec_each(entry, &draft->nodes.entries)
		lengthen_chain(draft, entry->value, 0);
	vec_each(entry, &draft->nodes.entries)
		add_function(draft, entry->value);
	if (draft->plan->after_relocation.main.count)
		wait_for_relocation(draft);
	wait_for_own_remaps(p, draft);
	if (draft->has_go_sites && p->state->host->has_goroutine_variables)
		watch_goroutines(draft);
}

static void prefault_at_returns(struct draft *draft, const struct node *node, uint64_t selector,
				unsigned distance)
{
	vec_each(edge, &node->flow->edges) {
		const struct node *callee = callee_of(draft, edge);

		if (edge->kind == EDGE_RETURN)
			vec_push(draft->plan->file->arena, &draft->plan->breakpoints.prefault,
				 { edge->instruction.address, selector, PASS_ENTRY });
		else if (callee && distance < TAIL_CALLS_FOLLOWED)
			prefault_at_returns(draft, callee, selector, distance + 1);
	}
}

/* Adds a site of a program that only faults in pages, so that extra firings are harmless. */
static void add_prefault_site(struct planner *p, const struct probe_site *site)
{
	const struct uft_place *place = place_of(p, site);
	struct draft *draft = draft_for(p, site, 't');
	const struct node *node =
		draft && place->is_function ? node_at(p, draft, place->address) : NULL;

	if (node && site->point == POINT_EXIT)
		prefault_at_returns(draft, node, site->first_selector, 0);
	else if (draft)
		vec_push(place->file->arena, &breakpoints_for(draft->plan, place)->prefault,
			 { node ? node->flow->entry : place->address, site->first_selector,
			   PASS_ENTRY });
}

static void for_each_site(struct planner *p, const struct user_programs *programs,
			  void (*visit)(struct planner *, const struct probe_site *))
{
	vec_each(program, programs)
		vec_each(site, &(*program)->sites)
			if (place_of(p, *site))
				visit(p, *site);
}

void plans_add(struct uft_state *state, const struct program_set *programs)
{
	struct planner p = { .state = state, .programs = programs };

	for_each_site(&p, &programs->main, note_scope);
	for_each_site(&p, &programs->main, add_site);
	vec_each(entry, &p.drafts.entries)
		finish_draft(&p, entry->value);
	for_each_site(&p, &programs->prefault, add_prefault_site);
	arena_free(&p.scratch);
}

/* Finds a function by symbol; or execve() in a stripped static program, by its code. */
static bool find_function(struct uft_state *state, struct elf_file *file, const char *name,
			  uint64_t *address)
{
	return elf_file_own_symbol(file, name, address) ||
	       (strcmp(name, "execve") == 0 && user_is_static_program(file) &&
		text_find_execve(&user_file(state, file)->text, address));
}

struct plan *plan_waits(struct uft_state *state, struct elf_file *file, int32_t pid)
{
	/*
	 * _dl_debug_state is ld.so's hook for debuggers. The last two functions take the path of a
	 * program to run.
	 */
	static const struct {
		const char *name;
		enum user_event event;
		unsigned flags;
	} functions[] = {
		{ "_dl_debug_state", USER_LIBRARIES_CHANGED, 0 },
		{ "dlopen", USER_BEFORE_LOAD, 0 },
		{ "dlmopen", USER_BEFORE_LOAD, 0 },
		{ "execve", USER_BEFORE_EXEC, 0 },
		{ "syscall.forkAndExecInChild", USER_BEFORE_EXEC, USER_IN_GO },
	};
	struct plan *plan = NULL;

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		const struct function_flow *flow = NULL;
		uint64_t address = 0;

		if ((pid && !state->context->command && functions[i].event == USER_BEFORE_EXEC) ||
		    !(functions[i].flags & USER_IN_GO
			      ? go_find_function(file, functions[i].name, &address)
			      : find_function(state, file, functions[i].name, &address)) ||
		    (flow = flow_of_function(&user_file(state, file)->text, address))->obstacle)
			continue;
		if (!plan)
			plan = add_plan(state, state->first_set, file, pid ? pid : DESCENDANTS);
		plan->only_waits = true;
		add_wait(plan, &plan->breakpoints, flow->entry,
			 make_cookie(plan, functions[i].event, functions[i].flags, 0));
	}
	return plan;
}

struct plan *plan_gate(struct uft_state *state, struct elf_file *program)
{
	struct plan *plan = add_plan(state, state->first_set, program, DESCENDANTS);

	plan->pid = 0;
	plan->only_waits = true;
	wait_for_relocation(&(struct draft){ .plan = plan });
	return plan;
}

struct plan *plan_remaps(struct uft_state *state, struct elf_file *file, int32_t pid,
			 unsigned abilities)
{
	const struct function_list functions = find_remap_functions(file, abilities);

	if (!functions.count)
		return NULL;

	struct plan *plan = add_plan(state, state->first_set, file, pid);

	plan->only_waits = true;
	wait_for_remaps(plan, &user_file(state, file)->text, &functions);
	return plan;
}

struct plan *plan_resolver(struct uft_state *state, size_t index)
{
	const struct resolver *resolver = &state->resolvers.items[index];
	struct elf_file *file = resolver->module.file;
	struct plan *plan = add_plan(state, state->first_set, file,
				     resolver->pid ? resolver->pid : DESCENDANTS);
	const struct function_flow *flow =
		flow_of_function(&user_file(state, file)->text, resolver->module.resolver);

	vec_each(edge, &flow->edges)
		if (edge->kind == EDGE_RETURN)
			add_wait(plan, &plan->breakpoints, edge->instruction.address,
				 make_cookie(plan, USER_RESOLVED, 0, 0) | index);
	return plan;
}
