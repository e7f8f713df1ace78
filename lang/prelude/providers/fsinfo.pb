/*
 * When D's fsinfo probes fire. __family_text is the probe's name, and __family_number the position of the
 * descriptor or dentry among the arguments. The probe's own arguments are in provider_fsinfo.d.
 */

enum { MODE_CREATED = 0x100000, FIRST_OPEN_FILE_LOCK = 36, LAST_OPEN_FILE_LOCK = 38 };
enum { FIRST_WIDE_LOCK = 12, LAST_WIDE_LOCK = 14 }; /* the commands of fcntl64() */

struct file *operated_file(void)
{
	int fd;

	if (__family_number == 0)
		fd = __status;
	else if (__family_number == 1)
		fd = __arg1;
	else if (__family_number == 2)
		fd = __arg2;
	else if (__family_number == 3)
		fd = __arg3;
	else
		fd = __arg5;
	return open_file(fd);
}

int is_lock_command(int command)
{
	return command == F_GETLK || command == F_SETLK || command == F_SETLKW ||
	       (command >= FIRST_WIDE_LOCK && command <= LAST_WIDE_LOCK) ||
	       (command >= FIRST_OPEN_FILE_LOCK && command <= LAST_OPEN_FILE_LOCK);
}

/* A call that fails has still reached the file system, so it fires unless its descriptor was bad. */
int fsfile_fires(void)
{
	struct file *file = operated_file();
	int fires = file != NULL;

	if (__family_text == "create")
		fires = file && file->f_mode & MODE_CREATED;
	else if (__family_text == "close" && __family_number == 2)
		fires = file && __arg1 != __arg2 && open_file(__arg1);
	else if (__family_text == "map")
		fires = file && !(__arg4 & MAP_ANONYMOUS);
	else if (__family_text == "setfl")
		fires = file && __arg2 == F_SETFL;
	else if (__family_text == "frlock")
		fires = file && is_lock_command(__arg2);
	return fires;
}

long operated_bytes(void)
{
	long bytes = 0;

	if (__family_text == "read" || __family_text == "write" || __family_text == "readdir")
		bytes = has_failed() ? 0 : __status;
	return bytes;
}

/* Whether the io_uring request is of this probe's kind. */
int is_wanted_request(void)
{
	String operation = uring_operation_name();
	int code = uring_opcode(), is_wanted;

	if (__family_text == "create")
		is_wanted = operation == "open" && ((struct io_open *)current_request())->how.flags & O_CREAT;
	else if (__family_text == "fsync")
		is_wanted = code == URING_FSYNC;
	else if (__family_text == "space")
		is_wanted = code == URING_FALLOCATE || code == URING_FTRUNCATE;
	else if (__family_text == "write")
		is_wanted = operation == "write" || code == URING_SPLICE;
	else
		is_wanted = operation == __family_text;
	return is_wanted;
}

int fsring_fires(void)
{
	struct file *file = is_wanted_request() ? uring_request_file() : NULL;

	return file && (__family_text != "create" || file->f_mode & MODE_CREATED);
}

long requested_bytes(void)
{
	return (__family_text == "read" || __family_text == "write") && uring_outcome() > 0 ? uring_outcome() : 0;
}

struct file *requested_file(void) { return uring_request_file(); }

/* The file that an io_uring request is about to close. */
struct file *closing_file(void)
{
	struct io_kiocb *request = current_request();
	int slot = uring_slot(request);

	return slot ? registered_file(request->ctx, slot - 1) : open_file(((struct io_close *)request)->fd);
}

int fsringclose_fires(void) { return uring_opcode() == URING_CLOSE && closing_file(); }

/* Closing many descriptors at once. __family_number says why they are closed. */
enum { CLOSED_BY_EXIT = 1, CLOSED_BY_EXEC };
enum { TASK_IS_EXITING = 4, RANGE_IS_UNSHARED = 2 };

int fsbulk_fires(void)
{
	if (__task->flags & TASK_IS_EXITING)
		return __family_number == CLOSED_BY_EXIT;
	if (__family_number == CLOSED_BY_EXEC)
		return __task->in_execve;
	return __family_number != CLOSED_BY_EXIT && syscall_name() == "close_range";
}

/*
 * Counts the open descriptors from `first` to `last`. With `only_marked`, counts only those that
 * close on exec.
 */
