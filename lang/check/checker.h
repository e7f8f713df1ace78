/* The functions that the checker's files share. They turn a syntax tree into the typed tree. */
#pragma once

#include "lang/base/suggest.h"
#include "lang/check/state.h"

/* nodes.c */

__attribute__((format(printf, 3, 4))) const struct node *reject(struct checker *c, struct loc at,
								const char *format, ...);
const struct node *reject_machine(struct checker *c, struct loc at, const char *problem);
const char *spell(struct checker *c, const struct type *type);
/* Whether the source at `at` is a macro, such as $1 or $name. */
bool is_macro(struct loc at);
bool failed(const struct node *node);
const struct node *failure(void);
struct node *make_node(struct checker *c, enum node_kind kind, struct loc at,
		       const struct type *type);
struct node *add_child(struct checker *c, struct node *parent, const struct node *child);
struct node *make_unary(struct checker *c, enum node_kind kind, struct loc at,
			const struct type *type, const struct node *child);
struct node *make_pair(struct checker *c, enum node_kind kind, struct loc at,
		       const struct type *type, const struct node *left, const struct node *right);
const struct node *make_constant(struct checker *c, struct loc at, const struct type *type,
				 int64_t value);
const struct node *make_text(struct checker *c, struct loc at, const char *text);
struct node *make_intrinsic(struct checker *c, enum intrinsic intrinsic, const char *name,
			    struct loc at, const struct type *type);
const struct node *make_reference(struct checker *c, struct loc at, struct variable *variable);
struct node *make_action(struct checker *c, enum action_kind action, const char *name,
			 struct loc at);
/* A sequence is an expression with statements: add them as children, then finish with a value. */
struct node *start_sequence(struct checker *c, struct loc at);
const struct node *finish_sequence(struct checker *c, struct node *sequence,
				   const struct node *value);

/* types.c */

/* With -32, the 32-bit form of a long or a pointer. */
const struct type *in_data_model(struct checker *c, const struct type *type);
bool is_type_syntax(const struct syntax *syntax);
const struct type *resolve_type(struct checker *c, struct syntax *syntax);
void define_typedef(struct checker *c, const char *name, struct syntax *type);
/* `marker` is the array type of a LAYOUT_MARKER. */
void align_last_typedef(struct checker *c, const struct syntax *marker);
/* A parameter's type. As in C, arrays and functions become pointers. */
const struct type *resolve_parameter(struct checker *c, struct syntax *declaration);

const struct type *tagged_type(struct checker *c, enum type_kind kind, const char *tag);
/* Reports an error and returns false unless the expression is an integer constant in range. */
bool check_constant(struct checker *c, struct syntax *syntax, const char *what, int64_t least,
		    int64_t most, int64_t *value);

/* sections.c */

/*
 * Returns the call without the %[ %] sections of its format that are switched off; NULL after an
 * error. `is_level` is true for rows() in report(), where modifiers may follow the arguments.
 */
struct syntax *choose_sections(struct checker *c, struct syntax *call, bool is_level);

/* declarations.c */

/* Declares all of a unit's names except autos, including those declared inside clauses. */
void declare_unit(struct checker *c, struct module *module, const struct unit *unit);
/* Adds a declaration's code to `block`: creating autos, and assigning initial values. */
void check_declarations(struct checker *c, struct syntax *declarations, struct node *block);
void collect_assigned_names(struct checker *c, const struct syntax *syntax, struct dict *names);
bool check_variable_type(struct checker *c, struct loc at, const char *name,
			 enum variable_class class, const struct type *type);

/* divided_entries.c */

/*
 * Moves the clauses on system calls' entries to cheaper hooks, if that changes no firing. With
 * `wants_refusals`, they also run for calls that seccomp refuses. Returns whether they moved.
 */
bool divide_entries(struct checker *c, bool wants_refusals);

/* late_entries.c */

void add_late_entries(struct checker *c);

/* locals.c */

void make_locals_automatic(struct checker *c, const struct unit *unit);

/* names.c */

