/* The symbolizer and its parts, on this very program, on a child that has gone and on fixtures. */
#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "lang/base/str.h"
#include "runtime/arch/linking.h"
#include "runtime/symbols/elf/demangle.h"
#include "runtime/symbols/kernel/bpf_code.h"
#include "runtime/symbols/kernel/modules.h"
#include "runtime/symbols/process/regions.h"
#include "runtime/symbols/symbolizer.h"

static struct address_space ourselves(void)
{
	return (struct address_space){ .pid = getpid() };
}

/* The build puts it beside this program. */
static struct elf_file *open_fixture(struct elf_files *files, const char *name)
{
	const char *self = elf_files_open_path(files, "/proc/self/exe")->path;
	struct elf_file *file =
		elf_files_open_path(files, arena_printf(files->arena, "%.*s../workloads/%s",
							(int)(basename(self) - self), self, name));

	assert_non_null(file);
	return file;
}

static void names_outlive_the_process(void **state)
{
	struct symbolizer *symbolizer = symbolizer_new();
	const uintptr_t address = (uintptr_t)names_outlive_the_process + 1;
	const pid_t child = fork();

	(void)state;
	if (child == 0)
		_exit(pause());
	assert_true(child > 0);
	symbolizer_user(symbolizer, (struct address_space){ .pid = child }, 0);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	struct symbol symbol =
		symbolizer_user(symbolizer, (struct address_space){ .pid = child }, address);

	assert_string_equal(symbol.name, "names_outlive_the_process");
	assert_string_equal(symbol.image, "symbols");
	assert_int_equal(symbol.offset, 1);
	symbol = symbolizer_user(symbolizer, (struct address_space){ .pid = getpid() },
				 (uintptr_t)getppid);
	assert_string_equal(symbol.name, "getppid");
	assert_string_equal(symbol.image, "libc.so.6");
	symbolizer_free(symbolizer);
}

static void strangers_have_no_name(void **state)
{
	struct symbolizer *symbolizer = symbolizer_new();
	uint64_t address;
	bool is_function;

	assert_null(symbolizer_user(symbolizer, (struct address_space){ .pid = getpid() },
				    (uintptr_t)state)
			    .name);
	assert_null(symbolizer_kernel(symbolizer, 1).name);
	assert_null(symbolizer_kernel(symbolizer, UINT64_MAX).name);
	assert_non_null(
		kernel_symbol_address(symbolizer, "no_such_variable", &address, &is_function));
	symbolizer_free(symbolizer);
}

__attribute__((noinline)) static uintptr_t call_site(void)
{
	return (uintptr_t)__builtin_return_address(0) - 1;
}

static void an_address_has_its_line_and_its_place_as_linked(void **state)
{
	struct symbolizer *symbolizer = symbolizer_new();
	const uintptr_t address = call_site();
	const uint32_t expected = __LINE__ - 1;
	const struct source_line line = symbolizer_line(symbolizer, ourselves(), address);
	Dl_info program;

	assert_string_equal(line.file, "symbols.c");
	assert_int_equal(line.line, expected);
	assert_true(dladdr((void *)call_site, &program));
	assert_int_equal(symbolizer_user(symbolizer, ourselves(), address).linked,
			 address - (uintptr_t)program.dli_fbase);
	assert_null(symbolizer_line(symbolizer, ourselves(), (uintptr_t)state).file);
	symbolizer_free(symbolizer);
}

static void a_module_is_relocated_for_its_lines(void **state)
{
	struct arena arena = { 0 };
	struct elf_files files = { .arena = &arena };
	const struct elf_file *file = open_fixture(&files, "plugin.ko");
	const void *bytes;
	const size_t size = (size_t)dwelf_elf_gnu_build_id(file->elf, &bytes);
	struct kernel_lines *lines =
		kernel_lines_open(&arena, file->path, (struct build_id){ bytes, size });

	(void)state;
	assert_string_equal(kernel_lines_find(lines, "plugin", 0).file, "plugin.c");
	assert_int_equal(kernel_lines_find(lines, "plugin", 0).line, 9);
	assert_null(kernel_lines_find(lines, "plugin", 1 << 20).file);
	assert_null(kernel_lines_find(lines, "stranger", 0).file);
	assert_null(kernel_lines_open(&arena, file->path, (struct build_id){ bytes, size - 1 }));
	kernel_lines_close(lines);
	elf_files_close(&files);
	arena_free(&arena);
}

