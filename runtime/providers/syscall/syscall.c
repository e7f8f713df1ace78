/*
 * Probes on the entry and exit of system calls. All share the tracepoints sys_enter and sys_exit,
 * and are told apart by the call's number and ABI.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lang/base/units.h"
#include "runtime/providers/syscall/attach.h"
#include "runtime/providers/syscall/child_returns.h"
#include "runtime/providers/syscall/claims.h"
#include "runtime/providers/syscall/formulas.h"
#include "runtime/symbols/process/proc.h"

#define NUMBERED_PREFIX "syscall_"

struct syscall_state {
	struct syscall_names names; /* names.arena is NULL until this state is initialised */
	struct probe_hook entry_hook, exit_hook;
	const struct location *results[ABI_COUNT];
	struct probe_guard is_main_thread;
	struct skipped_entries refused_calls;
	int32_t last_pid; /* the pid of the latest query */
	const struct type *string_type;
	struct dict calls;    /* the first struct syscall with each name */
	struct claims claims; /* of the latest script */
};

struct request {
	struct provider_context *context;
	struct arena *arena;
	const struct syscall_state *state;
	const struct probe_query *query;
	const struct claims *claims;
	bool wants_abi[ABI_COUNT];
	enum probe_point point; /* entry or exit: the sites now being added */
	struct found_sites *sites;
	struct diag *diag;
};

static const struct location task = { .kind = LOCATION_TASK, .size = 8 };

/* The low `size` bytes of a struct's member; NULL if the running kernel has no such member. */
static const struct location *field_of(struct provider_context *context,
				       const struct location *base, const char *tag,
				       const char *path, uint8_t size)
{
	struct location *member = location_of_member(context, LOCATION_FIELD, base, tag, path);

	if (!member || member->size < size)
		return NULL;
	member->size = size;
	return member;
}

/* The low `size` bytes of a member of struct pt_regs, or of an element such as regs[1]. */
static const struct location *register_of(struct provider_context *context,
					  const struct location *registers, const char *name,
					  uint8_t size)
{
	char *index = arena_strdup(context->arena, name);
	const char *member = strsep(&index, "[");
	const struct location *first = field_of(context, registers, "pt_regs", member, size);

	if (!first || !index)
		return first;
	return ARENA_NEW(context->arena, struct location, LOCATION_FIELD, size,
			 .offset = first->offset + 8 * strtol(index, NULL, 10), .base = registers);
}

/*
 * The number of the call that is returning, in the table of the thread's present ABI. That needs a
 * correction if an exec keeps its number; see `cleared_by_exec`.
 */
static const struct location *returning_number(struct provider_context *context,
					       const struct location *registers,
					       const struct probe_hook *hook)
{
	static const char *const execs[] = { "execve", "execveat" };
	struct arena *arena = context->arena;
	const struct location *number =
		register_of(context, registers, syscall_arch.number_register, 4);

	if (!number || !syscall_arch.cleared_by_exec[ABI_64])
		return number;

	const struct location *passed = formula(
		arena, register_of(context, registers, syscall_arch.cleared_by_exec[ABI_64], 8),
		OP_OR, register_of(context, registers, syscall_arch.cleared_by_exec[ABI_32], 8));
	const struct location *mode =
		formula_with(arena, hook->alternate, OP_AND, (int64_t)hook->alternate_mask);
	const struct location *correction = formula_constant(arena, 0);

	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		const struct location *is_new_abi =
			formula_with(arena, mode, abi == ABI_32 ? OP_NOT_EQUAL : OP_EQUAL, 0);

		for (size_t i = 0; i < COUNT_OF(execs); i++) {
			const int32_t *numbers = syscall_named(execs[i])->number;
			const int32_t old = numbers[abi == ABI_32 ? ABI_64 : ABI_32];
			const struct location *step =
				formula_with(arena, is_new_abi, OP_MULTIPLY, numbers[abi] - old);

			correction = formula(arena, correction, OP_ADD,
					     formula_if(arena,
							formula_with(arena, number, OP_EQUAL, old),
							step));
		}
	}
	return formula(arena, number, OP_ADD,
		       formula_if(arena, formula_with(arena, passed, OP_EQUAL, 0), correction));
}

