#include "runtime/providers/syscall/aliases.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>

#include "lang/base/arena.h"

static const struct syscall_synonym synonyms[] = {
	/* Linux's exit ends one thread, but scripts that say exit wait for the process to end. */
	{ "exit", "exit_group" },
	{ "exit_thread", "exit" },

	/* The AIX kernel's names */
	{ "_exit", "exit_group" },
	{ "_getpid", "getpid" },
	{ "_getppid", "getppid" },
	{ "_getpriority", "getpriority" },
	{ "accept1", "accept" },
	{ "kfcntl", "fcntl" },
	{ "kfork", "fork" },
	{ "kioctl", "ioctl" },
	{ "klseek", "lseek" },
	{ "kopen", "open" },
	{ "kread", "read" },
	{ "kwrite", "write" },

	/* The C library's names */
	{ "fstatat", "newfstatat" },
	{ "mq_receive", "mq_timedreceive" },
	{ "mq_send", "mq_timedsend" },
	{ "pread", "pread64" },
	{ "prlimit", "prlimit64" },
	{ "pselect", "pselect6" },
	{ "pwrite", "pwrite64" },
	{ "recv", "recvfrom" },
	{ "send", "sendto" },
};

/* Solaris's names. Wildcards match them too, if the query has `aliases_are_calls`. */
static const struct syscall_synonym solaris_synonyms[] = {
	{ "creat64", "creat" },
	{ "exec", "execve" },
	{ "exece", "execve" },
	{ "fork1", "fork" },
	{ "forkall", "fork" },
	{ "forksys", "fork" },
	{ "fstat64", "fstat" },
	{ "fxstat", "fstat" },
	{ "gtime", "time" },
	{ "llseek", "lseek" },
	{ "lstat64", "lstat" },
	{ "lwp_exit", "exit" },
	{ "lwp_park", "futex" },
	{ "lwp_sigmask", "rt_sigprocmask" },
	{ "lxstat", "lstat" },
	{ "mmap64", "mmap" },
	{ "open64", "open" },
	{ "pollsys", "poll" },
	{ "rexit", "exit_group" },
	{ "so_socket", "socket" },
	{ "stat64", "stat" },
	{ "xstat", "stat" },
	{ "fstatat64", "newfstatat" },
	{ "openat64", "openat" },
	{ "statvfs", "statfs" },
	{ "statvfs64", "statfs" },
	{ "fstatvfs", "fstatfs" },
	{ "fstatvfs64", "fstatfs" },
	{ "getrlimit64", "getrlimit" },
	{ "setrlimit64", "setrlimit" },
	{ "so_socketpair", "socketpair" },
	{ "yield", "sched_yield" },
	{ "lwp_self", "gettid" },
	{ "syssync", "sync" },
	{ "sigtimedwait", "rt_sigtimedwait" },
	{ "sysacct", "acct" },
};

/* The flags that say whether newfstatat or statx acts as stat, lstat or fstat. */
enum { STAT_FLAGS = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH };

/* The flags that say whether fchownat acts as chown, lchown or fchown. */
enum { CHOWN_FLAGS = STAT_FLAGS };

enum { CREAT_FLAGS = O_WRONLY | O_CREAT | O_TRUNC, VFORK_FLAGS = CLONE_VM | CLONE_VFORK | SIGCHLD };

/* In each row, `call` is a Linux name: it covers its 32-bit variants, but not its own aliases. */
/* clang-format off */
#define SUBSTITUTE(...) { __VA_ARGS__, .is_substitute = true }
#define IS_ZERO(...) { __VA_ARGS__, UINT64_MAX, 0 }
#define INT_IS(n, value) { ARG(n), UINT32_MAX, value }