static void names_are_demangled(void **state)
{
	static const char *const pairs[][2] = {
		{ "main", "main" },
		{ "_ZNK4Cart3addEi", "Cart::add(int) const" },
		{ "_Z4nameB5cxx11v", "name()" },
		{ "_Z4spinv.cold", "spin() [clone .cold]" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_ZN4shop13Cart$LT$T$GT$3add17h0123456789abcdefE.llvm.42", "shop::Cart<T>::add" },
		{ "_RNvNtCs1234_4shop4cart3add", "shop::cart::add" },
		{ "_Zx!", "_Zx!" },
		{ "_RNv", "_RNv" },
	};
	struct arena arena = { 0 };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		assert_string_equal(demangle(&arena, pairs[i][0]), pairs[i][1]);
	arena_free(&arena);
}

static uint32_t next_random(uint32_t *seed)
{
	*seed = *seed * 1664525 + 1013904223;
	return *seed >> 8;
}

/* Maps the bytes as code, and asks about them before and after the file is cut short. */
static void ask_about_file(const char *bytes, size_t size)
{
	enum { STEP = 16 };
	struct symbolizer *symbolizer = symbolizer_new();
	const int fd = memfd_create("odd", 0);

	assert_int_equal(write(fd, bytes, size), size);

	char *code = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	assert_ptr_not_equal(code, MAP_FAILED);
	for (size_t at = 0; at < size; at += STEP) {
		if (at == size / 2 / STEP * STEP)
			assert_int_equal(ftruncate(fd, 0), 0);
		symbolizer_line(symbolizer, ourselves(), (uintptr_t)code + at);
		assert_non_null(
			symbolizer_user(symbolizer, ourselves(), (uintptr_t)code + at).image);
	}
	munmap(code, size);
	close(fd);
	symbolizer_free(symbolizer);
}

static void damaged_files_do_no_harm(void **state)
{
	enum { ROUNDS = 300, BLOWS = 40 };
	struct arena arena = { 0 };
	struct elf_files files = { .arena = &arena };
	size_t size;
	const char *sound = elf_rawfile(open_fixture(&files, "libuser.so")->elf, &size);
	uint32_t seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		char *bytes = arena_copy(&arena, sound, size);

		for (int blow = 0; blow < BLOWS; blow++) {
			const size_t at = next_random(&seed) % size;

			bytes[at] = (char)next_random(&seed);
		}
		ask_about_file(bytes, round % 4 ? size : 1 + next_random(&seed) % size);
	}
	elf_files_close(&files);
	arena_free(&arena);
}

static void a_string_with_no_end_rules_out_the_dwarf(void **state)
{
	struct arena arena = { 0 };
	struct elf_files files = { .arena = &arena };
	struct elf_file *sound = open_fixture(&files, "libuser.so");
	size_t size;
	const char *contents = elf_rawfile(sound->elf, &size);
	char *bytes = arena_copy(&arena, contents, size);
	GElf_Shdr header;

	(void)state;
	assert_non_null(elf_file_dwarf(sound));
	assert_non_null(gelf_getshdr(elf_section_named(sound->elf, ".debug_line_str"), &header));
	bytes[header.sh_offset + header.sh_size - 1] = 'x';

	struct elf_file *damaged = elf_file_new(&arena, elf_memory(bytes, size), "", "damaged");

	assert_null(elf_file_dwarf(damaged));
	elf_file_close(damaged);
	elf_files_close(&files);
	arena_free(&arena);
}

static void regions_agree_with_a_plain_array(void **state)
{
	enum { ROUNDS = 2000, REGIONS = 8, ADDRESSES = 48, EMPTY = 0, CONTESTED = 9 };
	uint32_t seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t origins[ADDRESSES] = { EMPTY };
		struct region_map *map = NULL;

		for (int i = 0; i < REGIONS; i++) {
			struct region region = { .start = next_random(&seed) % (ADDRESSES - 16) };

			region.end = region.start + 1 + next_random(&seed) % 16;
			region.origin = 1 + next_random(&seed) % 2;
			map = region_map_add(map, region);
			for (uint64_t at = region.start; at < region.end; at++)
				origins[at] = origins[at] == EMPTY || origins[at] == region.origin
						      ? region.origin
						      : CONTESTED;
		}
		for (uint64_t at = 0; at < ADDRESSES; at++) {
			const struct region *region = region_map_find(map, at);

			assert_int_equal(!region		? EMPTY
					 : region->is_contested ? CONTESTED
								: region->origin,
					 origins[at]);
		}
		region_map_release(map);
	}
}

static void kernel_code_that_was_replaced_has_no_name(void **state)
{
	struct extents code = { 0 };

	(void)state;
	bpf_code_add(&code, 100, 200, "first");
	bpf_code_add(&code, 100, 200, "first");
	bpf_code_add(&code, 200, 300, "second");
	bpf_code_add(&code, 250, 350, "third");
	assert_string_equal(extents_find(&code, 199, 200)->name, "first");
	assert_string_equal(extents_find(&code, 260, 261)->name, "");
	assert_null(extents_find(&code, 350, 351));
	extents_clear(&code);
}