static bool locate_arguments(struct provider_context *context, const struct location *registers,
			     struct syscall_state *state)
{
	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		const struct syscall_convention *convention = &syscall_arch.conventions[abi];
		const uint8_t size = convention->word_size;

		state->results[abi] = syscall_result(context, size);
		for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
			state->names.registers[abi][i] = register_of(
				context, registers, convention->argument_registers[i], size);
			if (!state->names.registers[abi][i])
				return false;
		}
	}
	return true;
}

static bool describe_hooks(struct provider_context *context, struct syscall_state *state)
{
	const bool uses_events = syscalls_use_events(context);
	const struct location *registers = syscall_registers(context);
	const struct probe_hook hook = {
		.kind = HOOK_KERNEL,
		.ignores_tracer = true,
		.is_at_kernel_edge = true,
		.never_nests = true,
		.is_syscall = true,
		.lacks_registers = uses_events,
		.must_pass_event_on = uses_events,
		.alternate = field_of(context, &task, "task_struct", syscall_arch.compat_member, 4),
		.alternate_mask = syscall_arch.compat_mask,
		.provider = &syscall_provider,
	};

	/* The kernel's test for a main thread: every other thread has an exit_signal of -1. */
	state->is_main_thread = (struct probe_guard){
		.value = field_of(context, &task, "task_struct", "exit_signal", 4),
		.mask = UINT32_C(1) << 31,
	};
	state->entry_hook = state->exit_hook = hook;
	state->entry_hook.name = "sys_enter";
	state->entry_hook.precedes_page_faults = true;
	state->entry_hook.is_divisible = true;
	state->entry_hook.number = location_in_context(context->arena, CONTEXT_NUMBER, 4);
	state->exit_hook.name = "sys_exit";
	state->exit_hook.number = returning_number(context, registers, &hook);
	return hook.alternate && state->exit_hook.number && state->is_main_thread.value &&
	       kernel_btf_tracepoint(context->btf, state->entry_hook.name) &&
	       kernel_btf_tracepoint(context->btf, state->exit_hook.name) &&
	       locate_arguments(context, registers, state);
}

static uint64_t selector_of(enum syscall_abi abi, uint32_t number)
{
	return (abi == ABI_32 ? SELECTOR_ALTERNATE : 0) | number;
}

static void describe_refused_calls(struct provider_context *context, struct syscall_state *state)
{
	static const char *const special[] = { "seccomp",   "prctl",	   "clone",  "clone3",
					       "fork",	    "vfork",	   "execve", "execveat",
					       "sigreturn", "rt_sigreturn" };
	struct skipped_entries *refused = &state->refused_calls;
	const struct location *mode = field_of(context, &task, "task_struct", "seccomp.mode", 4);

	if (!mode)
		return;
	refused->exit_hook = &state->exit_hook;
	refused->is_expected = context->command != NULL;
	refused->is_possible =
		(struct probe_guard){ .value = mode, .mask = UINT32_MAX, .is_negated = true };
	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		vec_push(context->arena, &refused->special_selectors,
			 selector_of(abi, SYSCALL_FORGOTTEN));
		vec_push(context->arena, &refused->seccomp_selectors,
			 selector_of(abi, (uint32_t)syscall_named("seccomp")->number[abi]));
		vec_push(context->arena, &refused->prctl_selectors,
			 selector_of(abi, (uint32_t)syscall_named("prctl")->number[abi]));
		for (size_t i = 0; i < COUNT_OF(special); i++) {
			const int32_t number = syscall_named(special[i])->number[abi];

			if (number != SYSCALL_NO_NUMBER)
				vec_push(context->arena, &refused->special_selectors,
					 selector_of(abi, (uint32_t)number));
		}
	}
	state->entry_hook.skipped_entries = refused;
}

/* Returns the provider's state, or NULL after reporting why system calls cannot be traced. */
static struct syscall_state *need_state(struct provider_context *context, struct loc at,
					struct diag *diag)
{
	struct syscall_state *state = provider_state(context, "syscall", sizeof(*state));

