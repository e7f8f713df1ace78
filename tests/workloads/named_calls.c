/*
 * Makes system calls as a C program does, and writes down what a probe should see of each.
 *
 * Before case N it makes the unassigned call 9000 with argument N, and after it with 0. The file
 * "plan" gets a line `N NAME ARGUMENT-COUNT` for each case, and the file "expected" a line
 * `NAME ARGUMENT... = RESULT ERRNO` for each that should fire. Most calls fail, harmlessly.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <linux/sched.h>
#include <mqueue.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/workloads/old_calls.h"

enum { MARKER = 9000, BAD_FD = 777, BAD_ID = 0x7ffffff0, PAGE = 4096 };

struct notes {
	FILE *plan, *expected;
	long case_number;
};

/* A pointer, as a probe sees it. */
#define P(pointer) ((long long)(uintptr_t)(pointer))

#define FIRES(name, call, ...)                                               \
	do {                                                                 \
		const long long values[] = { 0, __VA_ARGS__ };               \
		const size_t count = sizeof(values) / sizeof(values[0]) - 1; \
		begin_case(notes, name, count);                              \
		end_case(notes, name, values + 1, count, (long long)(call)); \
	} while (0)

#define IGNORES(name, call) \
	(begin_case(notes, name, 0), end_case(notes, NULL, NULL, 0, (long long)(call)))

static void begin_case(struct notes *notes, const char *name, size_t count)
{
	fprintf(notes->plan, "%ld %s %zu\n", ++notes->case_number, name, count);
	syscall(MARKER, notes->case_number);
}

static void end_case(struct notes *notes, const char *name, const long long *values, size_t count,
		     long long result)
{
	const int error = result == -1 ? errno : 0;

	syscall(MARKER, 0L);
	if (!name)
		return;
	fputs(name, notes->expected);
	for (size_t i = 0; i < count; i++)
		fprintf(notes->expected, " %lld", values[i]);
	fprintf(notes->expected, " = %lld %d\n", result, error);
}

static const char path[] = "missing/a", other[] = "missing/b";

static void name_files(struct notes *notes)
{
	const struct open_how how = { .flags = O_CREAT | O_RDWR, .mode = 0640 };

	FIRES("open", open(path, O_CREAT, 0600), P(path), O_CREAT, 0600);
	FIRES("open", OLD_OPEN(path, O_RDWR, 0604), P(path), O_RDWR, 0604);
	FIRES("open", syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how)), P(path),
	      O_CREAT | O_RDWR, 0640);
	FIRES("kopen", open(path, O_CREAT, 0600), P(path), O_CREAT, 0600);
	FIRES("openat", openat(AT_FDCWD, path, O_CREAT, 0600), AT_FDCWD, P(path), O_CREAT, 0600);
	FIRES("creat", creat(path, 0644), P(path), 0644);
	FIRES("unlink", unlink(path), P(path));
	FIRES("unlink", unlinkat(BAD_FD, path, 0), P(path));
	IGNORES("unlink", unlinkat(BAD_FD, path, AT_REMOVEDIR));
	FIRES("rmdir", unlinkat(BAD_FD, path, AT_REMOVEDIR), P(path));
	IGNORES("rmdir", unlinkat(BAD_FD, path, 0));
	FIRES("rename", rename(path, other), P(path), P(other));
	FIRES("rename", renameat(BAD_FD, path, BAD_FD, other), P(path), P(other));
	FIRES("rename", renameat2(BAD_FD, path, BAD_FD, other, RENAME_NOREPLACE), P(path),
	      P(other));
	FIRES("mkdir", mkdirat(BAD_FD, path, 0750), P(path), 0750);
	FIRES("mknod", mknod(path, S_IFIFO, 5), P(path), S_IFIFO, 5);
	FIRES("chmod", fchmodat(BAD_FD, path, 0400, 0), P(path), 0400);
	FIRES("chmod", syscall(452, BAD_FD, path, 0440, 0), P(path), 0440);
	FIRES("chown", chown(path, 70000, 4000000000U), P(path), 70000, 4000000000LL);
	FIRES("truncate", truncate64(path, 5000), P(path), 5000);
	FIRES("umount", umount(path), P(path));
}

