/* bpftrace's settings: the `config` block, the BPFTRACE_* variables, and the `config` record. */
#include <ctype.h>
#include <inttypes.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

#define PREFIX "BPFTRACE_"

enum { KEYS_MAX = 1 << 26 };

enum { STRING_BYTES_MAX = 1 << 16 };

enum key_kind { KEY_SWITCH, KEY_NUMBER, KEY_TEXT, KEY_CHOICE, KEY_GATE, KEY_OBSOLETE };

/* The choices of a KEY_GATE, which guards an unstable feature. */
enum gate { GATE_ERROR, GATE_ENABLE, GATE_WARN };
#define GATES "error|enable|warn"

struct key {
	const char *name;
	enum key_kind kind;
	const char *initial; /* NULL if the key is not a member of the record */
	const char *choices;
	const char *old_name;
};

/* In the order of the record. The choices are in the order of their enums in lang/settings.h. */
/* clang-format off */
static const struct key keys[] = {
	{ "cpp_demangle",		KEY_SWITCH, "true", .old_name = "no_cpp_demangle" },
	{ "lazy_symbolication",		KEY_SWITCH, .initial = "true" },
	{ "print_maps_on_exit",		KEY_SWITCH, .initial = "true" },
	{ "use_blazesym",		KEY_SWITCH, .initial = "false" },
	{ "show_debug_info",		KEY_SWITCH, .initial = "false" },
	{ "log_size",			KEY_NUMBER, .initial = "1000000" },
	{ "max_bpf_progs",		KEY_NUMBER, .initial = "1024" },
	{ "max_cat_bytes",		KEY_NUMBER, "10240", .old_name = "cat_bytes_max" },
	{ "max_map_keys",		KEY_NUMBER, "4096", .old_name = "map_keys_max" },
	{ "max_probes",			KEY_NUMBER, .initial = "1024" },
	{ "max_strlen",			KEY_NUMBER, "1024", .old_name = "strlen" },
	{ "on_stack_limit",		KEY_NUMBER, .initial = "32" },
	{ "perf_rb_pages",		KEY_NUMBER, .initial = "0" },
	{ "str_trunc_trailer",		KEY_TEXT, .initial = ".." },
	{ "unstable_import_statement",	KEY_GATE, "error", .choices = GATES },
	{ "unstable_tseries",		KEY_GATE, "warn", .choices = GATES },
	{ "unstable_typeinfo",		KEY_GATE, "error", .choices = GATES },
	{ "unstable_dw_ustack",		KEY_GATE, "warn", .choices = GATES },
	{ "missing_probes",		KEY_CHOICE, "error", .choices = "error|warn|ignore" },
	{ "stack_mode",			KEY_CHOICE, "bpftrace", .choices = "bpftrace|perf|raw|build_id" },
	{ "license",			KEY_CHOICE, "GPL",
	  .choices = "GPL|GPL v2|GPL and additional rights|Dual BSD/GPL|Dual MIT/GPL|Dual MPL/GPL" },
	{ "cache_user_symbols",		KEY_CHOICE, .choices = "per_pid|per_program|none|0|1" },
	{ "max_type_res_iterations",	.kind = KEY_OBSOLETE },
	{ "symbol_source",		.kind = KEY_OBSOLETE },
	{ "unstable_addr",		.kind = KEY_OBSOLETE },
	{ "unstable_import",		.kind = KEY_OBSOLETE },
	{ "unstable_macro",		.kind = KEY_OBSOLETE },
	{ "unstable_map_decl",		.kind = KEY_OBSOLETE },
};
/* clang-format on */

struct value {
	uint64_t number; /* also for a switch, and the index of a choice */
	const char *text;
	struct loc at;
	bool is_set, is_from_environment;
	bool has_warned;
};

struct bt_config {
	struct value values[COUNT_OF(keys)];
	bool has_block;
};

static const struct key *find_key(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (strcasecmp(keys[i].name, name) == 0 ||
		    (keys[i].old_name && strcasecmp(keys[i].old_name, name) == 0))
			return &keys[i];
	return NULL;
}

static struct value *value_of(struct bt_parser *p, const char *name)
{
	return &p->reading->config->values[find_key(name) - keys];
}

static bool read_switch(struct arena *arena, const char *text, uint64_t *value)
{
	if (!bt_read_number(arena, text, value)) {
		*value = *value != 0;
		return true;
	}
	*value = is_choice_in_any_case(text, "true|on|yes");
	return *value || is_choice_in_any_case(text, "false|off|no");
}