	if (state->names.arena)
		return state;
	if (!provider_need_btf(context, at, diag))
		return NULL;
	if (!describe_hooks(context, state)) {
		diag_error(diag, at,
			   "this kernel has no system-call tracepoints that vtrace can use; "
			   "it needs an %s kernel built with CONFIG_FTRACE_SYSCALLS",
			   syscall_arch.processor);
		return NULL;
	}
	describe_refused_calls(context, state);
	for (size_t i = syscall_arch.call_count; i-- > 0;)
		dict_put(context->arena, &state->calls, syscall_arch.calls[i].name,
			 (void *)&syscall_arch.calls[i]);
	state->string_type = type_pointer(context->arena, &type_char_unsigned);
	state->names.arena = context->arena;
	return state;
}

static struct probe_value typed_value(const struct syscall_state *state,
				      const struct location *location,
				      struct syscall_parameter parameter)
{
	const bool is_narrow = location->size < 8;
	const struct type *const types[] = {
		[KIND_UNKNOWN] = NULL,
		[KIND_INT] = &type_int,
		[KIND_UINT] = &type_uint,
		[KIND_LONG] = is_narrow ? &type_int : &type_long,
		[KIND_ULONG] = is_narrow ? &type_uint : &type_ulong,
		[KIND_POINTER] = &type_void_pointer,
		[KIND_STRING] = state->string_type,
	};

	return (struct probe_value){ .location = location,
				     .type = types[parameter.kind],
				     .name = parameter.name,
				     .is_widened = true };
}

static struct probe_site *add_site(const struct request *request, const struct syscall_route *route,
				   const char *function)
{
	const struct syscall_state *state = request->state;
	const bool is_exit = request->point == POINT_EXIT;
	const uint64_t selector =
		selector_of(route->abi, (uint32_t)route->call->number[route->abi]);
	struct probe_value *arguments =
		ARENA_ARRAY(request->arena, struct probe_value, SYSCALL_ARGUMENTS);
	const struct syscall *namesake = dict_get(&state->calls, function);
	struct probe_site *site = provider_add(
		request->context, request->sites,
		&(struct probe_site){ .hook = is_exit ? &state->exit_hook : &state->entry_hook,
				      .first_selector = selector,
				      .last_selector = selector,
				      .pid = request->query->process.pid,
				      .guard = route->guard,
				      .function = function,
				      .point = request->point,
				      .arguments = arguments,
				      .argument_count = SYSCALL_ARGUMENTS });

	if (namesake)
		site->index = 2 * (uint32_t)(namesake - syscall_arch.calls) + is_exit + 1;
	site->is_alias = route->call->name && strcmp(route->call->name, function) != 0;
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		arguments[i] = typed_value(state, route->arguments[i].location,
					   route->arguments[i].parameter);
	if (is_exit) {
		site->result = typed_value(state, state->results[route->abi],
					   (struct syscall_parameter){ .kind = route->result });
		site->result_is_errno = true;
	}
	return site;
}

/*
 * clone3's flags are in user memory, which the parent may have overwritten by the time a new thread
 * runs. So a child process is distinguished from a thread by its task_struct instead.
 */
static void add_fork_exits(const struct request *request, const struct syscall_route *route,
			   const char *function)
{
	struct probe_site *child = add_site(request, route, function);
	struct probe_site *parent = add_site(request, route, function);

	child->guard = (struct probe_guard){ .value = child->result.location,
					     .mask = UINT32_MAX,
					     .next = &request->state->is_main_thread };
	parent->guard = child->guard;
	parent->guard.is_negated = true;
	parent->guard.next = arena_copy(request->arena, &route->guard, sizeof(route->guard));
}

/*
 * Adds an entry site whose guard reads flags through a user pointer. If their page is not resident
 * yet, that counts as a fault. A null pointer neither fires nor faults, since programs pass one
 * only to test whether the kernel has the call.
 */
static void add_entry_guarded_by_memory(const struct request *request,
					const struct syscall_route *route, const char *function)
{
	struct probe_site *site = add_site(request, route, function);
	struct probe_guard *flags = arena_copy(request->arena, &route->guard, sizeof(*flags));

	flags->must_be_readable = true;
	site->guard = (struct probe_guard){
		.value = flags->value->base, .mask = UINT64_MAX, .is_negated = true, .next = flags
	};
}

