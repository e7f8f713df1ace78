/*
 * fdleak.pb: list the descriptors that a process opens and does not close.
 *
 * The kernel gives a closed number to another thread at once, perhaps before close() returns.
 * So a descriptor is forgotten when its close begins, and remembered when its open ends.
 *
 * Some come and go in other ways, as by exec or an ioctl. To find those, what is remembered is
 * compared with the process's own table of descriptors.
 */

#pragma vtrace summary "The descriptors that a process opens and does not close"
#pragma vtrace about "At the end it prints each descriptor that was made during the trace and is \
still open, with its kind, its age and its path. A relative path is shown as the process gave it. \
The kind 'copy' is a duplicate of one that the process had before. The age is ? for one that \
no call returned as its result, such as one that an ioctl left in a struct."
#pragma vtrace about "A socket has its addresses and state in place of a path. After the table come \
the stacks that opened those descriptors, the one with the most first. Under each stack, descriptors \
that are alike share a row, which has the lowest number and the greatest age."
#pragma vtrace about "With several processes or --follow, each one that leaves any open gets a table, \
when it exits or the trace ends. What a process inherits is not its own, and is not listed."
#pragma vtrace subject "files"
#pragma vtrace argument -p pid process required "The process to trace"
#pragma vtrace import "lib/duration.pb"
#pragma vtrace option -a --min-age=SECONDS int least=0 "Leave out descriptors that are younger"
#pragma vtrace option -T --top=N int default=10 least=0 "How many stacks to show, and rows under each; 0 for all"
#pragma vtrace option -e --each flag "Under a stack, give each descriptor its own row"
#pragma vtrace option -s --stacks flag "Only the stacks, without the table"
#pragma vtrace option -n --no-stacks flag "Only the table, which makes each open cheaper"
#pragma vtrace exclusive no-stacks stacks
#pragma vtrace exclusive no-stacks each
#pragma vtrace import "lib/sockets.pb"
#pragma vtrace optional io_uring
#pragma vtrace setting looplimit=8000000

enum {
	BLOCK = 256, /* descriptors that next_open() can skip in one step */
	MAX_PATH = 4095,

	CLONE_WITH_PIDFD = 0x1000,
	CONTROL_PIDFD = 4
};

/* An upper bound on the descriptors seen. It is updated with OR, which is atomic; a maximum is not. */
long ceiling;

/*
 * How many processes have a number. A descendant, or a member of a group, gets one when it first
 * makes a descriptor, so that END can go through them.
 */
long enrolled;

void enrol(long process)
{
	if (__has_sole_target || process == $pid || exists(places, process))
		return;

	long place = enrolled++;

	places[process] = place;
	descendants[place] = process;
}

/* Identifies an open file; 0 for NULL. The address alone is not enough, since the kernel reuses it. */
long identity_of(struct file *file)
{
	return (long)file ^ file_inodeid(file);
}

/*
 * Adds a descriptor to `known`, which has those made during the trace and, after survey(), the
 * older ones too.
 */
void note(long process, long fd, struct file *file)
{
	known[process, fd] = identity_of(file);
	blocks[process, fd / BLOCK] = 1;
	ceiling |= fd;
	enrol(process);
}

/* Never assigned: the stack of a descriptor that no system call returned. */
stktrace_t no_stack;

stktrace_t caller(void)
{
	if ($no_stacks)
		return no_stack;
	return call_stack(STACK_USER | STACK_OFFSETS);
}

void record(long process, long fd, struct file *file, String kind, String path, long time, stktrace_t stack)
{
	if (!file)
		return;
	kinds[process, fd] = kind;
	paths[process, fd] = path;
	born[process, fd] = time;
	stacks[process, fd] = stack;
	delete(services, process, fd);
	note(process, fd, file);
}

void remember(long fd, String kind, String path)
{
	record(__pid, fd, fd_file(fd), kind, path, timestamp(), caller());
}

/* Records a descriptor, taking its kind and path from its open file. */
void describe(long process, long fd, struct file *file, long time, String socket_kind, stktrace_t stack)
{
	int type = file_ftype(file);
	String kind = type == F_SOCK ? socket_kind : type == F_FIFO ? "pipe" :
		      type == F_DIR ? "directory" : type ? "file" : "other";

	record(process, fd, file, kind, type == F_SOCK || type == F_FIFO ? "-" : file_path(file), time,
	       stack);
}