/* The dictionary for variables of a storage class other than auto. */
struct dict *names_of(struct module *module, enum storage storage);
enum variable_class class_of(enum storage storage);
/* Whether the current dialect itself defines the name, so that no variable can have it. */
bool is_native_name(struct checker *c, const char *name);
/* Whether the name is a built-in variable. A library's numeric constants may be redefined. */
bool is_builtin_variable(struct checker *c, const char *name);
/* Whether the name is reserved for built-ins. */
bool is_reserved_name(const struct checker *c, const char *name);

struct variable *new_variable(struct checker *c, const char *name, struct loc at,
			      enum variable_class class, const struct type *type);
void add_local(struct checker *c, struct scope *scope, const char *name, struct loc at,
	       struct local local);
/* The variable that a name such as `x` or `self->x` refers to; NULL if there is none yet. */
struct variable *find_variable(struct checker *c, const struct syntax *name);
/* Whether the name is still undefined, and so can become a table or a variable. */
bool is_free_name(struct checker *c, const struct syntax *name);
/* Resolves a name as a built-in or a constant, ignoring variables. NULL if it is neither. */
const struct node *check_hidden_name(struct checker *c, const struct syntax *name);
/* `stored` is the type being assigned to the name, or NULL if it is only read. */
const struct node *check_name(struct checker *c, const struct syntax *name,
			      const struct type *stored);
const struct node *reject_unknown(struct checker *c, const struct syntax *name, const char *what);
/* Leaves a name without a type to a later pass. False if no later pass could type it. */
bool postpone(struct checker *c, const struct syntax *name);
const struct type *inferred_type(struct checker *c, const struct type *stored);

/* inference.c */

/* Call these when an undeclared variable gets its first type. Inference may widen it later. */
void start_inference(struct checker *c, struct variable *variable);
void start_key_inference(struct checker *c, struct variable *table);
/* A value to store in `place`. If the place's type is inferred, arithmetic is done in 64 bits. */
const struct node *value_for(struct checker *c, const struct node *place, const struct node *value);
void note_assignment(struct checker *c, const struct node *place, const struct node *value);
void note_update(struct checker *c, const struct node *place, enum operator_kind op,
		 const struct node *value);
void note_key(struct checker *c, const struct variable *table, size_t index,
	      const struct node *key);
/* Tables that are printed together must have keys of the same signedness. */
void note_joined_keys(struct checker *c, const struct variable *a, const struct variable *b);
/* Call after a pass. Returns true if a type changed, and may set `changed` to its location. */
bool settle_inferences(struct checker *c, struct loc *changed);

/* convert.c */

const struct type *promoted(const struct checker *c, const struct type *type);
/* An arithmetic result before truncation to its type; see computes_wide in struct rules. */
const struct node *uncut(const struct node *value);
bool is_null_constant(const struct node *value);
/* The operand's type. As in C, a bit-field is promoted to int if that holds all its values. */
const struct type *operand_type(const struct checker *c, const struct node *value);
const struct type *common_type(const struct checker *c, const struct type *a, const struct type *b);
/* The common type of two integer operands. `op` is OP_NONE for the branches of `?:`. */
const struct type *operation_type(const struct checker *c, enum operator_kind op,
				  const struct node *left, const struct node *right);
bool is_text_like(const struct type *type);
/* Whether the type is an array of, or a pointer to, any kind of char. */
bool holds_bytes(const struct type *type);
/* Converts an array that has an address to a pointer. Other values are returned unchanged. */
const struct node *decay(struct checker *c, const struct node *value);
/* These convert a value or report an error, in which `what` names the value. */
const struct node *as_scalar(struct checker *c, const struct node *value, const char *what);
const struct node *as_string(struct checker *c, const struct node *value, const char *what);
const struct node *as_condition(struct checker *c, const struct node *value);
/* Converts between scalar types, with no checks. */
const struct node *cast(struct checker *c, const struct node *value, const struct type *type);
/* Converts as an assignment does. A string keeps its type, and its flow into `type` is noted. */
const struct node *convert(struct checker *c, const struct node *value, const struct type *type,
			   const char *what);

/* expression.c */

const struct node *check_expression(struct checker *c, struct syntax *syntax);
/* Like check_expression(), but void is an error. */
const struct node *check_value(struct checker *c, struct syntax *syntax);
bool enter_nesting(struct checker *c, struct loc at);

/* operators.c */