static void ask_about_files(struct notes *notes)
{
	struct stat status;
	struct statx extended;
	struct statfs64 filesystem;

	FIRES("stat", stat(path, &status), P(path));
	FIRES("stat", statx(BAD_FD, path, 0, 0, &extended), P(path), P(&extended));
	FIRES("statx", statx(BAD_FD, path, 0, STATX_SIZE, &extended), BAD_FD, P(path), 0,
	      STATX_SIZE, P(&extended));
	FIRES("lstat", lstat(path, &status), P(path));
	FIRES("fstat", fstat(BAD_FD, &status), BAD_FD);
	IGNORES("stat", lstat(path, &status));
	IGNORES("stat", fstat(BAD_FD, &status));
	IGNORES("lstat", stat(path, &status));
	IGNORES("fstat", stat(path, &status));
	FIRES("statfs", statfs64(path, &filesystem), P(path), P(&filesystem));
}

static void use_descriptors(struct notes *notes)
{
	const int file = memfd_create("file", 0);
	struct timespec no_time = { 0 };
	struct pollfd watched = { .fd = BAD_FD };
	char buffer[64] = "text";
	sigset_t signals;
	int pair[2];

	sigemptyset(&signals);
	FIRES("write", write(file, buffer, 4), file, P(buffer), 4);
	FIRES("kwrite", write(-7, buffer, 4), -7, P(buffer), 4);
	FIRES("pwrite", pwrite(file, buffer, 2, 10), file, P(buffer), 2, 10);
	FIRES("pread", pread(file, buffer, 8, 9), file, P(buffer), 8, 9);
	FIRES("lseek", lseek64(file, 3, SEEK_SET), file, 3, SEEK_SET);
	FIRES("lseek", lseek64(file, 5000000000, SEEK_SET), file, 5000000000, SEEK_SET);
	FIRES("lseek", lseek64(file, -4500000000, SEEK_CUR), file, -4500000000, SEEK_CUR);
	FIRES("klseek", lseek64(BAD_FD, 3, SEEK_END), BAD_FD, 3, SEEK_END);
	FIRES("read", read(file, buffer, 5), file, P(buffer), 5);
	FIRES("kread", read(BAD_FD, buffer, 6), BAD_FD, P(buffer), 6);
	FIRES("fcntl", fcntl(file, F_DUPFD, 50), file, F_DUPFD, 50);
	FIRES("kfcntl", fcntl(BAD_FD, F_SETFD, 1), BAD_FD, F_SETFD, 1);
	FIRES("kioctl", ioctl(BAD_FD, 0xc0045678, buffer), BAD_FD, 0xc0045678, P(buffer));
	FIRES("getdents", getdents64(BAD_FD, buffer, 64), BAD_FD, P(buffer), 64);
	FIRES("close", close(-1), -1);
	FIRES("pipe", pipe(pair), P(pair));
	FIRES("eventfd", eventfd(9, 0), 9);
	FIRES("signalfd", signalfd(-1, &signals, 0), -1, P(&signals));
	FIRES("poll", poll(&watched, 1, -1), P(&watched), 1, -1);
	FIRES("poll", ppoll(&watched, 1, NULL, NULL), P(&watched), 1, -1);
	/* The wrong size of mask fails these before any time has passed. */
	FIRES("poll", syscall(SYS_ppoll, &watched, 1L, (long[]){ 2, 345000000 }, &signals, 1L),
	      P(&watched), 1, 2345);
#ifdef SYS_ppoll_time64
	FIRES("poll",
	      syscall(SYS_ppoll_time64, &watched, 1L, (long long[]){ 2, 345000000 }, &signals, 1L),
	      P(&watched), 1, 2345);
#endif
	FIRES("select", select(-3, NULL, NULL, NULL, NULL), -3, 0, 0, 0);
	FIRES("pselect", pselect(0, NULL, NULL, NULL, &no_time, NULL), 0, 0, 0, 0);
	FIRES("mmap", P(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0)), 0, PAGE, PROT_READ,
	      MAP_PRIVATE, file, 0);
	FIRES("munmap", munmap((void *)1, PAGE), 1, PAGE);
}

