/* Finds the sites of functions in user programs and libraries: entries, exits and offsets. */
#include <inttypes.h>
#include <string.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "runtime/providers/user/request.h"
#include "runtime/symbols/elf/demangle.h"
#include "runtime/symbols/elf/go.h"
#include "runtime/symbols/process/indirect.h"

static uint64_t code_offset(struct request *r, const struct uft_module *module,
			    const struct elf_function *function)
{
	if (!function->is_indirect)
		return function->offset;
	if (module->resolver)
		return function->address == module->resolver ? module->choice : 0;
	return indirect_resolve(&r->state->files, module->file, function, module->pid,
				module->is_unstarted ? NULL : module->mapping);
}

/* Fills in `place`. Returns NULL, or the reason why the function cannot be probed. */
static const char *find_place(struct request *r, const struct uft_module *module,
			      const struct elf_function *function, struct uft_place *place)
{
	const uint64_t offset = code_offset(r, module, function);

	*place = (struct uft_place){ .file = module->file, .is_function = true };
	if (offset == INDIRECT_ELSEWHERE)
		return "it is an indirect function that chooses code in the vDSO";
	if (!offset || !elf_file_address(module->file, offset, &place->address))
		return "it is an indirect function whose choice is unknown; start the program "
		       "with -c and give the module as a path, or probe the functions that it chooses from";

	const char *remapping = request_find_remapping(r, module, place->address);

	if (remapping || r->point == POINT_EVENT)
		return remapping;
	if (r->point == POINT_EXIT && elf_file_word(module->file) == 4 &&
	    go_holds_function(module->file, place->address))
		return "in a 32-bit Go program, an exit cannot be paired with its entry";
	/* Skip the control flow analysis, so that listing a large program is quick. */
	if (r->context->environment->is_listing)
		return NULL;
	return flow_of_function(&user_file(r->state, module->file)->text, place->address)->obstacle;
}

/* Two indirect functions, such as memcpy and memmove, may resolve to the same code. */
static void warn_of_shared_code(struct request *r, const struct uft_module *module,
				const struct elf_function *function)
{
	const uint64_t offset = code_offset(r, module, function);

	vec_each(other, elf_file_functions(module->file)) {
		if (other->is_indirect && other->is_global && other->offset != function->offset &&
		    other->name[0] != '_' && code_offset(r, module, other) == offset) {
			diag_warning(
				r->diag, r->at,
				"'%s' shares its code with '%s', whose calls fire this probe too",
				function->name, other->name);
			return;
		}
	}
}

/* Types come from DWARF, which can take longer to read than all the rest of the start. */
static bool needs_types(const struct request *r)
{
	return !r->query->read_names || r->query->read_names->count;
}

static void describe_values(struct request *r, const struct uft_module *module,
			    const struct elf_function *function, struct probe_site *site)
{
	if (needs_types(r))
		uft_describe_values(r->state, module->file, function, r->is_wild, site);
	else
		uft_describe_words(r->state, module->file, function, site);
}

/*
 * Defers an indirect function whose resolver has not run, and returns true. Adds a placeholder
 * site, which never fires but lets the clause be checked against the function's types.
 */
static bool await_choice(struct request *r, const struct uft_module *module,
			 const struct elf_function *function, struct uft_name name)
{
	if (!function->is_indirect || code_offset(r, module, function) ||
	    !resolver_can_be_awaited(r->state, module, function))
		return false;
	resolver_await(r->state, &r->scope, module, function);
	if (dict_get(&r->taken, "awaited"))
		return true;

	struct probe_site *site = request_add_placeholder(r, module->name, name);

	dict_put(&r->scratch, &r->taken, "awaited", site);
	if (r->point != POINT_EVENT)
		describe_values(r, module, function, site);
	return true;
}

/*
 * Returns the indirect function's resolver, to be probed when the code that it chooses cannot be
 * known.
 */
static const struct elf_function *as_resolver(struct request *r,
					      const struct elf_function *function)
{
	struct elf_function *resolver = arena_copy(r->arena, function, sizeof(*function));

	resolver->is_indirect = false;
	if (!r->is_wild)
		diag_warning(
			r->diag, r->at,
			"'%s' is an indirect function whose choice is unknown without a process, so this "
			"probes only the code that chooses",
			function->name);
	return resolver;
}

