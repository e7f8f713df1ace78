/*
 * Probes on the entry and exit of kernel functions. fentry and fexit cost least and lose nothing,
 * but each needs a program of its own; kprobes share one. A function keeps the kind of hook that it
 * is first given, so that its clauses run once and in order.
 */
#include <fnmatch.h>
#include <string.h>

#include "lang/base/suggest.h"
#include "runtime/base/message.h"
#include "runtime/kernel/traceable.h"
#include "runtime/providers/kernel/arguments.h"
#include "runtime/providers/kernel/hooks.h"
#include "runtime/providers/kernel/offsets.h"
#include "runtime/providers/kernel/split_functions.h"
#include "runtime/providers/kernel/tracepoint.h"

enum {
	/* A query that matches more functions than this gets kprobes instead of fentry. */
	OWN_ENTRIES_MAX = 8,
	OWN_EXITS_MAX = 256, /* higher, as kretprobes lack arguments and can miss returns */
	/* Without kprobe_multi, each kprobe takes up to 0.1 s to attach and remove. */
	UNBATCHED_MAX = 1000,
};

struct kernel_state {
	struct dict functions; /* struct traceable, by name */
	/* struct probe_site, by module, function and point; the second for `wants_words` */
	struct dict sites[2];
	struct dict overriding_sites;
};

struct request {
	struct provider_context *context;
	struct kernel_state *state;
	const struct probe_query *query;
	const struct probe_field *module, *name;
	struct diag *diag;
	VEC(const struct traceable *) functions;
};

static struct kernel_btf *btf_of(struct kernel_btf *kernel, const char *module)
{
	if (strcmp(module, kernel_btf_name(kernel)) == 0)
		return kernel;

	const struct kernel_btf_list *modules = kernel_btf_modules(kernel);

	vec_each(candidate, modules)
		if (strcmp(module, kernel_btf_name(*candidate)) == 0)
			return *candidate;
	return NULL;
}

static bool prefers_kprobes(const struct request *request, enum probe_point point)
{
	const size_t most = point == POINT_EXIT ? OWN_EXITS_MAX : OWN_ENTRIES_MAX;

	return request->functions.count > most && kprobe_support(request->context) != KPROBES_NONE;
}

static bool counts_kprobe_misses(const struct request *request)
{
	struct kernel_member member;

	return kernel_btf_member(request->context->btf, "bpf_link_info", "kprobe_multi.missed",
				 &member);
}

static bool place_kprobe(const struct request *request, const struct kernel_signature *signature,
			 struct probe_site *site)
{
	if (kprobe_support(request->context) == KPROBES_NONE)
		return false;
	if (site->point == POINT_EXIT && request->context->will_attach &&
	    !counts_kprobe_misses(request))
		diag_warning(
			request->diag, request->name->at,
			"this needs kretprobes, which miss returns while many calls are "
			"in progress; a kernel whose BPF links have no count of misses cannot report those");
	if (request->query->overrides)
		kprobe_place_overriding(request->context, site);
	else
		kprobe_place(request->context, site);
	locate_in_registers(request->context->arena, request->query->wants_words ? NULL : signature,
			    site);
	return true;
}

/* Whether an fentry or fexit site has all that the query reads from a kprobe's registers. */
static bool replaces_kprobe(const struct probe_query *query, const struct probe_site *site)
{
	if (query->needs_registers || query->word_count > site->argument_count)
		return false;
	for (uint32_t i = 0; i < query->word_count; i++)
		if (!type_is_scalar(site->arguments[i].type) ||
		    site->arguments[i].location->offset != 8 * (int64_t)i)
			return false;
	return true;
}

/* Gives the site an fentry, fexit or kprobe hook. Returns false if the kernel allows none. */
static bool place(const struct request *request, const struct traceable *function,
		  const char *hook_name, struct probe_site *site)
{
	struct provider_context *context = request->context;
	struct kernel_btf *btf = btf_of(context->btf, function->module);

	if (btf && request->functions.count > 1)
		kernel_btf_functions(btf);

	const struct kernel_routine *routine =
		btf ? kernel_btf_function(btf, function->name) : NULL;

	if (!routine || routine->is_ambiguous)
		return place_kprobe(request, NULL, site);

	const struct kernel_signature signature = kernel_btf_signature(btf, routine);
	const struct trampoline trampoline = {
		.module = btf == context->btf ? NULL : function->module,
		.btf_id = routine->id,
		.point = site->point,
		.has_stack_arguments = has_stack_arguments(&signature),
	};

	struct probe_site located = *site;

	locate_in_trampoline(context->arena, &signature, &located);
	if (signature.is_variadic || prefers_kprobes(request, site->point) ||
	    !replaces_kprobe(request->query, &located) || trampoline_try(context, &trampoline) != 0)
		return place_kprobe(request, &signature, site);
	*site = located;
	site->hook = trampoline_hook(context, &trampoline, hook_name);
	return true;
}