const struct node *check_unary(struct checker *c, struct syntax *syntax);
const struct node *check_conditional(struct checker *c, struct syntax *syntax);
const struct node *make_binary(struct checker *c, enum operator_kind op, struct loc at,
			       const struct node *left, const struct node *right);
/* Multiplies `count` by the size of what the pointer points at. */
const struct node *scale_for(struct checker *c, const struct type *pointer,
			     const struct node *count);

/* The type in which an operator computes, to give a result of `type`. */
const struct type *working_type(const struct checker *c, const struct type *type);

/* strict.c: the first two report an error and return false if the dialect forbids the operation. */

bool check_conversion(struct checker *c, const struct node *value, const struct type *type,
		      const char *what);
bool check_operands(struct checker *c, enum operator_kind op, struct loc at,
		    const struct node *left, const struct node *right);
/* Whether the value can be assigned to `type` without a cast. Reports nothing. */
bool is_compatible(const struct node *value, const struct type *type);

/* views.c: inlines and translators. */

void declare_inline(struct checker *c, const struct syntax *syntax);
void declare_translator(struct checker *c, const struct syntax *syntax);
/* Looks in the current module, then in the libraries. NULL if there is no such inline. */
struct inline_value *find_inline(struct checker *c, const char *name);
const struct node *expand_inline(struct checker *c, struct inline_value *definition,
				 const char *name, struct loc at,
				 const struct node_list *arguments);
const struct node *check_translation(struct checker *c, const struct syntax *syntax);
const struct node *view_member(struct checker *c, const struct node *view,
			       const struct syntax *member);
const struct node *dereference_view(struct checker *c, struct loc at, const struct node *view);
/* A member that a library's inline TAG__NAME adds to a kernel struct. NULL if there is none. */
const struct node *added_member(struct checker *c, const struct node *record,
				const struct syntax *member);
/* Builds a struct from all the members of a view, which is the result of `xlate`. */
const struct node *copy_view(struct checker *c, const struct node *view);
/* Translates `input` to `shown`, a struct or a pointer to one. NULL if there is no translator. */
const struct node *try_translation(struct checker *c, struct loc at, const struct type *shown,
				   const struct node *input);
/* Checks the script's inlines and translators, including unused ones. */
void check_views(struct checker *c);

/* static_probes.c */

void declare_provider(struct checker *c, const struct syntax *syntax);
/* The script's definition of the site's probe; NULL if it has none. */
const struct static_probe *find_static_probe(const struct checker *c,
					     const struct probe_site *site);
/* Checks args[index]. NULL if the definition has no such argument. */
const struct node *check_static_argument(struct checker *c, const struct static_probe *probe,
					 uint32_t index, const char *name, struct loc at);

/* kept_strings.c: undeclared variables that store a string, not a pointer to a temporary copy. */

/* The place that a plain assignment stores `value` in, which it creates if need be. */
const struct node *check_assigned_place(struct checker *c, const struct syntax *assignment,
					const struct node *value);
bool is_kept_string(const struct node *value);

/* labels.c: a probe's module and name, in a clause whose sites have many different ones. */

/* The longest module or name of a probe in a file that is mapped later. The rest is cut off. */
enum { LATER_NAME_CHARACTERS = 255 };

void note_label_counts(struct checker *c, const struct site_list *sites);
/* Looks up the module or name at run time. NULL if it is better compiled as a constant. */
const struct node *look_up_label(struct checker *c, enum question_kind kind, struct loc at);
void fit_labels(struct clause *clause, const struct probe_site *site);

/* assignments.c */

bool check_assignable(struct checker *c, struct loc at, const struct node *place);
const struct node *check_exchange(struct checker *c, const struct builtin *builtin,
				  struct syntax *call);
const struct node *check_assignment(struct checker *c, struct syntax *syntax);
const struct node *make_assignment(struct checker *c, struct loc at, const struct node *place,
				   const struct node *value);

/* counting.c */

/*
 * For `n = n + x` or `n = n - x` on a shared `n`: returns `x` if the assignment can become an
 * atomic add, else NULL.
 */
struct syntax *counted_amount(struct checker *c, const struct syntax *assignment,
			      const struct node *place);

/* places.c */

const struct node *check_place(struct checker *c, struct syntax *syntax, const struct type *stored);
const struct node *make_foreign(struct checker *c, struct loc at, const struct type *type,
				const struct node *address);