static bool has_exit_probe(const struct request *r, const char *symbol)
{
	vec_each(pattern, &r->exit_patterns)
		if (uft_pattern_matches(pattern, symbol))
			return true;
	return false;
}

/* `symbol` is the name that matched: the function's own, or for a copy, that of its original. */
static void add_function(struct request *r, const struct uft_module *module,
			 const struct elf_function *function, const char *symbol)
{
	const struct uft_name name = uft_pattern_name(&r->pattern, r->arena, symbol);
	struct uft_place place;

	r->has_indirect |= function->is_indirect;
	if (await_choice(r, module, function, name))
		return;

	if (r->query->is_literal && function->is_indirect && !code_offset(r, module, function))
		function = as_resolver(r, function);

	const char *obstacle = find_place(r, module, function, &place);

	if (obstacle) {
		request_refuse(r, name.signature ? name.signature : name.function, obstacle);
		return;
	}
	if (r->point == POINT_EVENT) {
		offsets_add(r, module, function, name, place.address);
		return;
	}

	struct probe_site *site = request_add_site(r, module, name, place);

	if (!site)
		return;

	const bool is_specialised =
		symbol != function->name && uft_suffix_kind(function->name) == SUFFIX_SPECIALISED;

	if (!is_specialised)
		describe_values(r, module, function, site);
	if (is_specialised ||
	    (needs_types(r) && uft_is_rewritten(r->state, module->file, function, site))) {
		site->copy = ARENA_NEW(
			r->arena, struct function_copy,
			is_specialised
				? arena_printf(r->arena, "the compiler's copy %s", function->name)
				: "the compiler's version of it",
			.is_optional = r->is_wild, .is_paired = has_exit_probe(r, symbol));
		uft_describe_copy(r->state, module->file, function, r->is_wild, site);
	}
	if (function->is_indirect && !r->is_wild)
		warn_of_shared_code(r, module, function);
}

/* Whether a symbol is a cold part or a C++ thunk, whose calls are counted at the real function. */
static bool is_fragment(const char *symbol)
{
	return symbol_is_fragment(symbol) || starts_with(symbol, "_ZT");
}

static void consider(struct request *r, const struct uft_module *module,
		     const struct elf_function *function)
{
	const char *symbol = function->name;

	if ((is_fragment(symbol) && !go_holds_function(module->file, function->address)) ||
	    (module->resolver && (function->address != module->resolver || !function->is_indirect)))
		return;

	const char *original =
		r->query->is_literal ? symbol : request_original_of(r, module, function);
	const enum suffix_kind kind = original == symbol ? SUFFIX_OTHER : uft_suffix_kind(symbol);

	if (kind != SUFFIX_OTHER && uft_pattern_matches(&r->pattern, original)) {
		/*
		 * Probe a renamed function or a specialised copy, but not a split-off part: its
		 * calls are counted where they begin, which DWARF shows even if that is inlined.
		 * Offset probes skip copies, whose offsets differ.
		 */
		if (kind == SUFFIX_RENAMED ||
		    (kind == SUFFIX_SPECIALISED && r->point != POINT_EVENT)) {
			add_function(r, module, function, original);
			return;
		}

		struct bodies *bodies =
			r->point == POINT_EVENT ? NULL : user_bodies(r->state, module->file);

		if (bodies && bodies_find(bodies, function->address))
			return;
		if (!uft_pattern_is_wild(&r->pattern) &&
		    (r->point == POINT_EVENT ||
		     text_has_other_callers(&user_file(r->state, module->file)->text,
					    function->address, original)))
			r->copy = symbol;
	}
	if (uft_pattern_matches(&r->pattern, symbol))
		add_function(r, module, function, symbol);
}

/* Whether another of the script's descriptions covers this module in the same process. */
static bool covers(struct request *r, const struct probe_query *other,
		   const struct uft_module *module)
{
	struct uft_scope scope = { 0 };

	if (uft_names_missing_target(r->context, &other->process) ||
	    !uft_find_modules(r->context, &other->process, &other->module, &scope,
			      &(struct diag){ .arena = &r->scratch }))
		return false;
	vec_each(found, &scope.modules)
		if (found->file == module->file)
			return !scope.pid || !r->scope.pid || scope.pid == r->scope.pid;
	return false;
}