static void kernel_symbols_are_sorted_with_the_plainest_alias_last(void **state)
{
	enum { FILLERS = 1000 }; /* so that lines straddle the reads */
	static const struct kernel_symbol expected[] = {
		{ 0xffff800000000a00, "low", "first", 't' },
		{ 0xffff8000000b0000, "__alias", NULL, 't' },
		{ 0xffff8000000b0000, "alias", NULL, 'T' },
		{ 0xffff8000000b0010, "between", "bpf", 't' },
		{ 0xffff8000000c0000, "next", NULL, 'W' },
	};
	const int fd = memfd_create("kallsyms", 0);
	struct arena arena = { 0 };

	(void)state;
	dprintf(fd, "0000000000000000 A hidden\n"
		    "ffff8000000b0000 T alias\n"
		    "ffff8000000b0000 t __alias\n"
		    "ffff8000000c0000 W next\n");
	for (int i = 0; i < FILLERS; i++)
		dprintf(fd, "ffff8000000d%04x t filler_%d\n", i, i);
	dprintf(fd, "ffff8000000b0010 t between\t[bpf]\n"
		    "ffff800000000a00 t low\t[first]\n");

	const struct kernel_symbol_list found =
		kallsyms_read_file(&arena, arena_printf(&arena, "/proc/self/fd/%d", fd))->symbols;

	assert_int_equal(found.count, COUNT_OF(expected) + FILLERS);
	for (size_t i = 0; i < COUNT_OF(expected); i++) {
		assert_int_equal(found.items[i].address, expected[i].address);
		assert_string_equal(found.items[i].name, expected[i].name);
		assert_true(same_text(found.items[i].module, expected[i].module));
		assert_int_equal(found.items[i].type, expected[i].type);
	}
	for (size_t i = 0; i < FILLERS; i++)
		assert_string_equal(found.items[COUNT_OF(expected) + i].name,
				    arena_printf(&arena, "filler_%zu", i));
	close(fd);
	arena_free(&arena);
}

static void a_module_ends_where_it_says_or_where_another_starts(void **state)
{
	struct kernel_symbol symbols[] = { { 0x1000, "a_last", "a", 't' },
					   { 0x2000, "b_last", "b", 't' } };
	struct module modules[] = { { "a", 0x1000, 0x3000, .is_loaded = true },
				    { "b", 0x2000, 0x100, .is_loaded = true } };
	struct module_list known = { 0 };
	struct arena arena = { 0 };

	(void)state;
	modules_adopt(&known, &arena, &(struct module_list){ modules, 2, 2 },
		      &(struct kallsyms){ { symbols, 2, 2 } });
	assert_string_equal(module_symbol(modules_find(&known, 0x1fff), 0x1fff).name, "a_last");
	assert_int_equal(module_symbol(modules_find(&known, 0x20ff), 0x20ff).linked, 0xff);
	assert_null(modules_find(&known, 0x2100));
	arena_free(&arena);
}

#ifdef __aarch64__
static void a_plt_stub_names_its_slot_whichever_linker_made_it(void **state)
{
	/* adrp x16, the next page; ldr x17, [x16, #24]; add x16, x16, #24; br x17 */
	static const uint32_t plain[] = { 0xb0000010, 0xf9400e11, 0x91006210, 0xd61f0220 };
	/* The same, after bti c and with autia1716. */
	static const uint32_t guarded[] = { 0xd503245f, 0xb0000010, 0xf9400e11,
					    0x91006210, 0xd503219f, 0xd61f0220 };

	(void)state;
	assert_int_equal(plt_stub_at((const uint8_t *)plain, 16, 0x100, 0).slot, 0x1018);
	assert_int_equal(plt_stub_at((const uint8_t *)guarded, 24, 0x100, 0).slot, 0x1018);
	assert_int_equal(plt_stub_at((const uint8_t *)guarded, 24, 0x100, 0).size, 24);
	assert_int_equal(plt_stub_at((const uint8_t *)guarded, 8, 0x100, 0).slot, 0);
}
#else
static void a_plt_stub_names_its_slot_whichever_linker_made_it(void **state)
{
	static const uint8_t gnu[16] = "\xff\x25\x00\x10\x00\x00";
	static const uint8_t guarded[16] = "\xf3\x0f\x1e\xfa\xf2\xff\x25\x00\x10\x00\x00";
	static const uint8_t mold[16] =
		"\xf3\x0f\x1e\xfa\x41\xbb\x02\x00\x00\x00\xff\x25\x00\x10\x00";

	(void)state;
	assert_int_equal(plt_stub_at(gnu, 16, 0x100, 16).slot, 0x1106);
	assert_int_equal(plt_stub_at(guarded, 16, 0x100, 16).slot, 0x110b);
	assert_int_equal(plt_stub_at(mold, 16, 0x100, 16).slot, 0x1110);
	assert_int_equal(plt_stub_at(mold, 8, 0x100, 8).slot, 0);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_outlive_the_process),
		cmocka_unit_test(strangers_have_no_name),
		cmocka_unit_test(an_address_has_its_line_and_its_place_as_linked),
		cmocka_unit_test(a_module_is_relocated_for_its_lines),
		cmocka_unit_test(names_are_demangled),
		cmocka_unit_test(a_plt_stub_names_its_slot_whichever_linker_made_it),
		cmocka_unit_test(damaged_files_do_no_harm),
		cmocka_unit_test(a_string_with_no_end_rules_out_the_dwarf),
		cmocka_unit_test(regions_agree_with_a_plain_array),
		cmocka_unit_test(kernel_code_that_was_replaced_has_no_name),
		cmocka_unit_test(kernel_symbols_are_sorted_with_the_plainest_alias_last),
		cmocka_unit_test(a_module_ends_where_it_says_or_where_another_starts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