const struct node *dereference(struct checker *c, struct loc at, const struct node *pointer);
const struct node *address_of(struct checker *c, struct loc at, const struct node *place);
/* Offers the names of a struct's members, also those inside anonymous ones. */
void offer_members(struct suggestion *suggestion, const struct type *type);
/* Whether this is a part of the script's own packed struct, and so may be misaligned. */
bool is_packed_part(const struct node *place);
const struct node *make_field(struct checker *c, struct loc at, const struct node *record,
			      const struct member *member);

struct character {
	const struct node *string, *index;
};

/* Whether the expression is `s[i]` or `*s`, where `s` is one of the script's own strings. */
bool is_character(struct checker *c, const struct syntax *syntax);
struct character check_character(struct checker *c, const struct syntax *syntax);
const struct node *read_character_of(struct checker *c, struct loc at, struct character character);
/* A pointer to the characters of a string. */
const struct node *string_address(struct checker *c, const struct node *string);

/* tuples.c */

/* Adds a variable of zeros to the sequence, and returns a node that names it. */
const struct node *add_blank(struct checker *c, struct node *sequence, const struct type *type);
/* A record if there are `names`, and otherwise a tuple. */
const struct node *make_tuple(struct checker *c, struct loc at, const struct node_list *values,
			      const struct name_list *names);
/* Like make_field(), but a string member is read as a string. */
const struct node *read_tuple_member(struct checker *c, struct loc at, const struct node *tuple,
				     const struct member *member);
const struct node *convert_tuple(struct checker *c, const struct node *value,
				 const struct type *type, const char *what);
/* tuple() and record(), for the dialects that have no syntax for them. */
const struct node *check_tuple_call(struct checker *c, const struct builtin *builtin,
				    struct syntax *call);
/* `t[N]` */
const struct node *index_tuple(struct checker *c, const struct node *tuple,
			       const struct node *index);
/* `type` is a buffer that is no shorter than the value. */
const struct node *convert_buffer(struct checker *c, const struct node *value,
				  const struct type *type);

/* tables.c */

struct syntax_list {
	VEC_FIELDS(struct syntax *);
};

/* The keys of `a[i][j]` or `a[i, j]`, from left to right. */
void collect_keys(struct checker *c, const struct syntax *access, struct syntax_list *keys);
struct node_list check_keys(struct checker *c, struct syntax *const keys[], size_t count);
const struct node *make_element(struct checker *c, const struct syntax *name,
				const struct node_list *keys, const struct type *stored);
const struct node *check_element(struct checker *c, const struct syntax *name,
				 struct syntax *const keys[], size_t count,
				 const struct type *stored);
/* Like check_element(), for a plain read or assignment, which the table may not allow. */
const struct node *check_element_access(struct checker *c, const struct syntax *name,
					struct syntax *const keys[], size_t count,
					const struct type *stored);
void declare_table(struct checker *c, const struct syntax *declaration);
bool names_table(struct checker *c, const struct syntax *syntax);
/* NULL after an error, or if the table has no type yet. */
struct variable *check_table_name(struct checker *c, const struct syntax *syntax);
const struct node *check_element_call(struct checker *c, const struct builtin *builtin,
				      struct syntax *call);
const struct node *make_exists(struct checker *c, struct loc at, const struct node *element);
const struct node *check_length(struct checker *c, const struct builtin *builtin,
				struct syntax *call);
const struct node *check_clear(struct checker *c, const struct builtin *builtin,
			       struct syntax *call);

/* allocations.c */

/* Sets is_allocated in the nodes of the current clause. */
void mark_allocated_accesses(struct checker *c);

/* aggregations.c */

/*
 * Returns the call of commit(), preceded by statements that hand the latest updates to the runtime,
 * so that a speculated clear() sees them.
 */
const struct node *with_collected_rows(struct checker *c, const struct node *commit);
const struct node *check_aggregation(struct checker *c, struct syntax *assignment);
/* Counts `value`, with that weight. Adds the value's bucket to the element's keys. */
const struct node *make_histogram_update(struct checker *c, struct loc at, struct node *element,
					 const struct node *value, const struct node *weight);
