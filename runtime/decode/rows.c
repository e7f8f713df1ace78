#include "runtime/decode/rows.h"

#include <assert.h>
#include <stdio.h>

#include "lang/base/dict.h"
#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "runtime/decode/arch.h"
#include "runtime/decode/shapes.h"

struct lookup {
	struct arena arena;
	struct dict shapes, usual_names, calls;
};

static const struct shape *shape_of_kind(enum syscall_kind kind)
{
	static const struct shape *const shapes[] = {
		[KIND_INT] = &shape_int,	 [KIND_UINT] = &shape_uint,
		[KIND_LONG] = &shape_long,	 [KIND_ULONG] = &shape_ulong,
		[KIND_POINTER] = &shape_address, [KIND_STRING] = &shape_path,
	};

	return shapes[kind];
}

static const struct shape *shape_of_parameter(struct syscall_parameter parameter)
{
	if (!parameter.name)
		return NULL;
	if (parameter.kind == KIND_INT && strstr(parameter.name, "fd"))
		return strstr(parameter.name, "dirfd") ? &directory : &shape_descriptor;
	if (strstr(parameter.name, "flags"))
		return parameter.kind == KIND_ULONG ? &shape_hex : &shape_hex32;
	return shape_of_kind(parameter.kind);
}

static struct call_shape shape_by_types(const struct syscall *call)
{
	struct call_shape shape = { .result = call->signature->result == KIND_POINTER ? &shape_hex
										      : NULL };

	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		shape.arguments[i] = shape_of_parameter(call->signature->parameters[i]);
	return shape;
}

/*
 * Whether the call's user and group ids have 16 bits, as in a 32-bit ABI's call that has a newer
 * form ending in 32.
 */
static bool has_short_ids(const struct lookup *lookup, const char *name, enum syscall_abi abi)
{
	char wider[64];

	snprintf(wider, sizeof(wider), "%s32", name);
	return abi == ABI_32 && dict_get(&lookup->calls, wider);
}

static struct call_row make_row(const struct lookup *lookup, const struct syscall *call,
				const char *name, enum syscall_abi abi)
{
	const char *usual = dict_get(&lookup->usual_names, name);
	const struct call_shape *shape = dict_get(&lookup->shapes, name);
	struct call_row row = {
		.name = name,
		.usual_name = usual ? usual : name,
		.model = abi == ABI_64	      ? MODEL_64
			 : strstr(name, "64") ? MODEL_32_WIDE
					      : MODEL_32,
		.layout = call->layout,
		.restores_registers = call->restores_registers,
		.executes = starts_with(name, "execve"),
		.never_returns = is_word_in(name, "exit exit_group"),
		.resumes = strcmp(name, "restart_syscall") == 0,
		.creates_thread = is_word_in(name, "clone clone3 fork vfork"),
	};

	if (!shape)
		shape = dict_get(&lookup->shapes, row.usual_name);
	row.shape = shape && !has_short_ids(lookup, name, abi) ? *shape : shape_by_types(call);
	/* The oldest forms of mmap and select take one pointer to all their arguments. */
	if (call->layout && call->layout[0].kind == SOURCE_MEMORY) {
		row.layout = NULL;
		row.shape = (struct call_shape){ .result = shape_by_types(call).result,
						 .arguments = { &shape_address } };
	}
	return row;
}

static void index_tables(struct lookup *lookup)
{
	const struct call_shape *const tables[] = { call_shapes, mount_call_shapes,
						    arch_call_shapes };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct call_shape *shape = tables[i]; shape->name; shape++)
			dict_put(&lookup->arena, &lookup->shapes, shape->name, (void *)shape);
	for (size_t i = 0; i < syscall_arch.call_count; i++)
		dict_put(&lookup->arena, &lookup->calls, syscall_arch.calls[i].name,
			 (void *)&syscall_arch.calls[i]);
	for (size_t i = 0; i < syscall_variant_count; i++)
		if (!syscall_variants[i].when.value.kind)
			dict_put(&lookup->arena, &lookup->usual_names, syscall_variants[i].call,
				 (void *)syscall_variants[i].name);
}

