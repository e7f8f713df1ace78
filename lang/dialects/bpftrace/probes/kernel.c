/* The probes in the kernel: tracepoints, functions and iterators. */
#include <fnmatch.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/probes/request.h"

/* Reads [MODULE:]NAME, sets the query's module, and returns the name. */
static const struct probe_field *read_module(struct bt_request *r)
{
	r->query.module =
		r->field_count > 1 ? r->fields[0] : (struct probe_field){ "*", r->query.at };
	return &r->fields[r->field_count - 1];
}

/* Tracepoints */

/*
 * The kernel is compiled with -funsigned-char, so this makes plain char unsigned in one of its
 * types.
 */
static const struct type *with_unsigned_char(struct arena *arena, const struct type *type)
{
	if (type->kind == TYPE_POINTER)
		return type_pointer(arena, with_unsigned_char(arena, type->target));
	return type == &type_char_signed ? &type_char_unsigned : type;
}

/*
 * An integer field has the size and sign that the event's format lists, whatever its declaration:
 * a system call's `int fd` is a uint64. Data of varying length is given by its address.
 */
static void retype_fields(struct arena *arena, struct probe_site *site)
{
	struct probe_value *fields =
		arena_copy(arena, site->named_values, site->argument_count * sizeof(*fields));

	for (uint32_t i = 0; i < site->argument_count; i++) {
		const struct type *type = fields[i].type, *word = site->arguments[i].type;

		if (type->kind == TYPE_INTEGER && word->kind == TYPE_INTEGER && !type->enumeration)
			fields[i].type =
				starts_with(fields[i].declaration, "bool ") && word->size == 1
					? &type_bool
					: word;
		else if (!fields[i].is_indirect)
			fields[i].type = with_unsigned_char(arena, type);
		if (fields[i].is_indirect && type->target->kind == TYPE_ARRAY &&
		    !type->target->length) {
			fields[i].type = type_pointer(arena, type->target->target);
			fields[i].is_indirect = false;
		}
	}
	site->named_values = fields;
	site->named_count = site->argument_count;
}

void bt_match_tracepoint(struct bt_request *r)
{
	if (r->field_count == 1 && !is_glob(r->fields[0].text) && !r->is_listing_pattern) {
		bt_report_usage(r);
		return;
	}
	r->query.event = *read_module(r);

	/* A pattern with no colon is matched against both EVENT and GROUP:EVENT. */
	const char *whole = r->field_count == 1 ? r->query.event.text : "*";

	if (r->field_count == 1)
		r->query.event.text = "*";

	const struct found_sites found = bt_find_sites(r, "trace_event");

	vec_each(item, &found) {
		struct probe_site *site = *item;
		const char *name = arena_printf(r->arena, "%s:%s", site->module, site->name);

		if (fnmatch(whole, name, 0) != 0 && fnmatch(whole, site->name, 0) != 0)
			continue;
		site->pid = r->query.process.pid;
		retype_fields(r->arena, site);
		bt_add_site(r, site, name);
	}
}

void bt_match_raw_tracepoint(struct bt_request *r)
{
	r->query.event = *read_module(r);

	const struct found_sites found = bt_find_sites(r, "raw_tracepoint");

	vec_each(site, &found) {
		(*site)->pid = r->query.process.pid;
		bt_add_site(r, *site,
			    arena_printf(r->arena, "%s:%s", (*site)->module, (*site)->name));
	}
}

/* Functions */

/* For -lv: a kprobe has its arguments by number, and a kretprobe only its result. */
static void declare_by_number(struct arena *arena, struct probe_site *site)
{
	struct probe_value *arguments =
		arena_copy(arena, site->arguments, site->argument_count * sizeof(*arguments));

	for (uint32_t i = 0; i < site->argument_count; i++)
		arguments[i].name =
			site->point == POINT_EXIT ? NULL : arena_printf(arena, "arg%u", i);
	site->arguments = arguments;
}

void bt_match_kprobe(struct bt_request *r)
{
	const struct probe_field *place = read_module(r);

	if (!bt_read_place(r, place))
		return;
	if (r->query.address && !r->settings->is_destructive) {
		diag_error(r->errors, place->at, "a %s at an address needs --unsafe",
			   r->kind->name);
		return;
	}
	r->query.word_count = r->kind->is_exit ? 0 : r->needs.argument_count;
	r->query.wants_words = !r->matcher->environment->is_listing || r->query.word_count;
	r->query.needs_registers = r->needs.reads_registers;
	r->query.overrides = r->needs.overrides && !r->kind->is_exit;

	const struct found_sites found = bt_find_sites(r, "kernel_function");

	vec_each(item, &found) {
		struct probe_site *site = *item;
		const char *name = bt_spell_place(r, site->function);

		site->pid = r->query.process.pid;
		site->result.type = NULL;
		if (r->matcher->environment->is_listing)
			declare_by_number(r->arena, site);
		bt_add_site(r, site,
			    r->field_count > 1 ? arena_printf(r->arena, "%s:%s", site->module, name)
					       : name);
	}
}

/* fentry:bpf:[ID:]NAME */
static void match_bpf_function(struct bt_request *r)
{
	r->query.module =
		r->field_count == 3 ? r->fields[1] : (struct probe_field){ "*", r->query.at };
	r->query.function = r->fields[r->field_count - 1];

	const struct found_sites found = bt_find_sites(r, "bpf_function");

	vec_each(site, &found) {
		(*site)->pid = r->query.process.pid;
		bt_add_site(
			r, *site,
			arena_printf(r->arena, "bpf:%s:%s", (*site)->module, (*site)->function));
	}
}

void bt_match_fentry(struct bt_request *r)
{
	r->query.wants_exit = r->kind->is_exit;
	r->query.wants_entry = !r->kind->is_exit;
	if (r->field_count > 1 && strcmp(r->fields[0].text, "bpf") == 0) {
		match_bpf_function(r);
		return;
	}
	if (r->field_count > 2) {
		bt_report_usage(r);
		return;
	}
	r->query.function = *read_module(r);

	const struct found_sites found = bt_find_sites(r, "kernel_function");

	vec_each(item, &found) {
		struct probe_site *site = *item;
		const bool lacks_type = site->argument_count
						? !site->arguments[0].type
						: site->result.location && !site->result.type;

		site->pid = r->query.process.pid;
		if (!lacks_type)
			bt_add_site(r, site,
				    arena_printf(r->arena, "%s:%s", site->module, site->function));
	}
}

/* Iterators */

static const struct probe_hook *pinned_hook(struct bt_request *r, const struct probe_hook *plain)
{
	const char *pin = r->fields[1].text;
	struct probe_hook *hook = ARENA_ARRAY(r->arena, struct probe_hook, 1);

	*hook = *plain;
	hook->pin_path = *pin == '/' ? pin : arena_printf(r->arena, "/sys/fs/bpf/%s", pin);
	/*
	 * A pinned iterator outlives vtrace, whose pid may be reused, so it must not skip that pid.
	 */
	hook->ignores_tracer = false;
	return hook;
}

void bt_match_iterator(struct bt_request *r)
{
	r->query.process = (struct probe_process){ 0 };
	r->query.function = r->fields[0];

	const struct found_sites found = bt_find_sites(r, "iterator");

	vec_each(site, &found) {
		if (r->field_count > 1 && *r->fields[1].text)
			(*site)->hook = pinned_hook(r, (*site)->hook);
		bt_add_site(r, *site, (*site)->function);
	}
}