/* A 32-bit program passes each of these in two registers. The low halves have their top bit set. */
static void use_large_offsets(struct notes *notes)
{
	const int file = memfd_create("file", 0);
	const long long offset = 0x180000000, length = 0x2c0000000;
	char buffer[8] = "";
	const struct iovec part = { buffer, sizeof(buffer) };
#ifdef __aarch64__
	const long long unused = offset >> 32; /* glibc passes it, and the kernel ignores it */
#else
	const long long unused = 0;
#endif

	FIRES("pread", pread64(BAD_FD, buffer, 8, offset), BAD_FD, P(buffer), 8, offset);
	FIRES("pwrite", pwrite64(BAD_FD, buffer, 8, -offset), BAD_FD, P(buffer), 8, -offset);
	FIRES("preadv", preadv64(BAD_FD, &part, 1, offset), BAD_FD, P(&part), 1, offset);
	FIRES("pwritev", pwritev64(BAD_FD, &part, 1, offset), BAD_FD, P(&part), 1, offset);
	FIRES("preadv2", preadv64v2(BAD_FD, &part, 1, offset, RWF_SYNC), BAD_FD, P(&part), 1,
	      offset, unused, RWF_SYNC);
	FIRES("pwritev2", pwritev64v2(BAD_FD, &part, 1, offset, RWF_SYNC), BAD_FD, P(&part), 1,
	      offset, unused, RWF_SYNC);
	FIRES("truncate", truncate64(path, length), P(path), length);
	FIRES("ftruncate", ftruncate64(BAD_FD, length), BAD_FD, length);
	FIRES("fallocate", fallocate64(BAD_FD, 1, offset, length), BAD_FD, 1, offset, length);
	FIRES("readahead", readahead(BAD_FD, offset, 9), BAD_FD, offset, 9);
	FIRES("sync_file_range", sync_file_range(BAD_FD, offset, length, 2), BAD_FD, offset, length,
	      2);
	FIRES("fadvise64", (errno = posix_fadvise64(BAD_FD, offset, length, 3)) ? -1 : 0, BAD_FD,
	      offset, length, 3);
	FIRES("fanotify_mark", fanotify_mark(BAD_FD, 1, (uint64_t)length, BAD_FD, path), BAD_FD, 1,
	      length, BAD_FD, P(path));
	FIRES("mmap", P(mmap64(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, offset)), 0, PAGE,
	      PROT_READ, MAP_PRIVATE, file, offset);
}

static void use_sockets(struct notes *notes)
{
	struct sockaddr address = { 0 };
	socklen_t length = sizeof(address);
	struct msghdr message = { 0 };
	char buffer[8] = "";
	int pair[2];

	FIRES("socket", socket(AF_UNIX, SOCK_DGRAM, 0), AF_UNIX, SOCK_DGRAM, 0);
	IGNORES("bind", socket(AF_UNIX, SOCK_DGRAM, 0));
	FIRES("socketpair", socketpair(AF_UNIX, SOCK_STREAM, 0, pair), AF_UNIX, SOCK_STREAM, 0,
	      P(pair));
	FIRES("bind", bind(BAD_FD, &address, 3), BAD_FD, P(&address), 3);
	FIRES("listen", listen(BAD_FD, -2), BAD_FD, -2);
	FIRES("connect", connect(BAD_FD, &address, 4), BAD_FD, P(&address), 4);
	FIRES("accept", accept(BAD_FD, &address, &length), BAD_FD, P(&address), P(&length));
	FIRES("accept", accept4(BAD_FD, &address, &length, 0), BAD_FD, P(&address), P(&length));
	FIRES("accept1", accept4(BAD_FD, NULL, NULL, 0), BAD_FD, 0, 0);
	FIRES("accept4", accept4(BAD_FD, NULL, NULL, SOCK_CLOEXEC), BAD_FD, 0, 0, SOCK_CLOEXEC);
	FIRES("send", send(pair[0], buffer, 3, MSG_NOSIGNAL), pair[0], P(buffer), 3, MSG_NOSIGNAL);
	FIRES("recv", recv(pair[1], buffer, 8, MSG_PEEK), pair[1], P(buffer), 8, MSG_PEEK);
	FIRES("sendto", sendto(BAD_FD, buffer, 1, 0, &address, 7), BAD_FD, P(buffer), 1, 0,
	      P(&address), 7);
	FIRES("recvfrom", recv(BAD_FD, buffer, 2, 0), BAD_FD, P(buffer), 2, 0, 0, 0);
	FIRES("sendmsg", sendmsg(BAD_FD, &message, MSG_OOB), BAD_FD, P(&message), MSG_OOB);
	FIRES("setsockopt", setsockopt(BAD_FD, 1, 2, buffer, 4), BAD_FD, 1, 2, P(buffer), 4);
	FIRES("shutdown", shutdown(BAD_FD, SHUT_WR), BAD_FD, SHUT_WR);
}