/*
 * Replaces a socket's path with its addresses and state. `services` gets the same without the
 * client's end, which differs for each connection.
 */
void describe_socket(long process, long fd, struct sock *socket)
{
	String protocol[16] = socket_protocol(socket);

	if (!socket_has_ends(socket)) {
		paths[process, fd] = protocol;
		return;
	}

	String local[SOCKET_TEXT], remote[SOCKET_TEXT];

	/* A loop, so that the large code of socket_end() is there only once. */
	for (int is_remote = 0; is_remote <= 1; is_remote++) {
		local = remote;
		remote = socket_end(socket, is_remote);
	}

	String state[16] = socket_state(socket);
	int is_server = kinds[process, fd] == "accepted" || remote == "*";

	paths[process, fd] = protocol + " " + local + " -> " + remote + " " + state;
	services[process, fd] = protocol + " " + (is_server ? local + " -> *" : "* -> " + remote) + " " + state;
}

void forget(long process, long fd)
{
	delete(known, process, fd);
	delete(born, process, fd);
	delete(paths, process, fd);
	delete(kinds, process, fd);
	delete(stacks, process, fd);
	delete(services, process, fd);
}

/* The first known descriptor from `fd` on, or -1. */
long next_open(long process, long fd)
{
	while (fd <= ceiling) {
		if (!exists(blocks, process, fd / BLOCK))
			fd += BLOCK - fd % BLOCK;
		else if (exists(known, process, fd))
			return fd;
		else
			fd++;
	}
	return -1;
}

/* The next descriptor to try after `fd`, skipping empty words of the kernel's bitmap; -1 at the end. */
long next_in_table(struct task_struct *thread, long fd)
{
	struct files_struct *files = thread->files;

	if (!files || ++fd >= files->fdt->max_fds)
		return -1;
	return files->fdt->open_fds[fd / 64] ? fd : fd | 63;
}

/*
 * Notes the descriptors that the process already has. This runs once, before the first call that
 * could add one without returning it.
 */
void survey(void)
{
	if (exists(surveyed, __pid))
		return;
	surveyed[__pid] = 1;
	enrol(__pid);
	for (long fd = 0; fd >= 0; fd = next_in_table(curthread, fd)) {
		struct file *file = fd_file(fd);

		if (file && !exists(known, __pid, fd))
			note(__pid, fd, file);
	}
}

int is_new(long process, long fd, struct file *file)
{
	return file && known[process, fd] != identity_of(file);
}

/*
 * Forgets the descriptors in a range that are no longer open. An exiting thread has no descriptor table, but
 * what was open until then still counts.
 */
void forget_closed(struct task_struct *thread, long first, long last)
{
	long process = pid_of(thread);

	for (long fd = next_open(process, first); fd >= 0 && fd <= last; fd = next_open(process, fd + 1))
		if (known[process, fd] != identity_of(fd_file(fd, thread)) && thread->files)
			forget(process, fd);
}

void compare_with_table(struct task_struct *thread)
{
	long process = pid_of(thread);

	forget_closed(thread, 0, ceiling);
	for (long fd = 0; fd >= 0 && exists(surveyed, process); fd = next_in_table(thread, fd)) {
		struct file *file = fd_file(fd, thread);

		if (is_new(process, fd, file))
			describe(process, fd, file, 0, "socket", no_stack);
	}
	for (long fd = next_open(process, 0); fd >= 0; fd = next_open(process, fd + 1)) {
		struct sock *socket = socket_behind(fd_file(fd, thread));

		if (socket && exists(born, process, fd))
			describe_socket(process, fd, socket);
	}
}

/* Compares an exiting process's descriptor table with `known`, once for all its threads. */
void settle(void)
{
	if (!exists(settled, __pid) && (__pid == $pid || exists(places, __pid))) {
		settled[__pid] = 1;
		compare_with_table(curthread);
	}
}

