#include "runtime/symbols/kernel/kallsyms.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "runtime/arch/machine.h"
#include "runtime/symbols/sorted.h"

/* Room for this many is reserved at once, to save copying. Pages that stay unused cost nothing. */
enum { USUAL_SYMBOLS_MAX = 1 << 18 };
enum { BLOCK_BYTES = 1 << 16 };

bool kernel_symbol_is_code(const struct kernel_symbol *symbol)
{
	return strchr("tTwW", symbol->type) != NULL;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct kernel_symbol *a = left;
	const struct kernel_symbol *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;

	const int underscores = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");

	return underscores ? underscores : strcmp(a->name, b->name);
}

/*
 * The kernel lists vmlinux's symbols first, by address. So only their aliases, and the symbols that
 * follow, need sorting.
 */
static void sort_symbols(struct kernel_symbol_list *list)
{
	struct kernel_symbol *symbols = list->items;
	struct arena scratch = { 0 };
	size_t sorted = 0;

	while (sorted < list->count &&
	       (!sorted || symbols[sorted - 1].address < symbols[sorted].address)) {
		size_t aliases = 1;

		while (sorted + aliases < list->count &&
		       symbols[sorted + aliases].address == symbols[sorted].address)
			aliases++;
		if (aliases > 1)
			qsort(&symbols[sorted], aliases, sizeof(*symbols), compare_symbols);
		sorted += aliases;
	}
	if (sorted == list->count)
		return;

	struct kernel_symbol_list rest = { &symbols[sorted], list->count - sorted, 0 };

	vec_move(&scratch, &rest);
	vec_sort(&rest, compare_symbols);
	/* Merge the two parts, from their ends. */
	for (size_t to = list->count; rest.count;)
		symbols[--to] =
			sorted && compare_symbols(&symbols[sorted - 1], &vec_last(&rest)) > 0
				? symbols[--sorted]
				: rest.items[--rest.count];
	arena_free(&scratch);
}

/* The state of reading the list. */
struct reading {
	struct arena *arena;
	struct kernel_symbol_list symbols;
	/* Room for names, which are packed more tightly than an arena's blocks. */
	char *room;
	size_t room_size;
};

static const char *keep_name(struct reading *reading, const char *name, size_t length)
{
	if (length >= reading->room_size) {
		reading->room_size = max_u64(length + 1, BLOCK_BYTES);
		reading->room = arena_alloc(reading->arena, reading->room_size);
	}

	const char *kept = memcpy(reading->room, name, length);

	reading->room += length + 1;
	reading->room_size -= length + 1;
	return kept;
}

/* A line reads `ADDRESS TYPE NAME`, and for a module's symbol then has a tab and `[MODULE]`. */
static void add_line(struct reading *reading, const char *line, const char *end)
{
	struct kernel_symbol symbol = { 0 };

	/* The digits are in lower case. strtoull() would take as long as all the rest. */
	for (; line < end && *line != ' '; line++)
		symbol.address =
			symbol.address << 4 | (uint64_t)((*line & 0xf) + 9 * (*line > '9'));
	if (!symbol.address || end - line <= (ptrdiff_t)strlen(" T "))
		return;

	const char *name = line + strlen(" T ");
	const char *tab = memchr(name, '\t', (size_t)(end - name));

	symbol.type = line[1];
	symbol.name = keep_name(reading, name, (size_t)((tab ? tab : end) - name));
	if (tab && end - tab > (ptrdiff_t)strlen("\t[]"))
		symbol.module = keep_name(reading, tab + strlen("\t["),
					  (size_t)(end - tab) - strlen("\t[]"));
	vec_push(reading->arena, &reading->symbols, symbol);
}

static struct kernel_symbol_list read_symbols(struct arena *arena, int fd)
{
	struct reading reading = {
		.arena = arena,
		.symbols = { ARENA_ARRAY(arena, struct kernel_symbol, USUAL_SYMBOLS_MAX), 0,
			     USUAL_SYMBOLS_MAX },
	};
	char buffer[BUFSIZ];
	size_t held = 0; /* the bytes of an unfinished line */