/* An unknown sub-call keeps the row of socketcall. */
static void add_subcalls(const struct lookup *lookup, struct call_row *rows)
{
	const struct syscall *outer = dict_get(&lookup->calls, "socketcall");

	if (!outer)
		return;

	struct call_row *own = &rows[ROWS_PER_ABI + outer->number[ABI_32]];

	own->has_subcalls = true;
	for (size_t i = 0; i < SUBCALL_ROWS; i++)
		rows[FIRST_SUBCALL_ROW + i] = *own;
	for (size_t i = 0; i < syscall_variant_count; i++) {
		const struct syscall_alias *alias = &syscall_variants[i];
		const char *name = alias->name;

		if (strcmp(alias->call, outer->name) != 0)
			continue;
		/* Without an address argument, these sub-calls are really send and recv. */
		if (is_word_in(name, "sendto recvfrom") && !alias->arguments[4].kind)
			name = strcmp(name, "sendto") == 0 ? "send" : "recv";

		struct call_row *row = &rows[FIRST_SUBCALL_ROW + alias->when.expected];

		*row = make_row(lookup, dict_get(&lookup->calls, alias->name), name, ABI_32);
		row->usual_name = alias->name;
	}
}

static uint32_t row_of_number(uint32_t number)
{
	if (number < FIRST_PRIVATE_ROW)
		return number;
	assert(number - syscall_arch.first_private_number < PRIVATE_ROWS);
	return FIRST_PRIVATE_ROW + number - syscall_arch.first_private_number;
}

static void fill_rows(struct call_row *rows)
{
	struct lookup lookup = { 0 };

	index_tables(&lookup);
	for (size_t i = 0; i < FIRST_SUBCALL_ROW; i++) {
		rows[i].model = i < ROWS_PER_ABI ? MODEL_64 : MODEL_32;
		for (size_t j = 0; j < SYSCALL_ARGUMENTS; j++)
			rows[i].shape.arguments[j] = &shape_hex;
	}
	for (size_t abi = 0; abi < ABI_COUNT; abi++) {
		struct call_row *own = rows + abi * ROWS_PER_ABI;

		for (size_t i = 0; i < syscall_arch.call_count; i++) {
			const struct syscall *call = &syscall_arch.calls[i];

			if (call->number[abi] != SYSCALL_NO_NUMBER)
				own[row_of_number((uint32_t)call->number[abi])] =
					make_row(&lookup, call, call->name, abi);
		}
		own[ROW_SIGRETURN] = make_row(&lookup, dict_get(&lookup.calls, "rt_sigreturn"),
					      "rt_sigreturn", abi);
		/* Its signal frame is gone by the exit. */
		own[ROW_SIGRETURN].shape = (struct call_shape){ 0 };
	}
	add_subcalls(&lookup, rows);
	for (size_t i = 0; value_shapes[i].name; i++) {
		assert(FIRST_VALUE_ROW + i < SYSCALL_ROWS);
		rows[FIRST_VALUE_ROW + i].shape = value_shapes[i];
		rows[FIRST_VALUE_ROW + i].is_value = true;
	}
	arena_free(&lookup.arena);
}

const struct call_row *call_rows(void)
{
	static struct call_row rows[SYSCALL_ROWS];
	static bool is_filled;

	if (!is_filled)
		fill_rows(rows);
	is_filled = true;
	return rows;
}

const char *value_decoder(struct arena *arena, const char *name, bool has_length, uint16_t *row)
{
	struct suggestion suggestion = { .wanted = name };

	for (size_t i = 0; value_shapes[i].name; i++) {
		suggest_offer(&suggestion, value_shapes[i].name);
		if (strcmp(value_shapes[i].name, name) != 0)
			continue;
		*row = (uint16_t)(FIRST_VALUE_ROW + i);
		if (has_length == (value_shapes[i].arguments[1] != NULL))
			return NULL;
		return arena_printf(arena, "decoding '%s' takes %s length", name,
				    has_length ? "no" : "a");
	}
	return arena_printf(arena, "there is no decoder '%s'%s", name,
			    suggest_phrase(arena, &suggestion));
}
