#pragma vtrace summary "The files that are read and written most, by thread, every second"
#pragma vtrace about "It counts the calls that succeed and the bytes that they move, whether or not those \
reach a disk. T is R for a regular file, S for a socket, P for a pipe and O for any other."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -a --all-files flag "Pipes, sockets and devices too"
#pragma vtrace option -r --maxrows=N int default=20 least=0 "Rows in each table; 0 for all"
#pragma vtrace option -s --sort=COLUMN choice=bytes|reads|writes|rbytes|wbytes "What puts a file first"
#pragma vtrace option -F --full-path flag "Show paths, up to their last 250 characters, which costs more"
#pragma vtrace import "lib/interval.pb"
#pragma vtrace override interval default=1 least=0 "Time between tables; 0 for one, at the end"
#pragma vtrace optional io_uring

enum { PATH_SHOWN = 250 };

/*
 * Another thread may close a descriptor during the call, and a new file take its number. So the file
 * is looked up at the entry; the kernel keeps it until the call has returned.
 */
__thread struct file *file, *destination;
__thread int is_writing;

void begin(int fd, int is_write)
{
	file = fd_file(fd);
	is_writing = is_write;
}

void begin_copy(int fd, int destination_fd)
{
	file = fd_file(fd);
	destination = fd_file(destination_fd);
}

String name_of(struct file *file)
{
	String name[255];

	if (!$full_path)
		return file_fname(file);

	String path = file_path(file);

	name = strlen(path) > PATH_SHOWN ? "..." + substr(path, -PATH_SHOWN) : path;
	return name;
}

long weight(long bytes, int is_write)
{
	if ($sort == "bytes")
		return bytes;
	if (is_write)
		return $sort == "wbytes" ? bytes : $sort == "writes";
	return $sort == "rbytes" ? bytes : $sort == "reads";
}

void tally(struct file *file, int is_write, long bytes)
{
	int type = file_ftype(file);

	if (!file || bytes < 0 || (type != F_REG && !$all_files))
		return;

	String kind = type == F_REG ? "R" : type == F_SOCK ? "S" : type == F_FIFO ? "P" : "O";
	String name = name_of(file);
	long inode = file_inodeid(file);

	if (is_write) {
		@writes[__tid, __pname, kind, name, inode] = count();
		@written_bytes[__tid, __pname, kind, name, inode] = sum(bytes);
	} else {
		@reads[__tid, __pname, kind, name, inode] = count();
		@read_bytes[__tid, __pname, kind, name, inode] = sum(bytes);
	}
	@rank[__tid, __pname, kind, name, inode] = sum(weight(bytes, is_write));
}

/* Sorting by the inode keeps two files of one name in rows of their own. */
void show(void)
{
	printf("\n%#.0A\nTID     COMM               READS  WRITES      R_BYTES      W_BYTES T FILE\n",
	       timestamp());
	report(@rank, rows("%-7d %-16s %7d %7d %12d %12d %s %s\n", key(0), key(1), @reads, @writes,
			   @read_bytes, @written_bytes, key(2), key(3), descending(@rank),
			   ascending(key(4)), top($maxrows)));
	clear(@rank);
	clear(@reads);
	clear(@writes);
	clear(@read_bytes);
	clear(@written_bytes);
}

@@BEGIN
{
	printf("Counting reads and writes by file.\n");
}

@@syscall:*:read:entry, @@syscall:*:readv:entry, @@syscall:*:pread*:entry when (in_target()) { begin(__arg1, 0); }
@@syscall:*:write:entry, @@syscall:*:writev:entry, @@syscall:*:pwrite*:entry when (in_target()) { begin(__arg1, 1); }
@@syscall:*:sendfile:entry when (in_target()) { begin_copy(__arg2, __arg1); }
@@syscall:*:splice:entry, @@syscall:*:copy_file_range:entry when (in_target()) { begin_copy(__arg1, __arg3); }

@@syscall:*:read:exit, @@syscall:*:readv:exit, @@syscall:*:pread*:exit,
@@syscall:*:write:exit, @@syscall:*:writev:exit, @@syscall:*:pwrite*:exit
when (file)
{
	tally(file, is_writing, __rv);
	file = NULL;
}

@@syscall:*:sendfile:exit, @@syscall:*:splice:exit, @@syscall:*:copy_file_range:exit
when (file)
{
	for (int is_write = 0; is_write <= 1; is_write++)
		tally(is_write ? destination : file, is_write, __rv);
	file = NULL;
}

@@tracepoint:io_uring:io_uring_submit_*
when (in_target() && (uring_operation() == "read" || uring_operation() == "write"))
{
	uring_expect_completion();
}

@@tracepoint:io_uring:io_uring_complete
when (in_target())
{
	String operation = uring_operation();

	if (operation == "read" || operation == "write")
		tally(uring_file(), operation == "write", uring_result());
}
