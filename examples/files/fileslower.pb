#pragma vtrace summary "Reads, writes and syncs of files that take longer than a threshold"
#pragma vtrace about "D is R for a read, W for a write, S for fsync or fdatasync, and C for a copy within \
the kernel, such as sendfile. A copy is shown under its source, or under its destination if only that is a \
regular file. BYTES is -1 if the call failed."
#pragma vtrace import "lib/pid.pb"
#pragma vtrace option -a --all-files flag "Pipes, sockets and devices too"
#pragma vtrace argument min_ms int default=10 least=0 "The threshold in milliseconds; 0 shows every call"
#pragma vtrace import "lib/duration.pb"
#pragma vtrace optional io_uring

/*
 * Another thread may close a descriptor during the call, and a new file take its number. So the file
 * is looked up at the entry; the kernel keeps it until the call has returned.
 */
__thread struct file *file;
__thread long started;
__thread char direction;

void begin(char letter, int fd, int destination_fd = -1)
{
	direction = letter;
	file = fd_file(fd);
	if (destination_fd >= 0 && file_ftype(file) != F_REG && fd_ftype(destination_fd) == F_REG)
		file = fd_file(destination_fd);
	started = timestamp();
}

void show(String letter, struct file *file, long since, long result)
{
	long microseconds = diff_time(since, timestamp(), MICROSECONDS);

	if (microseconds / 1000 >= $min_ms && ($all_files || file_ftype(file) == F_REG))
		printf("%-9.3W %-16s %-7d %s %10d %10d %s\n", timestamp(), __pname, __tid, letter,
		       result, microseconds, file_path(file));
}

String direction_of(String operation)
{
	return operation == "read" ? "R" : operation == "write" ? "W" :
	       operation == "fsync" || operation == "fdatasync" ? "S" : "";
}

@@BEGIN
{
	printf("TIME(s)   COMM             TID     D      BYTES    LAT(us) FILENAME\n");
}

@@syscall:*:read:entry, @@syscall:*:readv:entry, @@syscall:*:pread*:entry when (in_target()) { begin('R', __arg1); }
@@syscall:*:write:entry, @@syscall:*:writev:entry, @@syscall:*:pwrite*:entry when (in_target()) { begin('W', __arg1); }
@@syscall:*:fsync:entry, @@syscall:*:fdatasync:entry when (in_target()) { begin('S', __arg1); }
@@syscall:*:sendfile:entry when (in_target()) { begin('C', __arg2, __arg1); }
@@syscall:*:splice:entry, @@syscall:*:copy_file_range:entry when (in_target()) { begin('C', __arg1, __arg3); }

@@syscall:*:read:exit, @@syscall:*:readv:exit, @@syscall:*:pread*:exit,
@@syscall:*:write:exit, @@syscall:*:writev:exit, @@syscall:*:pwrite*:exit,
@@syscall:*:fsync:exit, @@syscall:*:fdatasync:exit,
@@syscall:*:sendfile:exit, @@syscall:*:splice:exit, @@syscall:*:copy_file_range:exit
when (started)
{
	long since = started;

	started = 0;
	show(direction == 'R' ? "R" : direction == 'W' ? "W" : direction == 'S' ? "S" : "C", file, since, __rv);
}

@@tracepoint:io_uring:io_uring_submit_*
when (in_target() && direction_of(uring_operation()))
{
	submitted[(long)uring_request()] = timestamp();
	uring_expect_completion();
}

@@tracepoint:io_uring:io_uring_complete
when (in_target())
{
	String letter = direction_of(uring_operation());
	long request = (long)uring_request();
	long since = letter ? submitted[request] : 0;

	if (!since)
		return;
	delete(submitted, request);
	show(letter, uring_file(), since, uring_result() < 0 ? -1 : uring_result());
}