/* Compares a running process's descriptor table with `known`. Its main thread may have exited. */
void settle_living(long process)
{
	struct task_struct *thread = thread_after(process - 1);

	if (exists(settled, process) || !thread || pid_of(thread) != process)
		return;
	if (!thread->files)
		for (thread = thread_after(0); thread && (pid_of(thread) != process || !thread->files);)
			thread = thread_after(tid_of(thread));
	if (thread)
		compare_with_table(thread);
}

void duplicate(long from, long to)
{
	int is_known = exists(born, __pid, from);

	remember(to, is_known ? kinds[__pid, from] : "copy", is_known ? paths[__pid, from] : "-");
}

/* Reads a long or a pointer of the process. `word` is their size in bytes. */
long word_at(long address, long word)
{
	return word == 8 ? *(long *)address : (long)*(unsigned int *)address;
}

/* Walks the control messages of a struct msghdr that the kernel has filled in. */
void receive(long header, long word, stktrace_t stack)
{
	long message = word_at(header + 4 * word, word);
	long end = message + word_at(header + 5 * word, word);

	while (message + word + 8 <= end) {
		long length = word_at(message, word);
		int level = *(int *)(message + word);
		int type = *(int *)(message + word + 4);

		if (length < word + 8)
			break;
		if (level == SOL_SOCKET && (type == SCM_RIGHTS || type == CONTROL_PIDFD))
			for (long at = message + word + 8; at + 4 <= message + length; at += 4)
				record(__pid, *(int *)at, fd_file(*(int *)at),
				       type == SCM_RIGHTS ? "received" : "pidfd", "-", timestamp(), stack);
		message += (length + word - 1) & -word;
	}
}

void receive_each(long headers, long count, long word)
{
	long control_bytes = 0;

	for (long i = 0; i < count; i++)
		control_bytes += word_at(headers + (i * 8 + 5) * word, word);
	if (!control_bytes)
		return;

	stktrace_t stack = caller();

	for (long i = 0; i < count; i++)
		receive(headers + i * 8 * word, word, stack);
}

/* Whether the descriptor was made during the trace, and is old enough or of unknown age. */
int is_listed(long process, long fd, long now)
{
	long since = born[process, fd];

	return since ? now - since >= $min_age * 1000000000 : exists(born, process, fd);
}

long count_open(long process, long now)
{
	long total = 0;

	for (long fd = next_open(process, 0); fd >= 0; fd = next_open(process, fd + 1))
		total += is_listed(process, fd, now);
	return total;
}

void count_by_stack(long process, long fd, long seconds)
{
	stktrace_t stack = stacks[process, fd];
	String kind = kinds[process, fd];
	String path[MAX_PATH] = !$each && exists(services, process, fd) ? services[process, fd] : paths[process, fd];
	long row = $each ? fd : 0;

	@open[stack, kind, path, row] = count();
	@lowest[stack, kind, path, row] = min(fd);
	@oldest_seconds[stack, kind, path, row] = max(seconds);
}

void report_process(long process, long now)
{
	long total = 0;

	if (!$stacks)
		printf("%6s  %-11s %9s  %s\n", "FD", "KIND", "AGE", "PATH");
	for (long fd = next_open(process, 0); fd >= 0; fd = next_open(process, fd + 1)) {
		long since = born[process, fd];
		long tenths = since ? (now - since) / 100000000 : 0;

		if (!is_listed(process, fd, now))
			continue;
		total++;
		if (!$no_stacks)
			count_by_stack(process, fd, tenths / 10);
		if ($stacks)
			continue;

		String kind = kinds[process, fd];
		String path[MAX_PATH] = paths[process, fd];

		if (since)
			printf("%6d  %-11s %6d.%ds  %s\n", fd, kind, tenths / 10, tenths % 10, path);
		else
			printf("%6d  %-11s %9s  %s\n", fd, kind, "?", path);
	}
	printf("%d left open\n", total);
}

void report_stacks(void)
{
	report(@open, rows("\n%d opened by\n%4t", @open, key(0), top($top)),
	       rows("  %d %s: %s (fd %[%d%]%[%d%], %ds old)\n", @open, key(1), key(2), $each, key(3), !$each, @lowest,
		    @oldest_seconds, descending(@open), ascending(@lowest), top($top)));
}