static void open_exit_patterns(struct request *r, const struct uft_module *module)
{
	const struct query_list *all = r->query->all_queries;
	struct uft_pattern pattern;

	for (size_t i = 0; all && i < all->count; i++)
		if (all->items[i].wants_exit && covers(r, &all->items[i], module) &&
		    uft_pattern_open(&pattern, &r->scratch, &all->items[i].function,
				     all->items[i].is_cxx, &(struct diag){ .arena = &r->scratch }))
			vec_push(&r->scratch, &r->exit_patterns, pattern);
}

/* Probes the query's address. If no symbol covers it, it is taken to be a function's start. */
static void add_address(struct request *r, const struct uft_module *module)
{
	const uint64_t address = r->query->address;
	struct elf_function unnamed = { .name = r->pattern.text,
					.address = address,
					.is_global = true };

	if (!elf_file_offset(module->file, address, &unnamed.offset)) {
		request_refuse(r, r->pattern.text, "the file has no code at that address");
		return;
	}

	const struct elf_function *holder = elf_file_function_at(module->file, unnamed.offset);
	const struct elf_function *function = holder ? holder : &unnamed;

	if (function->address == address) {
		add_function(r, module, function, function->name);
	} else if (r->point == POINT_EXIT) {
		request_refuse(r, r->pattern.text, "it is not the start of a function");
	} else {
		struct probe_query *inside = arena_copy(r->arena, r->query, sizeof(*inside));

		inside->event.text =
			arena_printf(r->arena, "%" PRIx64, address - function->address);
		r->query = inside;
		r->point = POINT_EVENT;
		add_function(r, module, function, function->name);
	}
}

static void search_module(struct request *r, const struct uft_module *module)
{
	if (r->query->address) {
		add_address(r, module);
		return;
	}
	if (offsets_are_addresses(r)) {
		offsets_add_address(r, module);
		return;
	}
	open_exit_patterns(r, module);
	vec_each(function, elf_file_functions(module->file))
		consider(r, module, function);
	if (r->point != POINT_EVENT && !r->query->is_literal)
		inlined_add(r, module);
	while (r->exit_patterns.count)
		uft_pattern_close(&r->exit_patterns.items[--r->exit_patterns.count]);
}

/*
 * A C++ or Rust function in the module that would match if the pattern had its namespaces, or NULL.
 */
static const char *find_qualified(struct request *r, const struct uft_module *module)
{
	const char *colon = strrchr(r->pattern.text, ':');
	const char *word = colon ? colon + 1 : r->pattern.text, *name;
	struct bodies *bodies = user_bodies(r->state, module->file);

	vec_each(function, elf_file_functions(module->file))
		if ((starts_with(word, "operator") || strstr(function->name, word)) &&
		    (name = uft_pattern_qualified(&r->pattern, &r->scratch,
						  request_original_of(r, module, function))))
			return name;
	if (!bodies)
		return NULL;
	vec_each(function, bodies_list_inlined(bodies))
		if (source_function_may_be(*function, word) &&
		    (name = uft_pattern_qualified(&r->pattern, &r->scratch,
						  source_function_symbol(bodies, *function))))
			return name;
	return NULL;
}

static const char *suggest_function(struct request *r)
{
	struct suggestion suggestion = { .wanted = r->pattern.text };

	vec_each(module, &r->scope.modules)
		if (!suggestion.best && r->pattern.kind == PATTERN_NAME)
			suggestion.best = find_qualified(r, module);
	if (suggestion.best)
		return suggest_phrase(r->arena, &suggestion);
	vec_each(module, &r->scope.modules)
		vec_each(function, elf_file_functions(module->file))
			if (!is_fragment(function->name))
				suggest_offer(&suggestion,
					      uft_pattern_spelling(&r->pattern, &r->scratch,
								   function->name));
	return suggest_phrase(r->arena, &suggestion);
}

