AC_PREREQ([2.69])
AC_INIT([rj-router], [0.2.0])
AC_CONFIG_SRCDIR([src/base/memory.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

PKG_CHECK_MODULES([DEPS], [libevent >= 2.1.12 libcrypto >= 3.0 libcurl >= 7.87
                           json-c >= 0.16 libconfig >= 1.5 sqlite3 >= 3.38 libpcre2-8 >= 10.38
                           libcmark >= 0.30])
PKG_CHECK_MODULES([CUNIT], [cunit], [], [AC_MSG_NOTICE([CUnit is missing; only "make check" needs it])])

AC_ARG_WITH([postgres], [AS_HELP_STRING([--without-postgres], [build without libpq, for SQLite alone])])
AS_IF([test "$with_postgres" != no],
      [PKG_CHECK_MODULES([PQ], [libpq >= 14], [with_postgres=yes],
                         [AS_IF([test "$with_postgres" = yes], [AC_MSG_ERROR([libpq is missing])])])])
AS_IF([test "$with_postgres" = yes],
      [AC_DEFINE([HAVE_POSTGRES], [1], [Whether the store can be in PostgreSQL.])
       DEPS_CFLAGS="$DEPS_CFLAGS $PQ_CFLAGS" DEPS_LIBS="$DEPS_LIBS $PQ_LIBS"])
AM_CONDITIONAL([HAVE_POSTGRES], [test "$with_postgres" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [fail on any compiler warning])])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@], [build with ASan and UBSan, or with others such as "thread"])],
  [AS_CASE([$enableval], [yes], [sanitizers=address,undefined], [no], [], [sanitizers=$enableval])])

dnl It takes the place of malloc by being linked first. The sanitizers bring their own.
AC_ARG_WITH([mimalloc], [AS_HELP_STRING([--without-mimalloc], [keep the slower allocator of the C library])])
AS_IF([test "$with_mimalloc" != no && test -z "$sanitizers"],
      [AC_CHECK_LIB([mimalloc], [mi_malloc], [ALLOCATOR_LIBS=-lmimalloc])])
AC_SUBST([ALLOCATOR_LIBS])

dnl RJ_FLAGS(VARIABLE, FLAGS) appends each of FLAGS that the compiler and the linker accept.
AC_DEFUN([RJ_FLAGS], [
  for flag in $2; do
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Werror $flag"
    AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])], [$1="[$]$1 $flag"])
    CFLAGS=$saved_CFLAGS
  done])

RJ_CFLAGS="-std=c11 -pthread -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef -Wwrite-strings"
RJ_CFLAGS="$RJ_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough"
RJ_FLAGS([RJ_CFLAGS], [-fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection])
RJ_FLAGS([RJ_LDFLAGS], [-Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack -Wl,--as-needed])
RJ_LDFLAGS="$RJ_LDFLAGS -pie"
AS_IF([test "$enable_werror" = yes], [RJ_CFLAGS="$RJ_CFLAGS -Werror"])
AS_IF([test -n "$sanitizers"],
      [RJ_CFLAGS="$RJ_CFLAGS -fsanitize=$sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"],
      [AS_CASE(["$CPPFLAGS $CFLAGS"], [*_FORTIFY_SOURCE*], [], [RJ_CFLAGS="$RJ_CFLAGS -D_FORTIFY_SOURCE=2"])])
AC_SUBST([RJ_CFLAGS])
AC_SUBST([RJ_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
