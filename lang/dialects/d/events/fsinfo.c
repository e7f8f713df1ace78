/*
 * D's fsinfo provider: operations on files. Linux has no tracepoints for them. Those on an open
 * file are taken from system calls and io_uring, and those on a name from kernel functions.
 */
#include "lang/dialects/d/events/table.h"

/* `position` is the number, from 1, of the descriptor or dentry argument. 0 means the result. */
#define ON_DESCRIPTOR(call, when, position) \
	"fsfile", CALL(syscall, call, when), .number = (position)
#define ON_DENTRY(name, position) "fsname", CALL(kernel_function, name, ENTRY), .number = (position)

/* The same numbers are in fsinfo.pb. */
enum { BY_EXIT = 1, BY_EXEC, BY_RANGE };
enum { STEP_SLOW = 4, STEP_CACHED, STEP_COVERED };

/* clang-format off */
/* A kernel may lack io_uring. The tracepoint of its submissions was renamed in Linux 6.3. */
#define AT_SUBMISSION(name, family) \
	{ name, family, ON("io_uring_submit_req"), .is_optional = true }, \
	{ name, family, ON("io_uring_submit_sqe"), OTHERWISE }
#define THROUGH_URING(name) \
	{ name, "fsring", ON("io_uring_complete"), .is_optional = true }, \
	AT_SUBMISSION(name, "fsquiet")
#define THROUGH_AIO(name) { name, "fsaio", CALL(syscall, "io_submit", EXIT) }
/* Closes of many descriptors at once. Without kernel functions, the fallback counts them as lost. */
#define CLOSED_BY(cause, ...) \
	{ "close", "fsbulk", CALL(kernel_function, "filp_close", ENTRY), .number = (cause) }, \
	{ "close", "fsblind", __VA_ARGS__, .number = (cause), OTHERWISE }

static const struct declared_event events[] = {
	{ "open",		ON_DESCRIPTOR("open", EXIT, 0) },
	{ "open",		ON_DESCRIPTOR("creat", EXIT, 0) },
	{ "open",		ON_DESCRIPTOR("open_by_handle_at", EXIT, 0) },
	THROUGH_URING("open"),
	{ "create",		ON_DESCRIPTOR("open", EXIT, 0) },
	{ "create",		ON_DESCRIPTOR("creat", EXIT, 0) },
	THROUGH_URING("create"),
	{ "close",		ON_DESCRIPTOR("close", ENTRY, 1) },
	{ "close",		ON_DESCRIPTOR("dup[23]", ENTRY, 2) },
	AT_SUBMISSION("close", "fsringclose"),
	CLOSED_BY(BY_EXIT, ON("sched_process_exit")),
	CLOSED_BY(BY_EXEC, ON("sched_process_exec")),
	CLOSED_BY(BY_RANGE, CALL(syscall, "close_range", ENTRY)),
	{ "read",		ON_DESCRIPTOR("read", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("readv", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("pread64", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("preadv*", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("copy_file_range", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("splice", EXIT, 1) },
	{ "read",		ON_DESCRIPTOR("sendfile", EXIT, 2) },
	THROUGH_URING("read"),
	THROUGH_AIO("read"),
	{ "write",		ON_DESCRIPTOR("write", EXIT, 1) },
	{ "write",		ON_DESCRIPTOR("writev", EXIT, 1) },
	{ "write",		ON_DESCRIPTOR("pwrite64", EXIT, 1) },
	{ "write",		ON_DESCRIPTOR("pwritev*", EXIT, 1) },
	{ "write",		ON_DESCRIPTOR("sendfile", EXIT, 1) },
	{ "write",		ON_DESCRIPTOR("copy_file_range", EXIT, 3) },
	{ "write",		ON_DESCRIPTOR("splice", EXIT, 3) },
	THROUGH_URING("write"),
	THROUGH_AIO("write"),
	{ "seek",		ON_DESCRIPTOR("lseek", EXIT, 1) },
	{ "ioctl",		ON_DESCRIPTOR("ioctl", EXIT, 1) },
	{ "readdir",		ON_DESCRIPTOR("getdents", EXIT, 1) },
	{ "fsync",		ON_DESCRIPTOR("fsync", EXIT, 1) },
	{ "fsync",		ON_DESCRIPTOR("fdatasync", EXIT, 1) },
	THROUGH_URING("fsync"),
	THROUGH_AIO("fsync"),
	{ "map",		ON_DESCRIPTOR("mmap", EXIT, 5) },
	{ "space",		ON_DESCRIPTOR("fallocate", EXIT, 1) },
	{ "space",		ON_DESCRIPTOR("ftruncate", EXIT, 1) },
	THROUGH_URING("space"),
	{ "setfl",		ON_DESCRIPTOR("fcntl", EXIT, 1) },
	{ "frlock",		ON_DESCRIPTOR("fcntl", EXIT, 1) },

	/*
	 * Where the kernel has inlined step_into(), two other probes replace it. So it has a second
	 * row too, which never fires.
	 */
	{ "lookup",		ON_DENTRY("step_into", 3) },
	{ "lookup",		ON_DENTRY("step_into_slowpath", STEP_SLOW), OTHERWISE },
	{ "lookup",		ON_DENTRY("step_into", STEP_COVERED) },
	{ "lookup",		"fsname", CALL(kernel_function, "lookup_fast", EXIT), .number = STEP_CACHED, OTHERWISE },
	{ "access",		"fsinode", CALL(kernel_function, "security_inode_permission", ENTRY) },
	{ "getattr",		"fspath", CALL(kernel_function, "security_inode_getattr", ENTRY) },
	{ "setattr",		ON_DENTRY("security_inode_setattr", 2) },
	{ "readlink",		ON_DENTRY("security_inode_readlink", 1) },
	{ "remove",		ON_DENTRY("security_inode_unlink", 2) },
	{ "link",		ON_DENTRY("security_inode_link", 3) },
	{ "symlink",		ON_DENTRY("security_inode_symlink", 2) },
	{ "rename",		ON_DENTRY("security_inode_rename", 2) },
	{ "mkdir",		ON_DENTRY("security_inode_mkdir", 2) },
	{ "rmdir",		ON_DENTRY("security_inode_rmdir", 2) },
	{ 0 },
};

static const struct refused_event refused[] = {
	{ "getpage", NO_TRACEPOINT "vminfo:::fspgin" },
	{ "putpage", NO_TRACEPOINT "vminfo:::fspgout" },
	{ "pageio", NO_TRACEPOINT "io:::start" },
	{ "addmap", NO_TRACEPOINT "fsinfo:::map" },
	{ "delmap", NO_TRACEPOINT "syscall::munmap:entry" },
	{ "poll", NO_TRACEPOINT "syscall::poll:entry" },
	{ "getsecattr", NO_TRACEPOINT "syscall::*getxattr:entry" },
	{ "setsecattr", NO_TRACEPOINT "syscall::*setxattr:entry" },
	{ "inactive", NO_TRACEPOINT "fsinfo:::close" },
	{ "rwlock", NO_TRACEPOINT "sysinfo:::rw_rdfails and rw_wrfails" },
	{ "rwunlock", NO_TRACEPOINT "sysinfo:::rw_rdfails and rw_wrfails" },
	{ 0 },
};
/* clang-format on */

const struct event_table d_fsinfo_events = { "fsinfo", FIRST_ID_FSINFO, .events = events,
					     .refused = refused, .function_prefix = "fop_" };
