/*
 * The table of calls: the shape of each result and argument. A 32-bit form such as stat64 shares
 * the row of its usual name. A call without a row is shown by the C types of its parameters.
 */
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/decode/arch.h"
#include "runtime/decode/shapes.h"

/* mmap2 takes its offset in units of 4,096 bytes. */
static void show_page_offset(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_hex(d, value * 4096);
}

/* _llseek takes the high half of its offset first. */
static void show_split_offset(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_signed(d, (int64_t)(value << 32 | word_from(d, 3)));
}

/* clang-format off */
#define CALL(name, ...) { #name, NULL, { __VA_ARGS__ } }
#define GIVES(result, name, ...) { #name, result, { __VA_ARGS__ } }

#define INT (&shape_int)
#define UINT (&shape_uint)
#define LONG (&shape_long)
#define SIZE (&shape_ulong)
#define OFFSET (&shape_time)
#define INT64 (&shape_int64)
#define HEX (&shape_hex)
#define HEX32 (&shape_hex32)
#define ADDRESS (&shape_address)
#define ID (&shape_id)
#define FD (&shape_descriptor)
#define DIR (&directory)
#define PATH (&shape_path)
#define STRING (&shape_string)
#define MODE (&permissions)
#define SIGNAL (&signal_number)
#define FILLED(size) SHAPE(COPIES(show_buffer, OUT, { COPY_ARRAY, 0, FROM_RESULT, 1 }), .room_from = (size))
#define TIME_LEFT SHAPE(POINTS(timespec_shape, IF_INTERRUPTED))
#define MOVED_OFFSET SHAPE(POINTS(shape_time, BOTH), .show_change = show_new_target)
#define SOCKADDR(length) SHAPE(COPIES(show_socket_address, IN, \
	{ COPY_ARRAY, 0, length, 1, SOCKET_ADDRESS_BYTES }))
#define FILLED_SOCKADDR(length) SHAPE(COPIES(show_filled_address, OUT, \
	{ COPY_BYTES, 0, length, SOCKET_ADDRESS_BYTES })), &filled_length
/* wait4() and its kin fill in their outputs only if they return a pid. */
#define IF_REAPED(shape) SHAPE(POINTS(shape, OUT), .needs_positive_result = true)

static const struct shape filled_length = { COPIES(show_filled_length, OUT, { COPY_BYTES, .size = 4 }),
					    .is_needed_at_entry = true, .is_shown_on_failure = true };
static const struct shape epoll_change = { .target = IN(epoll_event), .steps = { { COPY_BYTES, .size = 16 } },
					   SWITCH(2, UINT32_MAX, { EPOLL_CTL_DEL, ADDRESS }) };
static const struct shape timespec_64 = { STRUCT({ "tv_sec", INT64 }, { "tv_nsec", INT64 }) };
static const struct shape time_zone = { STRUCT({ "tz_minuteswest", INT }, { "tz_dsttime", INT }) };