long count_descriptors(unsigned long first, unsigned long last, int only_marked)
{
	struct fdtable *table = __task->files ? __task->files->fdt : NULL;
	long count = 0;

	for (unsigned long fd = first; table && fd <= last && fd < table->max_fds; fd = (fd | 63) + 1) {
		unsigned long bits = table->open_fds[fd / 64];

		if (only_marked)
			bits &= table->close_on_exec[fd / 64];
		if (last < (fd | 63))
			bits &= (2UL << last % 64) - 1;
		bits >>= fd % 64;
		/* Add up the bits in pairs, in fours, and then in bytes. */
		bits -= bits >> 1 & 0x5555555555555555;
		bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
		count += (bits + (bits >> 4) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
	}
	return count;
}

__thread long closed_by_exec;

@@syscall:*:execve:entry { closed_by_exec = count_descriptors(0, ~0U, 1); }

void fsblind_unseen(void)
{
	if (__family_number == CLOSED_BY_EXIT)
		__lose_events(__task->signal->live.counter ? 0 : count_descriptors(0, ~0U, 0));
	else if (__family_number == CLOSED_BY_EXEC)
		__lose_events(closed_by_exec);
	else if (!(__arg3 & ~RANGE_IS_UNSHARED))
		__lose_events(count_descriptors((unsigned)__arg1, (unsigned)__arg2, 0));
}

/*
 * The next two families never fire, but count the requests that cannot be seen to complete. A splice's
 * completion lacks the file that was read, and a multishot read's completions lack the request.
 */
int fsquiet_fires(void)
{
	int code = uring_opcode();

	if (is_wanted_request())
		expect_completion();
	else if (__family_text == "read" && (code == URING_SPLICE || code == URING_READ_MULTISHOT))
		__lose_completions(1);
	return 0;
}

/* From <linux/aio_abi.h>. */
enum { AIO_READ = 0, AIO_WRITE = 1, AIO_FSYNC = 2, AIO_FDATASYNC = 3, AIO_READV = 7, AIO_WRITEV = 8 };
enum { AIO_OPCODE_OFFSET = 16 };

int fsaio_fires(void)
{
	long word_size = is_32_bit_process() ? 4 : 8;

	for (long i = 0; i < __status; i++) {
		int code = user_word(user_word((long)__arg3 + i * word_size, word_size) + AIO_OPCODE_OFFSET, 2);

		if (__family_text == "read" ? code == AIO_READ || code == AIO_READV :
		    __family_text == "write" ? code == AIO_WRITE || code == AIO_WRITEV :
					       code == AIO_FSYNC || code == AIO_FDATASYNC)
			__lose_completions(1);
	}
	return 0;
}

/*
 * The kinds of step in a path lookup. Numbers below these are the position of a function's dentry
 * argument.
 */
enum { STEP_SLOW = 4, STEP_CACHED, STEP_COVERED };

struct dentry *operated_entry(void)
{
	unsigned long entry;

	if (__family_number == STEP_CACHED)
		entry = __status;
	else
		entry = __family_number == 1 ? __argument_word(1) :
			__family_number == 2 ? __argument_word(2) : __argument_word(3);
	return (struct dentry *)entry;
}

/*
 * The dentry that the thread last found in the dentry cache. The probe has fired for it, and the
 * kernel may still pass it to the slow path.
 */
__thread unsigned long cached_entry;

/* A lookup fires for each path component that it finds. */
int fsname_fires(void)
{
	int fires;

	if (__family_text != "lookup") {
		fires = 1;
	} else if (__family_number == STEP_COVERED) {
		fires = 0;
	} else if (__family_number == STEP_CACHED) {
		cached_entry = (unsigned long)operated_entry();
		/* It is NULL or an error if the name was not in the cache. */
		fires = cached_entry && cached_entry < -4095UL && operated_entry()->d_inode;
	} else if (__family_number == STEP_SLOW) {
		fires = (unsigned long)operated_entry() != cached_entry && operated_entry()->d_inode;
	} else {
		fires = operated_entry()->d_inode != NULL;
	}
	return fires;
}

/* The kernel also checks permissions for each lookup and open, but sets this bit only for access(). */
enum { MAY_ACCESS = 0x10 };

int fsinode_fires(void) { return __arg2 & MAY_ACCESS && dentry_of(__arg1); }
