AC_PREREQ([2.71])
AC_INIT([vtrace], [0.1.0])
AC_CONFIG_SRCDIR([lang/check/script.h])
AC_CONFIG_AUX_DIR([build-aux])
dnl The makefiles are written for GNU make.
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_cpu], [x86_64], [ARCH=x86_64], [aarch64], [ARCH=arm64],
	[AC_MSG_ERROR([vtrace runs on x86-64 and arm64, not on $host_cpu])])
AC_SUBST([ARCH])

AC_PROG_CC
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
AC_PROG_LN_S

dnl VTRACE_REQUIRE_PROG(VARIABLE, PROGRAM)
AC_DEFUN([VTRACE_REQUIRE_PROG], [
	AC_ARG_VAR([$1], [the $2 command])
	AC_CHECK_PROG([$1], [$2], [$2])
	AS_IF([test -z "$$1"], [AC_MSG_ERROR([$2 is needed to build vtrace])])
])
VTRACE_REQUIRE_PROG([BISON], [bison])
VTRACE_REQUIRE_PROG([FLEX], [flex])
AC_CHECK_PROG([have_zstd], [zstd], [yes])
AS_IF([test -z "$have_zstd"], [AC_MSG_ERROR([zstd is needed to build vtrace])])

dnl Only the programs that the tests trace need these.
AC_ARG_VAR([CXX], [the C++ compiler, for tests])
AC_ARG_VAR([CLANG], [the clang command, for tests])
AC_ARG_VAR([CC_32], [the C compiler for 32-bit programs, for tests])
AC_ARG_VAR([CXX_32], [the C++ compiler for 32-bit programs, for tests])
: "${CXX=c++}" "${CLANG=clang}"
i386_flags='-m32 -idirafter /usr/include/x86_64-linux-gnu'
AS_IF([test "$ARCH" = x86_64], [: "${CC_32=$CC $i386_flags}" "${CXX_32=$CXX $i386_flags}"],
	[: "${CC_32=arm-linux-gnueabihf-gcc}" "${CXX_32=arm-linux-gnueabihf-g++}"])

PKG_CHECK_MODULES([DEPS], [libbpf >= 1.1 libelf libdw libffi liblzma libzstd zlib])
AC_SEARCH_LIBS([rust_demangle], [iberty], [], [AC_MSG_ERROR([libiberty is needed to build vtrace])])
AS_IF([test "$ARCH" = x86_64], [AC_SEARCH_LIBS([ZydisDecoderDecodeOperands], [Zydis], [],
	[AC_MSG_ERROR([Zydis 4 is needed to build vtrace])])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings fatal])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
	[AS_HELP_STRING([--enable-sanitizers], [abort on memory errors and undefined behaviour])])
AS_IF([test "$enable_sanitizers" = yes],
	[SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_CFLAGS])

dnl The tables of system calls and built-ins are mostly pointers, each with a relocation.
AC_MSG_CHECKING([whether the linker can pack relocations])
plain_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--fatal-warnings,-z,pack-relative-relocs"
AC_RUN_IFELSE([AC_LANG_PROGRAM([[const char *volatile text = "";]], [[return *text;]])],
	[packs=yes], [packs=no], [packs=no])
LDFLAGS=$plain_LDFLAGS
AS_IF([test "$packs" = yes], [LDFLAGS="$LDFLAGS -Wl,-z,pack-relative-relocs"])
AC_MSG_RESULT([$packs])

dnl On x86-64, gcc pads each struct of those tables to a multiple of 32 bytes.
AC_MSG_CHECKING([whether the compiler can leave data unpadded])
plain_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror -malign-data=abi"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int number;]])], [DATA_CFLAGS=-malign-data=abi])
CFLAGS=$plain_CFLAGS
AC_SUBST([DATA_CFLAGS])
AC_MSG_RESULT([${DATA_CFLAGS:-no}])

dnl C throws no exceptions. With -g the tables move to .debug_frame, where debuggers find them.
AS_IF([test "$enable_sanitizers" != yes], [CFLAGS="-fno-asynchronous-unwind-tables $CFLAGS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