static void add_route(const struct request *request, const struct syscall_route *route,
		      const char *function)
{
	if (!request->wants_abi[route->abi])
		return;
	if (request->point == POINT_ENTRY && route->guard.value &&
	    route->guard.value->kind == LOCATION_USER) {
		add_entry_guarded_by_memory(request, route, function);
		return;
	}
	if (request->point == POINT_EXIT && route->excludes_threads) {
		add_fork_exits(request, route, function);
		return;
	}
	if (request->point == POINT_EXIT && route->stored_result) {
		struct probe_site *success = add_site(request, route, function);

		success->guard =
			(struct probe_guard){ .value = success->result.location,
					      .mask = UINT32_MAX,
					      .next = arena_copy(request->arena, &route->guard,
								 sizeof(route->guard)) };
		success->result = typed_value(request->state, route->stored_result,
					      (struct syscall_parameter){ .kind = route->result });
	}
	/* A call such as sigreturn keeps its number only if it fails, or seccomp refuses it. */
	if (request->point == POINT_EXIT && route->call->restores_registers) {
		struct probe_site *success = add_site(request, route, function);

		success->first_selector = selector_of(route->abi, SYSCALL_FORGOTTEN);
		success->last_selector = success->first_selector;
		success->result_is_errno = false;
	}
	add_site(request, route, function);
}

/* Whether the request has a site on execveat, under that name or another. */
static bool fires_for_execveat(const struct request *request, bool under_own_name)
{
	const uint64_t selector =
		selector_of(ABI_64, (uint32_t)syscall_named("execveat")->number[ABI_64]);
	const uint64_t narrow =
		selector_of(ABI_32, (uint32_t)syscall_named("execveat")->number[ABI_32]);

	vec_each(site, request->sites)
		if ((*site)->point == POINT_EXIT &&
		    ((*site)->first_selector == selector || (*site)->first_selector == narrow))
			return (strcmp((*site)->function, "execveat") == 0) == under_own_name;
	return false;
}

/* A successful execveat may return under the number of execve. The prelude tells them apart. */
static void separate_execveat(const struct request *request)
{
	const struct syscall *execve = syscall_named("execve");
	const bool has_own_name = fires_for_execveat(request, true);

	if (fires_for_execveat(request, false))
		return;
	vec_each(site, request->sites) {
		const enum syscall_abi abi =
			(*site)->first_selector & SELECTOR_ALTERNATE ? ABI_32 : ABI_64;

		if ((*site)->point != POINT_EXIT ||
		    (*site)->first_selector != selector_of(abi, (uint32_t)execve->number[abi]))
			continue;
		(*site)->condition = "entered_by_execve";
	}
	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		if (!request->wants_abi[abi] || !has_own_name)
			continue;

		const struct syscall_route route = syscall_direct_route(
			&request->state->names, syscall_named("execveat"), abi);
		struct probe_site *site = add_site(request, &route, "execveat");

		site->first_selector = selector_of(abi, (uint32_t)execve->number[abi]);
		site->last_selector = site->first_selector;
		site->guard =
			(struct probe_guard){ .value = site->result.location, .mask = UINT32_MAX };
		site->condition = "entered_by_execveat";
		site->is_alias = true;
	}
}

static void add_call(const struct request *request, const struct syscall *call,
		     enum syscall_abi abi, const char *function)
{
	const struct syscall_route route = syscall_direct_route(&request->state->names, call, abi);

	add_route(request, &route, function);
}

/* Adds a site for a range of system call numbers that have no known name. */
static struct probe_site *add_unknown(const struct request *request, enum syscall_abi abi,
				      uint32_t first, uint32_t last, const char *function)
{
	static const struct syscall_signature signature = { .result = KIND_LONG };
	static const struct syscall unknown = { .signature = &signature };
	const struct syscall_route route =
		syscall_direct_route(&request->state->names, &unknown, abi);
	struct probe_site *site = add_site(request, &route, function);

	site->first_selector = selector_of(abi, first);
	site->last_selector = selector_of(abi, last);
	site->may_have_more_arguments = true;
	return site;
}