static void use_ipc(struct notes *notes)
{
	const int memory = shmget(IPC_PRIVATE, PAGE, 0600);
	struct sembuf operation = { 0 };
	struct shmid_ds segment;
	long message[4] = { 1 };
	char text[8] = "";

	FIRES("semop", semop(BAD_ID, &operation, 1), BAD_ID, P(&operation), 1);
	FIRES("semget", semget(BAD_ID, -1, 0), BAD_ID, -1, 0);
	FIRES("semctl", semctl(BAD_ID, 2, SETVAL, 6), BAD_ID, 2, SETVAL);
	FIRES("msgsnd", msgsnd(BAD_ID, message, 3, IPC_NOWAIT), BAD_ID, P(message), 3, IPC_NOWAIT);
	FIRES("msgrcv", msgrcv(BAD_ID, message, 3, -4, IPC_NOWAIT), BAD_ID, P(message), 3, -4,
	      IPC_NOWAIT);
	FIRES("shmat", (intptr_t)shmat(BAD_ID, NULL, SHM_RDONLY), BAD_ID, 0, SHM_RDONLY);
	FIRES("shmat", P(shmat(memory, NULL, 0)), memory, 0, 0);
	IGNORES("shmat", shmctl(memory, IPC_RMID, NULL));
	FIRES("shmdt", shmdt(text), P(text));
	FIRES("shmctl", shmctl(BAD_ID, IPC_STAT, &segment), BAD_ID, IPC_STAT);
	FIRES("mq_send", mq_send(BAD_FD, text, 2, 3), BAD_FD, P(text), 2, 3);
	FIRES("mq_receive", mq_receive(BAD_FD, text, 8, NULL), BAD_FD, P(text), 8, 0);
}

/* Takes what a forking call returned; only the parent comes back. */
static long in_parent(long child)
{
	if (child == 0)
		_exit(0);
	return child;
}

static void use_processes(struct notes *notes)
{
	const struct clone_args process = { .exit_signal = SIGCHLD };
	const struct clone_args bad_thread = { .flags = CLONE_THREAD };
	char *const nothing[] = { (char[]){ "nothing" }, NULL };
	const struct timespec no_time = { 0 };
	struct timespec now;
	struct rlimit limit;
	sigset_t signals;
	int status;

	FIRES("fork", in_parent(fork()));
	FIRES("kfork", in_parent(OLD_FORK()));
	FIRES("fork", in_parent(syscall(SYS_clone3, &process, sizeof(process))));
	IGNORES("fork", syscall(SYS_clone3, &bad_thread, sizeof(bad_thread)));
	IGNORES("fork", syscall(SYS_clone, CLONE_THREAD, 0L, 0L, 0L, 0L));
	FIRES("waitpid", waitpid(-1, &status, 0), -1, P(&status), 0);
	FIRES("kwaitpid", waitpid(-1, &status, WUNTRACED), P(&status), -1, WUNTRACED);
	FIRES("wait4", wait4(-1, &status, 0, NULL), -1, P(&status), 0, 0);
	FIRES("execve", execve(path, nothing, nothing), P(path), P(nothing), P(nothing));
	FIRES("execve", execveat(BAD_FD, path, nothing, nothing, 0), P(path), P(nothing),
	      P(nothing));
	FIRES("_getpid", getpid());
	FIRES("_getppid", getppid());
	FIRES("_getpriority", getpriority(-5, 0), -5, 0);
	FIRES("getuid", getuid());
	FIRES("getrlimit", getrlimit(RLIMIT_CORE, &limit), RLIMIT_CORE, P(&limit));
	IGNORES("setrlimit", getrlimit(RLIMIT_CORE, &limit));
	FIRES("setrlimit", setrlimit(RLIMIT_CORE, &limit), RLIMIT_CORE);
	FIRES("sigaction", sigaction(SIGUSR1, NULL, NULL), SIGUSR1, 0, 0);
	FIRES("sigprocmask", sigprocmask(SIG_BLOCK, NULL, &signals), SIG_BLOCK, 0, P(&signals));
	FIRES("sigpending", sigpending(&signals), P(&signals));
	FIRES("nanosleep", nanosleep(&no_time, NULL));
	FIRES("clock_gettime", clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now),
	      CLOCK_PROCESS_CPUTIME_ID);
	FIRES("syscall_8000", syscall(8000, 1L, 2L, 3L, 4L, 5L, 6L), 1, 2, 3, 4, 5, 6);
}