static const char *explain_absence(struct request *r)
{
	const struct elf_file *first = r->scope.modules.items[0].file;

	if (r->left_out)
		return arena_printf(r->arena, " that can be probed; not %s", r->left_out);
	if (offsets_are_addresses(r))
		return arena_printf(r->arena,
				    " at 0x%s; give an address in the program, as objdump shows it",
				    r->query->event.text);
	if (r->unpaired)
		return " that has an exit; it is inlined everywhere, so only its entry can be probed, and only without its exit";
	if (r->unseen)
		return arena_printf(r->arena, " that can be probed; %s", r->unseen);
	if (r->copy)
		return arena_printf(r->arena, "; the compiler left only a copy, '%s'", r->copy);
	vec_each(module, &r->scope.modules)
		if (module->file->stale_debug)
			return arena_printf(r->arena, "; the debug file %s is of another build",
					    module->file->stale_debug);

	const char *suggestion = r->state->is_matching_late_modules ? "" : suggest_function(r);

	if (*suggestion)
		return suggestion;
	if (!first->debug && !first->minidebuginfo && !elf_section_named(first->elf, ".symtab"))
		return arena_printf(r->arena, "; %s is stripped, and has no debug file",
				    r->scope.modules.items[0].name);
	return "";
}

static void report(struct request *r)
{
	if (r->is_refused)
		return;
	if (!r->taken.entries.count) {
		/* A pattern that matches entries or exits need not match offsets too. */
		if (r->point == POINT_EVENT && (r->query->wants_entry || r->query->wants_exit))
			return;

		const char *complaint =
			r->query->is_built_in
				? "the process has none of the functions that this tool probes"
				: arena_printf(r->arena, "no function matches '%s'",
					       r->pattern.text);

		request_report_absence(
			r, r->at, arena_printf(r->arena, "%s%s", complaint, explain_absence(r)));
		return;
	}
	if (r->unseen && r->uncounted_sites == r->taken.entries.count) {
		diag_error(r->diag, r->at, "%s; " INEXACT_ADVICE, r->unseen);
		return;
	}
	if (r->state->is_matching_late_modules)
		user_end_waiting(r->state, r->at);
	if (r->left_out)
		diag_warning(r->diag, r->at, "some %s are left out, such as %s",
			     r->point == POINT_EVENT ? "offsets" : "functions", r->left_out);
	if (r->missed && !r->is_wild && !request_allows_inexact(r))
		diag_error(r->diag, r->at, "%s; " INEXACT_ADVICE, r->missed);
	else if (r->missed)
		diag_warning(r->diag, r->at, "%s", r->missed);
	if (r->unpaired && !r->is_wild)
		diag_warning(r->diag, r->at,
			     "inlined calls of '%s' are not seen, since they have no exit",
			     r->unpaired);
	if (!r->copy || r->has_indirect)
		return;
	if (r->point != POINT_EVENT && !request_allows_inexact(r) &&
	    !r->context->environment->is_listing)
		diag_error(
			r->diag, r->at,
			"'%s' cannot be counted without DWARF, since calls may go straight to the compiler's copy, '%s'; " INEXACT_ADVICE,
			r->pattern.text, r->copy);
	else
		diag_warning(r->diag, r->at,
			     "calls that go straight to the compiler's copy, '%s', are not seen",
			     r->copy);
}

static void match_point(struct request r, enum probe_point point)
{
	const struct probe_query *query = r.query;

	if (!uft_pattern_open(&r.pattern, r.arena, &query->function, query->is_cxx, r.diag))
		return;
	r.point = point;
	r.is_wild = uft_pattern_is_wild(&r.pattern) ||
		    (point == POINT_EVENT && is_glob(query->event.text));
	if (request_find_modules(&r)) {
		vec_each(module, &r.scope.modules)
			search_module(&r, module);
		report(&r);
	}
	uft_pattern_close(&r.pattern);
	arena_free(&r.scratch);
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	const struct request r = request_start(context, query, sites, diag);
	const size_t errors = diag->errors;

	if (query->wants_entry)
		match_point(r, POINT_ENTRY);
	if (query->wants_exit)
		match_point(r, POINT_EXIT);
	if (query->wants_offsets && diag->errors == errors)
		match_point(r, POINT_EVENT);
}

const struct provider user_function_provider = {
	.info = { "user_function", .finds_more = true, .compares_queries = true },
	.find = find,
	.load_spec = uft_load_spec,
	.attach = uft_attach,
	.allows_sleep = uft_allows_sleep,
};