/* Marks the table as read. Reports an error and returns false if programs cannot read it. */
bool check_readable(struct checker *c, struct variable *table, struct loc at);
const struct node *check_adjustment(struct checker *c, const struct builtin *builtin,
				    struct syntax *call);
const struct node *check_print_joined(struct checker *c, const struct builtin *builtin,
				      struct syntax *call);

/* NULL after an error, or if the aggregation has no type yet. */
struct variable *aggregation_argument(struct checker *c, const struct syntax *call, size_t index);
/* Adds the aggregation in argument `index` to the action. Its keys must match the first one's. */
bool join_aggregation(struct checker *c, struct node *action, const struct syntax *call,
		      size_t index);

/* reports.c */

/* Whether `name` is one of report()'s column functions, such as key() or percent(). */
bool is_column_word(const char *name);
const struct node *check_report(struct checker *c, const struct builtin *builtin,
				struct syntax *call);

/* selection.c */

/* The value of the built-in variable `fact`, which describes the target. */
const struct node *make_selection_fact(struct checker *c, struct loc at, const char *fact);
/* Checks a use of in_target(). */
const struct node *heed_target(struct checker *c, struct loc at);
/* Reports --follow, or a group of processes, that the script would ignore. `tool` may be NULL. */
void check_target_is_heeded(const struct checker *c, const char *tool, struct diag *diag);

/* recording.c */

/* Reports an error and returns false if the clause may not have these effects here. */
bool add_effects(struct checker *c, unsigned effects, const char *name, struct loc at);
/* A stack or symbol that stands alone as a statement is printed, as if by trace(). */
const struct node *as_statement(struct checker *c, const struct node *value);
/* Adds a clause's statements to `body`, with actions that print D's `CPU ID FUNCTION:NAME` line. */
void add_announced(struct checker *c, struct node *body, const struct node *statements);
/* If the output is a timeline, starts `body` with a record of the firing. */
void add_moment(struct checker *c, struct node *body, const struct node *statements);
const struct node *check_trace(struct checker *c, const struct builtin *builtin,
			       struct syntax *call);
const struct node *check_trace_memory(struct checker *c, const struct builtin *builtin,
				      struct syntax *call);
const struct node *check_print_typed(struct checker *c, const struct builtin *builtin,
				     struct syntax *call);

/* arguments.c */

/* Whether the expression is `__args->NAME`. */
bool is_named_argument(const struct syntax *syntax);
/* The probe's argument `index`, from 0: `__arg1` has index 0. */
const struct node *check_argument(struct checker *c, uint32_t index, const char *name,
				  struct loc at);
const struct node *check_raw_argument(struct checker *c, const struct builtin *builtin,
				      struct syntax *use);
/* Checks `args[N]`. */
const struct node *check_typed_argument(struct checker *c, const struct syntax *access);
/* The names of the types of args[], at the current site. */
struct name_list describe_arguments(struct checker *c);

/* functions.c */

const struct node *expand_function(struct checker *c, struct function *function, const char *name,
				   struct loc at, const struct node_list *arguments);
const struct node *check_subroutine(struct checker *c, const struct builtin *builtin,
				    struct syntax *use);
const struct node *call_prelude(struct checker *c, const char *function, struct loc at,
				const struct node *first, const struct node *second);
const struct node *check_return(struct checker *c, struct syntax *syntax);
/* Evaluates a value once, at the end of `block`, and returns a node that names it. */
const struct node *bind_value(struct checker *c, struct node *block, const struct node *value);
void check_uncalled_functions(struct checker *c);

/* calls.c */

const struct builtin *find_builtin(struct checker *c, enum builtin_form form, const char *name);
/* Whether the built-in is specific to the current dialect. */
bool is_own_builtin(const struct checker *c, const struct builtin *builtin);
void offer_builtins(const struct checker *c, struct suggestion *suggestion, enum builtin_form form);
const struct node *check_builtin(struct checker *c, const struct builtin *builtin,
				 struct syntax *use);
const struct node *check_call(struct checker *c, struct syntax *call);
/* Checks arguments against `parameters` (see struct builtin), and appends them to `arguments`. */
bool check_arguments(struct checker *c, const struct syntax *call, size_t first,
		     const char *parameters, struct node_list *arguments);
bool check_argument_count(struct checker *c, const char *name, struct loc at, size_t given,
			  size_t least, size_t most);

