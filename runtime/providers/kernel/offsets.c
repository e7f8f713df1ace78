/*
 * The kernel validates each offset: it refuses one inside an instruction, or at an instruction that
 * it cannot single-step. It would accept one past the function's end, though, so that is checked
 * here. The code is decoded only for patterns, listings and suggestions.
 */
#include "runtime/providers/kernel/offsets.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "runtime/providers/kernel/hooks.h"
#include "runtime/symbols/kernel/code.h"

/* Each of these kprobes takes up to 0.1 s to try, and as long again to attach and remove. */
enum { OFFSETS_MAX = 1000 };

struct offset_state {
	const struct kallsyms *kallsyms;
	struct dict sites; /* struct probe_site, by function and offset */
};

struct request {
	struct provider_context *context;
	struct offset_state *state;
	const struct traceable *function;
	const struct probe_field *pattern;
	struct machine_code code;
	struct address_list starts; /* the offsets of its instructions, without traps */
	struct found_sites *sites;
	struct diag *diag;
};

static struct address_list decode(struct arena *arena, const struct machine_code *code)
{
	struct address_list starts = { 0 };
	struct machine_instruction instruction = { .end = code->address };
	size_t before_padding = 0;

	while (code->bytes && instruction.end < code->address + code->size &&
	       instruction_decode(code, instruction.end, &instruction)) {
		if (instruction.flow == FLOW_TRAP)
			continue;
		vec_push(arena, &starts, instruction.address - code->address);
		if (!instruction.is_padding)
			before_padding = starts.count;
	}
	starts.count = before_padding;
	return starts;
}

static const struct probe_value *registers_value(struct provider_context *context)
{
	static const struct location base = { .kind = LOCATION_CONTEXT_ADDRESS, .size = 8 };
	static const struct location address = { .kind = LOCATION_SUM, .size = 8, .base = &base };
	const struct type *registers = kernel_btf_record(context->btf, TYPE_STRUCT, "pt_regs");

	return ARENA_NEW(context->arena, struct probe_value, .location = &address, .name = "regs",
			 .type = type_pointer(context->arena, registers ? registers : &type_void));
}

/* Returns 0, or the -errno with which the kernel refuses a probe there. */
static int add_site(const struct request *r, uint64_t offset)
{
	struct arena *arena = r->context->arena;
	const char *key = arena_printf(arena, "%s+%" PRIx64, r->function->name, offset);
	struct probe_site *site = dict_get(&r->state->sites, key);
	const int error = site ? 0 : kprobe_try(r->context, r->function->name, offset);

	if (error)
		return error;
	if (!site) {
		site = ARENA_NEW(arena, struct probe_site, .module = r->function->module,
				 .function = r->function->name,
				 .name = arena_printf(arena, "%" PRIx64, offset),
				 .argument_problem =
					 "an offset has only the registers, in __args->regs",
				 .named_values = registers_value(r->context), .named_count = 1);
		kprobe_place_inside(r->context, site, offset);
		dict_put(arena, &r->state->sites, key, site);
	}
	provider_add(r->context, r->sites, site);
	return 0;
}

/* The start of the last instruction at or before `offset`, or `offset` if that is unknown. */
static uint64_t start_before(const struct request *r, uint64_t offset)
{
	uint64_t found = offset;

	vec_each(start, &r->starts)
		if (*start <= offset)
			found = *start;
	return found;
}

static void add_one(const struct request *r)
{
	const uint64_t offset = strtoull(r->pattern->text, NULL, 16);
	const uint64_t start = start_before(r, offset);
	const char *name = r->function->name;

	if (offset >= r->code.size) {
		diag_error(r->diag, r->pattern->at,
			   "offset 0x%" PRIx64 " is outside '%s', which has 0x%" PRIx64 " bytes",
			   offset, name, r->code.size);
		return;
	}

	const int error =
		r->context->will_attach || start == offset ? add_site(r, offset) : -EILSEQ;

	/*
	 * On a processor with fixed-length instructions, the kernel gives EINVAL for an offset
	 * inside an instruction.
	 */
	if (error == -EILSEQ || (error == -EINVAL && start != offset))
		diag_error(r->diag, r->pattern->at,
			   "offset 0x%" PRIx64 " of '%s' is not the start of an instruction%s",
			   offset, name,
			   start == offset
				   ? ""
				   : arena_printf(r->context->arena,
						  "; the one before is at 0x%" PRIx64, start));
	else if (error)
		diag_error(r->diag, r->pattern->at,
			   "the kernel refuses a probe at offset 0x%" PRIx64 " of '%s': %s", offset,
			   name,
			   error == -EINVAL ? "it cannot step over that instruction, or needs the "
					      "function to run probes"
					    : strerror(-error));
}

