# Test programs are found by their names, so adding one needs no change here.

EXTRA_DIST += tests

# Workloads are what the tests trace. They never take the sanitizers, whose own system calls
# and threads would change the counts. NAME32 is NAME.c built for i386 or 32-bit ARM.
WORKLOADS_32 = descriptors every_number life_events named_calls named_code odd_returns static_probes \
	user_calls
WORKLOADS_32 += layouts refused_calls
WORKLOADS_32 += float_calls
WORKLOADS_32 += many_calls marked_calls
WORKLOADS_32 += pthread_locks stuck ways_out
WORKLOADS_32 += allocations file_calls library_calls process_calls
WORKLOADS = $(patsubst $(srcdir)/%.c,%,$(wildcard $(srcdir)/tests/workloads/*.c)) \
	$(WORKLOADS_32:%=tests/workloads/%32) tests/workloads/generate \
	tests/workloads/generate_bpftrace
WORKLOAD_INCLUDES = $(wildcard $(srcdir)/tests/workloads/*.h)
WORKLOAD_FLAGS = -I$(srcdir) -D_GNU_SOURCE -std=gnu11 $(WARNING_CFLAGS) -O2 -g -pthread
BUILD_WORKLOAD = $(MKDIR_P) $(@D) && $(CC) $(WORKLOAD_FLAGS) -o $@ $<
BUILD_WORKLOAD_32 = $(MKDIR_P) $(@D) && $(CC_32) $(WORKLOAD_FLAGS) -o $@ $<
GO_ARCH_x86_64 = amd64
GO_ARCH_arm64 = arm64
GO_BUILD = GOARCH=$(GO_ARCH_$(ARCH)) CC='$(CC)' go build

tests/workloads/%: tests/workloads/%.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD)

tests/workloads/%32: tests/workloads/%.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD_32)

# The generators of random scripts live among the workloads, so that the guests get them too.
GENERATOR_PARTS = $(wildcard $(srcdir)/tests/generator/shared/*.[ch]) Makefile
BUILD_GENERATOR = $(BUILD_WORKLOAD) -fwrapv $(filter-out $<,$(filter %.c,$^))

tests/workloads/generate: $(wildcard $(srcdir)/tests/generator/*.[ch]) $(GENERATOR_PARTS)
	$(AM_V_CCLD)$(BUILD_GENERATOR)

tests/workloads/generate_bpftrace: $(wildcard $(srcdir)/tests/generator/bpftrace/*.[ch]) \
		$(GENERATOR_PARTS)
	$(AM_V_CCLD)$(BUILD_GENERATOR)

# For user probes: a program that is not position-independent, a library, and C++.
WORKLOADS += tests/workloads/user_calls_fixed tests/workloads/libuser.so tests/workloads/user_cart
WORKLOAD_PARTS = $(srcdir)/tests/workloads/user

tests/workloads/user_calls_fixed: tests/workloads/user_calls.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -no-pie -g0

# A seeded test damages this one, so its bytes do not depend on where it is built.
tests/workloads/libuser.so: $(WORKLOAD_PARTS)/library.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC \
		-ffile-prefix-map=$(srcdir)=. -ffile-prefix-map=$(abs_builddir)=.

tests/workloads/user_library: tests/workloads/user_library.c tests/workloads/libuser.so
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -L$(@D) -luser -Wl,-rpath,'$$ORIGIN'

tests/workloads/user_cart: $(WORKLOAD_PARTS)/cart.cc Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CXX) -g -o $@ $<

# For exits, and for code that comes late.
WORKLOADS += $(addprefix tests/workloads/,unwinding goroutines liblate.so late_code_static \
	ways_out_stripped static_probes_lld absent_goroutine)

tests/workloads/unwinding: $(WORKLOAD_PARTS)/unwinding.cc Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CXX) -O2 -pthread -rdynamic -s -o $@ $<

tests/workloads/goroutines tests/workloads/absent_goroutine: tests/workloads/%: $(WORKLOAD_PARTS)/%.go
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && cache=$$(mktemp -d) && \
	GOCACHE=$$cache CGO_ENABLED=0 $(GO_BUILD) -o $@ $< && rm -r $$cache

tests/workloads/liblate.so: $(WORKLOAD_PARTS)/late.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC

# The same, with other instructions in those places.
WORKLOADS += tests/workloads/liblate_plain.so

tests/workloads/liblate_plain.so: $(WORKLOAD_PARTS)/late.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC -O0

WORKLOADS += $(addprefix tests/workloads/,indirect32 indirect_static)

tests/workloads/indirect_static: tests/workloads/indirect.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -static

# Static, so that the dynamic linker opens nothing.
tests/workloads/one_open: tests/workloads/one_open.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -static

tests/workloads/late_code_static: tests/workloads/late_code.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -static -DSTATIC

tests/workloads/ways_out_stripped: tests/workloads/ways_out.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -no-pie -fno-pie -rdynamic -s

tests/workloads/static_probes_lld: tests/workloads/static_probes.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -fuse-ld=lld

# For stacks: one program as many compilers make it, and another unwinder to compare with.
CHAIN_BUILDS = gcc_O0 gcc_O2 gcc_Os gcc_O3_pointers gcc_O2_m32 gcc_O2_static clang_O0 clang_O2 \
	clang_Os_lld $(CHAIN_BUILDS_$(ARCH))
CHAIN_BUILDS_arm64 = gcc_O2_signed gcc_Os_omitted clang_O2_signed_omitted
WORKLOADS += $(CHAIN_BUILDS:%=tests/workloads/chains_%) tests/workloads/unwind_oracle
CHAIN_COMPILER = $(if $(filter %_m32,$*),$(CC_32),$(if $(filter clang_%,$*),$(CLANG),$(CC)))
CHAIN_WORDS = $(filter-out gcc clang -m32,$(subst _, -,$*))
CHAIN_FLAGS = $(subst -pointers,-fno-omit-frame-pointer,$(subst -lld,-fuse-ld=lld, \
	$(subst -omitted,-fomit-frame-pointer,$(subst -signed,$(SIGNED_arm64),$(CHAIN_WORDS)))))
SIGNED_arm64 = -mbranch-protection=standard

tests/workloads/chains_%: $(WORKLOAD_PARTS)/chains.c Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CHAIN_COMPILER) $(CHAIN_FLAGS) -s -o $@ $<

tests/workloads/unwind_oracle: $(WORKLOAD_PARTS)/unwind_oracle.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -ldw

WORKLOADS += $(addprefix tests/workloads/,librelay_small.so librelay_large.so librelay_other.so \
	stack_shapes_bare)

tests/workloads/librelay_small.so: $(WORKLOAD_PARTS)/relay.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC

tests/workloads/librelay_large.so: $(WORKLOAD_PARTS)/relay.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC -DSTEP=large_step -DBYTES=64

tests/workloads/librelay_other.so: $(WORKLOAD_PARTS)/relay.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC -DSTEP=other_step -DBYTES=16

tests/workloads/stack_shapes_bare: tests/workloads/stack_shapes.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables $(SIGNED_$(ARCH))

WORKLOADS += $(addprefix tests/workloads/jumps_,gcc m32 llvm)
JUMP_FLAGS_llvm = -Wl,--no-as-needed -l:libunwind.so.1

tests/workloads/jumps_%: $(WORKLOAD_PARTS)/jumps.cc Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(if $(filter m32,$*),$(CXX_32),$(CXX)) \
	-O2 -fno-reorder-blocks-and-partition -o $@ $< $(JUMP_FLAGS_$*)

# For the memory tools.
WORKLOADS += tests/workloads/operators tests/workloads/operators32 tests/workloads/own_new
CXX_WORKLOAD_FLAGS = -I$(srcdir) -std=c++17 -O2

tests/workloads/operators tests/workloads/own_new: tests/workloads/%: $(WORKLOAD_PARTS)/%.cc Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CXX) $(CXX_WORKLOAD_FLAGS) -o $@ $<

tests/workloads/operators32: $(WORKLOAD_PARTS)/operators.cc Makefile
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CXX_32) $(CXX_WORKLOAD_FLAGS) -o $@ $<

# For symbols: two programs, and two libraries, that differ only in a name.
WORKLOADS += tests/workloads/other_code tests/workloads/libfirst.so \
	tests/workloads/libsecond.so

tests/workloads/other_code: tests/workloads/named_code.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -DOWN_FUNCTION=other_program

tests/workloads/libfirst.so tests/workloads/libsecond.so: tests/workloads/lib%.so: \
		$(WORKLOAD_PARTS)/plugin.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC -DPLUGIN=$*_plugin

# lld leaves the pointers in Go's table to the loader, and gives that table no section of its own.
WORKLOADS += tests/workloads/go_with_c tests/workloads/describe_addresses

tests/workloads/go_with_c: $(WORKLOAD_PARTS)/go_with_c.go
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && cache=$$(mktemp -d) && GOCACHE=$$cache CGO_ENABLED=1 \
	$(GO_BUILD) -buildmode=pie -ldflags=-extldflags=-fuse-ld=lld -o $@ $< && rm -r $$cache

tests/workloads/describe_addresses: $(WORKLOAD_PARTS)/describe_addresses.c $(noinst_LIBRARIES)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(COMPILE) $(LDFLAGS) -o $@ $< $(LDADD) $(LIBS)

WORKLOADS += tests/workloads/remapped_huge

tests/workloads/remapped_huge: tests/workloads/remapped_text.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -no-pie -Wl,--section-start=moved=0x200000

WORKLOADS += $(addprefix tests/workloads/copied_text,32 _static _huge)

tests/workloads/copied_text_static: tests/workloads/copied_text.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -static

tests/workloads/copied_text_huge: tests/workloads/copied_text.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -no-pie -Wl,--section-start=moved=0x200000

# For scripts to call.
WORKLOADS += tests/workloads/libcallable.so

tests/workloads/libcallable.so: $(WORKLOAD_PARTS)/callable.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC

# For global variables and watchpoints.
GLOBALS_BUILDS = $(addprefix tests/workloads/globals_,pie fixed bare m32)
WORKLOADS += $(GLOBALS_BUILDS) tests/workloads/libglobals.so tests/workloads/writers_static
GLOBALS_FLAGS_pie = -L$(@D) -lglobals -Wl,-rpath,'$$ORIGIN'
GLOBALS_FLAGS_fixed = $(GLOBALS_FLAGS_pie) -no-pie -fno-pie
GLOBALS_FLAGS_bare = $(GLOBALS_FLAGS_pie) -g0
GLOBALS_FLAGS_m32 = $(WORKLOAD_PARTS)/globals_library.c

tests/workloads/libglobals.so: $(WORKLOAD_PARTS)/globals_library.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -shared -fPIC

$(GLOBALS_BUILDS): tests/workloads/globals_%: $(WORKLOAD_PARTS)/globals.c \
		tests/workloads/libglobals.so $(WORKLOAD_INCLUDES)
	$(AM_V_CCLD)$(if $(filter m32,$*),$(BUILD_WORKLOAD_32),$(BUILD_WORKLOAD)) $(GLOBALS_FLAGS_$*)

WORKLOADS += tests/workloads/float_calls_bare

tests/workloads/float_calls_bare: tests/workloads/float_calls.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -g0

tests/workloads/writers_static: tests/workloads/writers.c $(WORKLOAD_INCLUDES) Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -static

# Relocatable, as a kernel module is.
WORKLOADS += tests/workloads/plugin.ko

tests/workloads/plugin.ko: $(WORKLOAD_PARTS)/plugin.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD) -O0 -r -nostdlib -Wl,--build-id

tests/unit/symbols: tests/workloads/libuser.so tests/workloads/plugin.ko

examples/demo/leaky: examples/demo/leaky.c Makefile
	$(AM_V_CCLD)$(BUILD_WORKLOAD)

UNIT_TESTS = $(patsubst $(srcdir)/%.c,%,$(wildcard $(srcdir)/tests/unit/*.c))

# A test of symbols looks up its own lines, so it needs -g whatever CFLAGS says.
tests/unit/%: tests/unit/%.c $(wildcard $(srcdir)/tests/unit/*.h) $(noinst_LIBRARIES)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(COMPILE) -g $(CMOCKA_CFLAGS) $(LDFLAGS) -o $@ $< $(LDADD) $(LIBS) $(CMOCKA_LIBS)

# The fuzz targets. scripts/fuzz puts libFuzzer in the place of the driver that only replays,
# and names a mutator for scripts.
FUZZ_TARGETS = $(addprefix tests/fuzz/,bpftrace d elf format operands vue)
FUZZ_DRIVER = $(srcdir)/tests/fuzz/replay.c

tests/fuzz/bpftrace tests/fuzz/d tests/fuzz/vue: tests/fuzz/front_end.c tests/fuzz/machine.c $(FUZZ_MUTATOR)

$(FUZZ_TARGETS): tests/fuzz/%: tests/fuzz/%.c $(wildcard $(srcdir)/tests/fuzz/*.h) $(noinst_LIBRARIES)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(COMPILE) $(LDFLAGS) -o $@ $(filter %.c,$^) $(FUZZ_DRIVER) $(LDADD) $(LIBS)

include tests/arm64.mk

EXTRA_DIST += examples/demo/leaky.c examples/demo/shop.py
CLEANFILES += $(WORKLOADS) $(UNIT_TESTS) $(FUZZ_TARGETS) examples/demo/leaky compile_flags.txt

.PHONY: workloads unit-tests fuzz-targets
workloads: $(filter-out $(WITHOUT_$(ARCH):%=tests/workloads/%),$(WORKLOADS)) examples/demo/leaky
unit-tests: $(UNIT_TESTS)
fuzz-targets: $(FUZZ_TARGETS)

# With this, clang-tidy and clangd read the sources as the compiler does. Generated headers count
# as the system's, so that nobody is warned about them.
compile_flags.txt: Makefile $(BUILT_SOURCES)
	$(AM_V_GEN)printf '%s\n' $(DEFS) $(filter-out -I$(builddir),$(AM_CPPFLAGS)) \
		-isystem$(abs_builddir) $(CMOCKA_CFLAGS) -std=gnu11 -fsigned-char >$@

# `make check` runs what needs no privilege; scripts/test runs everything.
if HAVE_CMOCKA
check-local: $(UNIT_TESTS)
	@for test in $(UNIT_TESTS); do ./$$test || exit; done
else
check-local:
	@echo 'The unit tests need cmocka, which configure did not find.' >&2; exit 1
endif

installcheck-local:
	$(DESTDIR)$(bindir)/vtrace --version | grep -F '$(PACKAGE_VERSION)'
