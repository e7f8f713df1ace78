/*
 * Finds the entries of inlined calls. Such a call has no exit, so it gets no probe if the script
 * probes the function's exit: entries and exits must come in pairs. It is counted as a loss
 * instead.
 */
#include <inttypes.h>
#include <string.h>

#include "runtime/code/doubts.h"
#include "runtime/providers/user/request.h"
#include "runtime/symbols/elf/demangle.h"

/* The most inlined calls that one pattern may probe in a file. */
enum { INLINED_MAX = 10000 };

struct search {
	struct request *r;
	const struct uft_module *module;
	struct user_file *file;
	struct bodies *bodies;
	struct dict hosts;   /* struct function_body, by entry */
	struct dict names;   /* struct uft_name, by the address of a wanted source_function */
	struct dict foreign; /* the names of functions in other files; see list_foreign() */
};

/* Lists what the module imports, or what another of the process's files exports. */
static void list_foreign(struct search *s, const struct elf_file *file)
{
	const struct symbol_table table = elf_symbol_table(file->elf, SHT_DYNSYM);
	GElf_Sym symbol;
	const char *name;

	for (size_t i = 1; (name = symbol_table_read(&table, i, &symbol)); i++)
		if ((symbol.st_shndx == SHN_UNDEF) == (file == s->module->file))
			dict_put(&s->r->scratch, &s->foreign, name, s);
}

/*
 * Whether this may be a header's wrapper around a library's function of the same name, as under
 * _FORTIFY_SOURCE. The call is then counted in the library.
 */
static bool is_wrapper(struct search *s, struct source_function *function, const char *symbol)
{
	if (symbol_is_mangled(symbol) || function->bodies.count ||
	    !source_function_is_external(function))
		return false;
	if (!s->foreign.entries.count) {
		list_foreign(s, s->module->file);
		vec_each(file, &s->r->scope.mapped)
			list_foreign(s, *file);
		vec_each(module, &s->r->scope.modules)
			list_foreign(s, module->file);
	}
	return source_function_is_artificial(function) || dict_get(&s->foreign, symbol);
}

/* The symbol by which the pattern matches the function: that of its own code, or else DWARF's. */
static const char *find_match(struct search *s, const struct uft_pattern *pattern,
			      struct source_function *function)
{
	const char *own = request_match_symbols(s->r, s->module, pattern, function);

	if (own)
		return own;
	if (pattern->is_identifier && !source_function_may_be(function, pattern->text))
		return NULL;

	const char *symbol = source_function_symbol(s->bodies, function);

	return *symbol && uft_pattern_matches(pattern, symbol) && !is_wrapper(s, function, symbol)
		       ? symbol
		       : NULL;
}

static bool has_exit_probe(struct search *s, struct source_function *function)
{
	vec_each(pattern, &s->r->exit_patterns)
		if (find_match(s, pattern, function))
			return true;
	return false;
}

/*
 * Whether the search for exits must count the function's inlined calls as lost, since they have no
 * exit. It need not if the function has no code of its own, and so is not matched at all; nor for a
 * built-in pattern, which wants only real calls.
 */
static bool counts_missing_exits(const struct request *r, const struct source_function *function)
{
	return r->point == POINT_EXIT && function->bodies.count && !r->query->is_built_in &&
	       !request_allows_inexact(r) && !r->context->environment->is_listing;
}

static void choose_functions(struct search *s)
{
	struct request *r = s->r;

	vec_each(item, bodies_list_inlined(s->bodies)) {
		struct source_function *function = *item;
		const char *symbol = find_match(s, &r->pattern, function);

		if (!symbol)
			continue;
		if (r->point == POINT_EXIT || has_exit_probe(s, function)) {
			r->unpaired = uft_pattern_name(&r->pattern, r->arena, symbol).function;
			if (!counts_missing_exits(r, function))
				continue;
		}

		const struct uft_name name = uft_pattern_name(&r->pattern, r->arena, symbol);

		dict_put_number(&r->scratch, &s->names, (uintptr_t)function,
				arena_copy(&r->scratch, &name, sizeof(name)));
		vec_each(host, &function->hosts)
			dict_put_number(&r->scratch, &s->hosts, (*host)->entry, *host);
	}
}