	for (ssize_t size; (size = read(fd, buffer + held, sizeof(buffer) - held)) > 0;) {
		const char *limit = buffer + held + size;
		const char *line = buffer;

		for (const char *end; (end = memchr(line, '\n', (size_t)(limit - line)));
		     line = end + 1)
			add_line(&reading, line, end);
		held = (size_t)(limit - line);
		memmove(buffer, line, held);
	}
	return reading.symbols;
}

/* Returns the address of a symbol in vmlinux, or 0. */
static uint64_t vmlinux_address(const struct kallsyms *kallsyms, const char *name)
{
	vec_each(symbol, &kallsyms->symbols)
		if (!symbol->module && strcmp(symbol->name, name) == 0)
			return symbol->address;
	return 0;
}

/* Recent kernels list some of their variables, such as init_task, as if they were code. */
static void correct_types(struct kallsyms *kallsyms)
{
	const uint64_t end = vmlinux_address(kallsyms, "_etext");
	const uint64_t boot_start = vmlinux_address(kallsyms, "_sinittext");
	const uint64_t boot_end = vmlinux_address(kallsyms, "_einittext");

	vec_each(symbol, &kallsyms->symbols)
		if (end && symbol->address > end && !symbol->module &&
		    kernel_symbol_is_code(symbol) &&
		    (symbol->address < boot_start || symbol->address > boot_end))
			symbol->type = isupper((unsigned char)symbol->type) ? 'D' : 'd';
}

struct kallsyms *kallsyms_read_file(struct arena *arena, const char *path)
{
	struct kallsyms *kallsyms = ARENA_ARRAY(arena, struct kallsyms, 1);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return kallsyms;
	kallsyms->symbols = read_symbols(arena, fd);
	close(fd);
	correct_types(kallsyms);
	sort_symbols(&kallsyms->symbols);
	return kallsyms;
}

struct kallsyms *kallsyms_read(struct arena *arena)
{
	return kallsyms_read_file(arena, "/proc/kallsyms");
}

/*
 * Whether `symbol` is a function that extends to `next`. kallsyms lists no sizes, so that is
 * assumed, except at the end of a section or module, and for BPF programs, which may be unloaded.
 */
static bool reaches(const struct kernel_symbol *symbol, const struct kernel_symbol *next)
{
	enum { LARGEST_FUNCTION = 1 << 18 };

	if (!kernel_symbol_is_code(symbol) || next->address - symbol->address > LARGEST_FUNCTION)
		return false;
	if (symbol->module)
		return next->module && strcmp(symbol->module, next->module) == 0 &&
		       strcmp(symbol->module, "bpf") != 0;
	return !next->module && strcmp(symbol->name, "_etext") != 0 &&
	       strcmp(symbol->name, "_einittext") != 0;
}

struct symbol kallsyms_function_at(const struct kallsyms *kallsyms, uint64_t address)
{
	const size_t rank = sorted_rank(&kallsyms->symbols, address);
	const struct kernel_symbol *found = rank > 0 && rank < kallsyms->symbols.count
						    ? &kallsyms->symbols.items[rank - 1]
						    : NULL;

	if (!found || found->module || !reaches(found, found + 1))
		return (struct symbol){ .offset = address, .linked = address };
	return (struct symbol){ .name = found->name,
				.image = "vmlinux",
				.offset = address - found->address,
				.linked = address };
}

/*
 * Whether this code only serves to run probes. Some of these functions never call a BPF program,
 * but lie among those that do; including them keeps the number of ranges small.
 */
static bool runs_probes(const struct kernel_symbol *symbol)
{
	static const char *const functions[] = {
		"bpf_trace_run",    "__bpf_trace_",
		"__traceiter_",	    "__probestub_",
		"perf_trace_",	    "trace_call_bpf",
		"trace_event_raw_", "trace_raw_output_",
		"bpf_get_stack",    "__bpf_get_stack",
		"bpf_loop",	    "__bpf_prog_run",
		"___bpf_prog_run",  NULL,
	};

	if (symbol->module &&
	    (strcmp(symbol->module, "bpf") == 0 || starts_with(symbol->module, "__builtin__")))
		return true;
	return starts_with_any(symbol->name, functions);
}