/* Where the kernel lacks one of these, as on arm64, the C library makes another call. */
static void use_replaced_calls(struct notes *notes)
{
	const struct itimerval repeating = { { 500, 0 }, { 500, 0 } };
	struct pollfd watched = { .fd = BAD_FD };
	struct epoll_event event;
	struct itimerval old;
	char buffer[8];

	FIRES("access", access(path, W_OK), P(path), W_OK);
	FIRES("link", link(path, other), P(path), P(other));
	FIRES("symlink", symlink(path, other), P(path), P(other));
	FIRES("readlink", readlink(path, buffer, 7), P(path), P(buffer), 7);
	FIRES("lchown", lchown(path, 5, 6), P(path), 5, 6);
	IGNORES("chown", lchown(path, 5, 6));
	IGNORES("lchown", chown(path, 5, 6));
	IGNORES("creat", open(path, O_WRONLY | O_CREAT, 0600));
	FIRES("dup2", dup2(BAD_FD, 9), BAD_FD, 9);
	IGNORES("dup2", dup3(BAD_FD, 9, O_CLOEXEC));
	FIRES("inotify_init", inotify_init());
	FIRES("epoll_create", epoll_create(1), 1);
	FIRES("epoll_wait", epoll_wait(BAD_FD, &event, 1, -1), BAD_FD, P(&event), 1, -1);
	IGNORES("epoll_wait", epoll_pwait(BAD_FD, &event, 1, -1, &(sigset_t){ 0 }));
	FIRES("poll", poll(&watched, 1, 2345), P(&watched), 1, 2345);
	FIRES("poll", poll(&watched, 1, 0), P(&watched), 1, 0);
	IGNORES("pause", poll(&watched, 1, -1));
	FIRES("getpgrp", getpgrp());
	IGNORES("getpgrp", getpgid(1));
	IGNORES("vfork", in_parent(fork()));
	FIRES("alarm", alarm(1000), 1000);
	FIRES("alarm", alarm(0), 0);
	IGNORES("alarm", setitimer(ITIMER_REAL, &repeating, &old));
	alarm(0);
}

/* What the 32-bit C library no longer calls, but older programs do. */
static void use_old_forms(struct notes *notes)
{
#ifdef __i386__
	const long words[] = { 0, PAGE, PROT_READ, MAP_PRIVATE, BAD_FD, 2 * PAGE };
	int status;

	FIRES("mmap", syscall(SYS_mmap, words), 0, PAGE, PROT_READ, MAP_PRIVATE, BAD_FD, 2 * PAGE);
	FIRES("wait4", syscall(SYS_waitpid, -1, &status, 0), -1, P(&status), 0, 0);
	FIRES("waitpid", syscall(SYS_waitpid, -1, &status, 0), -1, P(&status), 0);
	FIRES("select", syscall(SYS__newselect, -3, 0, 0, 0, 0), -3, 0, 0, 0, 0);
	FIRES("clone", syscall(SYS_clone, CLONE_THREAD, 2, 3, 5, 4), CLONE_THREAD, 2, 3, 4, 5);
	/* The 32-bit open has the number of the 64-bit fstat. */
	IGNORES("fstat", OLD_OPEN(path, O_RDONLY, 0));
#elif defined(__x86_64__)
	FIRES("clone", syscall(SYS_clone, CLONE_THREAD, 2L, 3L, 4L, 5L), CLONE_THREAD, 2, 3, 4, 5);
#else
	FIRES("clone", syscall(SYS_clone, CLONE_THREAD, 2L, 3L, 5L, 4L), CLONE_THREAD, 2, 3, 4, 5);
#endif
}

int main(void)
{
	struct notes notes = { .plan = fopen("plan", "w"), .expected = fopen("expected", "w") };

	if (!notes.plan || !notes.expected)
		err(1, "fopen");
	name_files(&notes);
	ask_about_files(&notes);
	use_descriptors(&notes);
	use_large_offsets(&notes);
	use_sockets(&notes);
	use_ipc(&notes);
	use_processes(&notes);
	use_replaced_calls(&notes);
	use_old_forms(&notes);
	if (fclose(notes.plan) || fclose(notes.expected))
		err(1, "fclose");
	return 0;
}