/* c_calls.c */

void declare_c_function(struct checker *c, const struct syntax *syntax);
/* Makes the call's node, without arguments. NULL after an error. */
struct node *start_c_call(struct checker *c, struct c_function *function,
			  const struct syntax *call);
const struct node *convert_c_argument(struct checker *c, const struct c_function *function,
				      size_t index, const struct node *value);
const struct node *check_c_call(struct checker *c, struct c_function *function,
				const struct syntax *call);
/* Replaces each C call among an action's children by its arguments; the runtime makes the call. */
const struct node *defer_c_calls(struct checker *c, struct node *action);
void reject_undeferred_c_calls(struct checker *c, const struct node *body);

/* output.c */

/* Parses a call's format: a literal, or an inline that expands to one. NULL after an error. */
struct format *check_first_format(struct checker *c, const struct builtin *builtin,
				  const struct syntax *call);
struct format *check_format(struct checker *c, const struct syntax *text);

struct piece_list {
	VEC_FIELDS(struct format_piece *);
};

/* The conversion for each argument that the format takes; a `*` counts as one. */
struct piece_list format_arguments(struct checker *c, const struct format *format);
/* Converts a value to the type that the conversion prints. */
const struct node *convert_for(struct checker *c, struct format_piece *piece,
			       const struct node *value);

const struct node *check_printf(struct checker *c, const struct builtin *builtin,
				struct syntax *call);
const struct node *check_print(struct checker *c, const struct builtin *builtin,
			       struct syntax *call);

const struct node *check_print_arguments(struct checker *c, const struct builtin *builtin,
					 struct syntax *call);

/* pinned.c */

/* Refuses what the current clause cannot do if its site is a pinned iterator. */
void check_pinned_site(struct checker *c, const struct probe_site *site);

/* collections.c */

const struct node *check_append(struct checker *c, const struct builtin *builtin,
				struct syntax *call);
const struct node *check_set_range(struct checker *c, const struct builtin *builtin,
				   struct syntax *call);
const struct node *check_add_range(struct checker *c, const struct builtin *builtin,
				   struct syntax *call);
const struct node *check_qrange(struct checker *c, const struct builtin *builtin,
				struct syntax *call);

/* copying.c */

const struct node *check_kernel_variable(struct checker *c, const struct syntax *name);
const struct node *check_copy(struct checker *c, const struct builtin *builtin,
			      struct syntax *call);
const struct node *check_copy_bytes(struct checker *c, const struct builtin *builtin,
				    struct syntax *call);

/* globals.c */

const struct node *check_user_global(struct checker *c, const struct syntax *name);
/* Adds statements to `block` that fault in the pages of the globals that the clause reads. */
void touch_user_globals(struct checker *c, const struct clause *clause, struct node *block);

/* floats.c */

/* Converts a value when it, or `type`, is floating point. */
const struct node *convert_float(struct checker *c, const struct node *value,
				 const struct type *type);
const struct node *negate_float(struct checker *c, struct loc at, const struct node *value);
/*
 * Locates an argument of an untyped site, if the prototype makes it or an earlier one floating
 * point. Returns false otherwise, or if its location cannot be determined.
 */
bool locate_among_floats(const struct probe_site *site, const struct type *prototype,
			 uint32_t index, struct probe_value *value);
const struct node *read_vector_register(struct checker *c, struct loc at, int64_t number,
					const struct type *type);
/* Whether the node is one that read_vector_register() made. For node_any(). */
bool is_vector_read(const struct node *node, const void *unused);

/* key_loops.c */

const struct node *check_key_loop(struct checker *c, const struct syntax *syntax);
/* Declares a variable in `block` for each of the table's keys, and returns nodes that name them. */
struct node_list declare_loop_keys(struct checker *c, struct node *block,
				   const struct variable *table);
/* A loop over a table. `keys` are from declare_loop_keys(), and `element` is indexed by them. */
const struct node *make_key_loop(struct checker *c, struct loc at, const struct node *element,
				 const struct node_list *keys, const struct node *body);
/* The number of keys in the table. */
const struct node *make_key_count(struct checker *c, struct loc at, struct variable *table);

/* statements.c */