const char *inlined_place(struct arena *arena, const struct instance *call)
{
	if (!call->called.path)
		return "an inlined call";
	return arena_printf(arena, "the call inlined at %s:%" PRIu32, basename(call->called.path),
			    call->called.line);
}

/*
 * Whether one call is described twice. The compiler makes several variants of a C++ constructor or
 * destructor, which have one name and call each other.
 */
static bool is_variant(struct search *s, const struct instance *call)
{
	const char *own = instance_name(call), *callers = instance_name(call->caller);
	struct arena *scratch = &s->r->scratch;

	return call->function != call->caller->function && own && callers &&
	       strcmp(own, callers) == 0 &&
	       symbol_is_mangled(source_function_symbol(s->bodies, call->function)) &&
	       !symbol_is_from_rust(call->function->symbol) &&
	       strcmp(source_function_symbol(s->bodies, call->caller->function),
		      call->function->symbol) != 0 &&
	       strcmp(demangle(scratch, call->function->symbol),
		      demangle(scratch, call->caller->function->symbol)) == 0;
}

static size_t count_readable(const struct value_list *values)
{
	size_t count = 0;

	vec_each(value, values)
		count += value->location != NULL;
	return count;
}

/*
 * Without gcc's statement markers, an inlined call's first instruction may come before its
 * arguments are computed. Moves the start forward through straight-line code, as long as more
 * arguments become readable.
 */
static struct parameter_values read_arguments(struct search *s, const struct graph *graph,
					      struct start *start)
{
	enum { DISTANCE_MAX = 8 };
	struct vantage vantage = { s->bodies, graph->body, start->at, start->point.address };
	struct parameter_values best = variables_of_call(&vantage, start->instance);
	const struct graph_node *node = graph_node_at(graph, start->point.address);

	for (int i = 0; i < DISTANCE_MAX && !graph->body->unit->marks_statements &&
			count_readable(&best.values) < best.values.count &&
			node->it.flow == FLOW_NEXT && (node = graph_sole_successor(node));
	     i++) {
		vantage.at.address = vantage.breakpoint = node->it.address;

		const struct parameter_values later = variables_of_call(&vantage, start->instance);
		bool is_better = count_readable(&later.values) > count_readable(&best.values) &&
				 !text_obstacle(graph->text, &node->it);

		/*
		 * Reject a position where an argument's location has changed: its value may have
		 * changed too.
		 */
		for (size_t j = 0; j < best.values.count; j++)
			is_better &= !best.values.items[j].location ||
				     location_equal(best.values.items[j].location,
						    later.values.items[j].location);
		if (is_better) {
			best = later;
			start->point.address = node->it.address;
		}
	}
	return best;
}

static void add_start(struct search *s, const struct graph *graph, struct start *start,
		      struct uft_name name)
{
	struct request *r = s->r;
	const char *place = inlined_place(r->arena, start->instance);
	const struct parameter_values arguments = read_arguments(s, graph, start);
	struct probe_site *site = request_add_start(r, s->module, name, start, "call");

	if (!site)
		return;
	site->copy = ARENA_NEW(r->arena, struct function_copy, place, .is_inlined = true,
			       .is_optional = true);
	uft_give_parameters(r->arena, &arguments, r->is_wild, site);
}

/* The call's first instruction that can be probed, as a start; or no start. */
static struct start_list find_any_start(struct graph *graph, const struct instance *call)
{
	struct start_list starts = { 0 };

	vec_each(node, &graph->order) {
		if (node_is_part_of(*node, call, NULL) &&
		    !text_obstacle(graph->text, &(*node)->it)) {
			starts_add(graph, &starts, call, *node, 0, &(struct graph_nodes){ 0 });
			break;
		}
	}
	return starts;
}