struct address_list kallsyms_own_code(const struct kallsyms *kallsyms, struct arena *arena)
{
	const struct kernel_symbol *symbols = kallsyms->symbols.items;
	struct address_list bounds = { 0 };

	for (size_t i = 0; i + 1 < kallsyms->symbols.count; i++) {
		const struct kernel_symbol *symbol = &symbols[i];
		const bool is_own = kernel_symbol_is_code(symbol) && !runs_probes(symbol);

		/* A __pfx_ symbol is only the padding before a function. */
		if (starts_with(symbol->name, "__pfx_"))
			continue;
		if (is_own != (bounds.count % 2 == 1))
			vec_push(arena, &bounds, symbol->address);
		if (is_own && !reaches(symbol, symbol + 1))
			vec_push(arena, &bounds,
				 min_u64(symbol[1].address,
					 round_up(symbol->address + 1, page_bytes())));
	}
	return bounds;
}

static bool lies_between(const struct kallsyms *kallsyms, const struct kernel_symbol *symbol,
			 const char *first, const char *last)
{
	const uint64_t start = vmlinux_address(kallsyms, first);

	return start && start <= symbol->address &&
	       symbol->address < vmlinux_address(kallsyms, last);
}

/*
 * Whether the symbol is a per-CPU variable. Before Linux 6.15, its address is a small offset. Since
 * then it lies in the template from which each CPU's copy is made at boot. Modules' per-CPU
 * variables follow that template, and so appear to be inside vmlinux.
 */
static bool is_per_cpu(const struct kallsyms *kallsyms, const struct kernel_symbol *symbol)
{
	return symbol->type == 'A' || symbol->address <= INT64_MAX ||
	       lies_between(kallsyms, symbol, "__per_cpu_start",
			    symbol->module ? "_end" : "__per_cpu_end");
}

int64_t kallsyms_per_cpu_offset(const struct kallsyms *kallsyms, const char *name)
{
	vec_each(symbol, &kallsyms->symbols)
		if (!symbol->module && strcmp(symbol->name, name) == 0 &&
		    is_per_cpu(kallsyms, symbol))
			return (int64_t)(symbol->address -
					 vmlinux_address(kallsyms, "__per_cpu_start"));
	return -1;
}

static const char *explain_absence(const struct kallsyms *kallsyms, struct arena *arena,
				   const char *name)
{
	if (!kallsyms->symbols.count)
		return "/proc/kallsyms shows no addresses; that needs CAP_SYSLOG, and "
		       "kernel.kptr_restrict below 2";
	/*
	 * Every kernel has the variable init_task, so its presence shows that kallsyms lists
	 * variables.
	 */
	if (vmlinux_address(kallsyms, "init_task"))
		return arena_printf(arena, "the kernel has no variable '%s'", name);
	return arena_printf(arena,
			    "the address of '%s' is unknown: this kernel lists only its functions, "
			    "as it was built without CONFIG_KALLSYMS_ALL",
			    name);
}

const char *kallsyms_address(const struct kallsyms *kallsyms, struct arena *arena, const char *name,
			     uint64_t *address, bool *is_function)
{
	const struct kernel_symbol *found = NULL;
	size_t count = 0;

	vec_each(symbol, &kallsyms->symbols) {
		if (strcmp(symbol->name, name) != 0)
			continue;
		found = symbol;
		/* Prefer a global symbol to static ones, as C would. */
		count = isupper((unsigned char)symbol->type) ? 1 : count + 1;
		if (isupper((unsigned char)symbol->type))
			break;
	}
	if (!found)
		return explain_absence(kallsyms, arena, name);
	if (count > 1)
		return arena_printf(arena, "the kernel has %zu static symbols named '%s'", count,
				    name);
	*is_function = kernel_symbol_is_code(found);
	if (is_per_cpu(kallsyms, found))
		return arena_printf(arena, "'%s' is a per-CPU variable, with no one address", name);
	if (!*is_function && lies_between(kallsyms, found, "__init_begin", "__init_end"))
		return arena_printf(arena, "'%s' existed only while the kernel was booting", name);
	*address = found->address;
	return NULL;
}