/* Reports a descendant and forgets it, since its pid may be reused. */
void report_descendant(long process, String state)
{
	long now = timestamp();

	if (count_open(process, now)) {
		printf("Process %d, %s:\n", process, state);
		report_process(process, now);
		printf("\n");
	}
	for (long fd = next_open(process, 0); fd >= 0; fd = next_open(process, fd + 1))
		forget(process, fd);
	for (long block = 0; block <= ceiling / BLOCK; block++)
		delete(blocks, process, block);
	delete(descendants, places[process]);
	delete(places, process);
	delete(surveyed, process);
	delete(settled, process);
}

@@BEGIN
{
	printf("Tracing the descriptors of %s. Ctrl-C lists those left open.\n", __target_text);
}

/* Files. The path is read at exit, when the kernel has brought it into memory. */

@@syscall:*:open:exit, @@syscall:*:creat:exit, @@syscall:*:memfd_create:exit, @@syscall:*:mq_open:exit
when (in_target() && __rv >= 0)
{
	String call = get_function();
	String kind = call == "memfd_create" ? "memfd" : call == "mq_open" ? "mqueue" :
		      call == "open" && (__arg2 & O_DIRECTORY) ? "directory" : "file";
	String path[MAX_PATH] = get_userstring(__arg1, MAX_PATH);

	remember(__rv, kind, call == "mq_open" ? "/" + path : path);
}

/* When openat()'s folder was opened. Read at the entry, since another thread may reuse its descriptor. */
__thread long folder_born;

@@syscall:*:openat:entry, @@syscall:*:openat2:entry
when (in_target())
{
	folder_born = __arg1 < 0 ? 0 : born[__pid, __arg1];
}

@@syscall:*:openat:exit, @@syscall:*:openat2:exit
when (folder_born && __rv >= 0 && born[__pid, __arg1] == folder_born && *(char *)__arg2 != '/')
{
	paths[__pid, __rv] = paths[__pid, __arg1] + "/" + paths[__pid, __rv];
}

/* Descriptors with no path */

String kind_made_by(String call)
{
	return call == "accept" ? "accepted" : call == "open_by_handle_at" ? "file" :
	       call == "pidfd_getfd" ? "received" : call == "pidfd_open" ? "pidfd" :
	       call == "epoll_create" || call == "epoll_create1" ? "epoll" :
	       call == "inotify_init" || call == "inotify_init1" ? "inotify" :
	       call == "timerfd_create" ? "timerfd" : call == "io_uring_setup" ? "io_uring" : call;
}

@@syscall:*:socket:exit, @@syscall:*:accept:exit, @@syscall:*:open_by_handle_at:exit,
@@syscall:*:eventfd:exit, @@syscall:*:epoll_create*:exit, @@syscall:*:inotify_init*:exit,
@@syscall:*:timerfd_create:exit, @@syscall:*:userfaultfd:exit, @@syscall:*:io_uring_setup:exit,
@@syscall:*:pidfd_open:exit, @@syscall:*:pidfd_getfd:exit, @@syscall:*:signalfd:exit
when (in_target() && __rv >= 0)
{
	/* Given a descriptor, signalfd only changes its mask. */
	if (get_function() == "signalfd" && (int)syscall_argument(1) != -1)
		return;
	remember(__rv, kind_made_by(get_function()), "-");
}

/* The call decides the layout, since a 64-bit process can make 32-bit calls. */
__thread int is_32_bit_call;

@@syscallx32:*:recvmsg:exit, @@syscallx32:*:recvmmsg:exit when (in_target() && __rv >= 0) { is_32_bit_call = 1; }

@@syscall:*:recvmsg:exit, @@syscall:*:recvmmsg:exit
when (in_target() && __rv >= 0)
{
	long word = is_32_bit_call ? 4 : 8;

	if (is_32_bit_call)
		is_32_bit_call = 0;
	receive_each(__arg2, get_function() == "recvmsg" ? 1 : __rv, word);
}

/* Where a call has stored its new descriptors. One clause then records those of all such calls. */
__thread int *stored;

@@syscall:*:socketpair:exit when (in_target() && __rv == 0) { stored = (int *)__arg4; }
@@syscall:*:pipe:exit when (in_target() && __rv == 0) { stored = (int *)__arg1; }
@@syscall:*:clone:exit when (in_target() && __rv > 0 && (__arg1 & CLONE_WITH_PIDFD)) { stored = (int *)__arg3; }