static const struct probe_site *site_for(const struct request *request,
					 const struct traceable *function, enum probe_point point)
{
	struct arena *arena = request->context->arena;
	const char *hook_name =
		arena_printf(arena, "kernel:%s:%s:%s", function->module, function->name,
			     point == POINT_EXIT ? "exit" : "entry");
	struct dict *sites = request->query->overrides
				     ? &request->state->overriding_sites
				     : &request->state->sites[request->query->wants_words];
	struct probe_site *site = dict_get(sites, hook_name);

	if (site && (is_kprobe(site->hook) || replaces_kprobe(request->query, site)))
		return site;
	site = ARENA_NEW(arena, struct probe_site, .module = function->module,
			 .function = function->name, .point = point);
	if (!place(request, function, hook_name, site))
		return NULL;
	dict_put(arena, sites, hook_name, site);
	return site;
}

/* Whether this is a compiler's clone, such as `f.isra.0`, whose arguments may differ. */
static bool is_rewrite(const char *name)
{
	return strchr(name, '.') != NULL;
}

static bool is_wanted(const struct request *request, const struct traceable *function)
{
	const char *pattern = request->name->text;

	return fnmatch(pattern, function->name, 0) == 0 &&
	       fnmatch(request->module->text, function->module, 0) == 0 &&
	       (request->query->is_literal || !is_rewrite(function->name) || is_rewrite(pattern));
}

static const char *other_name(const struct request *request)
{
	const char *name = request->name->text;
	const size_t length = strlen(name);
	struct suggestion suggestion = { .wanted = name };

	vec_each(entry, &request->state->functions.entries) {
		if (strncmp(entry->name, name, length) == 0 && entry->name[length] == '.')
			return arena_printf(request->context->arena,
					    "; the compiler turned it into '%s'", entry->name);
		suggest_offer(&suggestion, entry->name);
	}
	return suggest_phrase(request->context->arena, &suggestion);
}

static void report_no_match(const struct request *request)
{
	const struct probe_field *module = request->module;
	const struct probe_field *name = request->name;
	const struct traceable *function = dict_get(&request->state->functions, name->text);

	if (function && function->is_ambiguous)
		diag_error(request->diag, name->at,
			   "several kernel functions are named '%s', and a probe cannot tell them "
			   "apart; trace a caller",
			   name->text);
	else if (function)
		diag_error(request->diag, module->at, "'%s' is in %s, not in '%s'", name->text,
			   function->module, module->text);
	else if (is_glob(name->text))
		diag_error(request->diag, name->at,
			   "no function of the kernel or of a loaded module matches '%s:%s'",
			   module->text, name->text);
	else
		diag_error(request->diag, name->at,
			   "the kernel has no function '%s' that can be traced%s", name->text,
			   other_name(request));
}

static bool find_functions(struct request *request)
{
	const char *left_out = NULL;

	vec_each(entry, &request->state->functions.entries) {
		const struct traceable *function = entry->value;

		if (!is_wanted(request, function))
			continue;
		if (function->is_ambiguous)
			left_out = function->name;
		else
			vec_push(request->context->arena, &request->functions, function);
	}
	if (!request->functions.count)
		report_no_match(request);
	else if (left_out && request->context->will_attach)
		diag_warning(request->diag, request->name->at,
			     "names that several functions share are left out, such as '%s'",
			     left_out);
	return request->functions.count > 0;
}

static void report_refusal(const struct request *request, const struct traceable *function)
{
	struct provider_context *context = request->context;
	const char *near = tracepoints_near(context, function->name);

	diag_error(
		request->diag, request->name->at,
		"this kernel does not allow tracing '%s', by fentry or by kprobes; %s" SEE_DOCTOR,
		function->name,
		*near ? arena_printf(context->arena, "try %s with one of %s",
				     context->environment->wording->any_tracepoint, near)
		      : "see 'vtrace -l tracepoint'");
}