/* The lowest number, from `least` on, that a call has; or SYSCALL_NO_NUMBER. */
static int64_t next_number(enum syscall_abi abi, uint32_t least)
{
	int64_t next = SYSCALL_NO_NUMBER;

	for (size_t i = 0; i < syscall_arch.call_count && next != least; i++) {
		const int64_t number = syscall_arch.calls[i].number[abi];

		if (number >= least && (next == SYSCALL_NO_NUMBER || number < next))
			next = number;
	}
	return next;
}

static void add_gaps(const struct request *request, enum syscall_abi abi)
{
	const uint32_t last = request->point == POINT_EXIT ? SYSCALL_FORGOTTEN - 1 : UINT32_MAX;
	uint32_t first = 0;

	for (int64_t next; (next = next_number(abi, first)) != SYSCALL_NO_NUMBER;
	     first = (uint32_t)next + 1)
		if (first < next)
			add_unknown(request, abi, first, (uint32_t)next - 1, NUMBERED_PREFIX)
				->is_numbered = true;
	add_unknown(request, abi, first, last, NUMBERED_PREFIX)->is_numbered = true;
}

/* Returns whether the claim takes every firing of its call. */
static bool add_claim(const struct request *request, const struct claim *claim)
{
	const struct syscall_route route =
		claim_route(request->arena, request->claims, claim, request->point);

	add_route(request, &route, claim->name);
	return !route.guard.value;
}

/*
 * Adds a call that a glob matches, under the names that the script gives it, or else its Linux
 * name.
 */
static void add_matched_call(const struct request *request, const struct syscall *call,
			     enum syscall_abi abi)
{
	const int32_t pid = request->query->process.pid;
	const size_t before = request->sites->count;
	bool is_covered = false;

	vec_each(claim, &request->claims->list) {
		const int32_t claimed_pid = claim->query->process.pid;
		const size_t first = request->sites->count;

		if (claim->route.call != call || claim->route.abi != abi || is_covered ||
		    (pid && claimed_pid && pid != claimed_pid) ||
		    !claim_fits_glob(claim, request->query) ||
		    claim_rival(request->claims, claim, request->point))
			continue;
		is_covered = add_claim(request, claim) && (pid || !claimed_pid);
		for (size_t i = first; i < request->sites->count; i++) {
			request->sites->items[i]->pid = pid ? pid : claimed_pid;
			request->sites->items[i]->is_alias = false;
		}
	}

	const size_t named = request->sites->count;

	if (!is_covered)
		add_call(request, call, abi, call->name);
	for (size_t i = named; named > before && i < request->sites->count; i++)
		request->sites->items[i]->is_alias = true;
}

static bool matches_all(const char *pattern)
{
	return pattern[strspn(pattern, "*")] == '\0';
}

static void match_glob(const struct request *request, const char *pattern)
{
	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		if (!request->wants_abi[abi])
			continue;
		for (size_t i = 0; i < syscall_arch.call_count; i++) {
			const struct syscall *call = &syscall_arch.calls[i];

			if (call->number[abi] != SYSCALL_NO_NUMBER &&
			    fnmatch(pattern, call->name, 0) == 0)
				add_matched_call(request, call, abi);
		}
		if (matches_all(pattern))
			add_gaps(request, abi);
	}
}

static bool parse_numbered(const char *name, uint64_t *number)
{
	return fnmatch(NUMBERED_PREFIX "+([0-9])", name, FNM_EXTMATCH) == 0 &&
	       parse_count(name + strlen(NUMBERED_PREFIX), number) && *number <= UINT32_MAX;
}

static void match_number(const struct request *request, const char *name, uint32_t number)
{
	for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
		const struct syscall *call = syscall_numbered(abi, number);

		if (call)
			add_call(request, call, abi, name);
		else if (request->wants_abi[abi])
			add_unknown(request, abi, number, number, name);
	}
}

/*
 * Adds the calls that fire under the query's names, except those that a glob matches by their Linux
 * names.
 */