const struct node *check_loop_body(struct checker *c, struct syntax *syntax);
/* Checks a block's statements into `block`, in the current scope. */
void check_statements(struct checker *c, const struct syntax *syntax, struct node *block);

/* program_variables.c */

/* Whether the name means a variable of the probed program. The script's own names come first. */
bool is_program_variable(struct checker *c, const struct syntax *name);
/* A member or element of a variable that is not in memory. NULL if `syntax` is anything else. */
const struct node *check_variable_part(struct checker *c, const struct syntax *syntax);

/* function_copies.c */

struct left_out_copies {
	size_t count;
	struct diag_message first;
};

bool is_optional_copy(const struct probe_site *site);
/*
 * Handles a value that is missing at the current site, which is a compiler's copy of a function.
 * Sets `missed` if that copy may be skipped.
 */
const struct node *miss_in_copy(struct checker *c, struct loc at, const char *name,
				const struct type *type, const char *problem);
/*
 * Skips a copy of a function at `site`. Adds to `waiting` a site that counts its firings as lost.
 */
void leave_out_copy(struct checker *c, const struct probe_site *site,
		    struct left_out_copies *copies, struct site_list *waiting);
/* It is an error if all of the clause's `sites` were left out. */
void report_left_out_copies(struct checker *c, const struct left_out_copies *copies, size_t sites);
/*
 * Removes from `sites` the copies of functions that some clause has skipped, if their entries and
 * exits must stay paired. Returns whether there were any.
 */
bool drop_unpaired_copies(struct checker *c, struct site_list *sites);

/* sites.c */

/* Whether the current site has a value of this name, even one that cannot be read. */
bool site_has_value(struct checker *c, const char *name);

/* A node for a fact about the current site, such as an argument. `name` is for messages. */
const struct node *ask_site(struct checker *c, enum question_kind kind, uint32_t index,
			    const char *name, struct loc at);
/* The probed function's result as its caller sees it. `kind` is ASK_RESULT or ASK_RAW_RESULT. */
const struct node *ask_result(struct checker *c, enum question_kind kind, const char *name,
			      struct loc at);
const struct node *check_result(struct checker *c, const struct builtin *builtin,
				struct syntax *use);
/* NULL if no family of probes has such a variable. */
const struct node *check_family_variable(struct checker *c, const struct syntax *name);
const struct node *check_function_name(struct checker *c, struct loc at);
/* Whether `site` agrees with the current site on every fact that the clause asked for. */
bool answers_alike(const struct checker *c, const struct probe_site *site);
void add_site(struct checker *c, const struct probe_site *site);

/* bookkeeping.c */

/* The prelude's function that runs at the site instead of its clause, or NULL. */
const char *bookkeeping_of(struct checker *c, const struct probe_site *site);

/* clauses.c */

/* Checks a clause, and adds a copy to the script for each group of `sites` that can share code. */
void check_clause(struct checker *c, struct module *module, const struct syntax *syntax,
		  const struct site_list *sites, uint32_t ordinal, uint32_t enabling);

/* prefault.c */

/* Records in the current clause's `text_inputs` which inputs point to strings that it reads. */
void note_text_inputs(struct checker *c);
bool needs_prefault(const struct checker *c, const struct clause *clause);
void add_prefault_clauses(struct checker *c);

/* strings.c */

const struct type *inferred_string(struct checker *c);
/* The most characters that a string of the script can hold. */
uint32_t string_limit(const struct checker *c);
/* The most characters that any string can have. */
uint32_t longest_string(const struct checker *c);
/* The most bytes in a tuple, or in a key or value of a table. */
uint32_t largest_shared_object(const struct checker *c);
/* Truncates a prelude function's result to the dialect's string size. */
const struct node *limit_string(struct checker *c, const struct node *value);
const struct node *make_null_string(struct checker *c, struct loc at);
/* Adds a run-time check that a string is not NULL. Other types are returned unchanged. */
const struct node *require_not_null(struct checker *c, const struct node *value);
const struct node *make_null_test(struct checker *c, const struct node *string);
void add_flow(struct checker *c, const struct type *to, const struct type *first,
	      const struct type *second);
void settle_strings(struct checker *c, uint32_t key_characters);
/* Fixes the sizes of all existing strings, because loaded programs depend on them. */
void freeze_strings(struct checker *c);