static void add_matches(const struct request *r)
{
	struct arena *arena = r->context->arena;
	struct address_list wanted = { 0 };
	struct name_list refused = { 0 };

	if (!r->code.bytes) {
		diag_error(r->diag, r->pattern->at,
			   "a pattern of offsets needs /proc/kcore, which takes CAP_SYS_RAWIO");
		return;
	}
	vec_each(start, &r->starts)
		if (fnmatch(r->pattern->text, arena_printf(arena, "%" PRIx64, *start), 0) == 0)
			vec_push(arena, &wanted, *start);
	if (r->context->will_attach && wanted.count > OFFSETS_MAX) {
		diag_error(r->diag, r->pattern->at,
			   "more than %d instructions match, which would take the kernel minutes; "
			   "narrow the pattern",
			   OFFSETS_MAX);
		return;
	}
	vec_each(offset, &wanted)
		if (add_site(r, *offset) != 0)
			vec_push(arena, &refused, arena_printf(arena, "0x%" PRIx64, *offset));
	if (refused.count)
		diag_warning(r->diag, r->pattern->at, "the kernel cannot probe '%s' at %s",
			     r->function->name, names_joined(arena, &refused, " or "));
}

static struct offset_state *state_of(struct provider_context *context)
{
	struct offset_state *state = provider_state(context, "kernel offsets", sizeof(*state));

	if (!state->kallsyms)
		state->kallsyms = kallsyms_read(context->arena);
	return state;
}

struct kernel_extent kernel_function_extent(struct provider_context *context, const char *name)
{
	const struct machine_code code =
		kernel_function_code(context->arena, state_of(context)->kallsyms, name);

	return (struct kernel_extent){ code.address, code.size };
}

bool locate_kernel_address(struct provider_context *context, struct probe_query *query,
			   struct diag *diag)
{
	const struct kernel_symbol_list *symbols = &state_of(context)->kallsyms->symbols;
	const struct kernel_symbol *holder = NULL;

	vec_each(symbol, symbols)
		if (symbol->address <= query->address)
			holder = symbol;
	if (!holder || !kernel_symbol_is_code(holder)) {
		diag_error(diag, query->function.at,
			   "no kernel function is known to be at 0x%" PRIx64, query->address);
		return false;
	}
	query->function.text = holder->name;
	query->event = (struct probe_field){ arena_printf(context->arena, "%" PRIx64,
							  query->address - holder->address),
					     query->function.at };
	if (query->address == holder->address)
		return true;
	if (query->wants_exit) {
		diag_error(diag, query->function.at,
			   "0x%" PRIx64 " is inside '%s', and not its start", query->address,
			   holder->name);
		return false;
	}
	query->wants_entry = false;
	query->wants_offsets = true;
	return true;
}

void add_offset_sites(struct provider_context *context, const struct probe_query *query,
		      const struct traceable *function, struct found_sites *sites,
		      struct diag *diag)
{
	struct request r = { .context = context,
			     .state = state_of(context),
			     .function = function,
			     .pattern = &query->event,
			     .sites = sites,
			     .diag = diag };

	r.code = kernel_function_code(context->arena, r.state->kallsyms, function->name);
	if (!r.code.size) {
		diag_error(diag, query->function.at,
			   "an offset needs the size of '%s', which /proc/kallsyms does not give; "
			   "reading its addresses takes CAP_SYSLOG",
			   function->name);
		return;
	}
	r.starts = decode(context->arena, &r.code);
	if (is_glob(r.pattern->text))
		add_matches(&r);
	else
		add_one(&r);
}