static void match_claims(const struct request *request, const char *pattern)
{
	static const struct location zero = { .kind = LOCATION_CONSTANT, .size = 8 };
	const size_t before = request->sites->count;
	const struct claim *lost = NULL;

	vec_each(claim, &request->claims->list) {
		const struct syscall *call = claim->route.call;

		if (!queries_are_alike(claim->query, request->query) ||
		    (is_glob(pattern) && fnmatch(pattern, call->name, 0) == 0))
			continue;

		const char *rival = claim_rival(request->claims, claim, request->point);

		if (!rival) {
			add_claim(request, claim);
			continue;
		}
		lost = claim;
		if (!is_glob(pattern) &&
		    !is_call_probed(request->claims, call, rival, request->point))
			diag_warning(request->diag, request->query->function.at,
				     "this probe of %s does not fire for %s, which the script also "
				     "probes under that name; add a probe of %s here",
				     claim->name, rival, rival);
	}
	/* The probe exists, and its clause must be checked, even if it can never fire. */
	if (lost && request->sites->count == before)
		add_site(request, &lost->route, lost->name)->guard =
			(struct probe_guard){ .value = &zero, .mask = 1, .expected = 1 };
}

static void match_point(struct request request, enum probe_point point)
{
	const char *name = request.query->function.text;
	uint64_t number;

	request.point = point;
	if (parse_numbered(name, &number)) {
		match_number(&request, name, (uint32_t)number);
		return;
	}
	if (is_glob(name))
		match_glob(&request, name);
	match_claims(&request, name);
	if (point == POINT_EXIT && !syscall_arch.cleared_by_exec[ABI_64])
		separate_execveat(&request);
}

/*
 * A query from outside the script, such as the prelude's, gets claims as if it were the only query.
 */
static const struct claims *claims_for(struct syscall_state *state, const struct probe_query *query)
{
	struct arena *arena = state->names.arena;

	if (!query->all_queries) {
		struct query_list *alone = ARENA_ARRAY(arena, struct query_list, 1);

		vec_push(arena, alone, *query);

		const struct claims claims = claims_of(&state->names, alone);

		return arena_copy(arena, &claims, sizeof(claims));
	}
	if (state->claims.queries != query->all_queries)
		state->claims = claims_of(&state->names, query->all_queries);
	return &state->claims;
}

static void report_no_match(const struct request *request, const struct probe_field *name,
			    struct diag *diag)
{
	if (is_glob(name->text))
		diag_error(diag, name->at, "no system call matches '%s'", name->text);
	else if (syscall_routes(&request->state->names, name->text).count)
		diag_error(diag, name->at, "%s programs have no system call '%s'",
			   request->wants_abi[ABI_32] ? "32-bit" : "64-bit", name->text);
	else
		diag_add(diag, (struct diag_message){
				       name->at, SEVERITY_ERROR,
				       syscall_refusal(request->arena, name->text),
				       .absent_syscall = syscall_is_foreign(name->text) ? name->text
											: NULL });
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	struct syscall_state *state = need_state(context, query->at, diag);
	const char *name = query->function.text;
	const int32_t pid = query->process.pid;

	if (!state)
		return;

	const struct request request = {
		.context = context,
		.arena = context->arena,
		.state = state,
		.query = query,
		.claims = claims_for(state, query),
		.wants_abi[ABI_64] = query_has_abi(query, ABI_64),
		.wants_abi[ABI_32] = query_has_abi(query, ABI_32),
		.sites = sites,
		.diag = diag,
	};

	if (pid && pid != state->last_pid)
		state->refused_calls.is_expected |= proc_has_seccomp(pid);
	state->last_pid = pid;
	if (query->wants_entry)
		match_point(request, POINT_ENTRY);
	if (query->wants_exit)
		match_point(request, POINT_EXIT);
	/*
	 * A probe of all calls skips the children's returns, which would make each clause be
	 * compiled twice.
	 */
	if (syscall_arch.child_skips_exit && !matches_all(name) &&
	    !add_child_returns(context, &state->exit_hook, sites))
		diag_warning(
			diag, query->function.at,
			"this kernel has no kprobes, so the exit of '%s' fires only in the parent",
			name);
	if (!sites->count && !(query->aliases_are_calls && is_glob(name)))
		report_no_match(&request, &query->function, diag);
}

const struct provider syscall_provider = {
	.info = { "syscall", .compares_queries = true },
	.find = find,
	.load_spec = syscall_load_spec,
	.attach = syscall_attach,
	.allows_sleep = syscall_allows_sleep,
};
