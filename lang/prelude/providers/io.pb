/* When D's io probes fire. __family_text is the probe's name. The arguments are in provider_io.d. */

int iostart_fires(void) { return is_new_request; }
int iodone_fires(void) { return is_transfer(__arg1) && __arg3 >= __arg1->__data_len; }

/* The file that a request reads or writes. `inode` is NULL if it has none, or if that is not known. */
struct request_file {
	struct inode *inode;
	struct dentry *entry;
	struct vfsmount *mount; /* NULL unless the file is known to be open */
	struct mnt_namespace *namespace;
	long offset, is_direct;
};

/* Reads a kernel pointer from an address that may be invalid. Returns 0 if the read fails. */
long pointer_at(long address)
{
	long word[1];

	if (address < 0)
		__read_bytes(word, 0, sizeof(word), address);
	return word[0] < 0 ? word[0] : 0;
}

enum { SPLITS_FOLLOWED = 4 };

/*
 * The file of a direct I/O through iomap, as on ext4 and XFS. The bio's private data begins with a kiocb; in
 * a piece of a split bio, it is the parent bio instead. Other code keeps other data there, so the result is
 * checked.
 */
struct file *iomap_file(struct bio *bio)
{
	long owner = (long)bio;

	for (long splits = 0; owner && splits < SPLITS_FOLLOWED; splits++) {
		owner = pointer_at(owner + offsetof(struct bio, bi_private));

		long file = pointer_at(pointer_at(owner) + offsetof(struct kiocb, ki_filp));
		long inode = pointer_at(file + offsetof(struct file, f_inode));
		long system = pointer_at(inode + offsetof(struct inode, i_sb));

		if (pointer_at(system + offsetof(struct super_block, s_bdev)) == (long)bio->bi_bdev)
			return (struct file *)file;
	}
	return NULL;
}

/* The file that the thread is reading or writing with O_DIRECT in its current system call, or NULL. */
struct file *direct_file_of_call(void)
{
	String call[31] = name_of_current_call();

	if (call != "read" && call != "readv" && call != "pread64" && call != "preadv" && call != "preadv2" &&
	    call != "write" && call != "writev" && call != "pwrite64" && call != "pwritev" && call != "pwritev2")
		return NULL;

	struct file *file = open_file(saved_call_argument(__task, 1));

	return file && file->f_flags & O_DIRECT ? file : NULL;
}

enum { REQUEST_SYNC = 1 << 11, REQUEST_METADATA = 1 << 12 };

struct request_file find_request_file(struct request *request)
{
	struct request_file found;
	struct bio *bio = request->bio;
	int memory = request->cmd_flags & REQUEST_METADATA ? MEMORY_OF_KERNEL : memory_of_bio(bio);

	found.offset = -1;
	found.namespace = mount_namespace();
	if (memory == MEMORY_IN_CACHE) {
		struct inode *inode = first_folio(bio)->mapping->host;

		if (inode && (inode->i_mode & S_IFMT) != F_BLK) {
			found.inode = inode;
			found.entry = dentry_of(inode);
			found.offset = offset_in_file(bio);
		}
	} else if (memory == MEMORY_OF_PROCESS) {
		struct file *file = iomap_file(bio);

		if (!file)
			file = direct_file_of_call();
		found.is_direct = 1;
		if (file) {
			found.inode = file->f_inode;
			found.entry = file->f_path.dentry;
			found.mount = file->f_path.mnt;
		}
	}
	return found;
}

/*
 * The file is looked up as its request starts, in the thread that made it, and kept until the request ends.
 * Each clause assigns file_of_request so that it is included whenever a script reads that.
 */
__firing struct request_file file_of_request;

@@tracepoint:*:block_rq_insert, @@tracepoint:*:block_rq_issue
when (is_new_request)
{
	file_of_request = find_request_file(__arg1);
	request_files[(long)__arg1] = file_of_request;
}

@@tracepoint:*:block_rq_complete
when (__arg3 >= __arg1->__data_len)
{
	if (exists(request_files, (long)__arg1)) {
		file_of_request = request_files[(long)__arg1];
		delete(request_files, (long)__arg1);
	} else {
		file_of_request.offset = -1;
	}
}

@@tracepoint:*:block_rq_merge
{
	delete(request_files, (long)__arg1);
	file_of_request.offset = -1;
}

/* What a bufinfo_t and a devinfo_t are made from. It is all zero if there is no request. */
struct request_summary {
	struct request *request;
	struct gendisk *disk;
	unsigned long sector, bytes, failed_bytes;
	int error, flags, memory;
};

struct request_summary summarise_request(struct request *request)
{
	struct request_summary summary;

	summary.request = request;
	summary.disk = request->q->disk;
	summary.sector = request->__sector;
	summary.bytes = request->__data_len;
	summary.flags = request->cmd_flags;
	summary.memory = memory_of_bio(request->bio);
	return summary;
}