const struct call_shape call_shapes[] = {
	/* Reading and writing */
	CALL(read, FD, FILLED(3), SIZE),
	CALL(write, FD, BUFFER(IN, 3), SIZE),
	CALL(pread64, FD, FILLED(3), SIZE, INT64),
	CALL(pwrite64, FD, BUFFER(IN, 3), SIZE, INT64),
	CALL(readv, FD, &vectors_out, INT),
	CALL(writev, FD, &vectors_in, INT),
	CALL(preadv, FD, &vectors_out, INT, INT64),
	CALL(pwritev, FD, &vectors_in, INT, INT64),
	CALL(preadv2, FD, &vectors_out, INT, INT64, &shape_absent, &vector_flags),
	CALL(pwritev2, FD, &vectors_in, INT, INT64, &shape_absent, &vector_flags),
	CALL(lseek, FD, LONG, &seek_origin),
	CALL(_llseek, FD, SHAPE(show_split_offset, .size = 4), &shape_absent, OUT(shape_uint64),
	     &seek_origin),
	CALL(sendfile, FD, FD, MOVED_OFFSET, SIZE),
	CALL(splice, FD, IN(shape_int64), FD, IN(shape_int64), SIZE, &splice_flags),
	CALL(tee, FD, FD, SIZE, &splice_flags),
	CALL(vmsplice, FD, &vectors_in, SIZE, &splice_flags),
	CALL(copy_file_range, FD, IN(shape_int64), FD, IN(shape_int64), SIZE, UINT),
	CALL(sync_file_range, FD, INT64, INT64, &sync_flags),
	CALL(fadvise64, FD, INT64, INT64, &file_advice),
	CALL(fallocate, FD, &fallocate_flags, INT64, INT64),
	CALL(readahead, FD, INT64, SIZE),
	CALL(truncate, PATH, OFFSET),
	CALL(ftruncate, FD, OFFSET),

	/* Descriptors */
	GIVES(FD, open, PATH, &open_flags, &open_mode),
	GIVES(FD, openat, DIR, PATH, &open_flags, &openat_mode),
	GIVES(FD, openat2, DIR, PATH, IN(open_how), SIZE),
	GIVES(FD, creat, PATH, MODE),
	CALL(close_range, UINT, UINT, &close_range_flags),
	GIVES(FD, dup, FD),
	GIVES(FD, dup2, FD, FD),
	GIVES(FD, dup3, FD, FD, &creation_flags),
	CALL(pipe, &descriptor_pair),
	CALL(pipe2, &descriptor_pair, &creation_flags),
	GIVES(&fcntl_result, fcntl, FD, &fcntl_command, &fcntl_argument),
	CALL(ioctl, FD, &ioctl_command, &ioctl_argument),
	CALL(flock, FD, &flock_flags),
	GIVES(FD, memfd_create, STRING, &memfd_flags),
	GIVES(FD, eventfd, UINT),
	GIVES(FD, eventfd2, UINT, &eventfd_flags),
	GIVES(FD, signalfd, FD, IN(signal_set), SIZE),
	GIVES(FD, signalfd4, FD, IN(signal_set), SIZE, &signalfd_flags),
	GIVES(FD, timerfd_create, &clock_id, &timerfd_flags),
	CALL(timerfd_settime, FD, &timerfd_set_flags, IN(itimerspec_shape), OUT(itimerspec_shape)),
	CALL(timerfd_gettime, FD, OUT(itimerspec_shape)),
	GIVES(FD, inotify_init, NULL),
	GIVES(FD, inotify_init1, &inotify_flags),
	CALL(inotify_add_watch, FD, PATH, &inotify_events),
	GIVES(FD, pidfd_open, INT, &pidfd_flags),
	GIVES(FD, pidfd_getfd, FD, INT, HEX32),
	GIVES(FD, io_uring_setup, UINT, ADDRESS),
	GIVES(FD, userfaultfd, &creation_flags),
	GIVES(FD, perf_event_open, ADDRESS, INT, INT, FD, HEX),

	/* Names and attributes of files */
	CALL(stat, PATH, &stat_buffer),
	CALL(lstat, PATH, &stat_buffer),
	CALL(fstat, FD, &stat_buffer),
	CALL(newfstatat, DIR, PATH, &stat_buffer, &at_flags),
	CALL(statx, DIR, PATH, &statx_flags, &statx_mask, OUT(statx_buffer)),
	CALL(statfs, PATH, OUT(statfs_buffer)),
	CALL(fstatfs, FD, OUT(statfs_buffer)),
	CALL(statfs64, PATH, SIZE, OUT(statfs_buffer)),
	CALL(fstatfs64, FD, SIZE, OUT(statfs_buffer)),
	CALL(access, PATH, &access_mode),
	CALL(faccessat, DIR, PATH, &access_mode),
	CALL(faccessat2, DIR, PATH, &access_mode, &access_flags),
	CALL(getdents64, FD, &directory_entries, UINT),
	CALL(getcwd, &path_out, SIZE),
	CALL(readlink, PATH, FILLED(3), SIZE),
	CALL(readlinkat, DIR, PATH, FILLED(4), SIZE),
	CALL(mkdir, PATH, MODE),
	CALL(mkdirat, DIR, PATH, MODE),
	CALL(mknod, PATH, &file_mode, &mknod_device),
	CALL(mknodat, DIR, PATH, &file_mode, &mknodat_device),
	CALL(unlinkat, DIR, PATH, &at_flags),
	CALL(linkat, DIR, PATH, DIR, PATH, &at_flags),
	CALL(renameat2, DIR, PATH, DIR, PATH, &rename_flags),
	CALL(chmod, PATH, MODE),
	CALL(fchmod, FD, MODE),
	CALL(fchmodat, DIR, PATH, MODE),
	CALL(fchmodat2, DIR, PATH, MODE, &at_flags),
	CALL(chown, PATH, ID, ID),
	CALL(lchown, PATH, ID, ID),
	CALL(fchown, FD, ID, ID),
	CALL(fchownat, DIR, PATH, ID, ID, &at_flags),
	GIVES(MODE, umask, MODE),
	CALL(utimensat, DIR, PATH, &file_times, &at_flags),
	CALL(setxattr, PATH, STRING, BUFFER(IN, 4), SIZE, &xattr_flags),
	CALL(lsetxattr, PATH, STRING, BUFFER(IN, 4), SIZE, &xattr_flags),
	CALL(fsetxattr, FD, STRING, BUFFER(IN, 4), SIZE, &xattr_flags),
	CALL(getxattr, PATH, STRING, FILLED(4), SIZE),
	CALL(lgetxattr, PATH, STRING, FILLED(4), SIZE),
	CALL(fgetxattr, FD, STRING, FILLED(4), SIZE),
	CALL(listxattr, PATH, FILLED(3), SIZE),
	CALL(llistxattr, PATH, FILLED(3), SIZE),
	CALL(flistxattr, FD, FILLED(3), SIZE),
	CALL(removexattr, PATH, STRING),
	CALL(lremovexattr, PATH, STRING),
	CALL(fremovexattr, FD, STRING),
	CALL(mount, PATH, PATH, STRING, &mount_flags, STRING),
	CALL(umount2, PATH, &umount_flags),

	/* Waiting for descriptors */
	GIVES(&poll_result, poll, &poll_array, UINT, INT),
	GIVES(&ppoll_result, ppoll, &poll_array, UINT, IN(timespec_shape), IN(signal_set), SIZE),
	GIVES(&select_result, select, INT, &descriptor_set, &descriptor_set, &descriptor_set,
	      IN(timeval_shape)),
	GIVES(&pselect_result, pselect6, INT, &descriptor_set, &descriptor_set, &descriptor_set,
	      IN(timespec_shape), &pselect_mask),
	GIVES(FD, epoll_create, INT),
	GIVES(FD, epoll_create1, &epoll_flags),
	CALL(epoll_ctl, FD, &epoll_operation, FD, &epoll_change),
	CALL(epoll_wait, FD, ARRAY_OF(epoll_event, OUT, FROM_RESULT), INT, INT),
	CALL(epoll_pwait, FD, ARRAY_OF(epoll_event, OUT, FROM_RESULT), INT, INT, IN(signal_set), SIZE),
	CALL(epoll_pwait2, FD, ARRAY_OF(epoll_event, OUT, FROM_RESULT), INT, IN(timespec_64),
	     IN(signal_set), SIZE),

	/* Sockets */
	GIVES(FD, socket, &address_family, &socket_type, &socket_protocol),
	CALL(socketpair, &address_family, &socket_type, &socket_protocol, &descriptor_pair),
	CALL(bind, FD, SOCKADDR(3), INT),
	CALL(connect, FD, SOCKADDR(3), INT),
	GIVES(FD, accept, FD, FILLED_SOCKADDR(3)),
	GIVES(FD, accept4, FD, FILLED_SOCKADDR(3), &socket_flags),
	CALL(getsockname, FD, FILLED_SOCKADDR(3)),
	CALL(getpeername, FD, FILLED_SOCKADDR(3)),
	CALL(send, FD, BUFFER(IN, 3), SIZE, &message_flags),
	CALL(recv, FD, FILLED(3), SIZE, &message_flags),
	CALL(sendto, FD, BUFFER(IN, 3), SIZE, &message_flags, SOCKADDR(6), INT),
	CALL(recvfrom, FD, FILLED(3), SIZE, &message_flags, FILLED_SOCKADDR(6)),
	CALL(sendmsg, FD, &message_in, &message_flags),
	CALL(recvmsg, FD, &message_out, &message_flags),
	CALL(sendmmsg, FD, &messages_in, UINT, &message_flags),
	CALL(recvmmsg, FD, &messages_out, UINT, &message_flags, IN(timespec_shape)),
	CALL(setsockopt, FD, &socket_level, &option_name, &option_in, INT),
	CALL(getsockopt, FD, &socket_level, &option_name, &option_out, &filled_length),
	CALL(shutdown, FD, &shutdown_mode),

	/* Memory */
	GIVES(HEX, brk, ADDRESS),
	GIVES(HEX, mmap, ADDRESS, SIZE, &protection, &mmap_flags, FD, HEX),
	GIVES(HEX, mmap2, ADDRESS, SIZE, &protection, &mmap_flags, FD,
	      SHAPE(show_page_offset, .size = 4)),
	GIVES(HEX, mremap, ADDRESS, SIZE, SIZE, &mremap_flags,
	      SHAPE(SWITCH(4, MREMAP_FIXED, { MREMAP_FIXED, ADDRESS }))),
	CALL(mprotect, ADDRESS, SIZE, &protection),
	CALL(pkey_mprotect, ADDRESS, SIZE, &protection, INT),
	CALL(madvise, ADDRESS, SIZE, &memory_advice),
	CALL(msync, ADDRESS, SIZE, &msync_flags),
	CALL(mlockall, &mlockall_flags),
	CALL(membarrier, &membarrier_command, HEX32),

	/* Processes and threads */
	CALL(execve, PATH, &exec_arguments, &exec_environment),
	CALL(execveat, DIR, PATH, &exec_arguments, &exec_environment, &at_flags),
	CALL(clone, &clone_arguments),
	CALL(clone3, &clone3_arguments, SIZE),
	CALL(unshare, &clone_flags),
	CALL(setns, FD, &clone_flags),
	CALL(wait4, INT, IF_REAPED(wait_status), &wait_options, IF_REAPED(resource_usage)),
	CALL(waitpid, INT, IF_REAPED(wait_status), &wait_options),
	CALL(waitid, &wait_id_type, INT, OUT(signal_info), &wait_options, OUT(resource_usage)),
	CALL(futex, ADDRESS, &futex_operation, &futex_value, &futex_timeout, &futex_second, &futex_third),
	CALL(rseq, ADDRESS, HEX32, HEX32, HEX32),
	CALL(prctl, &prctl_option, &prctl_second, &prctl_rest, &prctl_rest, &prctl_rest),
	CALL(seccomp, &seccomp_operation, HEX32, ADDRESS),
	CALL(getrlimit, &resource, OUT(limits)),
	CALL(setrlimit, &resource, IN(limits)),
	CALL(prlimit64, INT, &resource, IN(limits_64), OUT(limits_64)),
	CALL(getrusage, &usage_of, OUT(resource_usage)),
	CALL(times, OUT(process_times)),
	CALL(getpriority, &priority_of, INT),
	CALL(setpriority, &priority_of, INT, INT),
	CALL(sched_getaffinity, INT, UINT, &cpus_out),
	CALL(sched_setaffinity, INT, UINT, &cpus_in),
	GIVES(&policy_result, sched_getscheduler, INT),
	CALL(sched_setscheduler, INT, &scheduling_policy, IN(shape_int)),
	CALL(sched_getparam, INT, OUT(shape_int)),
	CALL(sched_setparam, INT, IN(shape_int)),
	CALL(sched_get_priority_max, &scheduling_policy),
	CALL(sched_get_priority_min, &scheduling_policy),
	CALL(getcpu, OUT(shape_uint), OUT(shape_uint), ADDRESS),
	CALL(uname, OUT(system_names)),
	CALL(sysinfo, OUT(system_info)),
	CALL(sethostname, BUFFER(IN, 2), SIZE),
	CALL(getrandom, SHAPE(COPIES(show_hex_buffer, OUT, { COPY_ARRAY, 0, FROM_RESULT, 1 })), SIZE,
	     &random_flags),

	/* Users and groups */
	CALL(setreuid, ID, ID),
	CALL(setregid, ID, ID),
	CALL(setresuid, ID, ID, ID),
	CALL(setresgid, ID, ID, ID),
	CALL(setfsuid, ID),
	CALL(setfsgid, ID),
	CALL(getresuid, OUT(shape_id), OUT(shape_id), OUT(shape_id)),
	CALL(getresgid, OUT(shape_id), OUT(shape_id), OUT(shape_id)),
	CALL(getgroups, INT, ARRAY_OF(shape_id, OUT, FROM_RESULT)),
	CALL(setgroups, INT, ARRAY_OF(shape_id, IN, 1)),

	/* Signals */
	CALL(kill, INT, SIGNAL),
	CALL(tkill, INT, SIGNAL),
	CALL(tgkill, INT, INT, SIGNAL),
	CALL(pidfd_send_signal, FD, SIGNAL, IN(signal_info), HEX32),
	CALL(rt_sigqueueinfo, INT, SIGNAL, IN(signal_info)),
	CALL(rt_tgsigqueueinfo, INT, INT, SIGNAL, IN(signal_info)),
	CALL(rt_sigaction, SIGNAL, IN(signal_action), OUT(signal_action), SIZE),
	CALL(rt_sigprocmask, &mask_change, IN(signal_set), OUT(signal_set), SIZE),
	CALL(rt_sigpending, OUT(signal_set), SIZE),
	CALL(rt_sigsuspend, IN(signal_set), SIZE),
	GIVES(&signal_result, rt_sigtimedwait, IN(signal_set), OUT(signal_info), IN(timespec_shape), SIZE),
	CALL(sigaltstack, IN(signal_stack), OUT(signal_stack)),

	/* Clocks and timers */
	CALL(nanosleep, IN(timespec_shape), TIME_LEFT),
	CALL(clock_nanosleep, &clock_id, &timer_flags, IN(timespec_shape),
	     SHAPE(.target = TIME_LEFT, SWITCH(2, TIMER_ABSTIME, { TIMER_ABSTIME, ADDRESS }),
		   .steps = { { COPY_BYTES, .size = 16 } })),
	CALL(clock_gettime, &clock_id, OUT(timespec_shape)),
	CALL(clock_settime, &clock_id, IN(timespec_shape)),
	CALL(clock_getres, &clock_id, OUT(timespec_shape)),
	CALL(gettimeofday, OUT(timeval_shape), OUT(time_zone)),
	GIVES(&seconds_result, time, OUT(shape_long)),
	CALL(getitimer, &interval_timer, OUT(itimerval_shape)),
	CALL(setitimer, &interval_timer, IN(itimerval_shape), OUT(itimerval_shape)),
	CALL(timer_create, &clock_id, ADDRESS, OUT(shape_int)),
	CALL(timer_settime, INT, &timer_flags, IN(itimerspec_shape), OUT(itimerspec_shape)),
	CALL(timer_gettime, INT, OUT(itimerspec_shape)),
	{ 0 },
};