static const struct syscall_alias aliases[] = {
	/* What the C library calls where the kernel lacks an old call. These rows must come first. */
	SUBSTITUTE("access", "faccessat", .arguments = { ARG(2), ARG(3) }),
	SUBSTITUTE("creat", "openat", { ARG(2), ARG(4) }, INT_IS(3, CREAT_FLAGS), .is_special_case = true),
	SUBSTITUTE("link", "linkat", .arguments = { ARG(2), ARG(4) }),
	SUBSTITUTE("symlink", "symlinkat", .arguments = { ARG(1), ARG(3) }),
	SUBSTITUTE("readlink", "readlinkat", .arguments = { ARG(2), ARG(3), ARG(4) }),
	SUBSTITUTE("chown", "fchownat", { ARG(2), ARG(3), ARG(4) }, .when = { ARG(5), CHOWN_FLAGS, 0 }),
	SUBSTITUTE("lchown", "fchownat", { ARG(2), ARG(3), ARG(4) },
		   .when = { ARG(5), CHOWN_FLAGS, AT_SYMLINK_NOFOLLOW }),
	SUBSTITUTE("utimes", "utimensat", { ARG(2), ARG(3) }, .when = { IS_NULL(2), 1, 0 }),
	SUBSTITUTE("utime", "utimensat", { ARG(2), ARG(3) }, .when = { IS_NULL(2), 1, 0 }),
	SUBSTITUTE(.name = "futimesat", .call = "utimensat"),
	SUBSTITUTE("dup2", "dup3", .when = INT_IS(3, 0)),
	SUBSTITUTE("inotify_init", "inotify_init1", .when = INT_IS(1, 0)),
	SUBSTITUTE("epoll_create", "epoll_create1", { CONSTANT(1) }, .when = INT_IS(1, 0)),
	SUBSTITUTE("epoll_wait", "epoll_pwait", .when = IS_ZERO(ARG(5))),
	SUBSTITUTE("pause", "ppoll", .when = INT_IS(2, 0), { IS_ZERO(ARG(3)), IS_ZERO(ARG(4)) },
		   .is_special_case = true),
	SUBSTITUTE("vfork", "clone", .when = INT_IS(1, VFORK_FLAGS), .is_special_case = true),
	SUBSTITUTE("getpgrp", "getpgid", .when = INT_IS(1, 0)),
	/*
	 * alarm() is a setitimer() of ITIMER_REAL that has whole seconds, does not repeat, and asks
	 * for the old value.
	 */
	SUBSTITUTE("alarm", "setitimer", { WORD_AT(2, 2) }, INT_IS(1, ITIMER_REAL),
		   { IS_ZERO(WORD_AT(2, 0)), IS_ZERO(WORD_AT(2, 1)), IS_ZERO(WORD_AT(2, 3)),
		     IS_ZERO(IS_NULL(3)) },
		   .result = SECONDS_LEFT_AT(3)),

	/* Files */
	{ "open", "openat", .arguments = { ARG(2), ARG(3), ARG(4) } },
	{ "open", "openat2", .arguments = { ARG(2), INT_AT(3, 0), INT_AT(3, 2) } },
	{ "unlink", "unlinkat", { ARG(2) }, .when = { ARG(3), AT_REMOVEDIR, 0 } },
	{ "rmdir", "unlinkat", { ARG(2) }, .when = { ARG(3), AT_REMOVEDIR, AT_REMOVEDIR } },
	{ "rename", "renameat", .arguments = { ARG(2), ARG(4) } },
	{ "rename", "renameat2", .arguments = { ARG(2), ARG(4) } },
	{ "mkdir", "mkdirat", .arguments = { ARG(2), ARG(3) } },
	{ "mknod", "mknodat", .arguments = { ARG(2), ARG(3), ARG(4) } },
	{ "chmod", "fchmodat", .arguments = { ARG(2), ARG(3) } },
	{ "chmod", "fchmodat2", .arguments = { ARG(2), ARG(3) } },
	{ "stat", "newfstatat", { ARG(2), ARG(3) }, .when = { ARG(4), STAT_FLAGS, 0 } },
	{ "stat", "statx", { ARG(2), ARG(5) }, .when = { ARG(3), STAT_FLAGS, 0 } },
	{ "lstat", "newfstatat", { ARG(2), ARG(3) },
	  .when = { ARG(4), STAT_FLAGS, AT_SYMLINK_NOFOLLOW } },
	{ "lstat", "statx", { ARG(2), ARG(5) },
	  .when = { ARG(3), STAT_FLAGS, AT_SYMLINK_NOFOLLOW } },
	{ "fstat", "newfstatat", { ARG(1), ARG(3) },
	  .when = { ARG(4), AT_EMPTY_PATH, AT_EMPTY_PATH } },
	{ "fstat", "statx", { ARG(1), ARG(5) }, .when = { ARG(3), AT_EMPTY_PATH, AT_EMPTY_PATH } },
	{ .name = "getdents", .call = "getdents64" },
	{ .name = "umount", .call = "umount2" },
	{ .name = "fdsync", .call = "fsync" },
	{ .name = "fdsync", .call = "fdatasync" },

	/* Other descriptors */
	{ .name = "accept", .call = "accept4" },
	{ .name = "pipe", .call = "pipe2" },
	{ .name = "eventfd", .call = "eventfd2" },
	{ .name = "signalfd", .call = "signalfd4" },
	{ "poll", "ppoll", .arguments = { ARG(1), ARG(2), MILLISECONDS_AT(3) } },
	{ .name = "select", .call = "pselect6" },

	/* Processes */
	{ .name = "fork", .call = "vfork" },
	{ "fork", "clone", .when = { ARG(1), CLONE_THREAD, 0 } },
	{ "fork", "clone3", .when = { INT_AT(1, 0), CLONE_THREAD, 0 }, .excludes_threads = true },
	{ "lwp_create", "clone", .when = { ARG(1), CLONE_THREAD, CLONE_THREAD } },
	{ "lwp_create", "clone3", .when = { INT_AT(1, 0), CLONE_THREAD, CLONE_THREAD } },
	{ .name = "waitsys", .call = "wait4" },
	{ .name = "waitsys", .call = "waitid" },
	{ "execve", "execveat", .arguments = { ARG(2), ARG(3), ARG(4) } },
	{ .name = "waitpid", .call = "wait4" },
	{ "kwaitpid", "wait4", .arguments = { ARG(2), ARG(1), ARG(3), ARG(4) } },
	{ "getrlimit", "prlimit64", { ARG(2), ARG(4) }, .when = { ARG(3), UINT64_MAX, 0 } },
	{ "setrlimit", "prlimit64", { ARG(2), ARG(3) }, .when = { ARG(4), UINT64_MAX, 0 } },

	/* Signals and waiting */
	{ .name = "sigaction", .call = "rt_sigaction" },
	{ .name = "sigpending", .call = "rt_sigpending" },
	{ .name = "sigprocmask", .call = "rt_sigprocmask" },
	{ .name = "sigsuspend", .call = "rt_sigsuspend" },
	{ "lwp_kill", "tgkill", .arguments = { ARG(2), ARG(3) } },
	{ .name = "semop", .call = "semtimedop" },
	{ "nanosleep", "clock_nanosleep", { ARG(3), ARG(4) }, .when = { ARG(2), UINT32_MAX, 0 } },
};
/* clang-format on */