/*
 * Linux records that a thread waits for I/O, but not for which request. A wait is attributed to the thread's
 * last request, if that is still in progress or the thread has not waited since it began.
 */
__thread struct request_summary last_request;
__thread struct request_file file_of_last_request;
__thread int is_last_request_new, waits_for_io, awaits_last_request;

@@tracepoint:*:block_rq_insert, @@tracepoint:*:block_rq_issue
when (is_new_request)
{
	request_starters[(long)__arg1] = (long)__task;
	last_request = summarise_request(__arg1);
	if (__is_read(file_of_last_request))
		file_of_last_request = find_request_file(__arg1);
	is_last_request_new = 1;
	awaits_last_request = 1;
}

/* The next two clauses assign awaits_last_request only so that they are included whenever a script reads it. */
@@tracepoint:*:block_rq_complete
when (__arg3 >= __arg1->__data_len)
{
	delete(request_starters, (long)__arg1);
	if (0)
		awaits_last_request = 0;
}

@@tracepoint:*:block_rq_merge
{
	delete(request_starters, (long)__arg1);
	if (0)
		awaits_last_request = 0;
}

int iowait_fires(void) { return __task->in_iowait && blockthread_fires(); }
int ioresume_fires(void) { return waits_for_io && __task->in_iowait; }

/* Store the value only when it changes, so that no task storage is allocated for threads that never wait. */
@@tracepoint:*:sched_switch
{
	if (waits_for_io != iowait_fires())
		waits_for_io = iowait_fires();
}

@@tracepoint:*:sched_switch
when (awaits_last_request && iowait_fires())
{
	awaits_last_request = is_last_request_new || request_starters[(long)last_request.request] == (long)__task;
	is_last_request_new = 0;
}

/*
 * Reads is_new_request so that the prelude's clauses that set it are compiled. Those clauses come
 * before the ones above, so a read in the ones above would be noticed too late.
 */
void watch_new_requests(void) { int is_read = is_new_request; }

struct request *awaited_request(void)
{
	watch_new_requests();
	return awaits_last_request ? last_request.request : NULL;
}

/* The request as the probe shows it. At `done` that is the whole request, even if it completed in parts. */
struct request_summary probed_request(struct request *request)
{
	struct request_summary summary;

	if (__family_text != "wait-start" && __family_text != "wait-done")
		summary = summarise_request(request);
	else if (request)
		summary = last_request;
	if (__family_text == "done") {
		summary.sector = first_completed_sector(request);
		summary.bytes = completed_bytes;
		summary.failed_bytes = failed_bytes;
		summary.error = io_error(completion_status);
	}
	return summary;
}

struct request_file probed_file(struct request *request)
{
	struct request_file file;

	watch_new_requests();
	file.offset = -1;
	if (__family_text == "start" || __family_text == "done")
		file = file_of_request;
	else if (__family_text != "wait-start" && __family_text != "wait-done")
		file = find_request_file(request);
	else if (request)
		file = file_of_last_request;
	return file;
}

/* A part of the file's path: one of PART_PATH and so on. */
String probed_file_path(int part, struct request *request)
{
	struct request_file file = probed_file(request);

	if (!file.inode && !file.is_direct)
		return "<none>";
	return path_part(part, file.entry, file.namespace, file.mount);
}

String probed_file_name(struct request *request)
{
	struct request_file file = probed_file(request);

	if (!file.entry)
		return file.inode || file.is_direct ? "<unknown>" : "<none>";
	return entry_name(file.entry);
}

String probed_file_system(struct request *request)
{
	struct request_file file = probed_file(request);

	if (!file.inode)
		return file.is_direct ? "<unknown>" : "<none>";
	return kernel_string((long)file.inode->i_sb->s_type->name, 31);
}

/* The bits of b_flags, which provider_io.d names. */
enum {
	BUFFER_BUSY = 1,
	BUFFER_DONE = 2,
	BUFFER_ERROR = 4,
	BUFFER_PAGING = 0x10,
	BUFFER_DIRECT = 0x20,
	BUFFER_READ = 0x40,
	BUFFER_WRITE = 0x100,
	BUFFER_ASYNC = 0x400
};

int probed_request_flags(struct request *request)
{
	struct request_summary summary = probed_request(request);
	int flags = __family_text == "done" || __family_text == "wait-done" ? BUFFER_DONE : BUFFER_BUSY;
	int is_write = (summary.flags & OPERATION_MASK) == OPERATION_WRITE;

	if (!summary.request)
		return flags;
	flags |= is_write ? BUFFER_WRITE : BUFFER_READ;
	if (is_write ? !(summary.flags & REQUEST_SYNC) : summary.flags >> __enumerator("__REQ_RAHEAD") & 1)
		flags |= BUFFER_ASYNC;
	if (summary.memory != MEMORY_OF_KERNEL)
		flags |= summary.memory == MEMORY_OF_PROCESS ? BUFFER_DIRECT : BUFFER_PAGING;
	return summary.error ? flags | BUFFER_ERROR : flags;
}