/* The kinds of value that decode() takes. A second shape means that it also takes a length. */
const struct call_shape value_shapes[] = {
	CALL(open_flags, &open_flags),
	CALL(file_mode, &file_mode),
	CALL(protection, &protection),
	CALL(mmap_flags, &mmap_flags),
	CALL(clone_flags, &clone_flags),
	CALL(message_flags, &message_flags),
	CALL(poll_events, &poll_events),
	CALL(epoll_events, &epoll_events),
	CALL(address_family, &address_family),
	CALL(futex_operation, &futex_operation),
	CALL(ioctl_request, &ioctl_command),
	CALL(capability, &capability),
	CALL(signal, SIGNAL),
	CALL(wait_status, &wait_status),
	CALL(buffer, BUFFER(IN, 2), SIZE),
	CALL(sockaddr, SOCKADDR(2), SIZE),
	CALL(iovec, &vectors_value, SIZE),
	CALL(pollfd, &poll_array, SIZE),
	CALL(msghdr, &message_in),
	CALL(argv, &exec_arguments),
	CALL(timespec, IN(timespec_shape)),
	CALL(timeval, IN(timeval_shape)),
	CALL(sigset, IN(signal_set)),
	CALL(siginfo, IN(signal_info)),
	{ 0 },
};
/* clang-format on */
