# One makefile for the whole tree. Sources are found by their names, so adding one needs no change here.

# $(call FIND,FOLDERS,PATTERN)
FIND = $(sort $(shell cd $(srcdir) && find $1 -type f -name '$2'))

# $(call FOR_THIS_ARCH,FILES): leaves out what is in the folder of another processor.
ARCHES = arm64 x86_64
FOR_THIS_ARCH = $(foreach file,$1,$(if $(filter $(filter-out $(ARCH),$(ARCHES)),$(subst /, ,$(file))),,$(file)))

AM_CPPFLAGS = -I$(srcdir) -I$(builddir) -D_GNU_SOURCE $(DEPS_CFLAGS)
# With this, a header of runtime/arch includes the processor's own part of it, as <arch_NAME.h>.
AM_CPPFLAGS += -I$(srcdir)/runtime/arch/$(ARCH)
# Plain char is signed on every processor, as it is in scripts.
AM_CFLAGS = -std=gnu11 -fsigned-char $(WARNING_CFLAGS) $(SANITIZER_CFLAGS)
ARFLAGS = cr

# In link order: each library may use only those after it.
noinst_LIBRARIES = libruntime.a libcompiler.a liblang.a
LDADD = $(noinst_LIBRARIES) $(DEPS_LIBS) -lm

bin_PROGRAMS = vtrace
vtrace_SOURCES = runtime/main.c
vtrace_DEPENDENCIES = $(noinst_LIBRARIES)

# As in the source, so that the links between the pages work.
dist_doc_DATA = CHANGELOG.md LICENSE README.md
manual_pages := $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.* $(srcdir)/docs/*/*))
nobase_dist_doc_DATA = $(manual_pages)

generated =
BUILT_SOURCES =
CLEANFILES = $(generated) $(objects) $(objects:.o=.dep)
EXTRA_DIST = $(sources) .ci .clang-format .clang-tidy .shellcheckrc bench rpm/vtrace.spec scripts \
	$(addprefix debian/,changelog control copyright rules source/format)

# Under these names vtrace takes another tool's flags. They are installed off the PATH, where
# that tool may be.
links = bpftrace dtrace probevue
linkdir = $(pkglibexecdir)
CLEANFILES += $(links)

all-local: $(links) script-library

$(links): | vtrace
	$(AM_V_GEN)$(LN_S) -f vtrace $@

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(linkdir)'
	for link in $(links); do \
		$(LN_S) -fr '$(DESTDIR)$(bindir)/vtrace' '$(DESTDIR)$(linkdir)'/$$link || exit; \
	done

uninstall-hook:
	rm -f $(links:%='$(DESTDIR)$(linkdir)/%')

include lang/local.mk
include runtime/local.mk

sources := $(filter-out $(generated) $(vtrace_SOURCES),$(call FIND,lang compiler runtime,*.[ch]))
objects = $(patsubst %.c,%.o,$(filter %.c,$(call FOR_THIS_ARCH,$(sources)) $(generated)))

liblang_a_SOURCES =
libcompiler_a_SOURCES =
libruntime_a_SOURCES =
liblang_a_LIBADD = $(filter lang/%,$(objects))
libcompiler_a_LIBADD = $(filter compiler/%,$(objects))
libruntime_a_LIBADD = $(filter runtime/%,$(objects))
liblang_a_DEPENDENCIES = $(liblang_a_LIBADD)
libcompiler_a_DEPENDENCIES = $(libcompiler_a_LIBADD)
libruntime_a_DEPENDENCIES = $(libruntime_a_LIBADD)

# Where the build asks for -O2, code that does no work for each event is made small instead.
small_folders = lang/check lang/dialects lang/preprocessor lang/source runtime/cli runtime/doctor \
	runtime/load runtime/process runtime/providers
small_files = runtime/kernel/btf_source.c runtime/stacks/hotspot/jvm.c runtime/stacks/python/layout.c \
	$(patsubst %,runtime/symbols/elf/%.c,debug_file debuginfod dwarf_types globals libraries locations \
		pieces signatures split_dwarf value_layout variables)
small_objects = $(patsubst %.c,%.o,$(filter $(small_folders:=/%.c) $(small_files),$(sources)))
$(small_objects): SIZE_CFLAGS = $(if $(filter -O2,$(lastword $(filter -O%,$(CFLAGS)))),-Os)

$(objects): %.o: %.c | $(BUILT_SOURCES)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(SIZE_CFLAGS) $(DATA_CFLAGS) -MMD -MP -MF $*.dep -c -o $@ $<

-include $(objects:.o=.dep)

include examples/local.mk
include share/local.mk
include tests/local.mk