static const struct syscall_absence absences[] = {
	{ "getuidx", "getuid, geteuid and getresuid" },
	{ "getgidx", "getgid, getegid and getresgid" },
	{ "getpri", "getpriority and sched_getparam" },
	{ "_getpri", "getpriority and sched_getparam" },
	{ "absinterval", "setitimer and timer_settime" },
	{ "incinterval", "setitimer and timer_settime" },
	{ "getinterval", "getitimer and timer_gettime" },
};

/* clang-format off */
static const char *const foreign_calls[] = {
	/* Solaris */
	"acl", "adjtime", "auditsys", "autofssys", "brand", "context", "corectl", "door", "doorfs",
	"exacctsys", "facl", "forkx", "fpathconf", "fsat", "getcontext", "getloadavg",
	"getmsg", "getpagesizes", "getpmsg", "gwindows", "inst_sync", "issetugid", "kaio", "labelsys",
	"lgrpsys", "lwp_*", "memcntl", "meminfosys", "mmapobj", "modctl", "msgsys", "nfs", "nfssys",
	"ntp_adjtime", "ntp_gettime", "p_online", "pathconf", "pcsample", "plock", "portfs",
	"priocntlsys", "privsys", "processor_bind", "processor_info", "profil", "pset", "putmsg",
	"putpmsg", "rctlsys", "resolvepath", "rusagesys", "schedctl", "semsys", "sendfilev",
	"setcontext", "setegid", "seteuid", "setpgrp", "sharefs", "shmsys", "sigresend", "sigsendsys",
	"sigqueue", "sockconfig", "ssig", "sysconfig", "sysi86", "systeminfo",
	"tasksys", "uadmin", "ucredsys", "utssys", "uucopy", "uucopystr", "wait", "xmknod", "zone",
	"acctctl", "autofs", "brandsys", "c2audit", "cladm", "cpc", "gtty", "install_utrap", "nosys",
	"rpcmod", "sidsys", "signotify", "sigwait", "stty", "ulimit", "utimesys",
	/* macOS */
	"*_extended", "*_nocancel", "__*", "bsdthread_*", "getattrlist*", "getdirentries*",
	"getfsstat*", "guarded_*", "posix_spawn", "proc_info", "psynch_*", "setattrlist", "workq_*",
	/* FreeBSD, and macOS too */
	"_umtx_op", "chflags", "fchflags", "freebsd*", "kevent*", "kqueue", "pdfork", "rfork",
	"sysctl", "thr_*", "wait6",
	NULL,
};
/* clang-format on */

const struct syscall_vocabulary syscall_vocabulary = {
	.synonyms = synonyms,
	.synonym_count = COUNT_OF(synonyms),
	.solaris_synonyms = solaris_synonyms,
	.solaris_synonym_count = COUNT_OF(solaris_synonyms),
	.aliases = aliases,
	.alias_count = COUNT_OF(aliases),
	.absences = absences,
	.absence_count = COUNT_OF(absences),
	.foreign_calls = foreign_calls,
};
