/*
 * The results and parameters of the system calls that all processors share, and the macros for a
 * processor's table of numbers. Only those tables include this file. Neither numbers nor parameters
 * are in BTF, so a new call is added here.
 */
#pragma once

#include "runtime/arch/syscall.h"

enum { NONE = SYSCALL_NO_NUMBER };

/* clang-format off */
#define INT(name) { KIND_INT, #name }
#define UINT(name) { KIND_UINT, #name }
#define LONG(name) { KIND_LONG, #name }
#define ULONG(name) { KIND_ULONG, #name }
#define POINTER(name) { KIND_POINTER, #name }
#define STRING(name) { KIND_STRING, #name }
#define VOID { KIND_UNKNOWN, NULL }

#define SIGNATURE(name, result, ...) \
	static const struct syscall_signature name##_signature = { KIND_##result, { __VA_ARGS__ } }

#define CALL(name, number64, number32) \
	{ #name, { number64, number32 }, &name##_signature, NULL, false }
#define ODD_CALL(name, number64, number32, layout) \
	{ #name, { number64, number32 }, &name##_signature, layout, false }
#define LAYOUT(...) ((const struct syscall_source[SYSCALL_ARGUMENTS]){ __VA_ARGS__ })
#define SIGNAL_RETURN(name, number64, number32) \
	{ #name, { number64, number32 }, &name##_signature, NULL, true }

/* The layout of clone on every ABI but x86-64's. */
#define TLS_BEFORE_CHILD_TID LAYOUT(ARG(1), ARG(2), ARG(3), ARG(5), ARG(4))

/* Since Linux 5.1, a new call has the same number on every processor. */
#define COMMON_CALLS \
	CALL(pidfd_send_signal, 424, 424), \
	CALL(io_uring_setup, 425, 425), \
	CALL(io_uring_enter, 426, 426), \
	CALL(io_uring_register, 427, 427), \
	CALL(open_tree, 428, 428), \
	CALL(move_mount, 429, 429), \
	CALL(fsopen, 430, 430), \
	CALL(fsconfig, 431, 431), \
	CALL(fsmount, 432, 432), \
	CALL(fspick, 433, 433), \
	CALL(pidfd_open, 434, 434), \
	CALL(clone3, 435, 435), \
	CALL(close_range, 436, 436), \
	CALL(openat2, 437, 437), \
	CALL(pidfd_getfd, 438, 438), \
	CALL(faccessat2, 439, 439), \
	CALL(process_madvise, 440, 440), \
	CALL(epoll_pwait2, 441, 441), \
	CALL(mount_setattr, 442, 442), \
	CALL(quotactl_fd, 443, 443), \
	CALL(landlock_create_ruleset, 444, 444), \
	CALL(landlock_add_rule, 445, 445), \
	CALL(landlock_restrict_self, 446, 446), \
	CALL(memfd_secret, 447, 447), \
	CALL(process_mrelease, 448, 448), \
	CALL(futex_waitv, 449, 449), \
	CALL(set_mempolicy_home_node, 450, 450), \
	CALL(cachestat, 451, 451), \
	CALL(fchmodat2, 452, 452), \
	CALL(map_shadow_stack, 453, 453), \
	CALL(futex_wake, 454, 454), \
	CALL(futex_wait, 455, 455), \
	CALL(futex_requeue, 456, 456), \
	CALL(statmount, 457, 457), \
	CALL(listmount, 458, 458), \
	CALL(lsm_get_self_attr, 459, 459), \
	CALL(lsm_set_self_attr, 460, 460), \
	CALL(lsm_list_modules, 461, 461), \
	CALL(mseal, 462, 462), \
	CALL(setxattrat, 463, 463), \
	CALL(getxattrat, 464, 464), \
	CALL(listxattrat, 465, 465), \
	CALL(removexattrat, 466, 466), \
	CALL(open_tree_attr, 467, 467), \
	CALL(file_getattr, 468, 468), \
	CALL(file_setattr, 469, 469), \
	CALL(listns, 470, 470), \
	CALL(rseq_slice_yield, 471, 471), \
	CALL(fchroot, 472, 472)

/* Calls for large files and 32-bit ids, which 32-bit ARM numbers as i386 does. */
#define WIDENED_CALLS \
	CALL(stat64, NONE, 195), \
	CALL(lstat64, NONE, 196), \
	CALL(fstat64, NONE, 197), \
	CALL(lchown32, NONE, 198), \
	CALL(getuid32, NONE, 199), \
	CALL(getgid32, NONE, 200), \
	CALL(geteuid32, NONE, 201), \
	CALL(getegid32, NONE, 202), \
	CALL(setreuid32, NONE, 203), \
	CALL(setregid32, NONE, 204), \
	CALL(getgroups32, NONE, 205), \
	CALL(setgroups32, NONE, 206), \
	CALL(fchown32, NONE, 207), \
	CALL(setresuid32, NONE, 208), \
	CALL(getresuid32, NONE, 209), \
	CALL(setresgid32, NONE, 210), \
	CALL(getresgid32, NONE, 211), \
	CALL(chown32, NONE, 212), \
	CALL(setuid32, NONE, 213), \
	CALL(setgid32, NONE, 214), \
	CALL(setfsuid32, NONE, 215), \
	CALL(setfsgid32, NONE, 216), \
	CALL(fcntl64, NONE, 221), \
	CALL(sendfile64, NONE, 239)

/* The calls that give 32-bit programs 64-bit times also have the same numbers everywhere. */
#define TIME64_CALLS \
	CALL(clock_gettime64, NONE, 403), \
	CALL(clock_settime64, NONE, 404), \
	CALL(clock_adjtime64, NONE, 405), \
	CALL(clock_getres_time64, NONE, 406), \
	CALL(clock_nanosleep_time64, NONE, 407), \
	CALL(timer_gettime64, NONE, 408), \
	CALL(timer_settime64, NONE, 409), \
	CALL(timerfd_gettime64, NONE, 410), \
	CALL(timerfd_settime64, NONE, 411), \
	CALL(utimensat_time64, NONE, 412), \
	CALL(pselect6_time64, NONE, 413), \
	CALL(ppoll_time64, NONE, 414), \
	CALL(io_pgetevents_time64, NONE, 416), \
	CALL(recvmmsg_time64, NONE, 417), \
	CALL(mq_timedsend_time64, NONE, 418), \
	CALL(mq_timedreceive_time64, NONE, 419), \
	CALL(semtimedop_time64, NONE, 420), \
	CALL(rt_sigtimedwait_time64, NONE, 421), \
	CALL(futex_time64, NONE, 422), \
	CALL(sched_rr_get_interval_time64, NONE, 423)
/* clang-format on */

/* Calls that were never implemented list no parameters. */
SIGNATURE(read, LONG, INT(fd), POINTER(buf), ULONG(count));
SIGNATURE(write, LONG, INT(fd), POINTER(buf), ULONG(count));
SIGNATURE(open, INT, STRING(path), INT(flags), UINT(mode));
SIGNATURE(close, INT, INT(fd));
SIGNATURE(stat, INT, STRING(path), POINTER(statbuf));
SIGNATURE(fstat, INT, INT(fd), POINTER(statbuf));
SIGNATURE(lstat, INT, STRING(path), POINTER(statbuf));
SIGNATURE(poll, INT, POINTER(fds), ULONG(nfds), INT(timeout));
SIGNATURE(lseek, LONG, INT(fd), LONG(offset), INT(whence));
SIGNATURE(mmap, POINTER, POINTER(addr), ULONG(length), INT(prot), INT(flags), INT(fd),
	  LONG(offset));
SIGNATURE(mprotect, INT, POINTER(addr), ULONG(length), INT(prot));
SIGNATURE(munmap, INT, POINTER(addr), ULONG(length));
SIGNATURE(brk, POINTER, POINTER(addr));
SIGNATURE(rt_sigaction, INT, INT(sig), POINTER(act), POINTER(oldact), ULONG(sigsetsize));
SIGNATURE(rt_sigprocmask, INT, INT(how), POINTER(set), POINTER(oldset), ULONG(sigsetsize));
SIGNATURE(rt_sigreturn, LONG, VOID);
SIGNATURE(ioctl, INT, INT(fd), UINT(request), ULONG(arg));
SIGNATURE(pread64, LONG, INT(fd), POINTER(buf), ULONG(count), LONG(offset));
SIGNATURE(pwrite64, LONG, INT(fd), POINTER(buf), ULONG(count), LONG(offset));
SIGNATURE(readv, LONG, INT(fd), POINTER(iov), INT(iovcnt));
SIGNATURE(writev, LONG, INT(fd), POINTER(iov), INT(iovcnt));
SIGNATURE(access, INT, STRING(path), INT(mode));
SIGNATURE(pipe, INT, POINTER(fds));
SIGNATURE(select, INT, INT(nfds), POINTER(readfds), POINTER(writefds), POINTER(exceptfds),
	  POINTER(timeout));
SIGNATURE(sched_yield, INT, VOID);
SIGNATURE(mremap, POINTER, POINTER(old_addr), ULONG(old_size), ULONG(new_size), INT(flags),
	  POINTER(new_addr));
SIGNATURE(msync, INT, POINTER(addr), ULONG(length), INT(flags));
SIGNATURE(mincore, INT, POINTER(addr), ULONG(length), POINTER(vec));
SIGNATURE(madvise, INT, POINTER(addr), ULONG(length), INT(advice));
SIGNATURE(shmget, INT, INT(key), ULONG(size), INT(flags));
SIGNATURE(shmat, POINTER, INT(shmid), POINTER(addr), INT(flags));
SIGNATURE(shmctl, INT, INT(shmid), INT(cmd), POINTER(buf));
SIGNATURE(dup, INT, INT(oldfd));
SIGNATURE(dup2, INT, INT(oldfd), INT(newfd));
SIGNATURE(pause, INT, VOID);
SIGNATURE(nanosleep, INT, POINTER(duration), POINTER(remaining));
SIGNATURE(getitimer, INT, INT(which), POINTER(value));
SIGNATURE(alarm, UINT, UINT(seconds));
SIGNATURE(setitimer, INT, INT(which), POINTER(value), POINTER(old_value));
SIGNATURE(getpid, INT, VOID);
SIGNATURE(sendfile, LONG, INT(out_fd), INT(in_fd), POINTER(offset), ULONG(count));
SIGNATURE(socket, INT, INT(domain), INT(type), INT(protocol));
SIGNATURE(connect, INT, INT(fd), POINTER(addr), UINT(addrlen));
SIGNATURE(accept, INT, INT(fd), POINTER(addr), POINTER(addrlen));
SIGNATURE(sendto, LONG, INT(fd), POINTER(buf), ULONG(length), INT(flags), POINTER(addr),
	  UINT(addrlen));
SIGNATURE(recvfrom, LONG, INT(fd), POINTER(buf), ULONG(length), INT(flags), POINTER(addr),
	  POINTER(addrlen));
SIGNATURE(sendmsg, LONG, INT(fd), POINTER(msg), INT(flags));
SIGNATURE(recvmsg, LONG, INT(fd), POINTER(msg), INT(flags));
SIGNATURE(shutdown, INT, INT(fd), INT(how));
SIGNATURE(bind, INT, INT(fd), POINTER(addr), UINT(addrlen));
SIGNATURE(listen, INT, INT(fd), INT(backlog));
SIGNATURE(getsockname, INT, INT(fd), POINTER(addr), POINTER(addrlen));
SIGNATURE(getpeername, INT, INT(fd), POINTER(addr), POINTER(addrlen));
SIGNATURE(socketpair, INT, INT(domain), INT(type), INT(protocol), POINTER(fds));
SIGNATURE(setsockopt, INT, INT(fd), INT(level), INT(option), POINTER(value), UINT(length));
SIGNATURE(getsockopt, INT, INT(fd), INT(level), INT(option), POINTER(value), POINTER(length));
SIGNATURE(clone, INT, ULONG(flags), POINTER(stack), POINTER(parent_tid), POINTER(child_tid),
	  ULONG(tls));
SIGNATURE(fork, INT, VOID);
SIGNATURE(vfork, INT, VOID);
SIGNATURE(execve, INT, STRING(path), POINTER(argv), POINTER(envp));
SIGNATURE(exit, INT, INT(status));
SIGNATURE(wait4, INT, INT(pid), POINTER(status), INT(options), POINTER(rusage));
SIGNATURE(kill, INT, INT(pid), INT(sig));
SIGNATURE(uname, INT, POINTER(buf));
SIGNATURE(semget, INT, INT(key), INT(nsems), INT(flags));
SIGNATURE(semop, INT, INT(semid), POINTER(sops), UINT(nsops));
SIGNATURE(semctl, INT, INT(semid), INT(semnum), INT(cmd), ULONG(arg));
SIGNATURE(shmdt, INT, POINTER(addr));
SIGNATURE(msgget, INT, INT(key), INT(flags));
SIGNATURE(msgsnd, INT, INT(msqid), POINTER(msg), ULONG(size), INT(flags));
SIGNATURE(msgrcv, LONG, INT(msqid), POINTER(msg), ULONG(size), LONG(type), INT(flags));
SIGNATURE(msgctl, INT, INT(msqid), INT(cmd), POINTER(buf));
SIGNATURE(fcntl, INT, INT(fd), INT(cmd), ULONG(arg));
SIGNATURE(flock, INT, INT(fd), INT(operation));
SIGNATURE(fsync, INT, INT(fd));
SIGNATURE(fdatasync, INT, INT(fd));
SIGNATURE(truncate, INT, STRING(path), LONG(length));
SIGNATURE(ftruncate, INT, INT(fd), LONG(length));
SIGNATURE(getdents, LONG, INT(fd), POINTER(dirp), UINT(count));
SIGNATURE(getcwd, LONG, POINTER(buf), ULONG(size));
SIGNATURE(chdir, INT, STRING(path));
SIGNATURE(fchdir, INT, INT(fd));
SIGNATURE(rename, INT, STRING(oldpath), STRING(newpath));
SIGNATURE(mkdir, INT, STRING(path), UINT(mode));
SIGNATURE(rmdir, INT, STRING(path));
SIGNATURE(creat, INT, STRING(path), UINT(mode));
SIGNATURE(link, INT, STRING(oldpath), STRING(newpath));
SIGNATURE(unlink, INT, STRING(path));
SIGNATURE(symlink, INT, STRING(target), STRING(linkpath));
SIGNATURE(readlink, LONG, STRING(path), POINTER(buf), ULONG(size));
SIGNATURE(chmod, INT, STRING(path), UINT(mode));
SIGNATURE(fchmod, INT, INT(fd), UINT(mode));
SIGNATURE(chown, INT, STRING(path), UINT(owner), UINT(group));
SIGNATURE(fchown, INT, INT(fd), UINT(owner), UINT(group));
SIGNATURE(lchown, INT, STRING(path), UINT(owner), UINT(group));
SIGNATURE(umask, UINT, UINT(mask));
SIGNATURE(gettimeofday, INT, POINTER(tv), POINTER(tz));
SIGNATURE(getrlimit, INT, INT(resource), POINTER(limit));
SIGNATURE(getrusage, INT, INT(who), POINTER(usage));
SIGNATURE(sysinfo, INT, POINTER(info));
SIGNATURE(times, LONG, POINTER(buf));
SIGNATURE(ptrace, LONG, LONG(request), INT(pid), POINTER(addr), POINTER(data));
SIGNATURE(getuid, UINT, VOID);
SIGNATURE(syslog, INT, INT(type), POINTER(buf), INT(length));
SIGNATURE(getgid, UINT, VOID);
SIGNATURE(setuid, INT, UINT(uid));
SIGNATURE(setgid, INT, UINT(gid));
SIGNATURE(geteuid, UINT, VOID);
SIGNATURE(getegid, UINT, VOID);
SIGNATURE(setpgid, INT, INT(pid), INT(pgid));
SIGNATURE(getppid, INT, VOID);
SIGNATURE(getpgrp, INT, VOID);
SIGNATURE(setsid, INT, VOID);
SIGNATURE(setreuid, INT, UINT(ruid), UINT(euid));
SIGNATURE(setregid, INT, UINT(rgid), UINT(egid));
SIGNATURE(getgroups, INT, INT(size), POINTER(list));
SIGNATURE(setgroups, INT, INT(size), POINTER(list));
SIGNATURE(setresuid, INT, UINT(ruid), UINT(euid), UINT(suid));
SIGNATURE(getresuid, INT, POINTER(ruid), POINTER(euid), POINTER(suid));
SIGNATURE(setresgid, INT, UINT(rgid), UINT(egid), UINT(sgid));
SIGNATURE(getresgid, INT, POINTER(rgid), POINTER(egid), POINTER(sgid));
SIGNATURE(getpgid, INT, INT(pid));
SIGNATURE(setfsuid, INT, UINT(fsuid));
SIGNATURE(setfsgid, INT, UINT(fsgid));
SIGNATURE(getsid, INT, INT(pid));
SIGNATURE(capget, INT, POINTER(header), POINTER(data));
SIGNATURE(capset, INT, POINTER(header), POINTER(data));
SIGNATURE(rt_sigpending, INT, POINTER(set), ULONG(sigsetsize));
SIGNATURE(rt_sigtimedwait, INT, POINTER(set), POINTER(info), POINTER(timeout), ULONG(sigsetsize));
SIGNATURE(rt_sigqueueinfo, INT, INT(pid), INT(sig), POINTER(info));
SIGNATURE(rt_sigsuspend, INT, POINTER(mask), ULONG(sigsetsize));
SIGNATURE(sigaltstack, INT, POINTER(stack), POINTER(old_stack));
SIGNATURE(utime, INT, STRING(path), POINTER(times));
SIGNATURE(mknod, INT, STRING(path), UINT(mode), UINT(dev));
SIGNATURE(uselib, INT, STRING(library));
SIGNATURE(personality, INT, UINT(persona));
SIGNATURE(ustat, INT, UINT(dev), POINTER(buf));
SIGNATURE(statfs, INT, STRING(path), POINTER(buf));
SIGNATURE(fstatfs, INT, INT(fd), POINTER(buf));
SIGNATURE(sysfs, INT, INT(option), ULONG(arg1), ULONG(arg2));
SIGNATURE(getpriority, INT, INT(which), INT(who));
SIGNATURE(setpriority, INT, INT(which), INT(who), INT(priority));
SIGNATURE(sched_setparam, INT, INT(pid), POINTER(param));
SIGNATURE(sched_getparam, INT, INT(pid), POINTER(param));
SIGNATURE(sched_setscheduler, INT, INT(pid), INT(policy), POINTER(param));
SIGNATURE(sched_getscheduler, INT, INT(pid));
SIGNATURE(sched_get_priority_max, INT, INT(policy));
SIGNATURE(sched_get_priority_min, INT, INT(policy));
SIGNATURE(sched_rr_get_interval, INT, INT(pid), POINTER(interval));
SIGNATURE(mlock, INT, POINTER(addr), ULONG(length));
SIGNATURE(munlock, INT, POINTER(addr), ULONG(length));
SIGNATURE(mlockall, INT, INT(flags));
SIGNATURE(munlockall, INT, VOID);
SIGNATURE(vhangup, INT, VOID);
SIGNATURE(pivot_root, INT, STRING(new_root), STRING(put_old));
SIGNATURE(_sysctl, INT, POINTER(args));
SIGNATURE(prctl, LONG, INT(option), ULONG(arg2), ULONG(arg3), ULONG(arg4), ULONG(arg5));
SIGNATURE(adjtimex, INT, POINTER(buf));
SIGNATURE(setrlimit, INT, INT(resource), POINTER(limit));
SIGNATURE(chroot, INT, STRING(path));
SIGNATURE(sync, INT, VOID);
SIGNATURE(acct, INT, STRING(path));
SIGNATURE(settimeofday, INT, POINTER(tv), POINTER(tz));
SIGNATURE(mount, INT, STRING(source), STRING(target), STRING(type), ULONG(flags), POINTER(data));
SIGNATURE(umount2, INT, STRING(target), INT(flags));
SIGNATURE(swapon, INT, STRING(path), INT(flags));
SIGNATURE(swapoff, INT, STRING(path));
SIGNATURE(reboot, INT, INT(magic), INT(magic2), UINT(cmd), POINTER(arg));
SIGNATURE(sethostname, INT, POINTER(name), ULONG(length));
SIGNATURE(setdomainname, INT, POINTER(name), ULONG(length));
SIGNATURE(init_module, INT, POINTER(image), ULONG(length), STRING(params));
SIGNATURE(delete_module, INT, STRING(name), UINT(flags));
SIGNATURE(quotactl, INT, UINT(cmd), STRING(special), INT(id), POINTER(addr));
SIGNATURE(nfsservctl, LONG, INT(cmd), POINTER(arg), POINTER(result));
SIGNATURE(gettid, INT, VOID);
SIGNATURE(readahead, LONG, INT(fd), LONG(offset), ULONG(count));
SIGNATURE(setxattr, INT, STRING(path), STRING(name), POINTER(value), ULONG(size), INT(flags));
SIGNATURE(lsetxattr, INT, STRING(path), STRING(name), POINTER(value), ULONG(size), INT(flags));
SIGNATURE(fsetxattr, INT, INT(fd), STRING(name), POINTER(value), ULONG(size), INT(flags));
SIGNATURE(getxattr, LONG, STRING(path), STRING(name), POINTER(value), ULONG(size));
SIGNATURE(lgetxattr, LONG, STRING(path), STRING(name), POINTER(value), ULONG(size));
SIGNATURE(fgetxattr, LONG, INT(fd), STRING(name), POINTER(value), ULONG(size));
SIGNATURE(listxattr, LONG, STRING(path), POINTER(list), ULONG(size));
SIGNATURE(llistxattr, LONG, STRING(path), POINTER(list), ULONG(size));
SIGNATURE(flistxattr, LONG, INT(fd), POINTER(list), ULONG(size));
SIGNATURE(removexattr, INT, STRING(path), STRING(name));
SIGNATURE(lremovexattr, INT, STRING(path), STRING(name));
SIGNATURE(fremovexattr, INT, INT(fd), STRING(name));
SIGNATURE(tkill, INT, INT(tid), INT(sig));
SIGNATURE(futex, LONG, POINTER(uaddr), INT(op), UINT(val), POINTER(timeout), POINTER(uaddr2),
	  UINT(val3));
SIGNATURE(sched_setaffinity, INT, INT(pid), ULONG(size), POINTER(mask));
SIGNATURE(sched_getaffinity, INT, INT(pid), ULONG(size), POINTER(mask));
SIGNATURE(io_setup, INT, UINT(nr_events), POINTER(ctx));
SIGNATURE(io_destroy, INT, ULONG(ctx));
SIGNATURE(io_getevents, INT, ULONG(ctx), LONG(min_nr), LONG(nr), POINTER(events), POINTER(timeout));
SIGNATURE(io_submit, INT, ULONG(ctx), LONG(nr), POINTER(iocbs));
SIGNATURE(io_cancel, INT, ULONG(ctx), POINTER(iocb), POINTER(result));
SIGNATURE(lookup_dcookie, INT, ULONG(cookie), POINTER(buf), ULONG(length));
SIGNATURE(epoll_create, INT, INT(size));
SIGNATURE(remap_file_pages, INT, POINTER(addr), ULONG(size), INT(prot), ULONG(pgoff), INT(flags));
SIGNATURE(getdents64, LONG, INT(fd), POINTER(dirp), UINT(count));
SIGNATURE(set_tid_address, INT, POINTER(tidptr));
SIGNATURE(restart_syscall, LONG, VOID);
SIGNATURE(semtimedop, INT, INT(semid), POINTER(sops), UINT(nsops), POINTER(timeout));
SIGNATURE(fadvise64, INT, INT(fd), LONG(offset), LONG(length), INT(advice));
SIGNATURE(timer_create, INT, INT(clockid), POINTER(event), POINTER(timerid));
SIGNATURE(timer_settime, INT, INT(timerid), INT(flags), POINTER(value), POINTER(old_value));
SIGNATURE(timer_gettime, INT, INT(timerid), POINTER(value));
SIGNATURE(timer_getoverrun, INT, INT(timerid));
SIGNATURE(timer_delete, INT, INT(timerid));
SIGNATURE(clock_settime, INT, INT(clockid), POINTER(time));
SIGNATURE(clock_gettime, INT, INT(clockid), POINTER(time));
SIGNATURE(clock_getres, INT, INT(clockid), POINTER(resolution));
SIGNATURE(clock_nanosleep, INT, INT(clockid), INT(flags), POINTER(time), POINTER(remaining));
SIGNATURE(exit_group, INT, INT(status));
SIGNATURE(epoll_wait, INT, INT(epfd), POINTER(events), INT(maxevents), INT(timeout));
SIGNATURE(epoll_ctl, INT, INT(epfd), INT(op), INT(fd), POINTER(event));
SIGNATURE(tgkill, INT, INT(pid), INT(tid), INT(sig));
SIGNATURE(utimes, INT, STRING(path), POINTER(times));
SIGNATURE(vserver, LONG, VOID);
SIGNATURE(mbind, INT, POINTER(addr), ULONG(length), INT(mode), POINTER(nodemask), ULONG(maxnode),
	  UINT(flags));
SIGNATURE(set_mempolicy, INT, INT(mode), POINTER(nodemask), ULONG(maxnode));
SIGNATURE(get_mempolicy, INT, POINTER(mode), POINTER(nodemask), ULONG(maxnode), POINTER(addr),
	  ULONG(flags));
SIGNATURE(mq_open, INT, STRING(name), INT(flags), UINT(mode), POINTER(attr));
SIGNATURE(mq_unlink, INT, STRING(name));
SIGNATURE(mq_timedsend, INT, INT(mqdes), POINTER(msg), ULONG(length), UINT(priority),
	  POINTER(timeout));
SIGNATURE(mq_timedreceive, LONG, INT(mqdes), POINTER(msg), ULONG(length), POINTER(priority),
	  POINTER(timeout));
SIGNATURE(mq_notify, INT, INT(mqdes), POINTER(event));
SIGNATURE(mq_getsetattr, INT, INT(mqdes), POINTER(attr), POINTER(old_attr));
SIGNATURE(kexec_load, INT, ULONG(entry), ULONG(nr_segments), POINTER(segments), ULONG(flags));
SIGNATURE(waitid, INT, INT(idtype), INT(id), POINTER(info), INT(options), POINTER(rusage));
SIGNATURE(add_key, INT, STRING(type), STRING(description), POINTER(payload), ULONG(length),
	  INT(keyring));
SIGNATURE(request_key, INT, STRING(type), STRING(description), STRING(callout_info), INT(keyring));
SIGNATURE(keyctl, LONG, INT(operation), ULONG(arg2), ULONG(arg3), ULONG(arg4), ULONG(arg5));
SIGNATURE(ioprio_set, INT, INT(which), INT(who), INT(ioprio));
SIGNATURE(ioprio_get, INT, INT(which), INT(who));
SIGNATURE(inotify_init, INT, VOID);
SIGNATURE(inotify_add_watch, INT, INT(fd), STRING(path), UINT(mask));
SIGNATURE(inotify_rm_watch, INT, INT(fd), INT(wd));
SIGNATURE(migrate_pages, LONG, INT(pid), ULONG(maxnode), POINTER(old_nodes), POINTER(new_nodes));
SIGNATURE(openat, INT, INT(dirfd), STRING(path), INT(flags), UINT(mode));
SIGNATURE(mkdirat, INT, INT(dirfd), STRING(path), UINT(mode));
SIGNATURE(mknodat, INT, INT(dirfd), STRING(path), UINT(mode), UINT(dev));
SIGNATURE(fchownat, INT, INT(dirfd), STRING(path), UINT(owner), UINT(group), INT(flags));
SIGNATURE(futimesat, INT, INT(dirfd), STRING(path), POINTER(times));
SIGNATURE(newfstatat, INT, INT(dirfd), STRING(path), POINTER(statbuf), INT(flags));
SIGNATURE(unlinkat, INT, INT(dirfd), STRING(path), INT(flags));
SIGNATURE(renameat, INT, INT(olddirfd), STRING(oldpath), INT(newdirfd), STRING(newpath));
SIGNATURE(linkat, INT, INT(olddirfd), STRING(oldpath), INT(newdirfd), STRING(newpath), INT(flags));
SIGNATURE(symlinkat, INT, STRING(target), INT(newdirfd), STRING(linkpath));
SIGNATURE(readlinkat, LONG, INT(dirfd), STRING(path), POINTER(buf), ULONG(size));
SIGNATURE(fchmodat, INT, INT(dirfd), STRING(path), UINT(mode));
SIGNATURE(faccessat, INT, INT(dirfd), STRING(path), INT(mode));
SIGNATURE(pselect6, INT, INT(nfds), POINTER(readfds), POINTER(writefds), POINTER(exceptfds),
	  POINTER(timeout), POINTER(sigmask));
SIGNATURE(ppoll, INT, POINTER(fds), ULONG(nfds), POINTER(timeout), POINTER(sigmask),
	  ULONG(sigsetsize));
SIGNATURE(unshare, INT, INT(flags));
SIGNATURE(set_robust_list, INT, POINTER(head), ULONG(length));
SIGNATURE(get_robust_list, INT, INT(pid), POINTER(head), POINTER(length));
SIGNATURE(splice, LONG, INT(fd_in), POINTER(off_in), INT(fd_out), POINTER(off_out), ULONG(length),
	  UINT(flags));
SIGNATURE(tee, LONG, INT(fd_in), INT(fd_out), ULONG(length), UINT(flags));
SIGNATURE(sync_file_range, INT, INT(fd), LONG(offset), LONG(count), UINT(flags));
SIGNATURE(vmsplice, LONG, INT(fd), POINTER(iov), ULONG(nr_segs), UINT(flags));
SIGNATURE(move_pages, LONG, INT(pid), ULONG(count), POINTER(pages), POINTER(nodes), POINTER(status),
	  INT(flags));
SIGNATURE(utimensat, INT, INT(dirfd), STRING(path), POINTER(times), INT(flags));
SIGNATURE(epoll_pwait, INT, INT(epfd), POINTER(events), INT(maxevents), INT(timeout),
	  POINTER(sigmask), ULONG(sigsetsize));
SIGNATURE(signalfd, INT, INT(fd), POINTER(mask), ULONG(sigsetsize));
SIGNATURE(timerfd_create, INT, INT(clockid), INT(flags));
SIGNATURE(eventfd, INT, UINT(initval));
SIGNATURE(fallocate, INT, INT(fd), INT(mode), LONG(offset), LONG(length));
SIGNATURE(timerfd_settime, INT, INT(fd), INT(flags), POINTER(value), POINTER(old_value));
SIGNATURE(timerfd_gettime, INT, INT(fd), POINTER(value));
SIGNATURE(accept4, INT, INT(fd), POINTER(addr), POINTER(addrlen), INT(flags));
SIGNATURE(signalfd4, INT, INT(fd), POINTER(mask), ULONG(sigsetsize), INT(flags));
SIGNATURE(eventfd2, INT, UINT(initval), INT(flags));
SIGNATURE(epoll_create1, INT, INT(flags));
SIGNATURE(dup3, INT, INT(oldfd), INT(newfd), INT(flags));
SIGNATURE(pipe2, INT, POINTER(fds), INT(flags));
SIGNATURE(inotify_init1, INT, INT(flags));
SIGNATURE(preadv, LONG, INT(fd), POINTER(iov), INT(iovcnt), LONG(offset));
SIGNATURE(pwritev, LONG, INT(fd), POINTER(iov), INT(iovcnt), LONG(offset));
SIGNATURE(rt_tgsigqueueinfo, INT, INT(pid), INT(tid), INT(sig), POINTER(info));
SIGNATURE(perf_event_open, INT, POINTER(attr), INT(pid), INT(cpu), INT(group_fd), ULONG(flags));
SIGNATURE(recvmmsg, INT, INT(fd), POINTER(msgvec), UINT(vlen), INT(flags), POINTER(timeout));
SIGNATURE(fanotify_init, INT, UINT(flags), UINT(event_flags));
SIGNATURE(fanotify_mark, INT, INT(fd), UINT(flags), ULONG(mask), INT(dirfd), STRING(path));
SIGNATURE(prlimit64, INT, INT(pid), INT(resource), POINTER(limit), POINTER(old_limit));
SIGNATURE(name_to_handle_at, INT, INT(dirfd), STRING(path), POINTER(handle), POINTER(mount_id),
	  INT(flags));
SIGNATURE(open_by_handle_at, INT, INT(mount_fd), POINTER(handle), INT(flags));
SIGNATURE(clock_adjtime, INT, INT(clockid), POINTER(buf));
SIGNATURE(syncfs, INT, INT(fd));
SIGNATURE(sendmmsg, INT, INT(fd), POINTER(msgvec), UINT(vlen), INT(flags));
SIGNATURE(setns, INT, INT(fd), INT(nstype));
SIGNATURE(getcpu, INT, POINTER(cpu), POINTER(node), POINTER(cache));
SIGNATURE(process_vm_readv, LONG, INT(pid), POINTER(local_iov), ULONG(local_count),
	  POINTER(remote_iov), ULONG(remote_count), ULONG(flags));
SIGNATURE(process_vm_writev, LONG, INT(pid), POINTER(local_iov), ULONG(local_count),
	  POINTER(remote_iov), ULONG(remote_count), ULONG(flags));
SIGNATURE(kcmp, INT, INT(pid1), INT(pid2), INT(type), ULONG(index1), ULONG(index2));
SIGNATURE(finit_module, INT, INT(fd), STRING(params), INT(flags));
SIGNATURE(sched_setattr, INT, INT(pid), POINTER(attr), UINT(flags));
SIGNATURE(sched_getattr, INT, INT(pid), POINTER(attr), UINT(size), UINT(flags));
SIGNATURE(renameat2, INT, INT(olddirfd), STRING(oldpath), INT(newdirfd), STRING(newpath),
	  UINT(flags));
SIGNATURE(seccomp, INT, UINT(operation), UINT(flags), POINTER(args));
SIGNATURE(getrandom, LONG, POINTER(buf), ULONG(length), UINT(flags));
SIGNATURE(memfd_create, INT, STRING(name), UINT(flags));
SIGNATURE(kexec_file_load, INT, INT(kernel_fd), INT(initrd_fd), ULONG(cmdline_length),
	  STRING(cmdline), ULONG(flags));
SIGNATURE(bpf, INT, INT(cmd), POINTER(attr), UINT(size));
SIGNATURE(execveat, INT, INT(dirfd), STRING(path), POINTER(argv), POINTER(envp), INT(flags));
SIGNATURE(userfaultfd, INT, INT(flags));
SIGNATURE(membarrier, INT, INT(cmd), UINT(flags), INT(cpu_id));
SIGNATURE(mlock2, INT, POINTER(addr), ULONG(length), UINT(flags));
SIGNATURE(copy_file_range, LONG, INT(fd_in), POINTER(off_in), INT(fd_out), POINTER(off_out),
	  ULONG(length), UINT(flags));
SIGNATURE(preadv2, LONG, INT(fd), POINTER(iov), INT(iovcnt), LONG(offset), ULONG(unused),
	  INT(flags));
SIGNATURE(pwritev2, LONG, INT(fd), POINTER(iov), INT(iovcnt), LONG(offset), ULONG(unused),
	  INT(flags));
SIGNATURE(pkey_mprotect, INT, POINTER(addr), ULONG(length), INT(prot), INT(pkey));
SIGNATURE(pkey_alloc, INT, UINT(flags), UINT(rights));
SIGNATURE(pkey_free, INT, INT(pkey));
SIGNATURE(statx, INT, INT(dirfd), STRING(path), INT(flags), UINT(mask), POINTER(statxbuf));
SIGNATURE(io_pgetevents, INT, ULONG(ctx), LONG(min_nr), LONG(nr), POINTER(events), POINTER(timeout),
	  POINTER(sigmask));
SIGNATURE(rseq, INT, POINTER(rseq), UINT(length), INT(flags), UINT(sig));
SIGNATURE(pidfd_send_signal, INT, INT(pidfd), INT(sig), POINTER(info), UINT(flags));
SIGNATURE(io_uring_setup, INT, UINT(entries), POINTER(params));
SIGNATURE(io_uring_enter, INT, INT(fd), UINT(to_submit), UINT(min_complete), UINT(flags),
	  POINTER(arg), ULONG(size));
SIGNATURE(io_uring_register, INT, INT(fd), UINT(opcode), POINTER(arg), UINT(nr_args));
SIGNATURE(open_tree, INT, INT(dirfd), STRING(path), UINT(flags));
SIGNATURE(move_mount, INT, INT(from_dirfd), STRING(from_path), INT(to_dirfd), STRING(to_path),
	  UINT(flags));
SIGNATURE(fsopen, INT, STRING(fsname), UINT(flags));
SIGNATURE(fsconfig, INT, INT(fd), UINT(cmd), STRING(key), POINTER(value), INT(aux));
SIGNATURE(fsmount, INT, INT(fd), UINT(flags), UINT(attr_flags));
SIGNATURE(fspick, INT, INT(dirfd), STRING(path), UINT(flags));
SIGNATURE(pidfd_open, INT, INT(pid), UINT(flags));
SIGNATURE(clone3, INT, POINTER(args), ULONG(size));
SIGNATURE(close_range, INT, UINT(first), UINT(last), UINT(flags));
SIGNATURE(openat2, INT, INT(dirfd), STRING(path), POINTER(how), ULONG(size));
SIGNATURE(pidfd_getfd, INT, INT(pidfd), INT(targetfd), UINT(flags));
SIGNATURE(faccessat2, INT, INT(dirfd), STRING(path), INT(mode), INT(flags));
SIGNATURE(process_madvise, LONG, INT(pidfd), POINTER(iov), ULONG(iovcnt), INT(advice), UINT(flags));
SIGNATURE(epoll_pwait2, INT, INT(epfd), POINTER(events), INT(maxevents), POINTER(timeout),
	  POINTER(sigmask), ULONG(sigsetsize));
SIGNATURE(mount_setattr, INT, INT(dirfd), STRING(path), UINT(flags), POINTER(attr), ULONG(size));
SIGNATURE(quotactl_fd, INT, INT(fd), UINT(cmd), INT(id), POINTER(addr));
SIGNATURE(landlock_create_ruleset, INT, POINTER(attr), ULONG(size), UINT(flags));
SIGNATURE(landlock_add_rule, INT, INT(ruleset_fd), INT(rule_type), POINTER(rule_attr), UINT(flags));
SIGNATURE(landlock_restrict_self, INT, INT(ruleset_fd), UINT(flags));
SIGNATURE(memfd_secret, INT, UINT(flags));
SIGNATURE(process_mrelease, INT, INT(pidfd), UINT(flags));
SIGNATURE(futex_waitv, INT, POINTER(waiters), UINT(count), UINT(flags), POINTER(timeout),
	  INT(clockid));
SIGNATURE(set_mempolicy_home_node, INT, POINTER(addr), ULONG(length), ULONG(home_node),
	  ULONG(flags));
SIGNATURE(cachestat, INT, INT(fd), POINTER(range), POINTER(cstat), UINT(flags));
SIGNATURE(fchmodat2, INT, INT(dirfd), STRING(path), UINT(mode), INT(flags));
SIGNATURE(map_shadow_stack, POINTER, POINTER(addr), ULONG(size), UINT(flags));
SIGNATURE(futex_wake, INT, POINTER(uaddr), ULONG(mask), INT(count), UINT(flags));
SIGNATURE(futex_wait, INT, POINTER(uaddr), ULONG(val), ULONG(mask), UINT(flags), POINTER(timeout),
	  INT(clockid));
SIGNATURE(futex_requeue, INT, POINTER(waiters), UINT(flags), INT(nr_wake), INT(nr_requeue));
SIGNATURE(statmount, INT, POINTER(request), POINTER(buf), ULONG(size), UINT(flags));
SIGNATURE(listmount, LONG, POINTER(request), POINTER(mnt_ids), ULONG(count), UINT(flags));
SIGNATURE(lsm_get_self_attr, INT, UINT(attr), POINTER(ctx), POINTER(size), UINT(flags));
SIGNATURE(lsm_set_self_attr, INT, UINT(attr), POINTER(ctx), UINT(size), UINT(flags));
SIGNATURE(lsm_list_modules, INT, POINTER(ids), POINTER(size), UINT(flags));
SIGNATURE(mseal, INT, POINTER(addr), ULONG(length), ULONG(flags));
SIGNATURE(setxattrat, INT, INT(dirfd), STRING(path), UINT(flags), STRING(name), POINTER(args),
	  ULONG(size));
SIGNATURE(getxattrat, LONG, INT(dirfd), STRING(path), UINT(flags), STRING(name), POINTER(args),
	  ULONG(size));
SIGNATURE(listxattrat, LONG, INT(dirfd), STRING(path), UINT(flags), POINTER(list), ULONG(size));
SIGNATURE(removexattrat, INT, INT(dirfd), STRING(path), UINT(flags), STRING(name));
SIGNATURE(open_tree_attr, INT, INT(dirfd), STRING(path), UINT(flags), POINTER(attr), ULONG(size));
SIGNATURE(file_getattr, INT, INT(dirfd), STRING(path), POINTER(attr), ULONG(size), UINT(flags));
SIGNATURE(file_setattr, INT, INT(dirfd), STRING(path), POINTER(attr), ULONG(size), UINT(flags));
SIGNATURE(listns, LONG, POINTER(request), POINTER(ns_ids), ULONG(count), UINT(flags));
SIGNATURE(rseq_slice_yield, INT, VOID);
SIGNATURE(fchroot, INT, INT(fd), UINT(flags));
SIGNATURE(nice, INT, INT(increment));
SIGNATURE(sigaction, INT, INT(sig), POINTER(act), POINTER(oldact));
SIGNATURE(sigsuspend, INT, INT(unused1), INT(unused2), ULONG(mask));
SIGNATURE(sigpending, INT, POINTER(set));
SIGNATURE(sigreturn, LONG, VOID);
SIGNATURE(sigprocmask, INT, INT(how), POINTER(set), POINTER(oldset));
SIGNATURE(bdflush, INT, INT(func), LONG(data));
SIGNATURE(_llseek, INT, INT(fd), INT(offset_high), UINT(offset_low), POINTER(result), INT(whence));
SIGNATURE(_newselect, INT, INT(nfds), POINTER(readfds), POINTER(writefds), POINTER(exceptfds),
	  POINTER(timeout));
SIGNATURE(ugetrlimit, INT, INT(resource), POINTER(limit));
SIGNATURE(mmap2, POINTER, POINTER(addr), ULONG(length), INT(prot), INT(flags), INT(fd),
	  ULONG(page_offset));
SIGNATURE(truncate64, INT, STRING(path), LONG(length));
SIGNATURE(ftruncate64, INT, INT(fd), LONG(length));
SIGNATURE(stat64, INT, STRING(path), POINTER(statbuf));
SIGNATURE(lstat64, INT, STRING(path), POINTER(statbuf));
SIGNATURE(fstat64, INT, INT(fd), POINTER(statbuf));
SIGNATURE(lchown32, INT, STRING(path), UINT(owner), UINT(group));
SIGNATURE(getuid32, UINT, VOID);
SIGNATURE(getgid32, UINT, VOID);
SIGNATURE(geteuid32, UINT, VOID);
SIGNATURE(getegid32, UINT, VOID);
SIGNATURE(setreuid32, INT, UINT(ruid), UINT(euid));
SIGNATURE(setregid32, INT, UINT(rgid), UINT(egid));
SIGNATURE(getgroups32, INT, INT(size), POINTER(list));
SIGNATURE(setgroups32, INT, INT(size), POINTER(list));
SIGNATURE(fchown32, INT, INT(fd), UINT(owner), UINT(group));
SIGNATURE(setresuid32, INT, UINT(ruid), UINT(euid), UINT(suid));
SIGNATURE(getresuid32, INT, POINTER(ruid), POINTER(euid), POINTER(suid));
SIGNATURE(setresgid32, INT, UINT(rgid), UINT(egid), UINT(sgid));
SIGNATURE(getresgid32, INT, POINTER(rgid), POINTER(egid), POINTER(sgid));
SIGNATURE(chown32, INT, STRING(path), UINT(owner), UINT(group));
SIGNATURE(setuid32, INT, UINT(uid));
SIGNATURE(setgid32, INT, UINT(gid));
SIGNATURE(setfsuid32, INT, UINT(fsuid));
SIGNATURE(setfsgid32, INT, UINT(fsgid));
SIGNATURE(fcntl64, INT, INT(fd), INT(cmd), ULONG(arg));
SIGNATURE(sendfile64, LONG, INT(out_fd), INT(in_fd), POINTER(offset), ULONG(count));
SIGNATURE(statfs64, INT, STRING(path), ULONG(size), POINTER(buf));
SIGNATURE(fstatfs64, INT, INT(fd), ULONG(size), POINTER(buf));
SIGNATURE(fstatat64, INT, INT(dirfd), STRING(path), POINTER(statbuf), INT(flags));
SIGNATURE(clock_gettime64, INT, INT(clockid), POINTER(time));
SIGNATURE(clock_settime64, INT, INT(clockid), POINTER(time));
SIGNATURE(clock_adjtime64, INT, INT(clockid), POINTER(buf));
SIGNATURE(clock_getres_time64, INT, INT(clockid), POINTER(resolution));
SIGNATURE(clock_nanosleep_time64, INT, INT(clockid), INT(flags), POINTER(time), POINTER(remaining));
SIGNATURE(timer_gettime64, INT, INT(timerid), POINTER(value));
SIGNATURE(timer_settime64, INT, INT(timerid), INT(flags), POINTER(value), POINTER(old_value));
SIGNATURE(timerfd_gettime64, INT, INT(fd), POINTER(value));
SIGNATURE(timerfd_settime64, INT, INT(fd), INT(flags), POINTER(value), POINTER(old_value));
SIGNATURE(utimensat_time64, INT, INT(dirfd), STRING(path), POINTER(times), INT(flags));
SIGNATURE(pselect6_time64, INT, INT(nfds), POINTER(readfds), POINTER(writefds), POINTER(exceptfds),
	  POINTER(timeout), POINTER(sigmask));
SIGNATURE(ppoll_time64, INT, POINTER(fds), ULONG(nfds), POINTER(timeout), POINTER(sigmask),
	  ULONG(sigsetsize));
SIGNATURE(io_pgetevents_time64, INT, ULONG(ctx), LONG(min_nr), LONG(nr), POINTER(events),
	  POINTER(timeout), POINTER(sigmask));
SIGNATURE(recvmmsg_time64, INT, INT(fd), POINTER(msgvec), UINT(vlen), INT(flags), POINTER(timeout));
SIGNATURE(mq_timedsend_time64, INT, INT(mqdes), POINTER(msg), ULONG(length), UINT(priority),
	  POINTER(timeout));
SIGNATURE(mq_timedreceive_time64, LONG, INT(mqdes), POINTER(msg), ULONG(length), POINTER(priority),
	  POINTER(timeout));
SIGNATURE(semtimedop_time64, INT, INT(semid), POINTER(sops), UINT(nsops), POINTER(timeout));
SIGNATURE(rt_sigtimedwait_time64, INT, POINTER(set), POINTER(info), POINTER(timeout),
	  ULONG(sigsetsize));
SIGNATURE(futex_time64, LONG, POINTER(uaddr), INT(op), UINT(val), POINTER(timeout), POINTER(uaddr2),
	  UINT(val3));
SIGNATURE(sched_rr_get_interval_time64, INT, INT(pid), POINTER(interval));