static const char *choice_at(struct arena *arena, const char *choices, uint64_t index)
{
	while (index--)
		choices = strchr(choices, '|') + 1;
	return arena_strndup(arena, choices, strcspn(choices, "|"));
}

/* Returns NULL, or what the key takes instead. */
static const char *read_value(struct arena *arena, const struct key *key, const char *text,
			      struct value *value)
{
	value->text = text;
	if (key->kind == KEY_SWITCH)
		return read_switch(arena, text, &value->number) ? NULL : "true, false, 1 or 0";
	if (key->kind == KEY_NUMBER)
		return bt_read_number(arena, text, &value->number) ? "a number" : NULL;
	if (!key->choices)
		return NULL;
	value->number = choice_index(text, key->choices, strncasecmp);
	if (value->number == NO_CHOICE &&
	    (key->kind != KEY_GATE || !read_switch(arena, text, &value->number)))
		return arena_printf(arena, "one of %s", key->choices);
	value->text = choice_at(arena, key->choices, value->number);
	return NULL;
}

/*
 * Sets a configuration key. `value` has its text and its origin. A value from the environment
 * overrides the script's.
 */
static void set(struct bt_parser *p, const char *name, struct value value)
{
	const struct key *key = find_key(name);
	struct value *kept = value_of(p, name);
	const char *given = value.text;
	const char *wanted = read_value(p->arena, key, given, &value);

	if (wanted) {
		diag_error(p->reader->diag, value.at, "Invalid value for %s: it takes %s, not '%s'",
			   key->name, wanted, given);
		return;
	}
	if (key->kind == KEY_OBSOLETE)
		diag_warning(p->reader->diag, value.at, "%s is deprecated and has no effect",
			     key->name);
	if (strcasecmp(name, "no_cpp_demangle") == 0)
		value.number = !value.number;
	value.is_set = true;
	if (value.is_from_environment || !kept->is_from_environment)
		*kept = value;
}

/* False if the key has not been set. */
static bool apply_number(struct bt_parser *p, const char *name, uint64_t most, uint64_t *setting)
{
	const struct value *value = value_of(p, name);

	if (!value->is_set)
		return false;
	if (value->number > most)
		diag_warning(p->reader->diag, value->at, "%s is lowered to its limit, %" PRIu64,
			     name, most);
	*setting = min_u64(value->number, most);
	return true;
}

static void apply_size(struct bt_parser *p, const char *name, uint64_t most, uint64_t *setting)
{
	if (apply_number(p, name, most, setting) && !*setting) {
		diag_error(p->reader->diag, value_of(p, name)->at, "%s must be at least 1", name);
		*setting = 1;
	}
}

static void apply(struct bt_parser *p)
{
	struct settings *settings = p->reader->input->settings;

	apply_size(p, "max_strlen", STRING_BYTES_MAX, &settings->string_bytes);
	apply_size(p, "max_map_keys", KEYS_MAX, &settings->max_keys);
	apply_number(p, "max_cat_bytes", UINT64_MAX, &settings->cat_bytes);
	apply_number(p, "missing_probes", UINT64_MAX, &settings->missing_probes);
	apply_number(p, "stack_mode", UINT64_MAX, &settings->stack_mode);
	apply_number(p, "show_debug_info", UINT64_MAX, &settings->shows_source_lines);
	p->reading->program.sets_missing_probes = value_of(p, "missing_probes")->is_set;
	settings->keeps_mangled_names |= !value_of(p, "cpp_demangle")->number;
	settings->skips_exit_tables |= !value_of(p, "print_maps_on_exit")->number;
	settings->max_probes = value_of(p, "max_probes")->number;
	settings->max_blocks = value_of(p, "max_bpf_progs")->number;
	settings->cut_trailer = value_of(p, "str_trunc_trailer")->text;
}

static void read_variable(struct bt_parser *p, const char *name)
{
	char *variable = arena_printf(p->arena, PREFIX "%s", name);

	for (char *letter = variable; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);

	const char *text = p->reader->input->getenv(variable);

	if (text)
		set(p, name, (struct value){ .text = text, .is_from_environment = true });
}

void bt_start_config(struct bt_parser *p)
{
	p->reading->config = ARENA_ARRAY(p->arena, struct bt_config, 1);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i].initial)
			read_value(p->arena, &keys[i], keys[i].initial, value_of(p, keys[i].name));
		if (p->reader->input->getenv && keys[i].old_name)
			read_variable(p, keys[i].old_name);
		if (p->reader->input->getenv)
			read_variable(p, keys[i].name);
	}
	apply(p);
}