/* struct clone_args starts with the flags and the address for the descriptor. */
@@syscall:*:clone3:exit
when (in_target() && __rv > 0 && (((int64_t *)__arg1)[0] & CLONE_WITH_PIDFD))
{
	stored = (int *)((int64_t *)__arg1)[1];
}

@@syscall:*:socketpair:exit, @@syscall:*:pipe:exit, @@syscall:*:clone:exit, @@syscall:*:clone3:exit
when (stored)
{
	int *fds = stored;
	String call = get_function();
	int is_pair = call == "socketpair" || call == "pipe";

	stored = NULL;
	for (int i = 0; i <= is_pair; i++)
		remember(fds[i], is_pair ? call : "pidfd", "-");
}

/* Duplicated descriptors */

@@syscall:*:dup*:exit
when (in_target() && __rv >= 0 && __rv != __arg1)
{
	duplicate(__arg1, __rv);
}

@@syscall:*:fcntl:exit
when (in_target() && __rv >= 0 && (__arg2 == F_DUPFD || __arg2 == F_DUPFD_CLOEXEC))
{
	duplicate(__arg1, __rv);
}

/* Calls that may return a descriptor, or may store descriptors in the caller's memory */

@@syscall:*:ioctl:*, @@syscall:*:bpf:*, @@syscall:*:seccomp:*, @@syscall:*:getsockopt:*,
@@syscall:*:perf_event_open:*, @@syscall:*:fanotify_init:*, @@syscall:*:memfd_secret:*,
@@syscall:*:landlock_create_ruleset:*, @@syscall:*:open_tree*:*, @@syscall:*:fsopen:*,
@@syscall:*:fsmount:*, @@syscall:*:fspick:*
when (in_target())
{
	int result = __r3; /* __rv, in a clause that has entry probes too */

	survey();
	if (get_location_point() == FUNCTION_EXIT && result > 0 && is_new(__pid, result, fd_file(result)))
		describe(__pid, result, fd_file(result), timestamp(), "socket", caller());
}

/* An io_uring request may post no completion, so its descriptor shows only in the descriptor table. */

@@tracepoint:io_uring:io_uring_submit_* when (in_target()) { survey(); }

@@tracepoint:io_uring:io_uring_complete
when (in_target() && uring_descriptor() >= 0)
{
	long fd = uring_descriptor();
	String operation = uring_operation();

	if (operation == "close")
		forget_closed(curthread, fd, fd);
	else
		describe(__pid, fd, fd_file(fd), timestamp(), operation == "accept" ? "accepted" : "socket",
			 no_stack);
}

/* Even a close that reports an error frees the descriptor. */
@@syscall:*:close:entry when (in_target()) { forget(__pid, __arg1); }

@@syscall:*:close_range:exit when (in_target() && __rv == 0) { forget_closed(curthread, __arg1, __arg2); }

/*
 * exec kills the other threads, which settle() takes for an exit. Undo that, since the process
 * lives on.
 */
@@syscall:*:execve:exit
when (in_target() && __rv == 0)
{
	forget_closed(curthread, 0, ceiling);
	delete(settled, __pid);
}

/* Death by a signal. With no handler, all are fatal but those from SIGCHLD to SIGURG, and SIGWINCH. */

@@tracepoint:signal:signal_deliver
when (!__args->ka->sa.sa_handler && (__args->sig < SIGCHLD || __args->sig > SIGURG) &&
      __args->sig != SIGWINCH && in_target())
{
	settle();
}

/* The last thread still has the table of descriptors here. */
@@sysproc:exit:*
when (__pid == $pid || exists(places, __pid))
{
	settle();
	if (!__has_sole_target && __pid != $pid)
		report_descendant(__pid, "at its exit");
}

@@END
{
	for (long place = 0; place <= enrolled; place++) {
		long process = place < enrolled ? descendants[place] : $pid;

		if (process <= 0)
			continue;
		settle_living(process);
		if (!__has_sole_target && place < enrolled)
			report_descendant(process, "at the end of the trace");
	}
	if (enrolled && $pid > 0)
		printf("Process %d:\n", $pid);
	if ($pid > 0)
		report_process($pid, timestamp());
	if (!$no_stacks)
		report_stacks();
}
