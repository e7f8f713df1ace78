/*
 * Describes the request at one of io_uring's tracepoints, whose arguments and structs vary among
 * kernels.
 */

/* From <linux/io_uring.h>. */
enum {
	URING_READV = 1, URING_WRITEV = 2, URING_FSYNC = 3, URING_READ_FIXED = 4, URING_WRITE_FIXED = 5,
	URING_SYNC_FILE_RANGE = 8, URING_ACCEPT = 13, URING_FALLOCATE = 17, URING_OPENAT = 18,
	URING_CLOSE = 19, URING_STATX = 21, URING_READ = 22, URING_WRITE = 23, URING_OPENAT2 = 28,
	URING_SPLICE = 30, URING_SOCKET = 45, URING_READ_MULTISHOT = 49, URING_INSTALL = 54,
	URING_FTRUNCATE = 55, URING_READV_FIXED = 60, URING_WRITEV_FIXED = 61,

	URING_FIXED_FILE = 1, URING_SKIPS_SUCCESS = 1 << 6, /* among a request's flags */
	URING_DATASYNC = 1,
	URING_ANY_SLOT = -1,
	URING_POINTER_FLAGS = 7 /* in the low bits of a registered file's address */
};

/*
 * A multishot accept completes many times, and those completions give only the ring and the user data. So the
 * request is recorded when it is submitted or, if that preceded the trace, when it is woken.
 */
@@tracepoint:io_uring:io_uring_submit_*, @@tracepoint:io_uring:io_uring_task_add
when (__arg1->opcode == URING_ACCEPT)
{
	accepts[(long)__arg1->ctx, __arg1->cqe.user_data] = (long)__arg1;
}

@@tracepoint:io_uring:io_uring_complete
when (__arg2 && opcode_of((struct io_kiocb *)__arg2) == URING_ACCEPT)
{
	if (0)
		accepts[0, 0] = 0; /* a clause of the prelude is compiled only for what it assigns */
	delete(accepts, (long)__arg1, uring_user_data());
}

unsigned long uring_user_data(void)
{
	unsigned long data;

	if (__has_member(__arg3, "user_data"))
		data = __arg3->user_data;
	else
		data = __arg3;
	return data;
}

int uring_outcome(void)
{
	int result;

	if (__has_member(__arg3, "res"))
		result = __arg3->res;
	else
		result = __arg4;
	return result;
}

struct io_kiocb *repeated_accept(void)
{
	int stores = 0;

	if (stores)
		accepts[0, 0] = 0; /* declares the array, and is then optimised away */
	return (struct io_kiocb *)accepts[(long)__arg1, uring_user_data()];
}

/* The io_uring request of this tracepoint; NULL for a completion whose request is unknown. */
struct io_kiocb *current_request(void)
{
	struct io_kiocb *request;

	if (__has_member(__arg1, "opcode"))
		request = __arg1;
	else
		request = __arg2 ? (struct io_kiocb *)__arg2 : repeated_accept();
	return request;
}

int opcode_of(struct io_kiocb *request) { return request ? request->opcode : -1; }
int uring_opcode(void) { return opcode_of(current_request()); }

String uring_operation_name(void)
{
	struct io_sync *sync = (struct io_sync *)current_request();
	int code = opcode_of((struct io_kiocb *)sync);

	if (code == URING_READ || code == URING_READV || code == URING_READ_FIXED ||
	    code == URING_READV_FIXED)
		return "read";
	if (code == URING_WRITE || code == URING_WRITEV || code == URING_WRITE_FIXED ||
	    code == URING_WRITEV_FIXED)
		return "write";
	if (code == URING_FSYNC)
		return sync->flags & URING_DATASYNC ? "fdatasync" : "fsync";
	return code == URING_OPENAT || code == URING_OPENAT2 ? "open" :
	       code == URING_SYNC_FILE_RANGE ? "sync_file_range" :
	       code == URING_ACCEPT ? "accept" :
	       code == URING_SOCKET ? "socket" :
	       code == URING_INSTALL ? "install" :
	       code == URING_CLOSE ? "close" :
	       code == URING_STATX ? "statx" : "other";
}

/*
 * Called at submission. A request with this flag fires io_uring_complete only if it fails, so its
 * completion is counted as lost.
 */
void expect_completion(void)
{
	if (current_request()->flags & URING_SKIPS_SUCCESS)
		__lose_completions(1);
}

int uring_makes_file(int code)
{
	return code == URING_OPENAT || code == URING_OPENAT2 || code == URING_ACCEPT ||
	       code == URING_SOCKET || code == URING_INSTALL;
}

/* If the request uses a registered file in place of a descriptor, returns its index plus one. Otherwise 0. */
int uring_slot(struct io_kiocb *request)
{
	int code = opcode_of(request);

	return code == URING_OPENAT || code == URING_OPENAT2 ? ((struct io_open *)request)->file_slot :
	       code == URING_ACCEPT ? ((struct io_accept *)request)->file_slot :
	       code == URING_SOCKET ? ((struct io_socket *)request)->file_slot :
	       code == URING_CLOSE ? ((struct io_close *)request)->file_slot : 0;
}

int uring_changed_descriptor(void)
{
	struct io_kiocb *request = current_request();
	int code = opcode_of(request);
	int outcome = uring_outcome();

	if (outcome < 0 || uring_slot(request))
		return -1;
	if (code == URING_CLOSE)
		return ((struct io_close *)request)->fd;
	return uring_makes_file(code) ? outcome : -1;
}

/* A file in io_uring's table of registered files, whose layout changed in Linux 6.13. */
struct file *registered_file(struct io_ring_ctx *ring, unsigned index)
{
	unsigned long address = 0;

	if (__has_member(ring, "nr_user_files")) {
		if (index < ring->nr_user_files)
			address = ring->file_table.files[index].file_ptr;
	} else {
		if (index < ring->file_table.data.nr && ring->file_table.data.nodes[index])
			address = ring->file_table.data.nodes[index]->file_ptr;
	}
	return (struct file *)(address & ~URING_POINTER_FLAGS);
}

struct file *completed_file(struct io_kiocb *request)
{
	int slot = uring_slot(request);

	if (!uring_makes_file(request->opcode))
		return request->file;
	if (uring_outcome() < 0)
		return NULL;
	if (!slot)
		return open_file(uring_outcome());
	return registered_file(request->ctx, slot == URING_ANY_SLOT ? uring_outcome() : slot - 1);
}

/* The request's file. At submission it has only a descriptor, so that is looked up. */
struct file *uring_request_file(void)
{
	struct io_kiocb *request = current_request();
	struct file *file;

	if (__has_member(__arg1, "opcode"))
		file = request->flags & URING_FIXED_FILE ? registered_file(request->ctx, request->cqe.fd) :
							    open_file(request->cqe.fd);
	else
		file = request ? completed_file(request) : NULL;
	return file;
}

/*
 * Reads a request's path. `member` is the address of its struct filename *, which newer kernels
 * wrap in a struct.
 */
String requested_path(unsigned long member)
{
	struct filename *path = *(struct filename **)member;

	return path ? kernel_string((long)path->name, STRING_MAX) : "";
}

/* The path of an open or statx request. It is empty at completion, when the kernel has freed it. */
String uring_request_path(void)
{
	int code = uring_opcode();

	if (__has_member(__arg1, "opcode")) {
		if (code == URING_OPENAT || code == URING_OPENAT2)
			return requested_path((long)&((struct io_open *)__arg1)->filename);
		if (code == URING_STATX)
			return requested_path((long)&((struct io_statx *)__arg1)->filename);
	}
	return "";
}