/* A pattern with a dot chooses among the compiler's copies itself. */
static bool counts_bypasses(const struct request *request)
{
	const struct provider_context *context = request->context;

	return context->will_attach && !request->query->is_literal &&
	       !is_rewrite(request->name->text) &&
	       !(context->settings && context->settings->allows_inexact);
}

static bool add_sites(const struct request *request, enum probe_point point,
		      struct found_sites *sites)
{
	vec_each(function, &request->functions) {
		const struct probe_site *site = site_for(request, *function, point);

		if (!site) {
			report_refusal(request, *function);
			return false;
		}
		provider_add(request->context, sites, site);
		if (counts_bypasses(request))
			add_bypass_sites(request->context, &request->state->functions, site, sites);
	}
	return true;
}

static void add_offsets(const struct request *request, const struct probe_query *query,
			struct found_sites *sites)
{
	const struct traceable *function = request->functions.items[0];

	if (request->functions.count > 1)
		diag_error(request->diag, request->name->at,
			   "an offset needs one function, but %zu match '%s'",
			   request->functions.count, request->name->text);
	else if (kprobe_support(request->context) == KPROBES_NONE)
		diag_error(
			request->diag, query->event.at,
			"an offset into '%s' needs kprobes, which this kernel does not allow" SEE_DOCTOR,
			function->name);
	else
		add_offset_sites(request->context, query, function, sites, request->diag);
}

static bool is_too_many(const struct request *request)
{
	if (request->functions.count <= UNBATCHED_MAX ||
	    kprobe_support(request->context) == KPROBES_IN_BATCHES)
		return false;
	diag_error(request->diag, request->name->at,
		   "%zu functions match, but a kernel without CONFIG_FPROBE takes minutes over "
		   "more than %d; narrow the pattern",
		   request->functions.count, UNBATCHED_MAX);
	return true;
}

/*
 * Finds a function of the kernel itself in BTF, which avoids reading tracefs's list of traceable
 * functions. That takes longer than the rest of start-up. If the kernel accepts fentry on the
 * function, it must be in the list.
 */
static bool find_by_btf(struct request *request)
{
	struct provider_context *context = request->context;
	const char *name = request->name->text;

	if (!request->query->is_literal || !context->will_attach || is_glob(name) ||
	    request->state->functions.entries.count ||
	    fnmatch(request->module->text, KERNEL_MODULE, 0) != 0)
		return false;

	const struct kernel_routine *routine = kernel_btf_function(context->btf, name);

	if (!routine || routine->is_ambiguous || trampoline_attaches(context, routine->id) != 0)
		return false;
	vec_push(context->arena, &request->functions,
		 ARENA_NEW(context->arena, struct traceable, routine->name,
			   .module = KERNEL_MODULE));
	return true;
}

static bool find_in_list(struct request *request)
{
	if (!request->state->functions.entries.count)
		request->state->functions = traceable_read(request->context->arena);
	return find_functions(request) && !is_too_many(request);
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	if (!provider_need_btf(context, query->at, diag))
		return;

	struct request request = {
		.context = context,
		.state = provider_state(context, "kernel", sizeof(struct kernel_state)),
		.query = query,
		.module = &query->module,
		.name = &query->function,
		.diag = diag,
	};

	struct probe_query located = *query;

	if (query->address) {
		if (!locate_kernel_address(context, &located, diag))
			return;
		request.name = &located.function;
		query = &located;
	}
	if (!find_by_btf(&request) && !find_in_list(&request))
		return;
	if (query->overrides && context->will_attach && kprobes_ignore_override()) {
		diag_error(diag, query->at,
			   "override() has no effect on a kernel without ftrace, unless the sysctl "
			   "debug.kprobes-optimization is 0");
		return;
	}
	if (query->wants_offsets)
		add_offsets(&request, query, sites);
	if (query->wants_entry && !add_sites(&request, POINT_ENTRY, sites))
		return;
	if (query->wants_exit)
		add_sites(&request, POINT_EXIT, sites);
}

const struct provider kernel_function_provider = { .info.name = "kernel_function", .find = find };