/* Adds sites that count a loss, and run no clause. */
static void add_uncounted(struct search *s, const struct start_list *starts, struct uft_name name)
{
	vec_each(start, starts) {
		struct probe_site *site =
			request_add_start(s->r, s->module, name, start, "uncounted");

		if (!site)
			continue;
		site->family = FAMILY_UNCOUNTED;
		s->r->uncounted_sites++;
	}
}

static const char *find_obstacle(const struct start_list *starts)
{
	vec_each(start, starts)
		if (start->obstacle)
			return start->obstacle;
	return starts->count ? NULL : "the debug information does not say where it starts";
}

static void add_call(struct search *s, struct graph *graph, const struct instance *call,
		     struct uft_name name)
{
	struct request *r = s->r;
	const char *problem = graph->obstacle
				      ? graph->obstacle
				      : request_find_remapping(r, s->module, graph->body->entry);
	struct start_list starts = { 0 };

	if (!problem) {
		starts = starts_of_call(graph, call);
		if (!starts.count && !call->ranges.count)
			return;
		if ((problem = find_obstacle(&starts)))
			starts = find_any_start(graph, call);
		else if (!request_allows_inexact(r) && !r->context->environment->is_listing)
			problem = doubt_about_call(graph, call, &starts);
	}
	if (!problem) {
		vec_each(start, &starts)
			add_start(s, graph, start, name);
		return;
	}
	add_uncounted(s, &starts, name);
	if (r->unseen && (starts.count || r->missed))
		return;
	r->unseen = arena_printf(r->arena, "'%s' cannot be counted in %s: %s", name.function,
				 inlined_place(graph->arena, call), problem);
	if (!starts.count)
		r->missed = r->unseen;
}

/* Counts a loss where the call starts. */
static void add_missing_exit(struct search *s, struct graph *graph, const struct instance *call,
			     struct uft_name name)
{
	if (graph->obstacle || request_find_remapping(s->r, s->module, graph->body->entry))
		return;

	struct start_list starts = starts_of_call(graph, call);

	if (find_obstacle(&starts))
		starts = find_any_start(graph, call);
	s->r->point = POINT_ENTRY;
	add_uncounted(s, &starts, name);
	s->r->point = POINT_EXIT;
}

static void add_calls_in(struct search *s, struct function_body *host)
{
	struct arena scratch = { 0 };

	body_read(s->bodies, host);

	struct graph *graph = graph_build(&scratch, &s->file->text, host);

	vec_each(item, &host->instances) {
		const struct instance *call = *item;
		const struct uft_name *name = dict_get_number(&s->names, (uintptr_t)call->function);

		if (!name || !call->caller || call->is_continuation || is_variant(s, call))
			continue;
		if (s->r->point == POINT_EXIT)
			add_missing_exit(s, graph, call, *name);
		else
			add_call(s, graph, call, *name);
	}
	arena_free(&scratch);
}

static size_t count_calls(struct search *s)
{
	size_t count = 0;

	for (size_t i = 0; i < s->hosts.entries.count && count <= INLINED_MAX; i++) {
		struct function_body *host = s->hosts.entries.items[i].value;

		body_read(s->bodies, host);
		vec_each(call, &host->instances)
			count += (*call)->caller &&
				 dict_get_number(&s->names, (uintptr_t)(*call)->function);
	}
	return count;
}

void inlined_add(struct request *r, const struct uft_module *module)
{
	if (module->resolver || (r->point == POINT_EXIT && r->query->is_built_in))
		return;

	struct search s = { r, module, user_file(r->state, module->file),
			    .bodies = user_bodies(r->state, module->file) };

	if (!s.bodies)
		return;
	choose_functions(&s);
	if (r->is_wild && count_calls(&s) > INLINED_MAX) {
		diag_warning(
			r->diag, r->at,
			"'%s' matches more than %d inlined calls in %s, so none of them is probed",
			r->pattern.text, INLINED_MAX, module->name);
		return;
	}
	vec_each(entry, &s.hosts.entries)
		add_calls_in(&s, entry->value);
}