static void reject_key(struct bt_parser *p, struct loc at, const char *name)
{
	struct suggestion suggestion = { .wanted = name };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		suggest_offer(&suggestion, keys[i].name);
	if (is_choice_in_any_case(name, "btf|kernel_source|kernel_build|vmlinux|color"))
		diag_error(p->reader->diag, at, "%s: can only be set as an environment variable",
			   name);
	else
		diag_error(p->reader->diag, at, "%s: not a known configuration option%s", name,
			   suggest_phrase(p->arena, &suggestion));
}

static void parse_assignment(struct bt_parser *p)
{
	const struct loc start = p->token.at;
	const char *name = bt_expect_kind(p, TOKEN_NAME, "the name of a setting");

	if (strncasecmp(name, PREFIX, strlen(PREFIX)) == 0)
		name += strlen(PREFIX);
	bt_expect(p, "=");

	const char *text = p->token.kind == TOKEN_STRING ? bt_parse_string(p)->text
			   : p->token.kind == TOKEN_NUMBER
				   ? bt_take(p)
				   : bt_expect_kind(p, TOKEN_NAME, "a number, a word or a string");

	if (p->has_failed)
		return;
	if (find_key(name))
		set(p, name, (struct value){ .text = text, .at = bt_span(p, start) });
	else
		reject_key(p, bt_span(p, start), name);
}

void bt_parse_config(struct bt_parser *p, struct loc start)
{
	if (start.source->is_import)
		bt_fail(p, start, "an imported script cannot have a config block");
	if (p->reading->config->has_block)
		bt_fail(p, start, "a script has only one config block");
	p->reading->config->has_block = true;
	bt_expect(p, "=");
	bt_expect(p, "{");
	while (p->token.kind != TOKEN_END && !bt_token_is(p->token, "}")) {
		parse_assignment(p);
		if (!bt_token_is(p->token, "}"))
			bt_expect(p, ";");
	}
	bt_expect(p, "}");
	bt_accept(p, ";");
	apply(p);
}

void bt_use_unstable(struct bt_parser *p, const char *feature, struct loc at)
{
	struct value *gate = value_of(p, arena_printf(p->arena, "unstable_%s", feature));

	if (gate->number == GATE_ERROR)
		diag_error(p->reader->diag, at,
			   "%s is an unstable feature, and is not enabled; set unstable_%s=enable",
			   feature, feature);
	if (gate->number == GATE_WARN && !gate->has_warned)
		diag_warning(p->reader->diag, (struct loc){ 0 },
			     "Script is using an unstable feature: %s. Set unstable_%s=enable to "
			     "prevent this warning.",
			     feature, feature);
	gate->has_warned = true;
}

static struct bt_node *make_node(struct bt_parser *p, enum bt_kind kind, struct loc at,
				 const char *text, struct bt_node *child)
{
	struct bt_node *node = ARENA_NEW(p->arena, struct bt_node, kind, at, .text = text);

	if (child)
		vec_push(p->arena, &node->children, child);
	return node;
}

struct bt_node *bt_config_member(struct bt_parser *p, const char *name, struct loc at)
{
	const struct key *key = find_key(name);

	if (!key || !key->initial || strcmp(key->name, name) != 0)
		return NULL;

	const struct value *value = value_of(p, name);
	struct bt_node *literal = make_node(p, BT_STRING, at, value->text, NULL);

	literal->value = strlen(value->text);
	if (key->kind != KEY_SWITCH && key->kind != KEY_NUMBER)
		return literal;
	literal->kind = key->kind == KEY_SWITCH ? BT_BOOL : BT_INTEGER;
	literal->value = value->number;
	if (key->kind == KEY_SWITCH)
		return literal;

	struct bt_node *cast =
		make_node(p, BT_CAST, at, NULL, make_node(p, BT_TYPE_NAME, at, "uint64", NULL));

	vec_push(p->arena, &cast->children, literal);
	return cast;
}

struct bt_node *bt_config_record(struct bt_parser *p, struct loc at)
{
	struct bt_node *record = make_node(p, BT_RECORD, at, NULL, NULL);

	for (size_t i = 0; i < COUNT_OF(keys) && keys[i].initial; i++)
		vec_push(p->arena, &record->children,
			 make_node(p, BT_FIELD, at, keys[i].name,
				   bt_config_member(p, keys[i].name, at)));
	p->reading->nodes += 4 * record->children.count;
	return record;
}
