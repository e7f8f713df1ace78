# The generated sources of lang: each dialect's lexer, parser and library, and the prelude.

dialects := $(patsubst %/parser.y,%,$(call FIND,lang/dialects,parser.y))
lexers = $(dialects:=/lexer.c)
parsers = $(dialects:=/parser.c)
parser_headers = $(dialects:=/parser.h)
shared_syntax := $(call FIND,lang/parse,*.[ly])
prelude_files := $(call FIND,lang/prelude,*.pb)
dialect_files := $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/lang/dialects/*/library/*)))
dialect_libraries = $(sort $(patsubst %/,%.c,$(dir $(dialect_files))))

generated += lang/prelude-text.c $(dialect_libraries) $(lexers) $(parsers) $(parser_headers)
BUILT_SOURCES += $(parser_headers)
CLEANFILES += $(dialects:=/whole.l) $(dialects:=/whole.y)
EXTRA_DIST += lang/prelude/embed lang/parse/expand-includes $(lexers:.c=.l) $(parsers:.c=.y) \
	$(shared_syntax) $(prelude_files) $(dialect_files)

# $(call EMBED,NAME,FILES)
EMBED = $(MKDIR_P) $(@D) && (cd $(srcdir) && $(SHELL) lang/prelude/embed $1 $2) >$@.new && mv $@.new $@

lang/prelude-text.c: lang/prelude/embed lang/source/embed $(prelude_files)
	$(AM_V_GEN)$(call EMBED,prelude_archive,$(call FOR_THIS_ARCH,$(prelude_files)))

# The files in lang/dialects/NAME/library become the array NAME_library.
$(dialect_libraries): lang/dialects/%/library.c: lang/prelude/embed lang/source/embed $(dialect_files)
	$(AM_V_GEN)$(call EMBED,$*_library,$(filter $(@D)/%,$(dialect_files)))

EXPAND_INCLUDES = $(MKDIR_P) $(@D) && (cd $(srcdir) && $(SHELL) lang/parse/expand-includes $*/$(<F))

$(lexers): %/lexer.c: %/lexer.l $(shared_syntax)
	$(AM_V_GEN)$(EXPAND_INCLUDES) >$*/whole.l && $(FLEX) -o $@ $*/whole.l

# A conflict in a grammar fails the build.
$(parsers): %/parser.c: %/parser.y $(shared_syntax)
	$(AM_V_GEN)$(EXPAND_INCLUDES) >$*/whole.y && \
	$(BISON) -Wall -Werror --defines=$*/parser.h -o $@ $*/whole.y

$(parser_headers): %.h: %.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }
