#pragma vtrace summary "Each open of a file, with its path and result"
#pragma vtrace about "The path is the one that the process passed. One too long for the kernel ends in '...'."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -t --tid=TID thread "Only this thread"
#pragma vtrace option -u --uid=UID int default=-1 least=-1 most=4294967294 once "Only this user; -1 is any"
#pragma vtrace option -n --name=TEXT string once "Only processes whose names contain this"
#pragma vtrace option -x --failed flag "Only opens that fail"
#pragma vtrace option -f --flag-filter=FLAG constant=O_ default=-1 least=-1 most=0xffffffff once \
"Only opens with this flag, such as O_CREAT or 0100; -1 is any"
#pragma vtrace option -T --timestamp flag "Add the seconds since the start"
#pragma vtrace option -U --print-uid flag "Add the user's id"
#pragma vtrace option -e --extended-fields flag "Add the flags and the mode, in octal"
#pragma vtrace option -F --full-path flag "Put its folder before a relative path"
#pragma vtrace optional io_uring

/* The folder of a relative path. Read at the call's entry, since another thread may change it. */
__thread String folder;

int is_wanted(void)
{
	return in_target() && (!$tid || is_thread($tid)) && ($uid < 0 || __uid == $uid) &&
	       (!$name || name_contains($name));
}

/* Whether `flags` passes --flag-filter. O_RDONLY is 0, so it cannot be tested as a bit. */
int has_wanted_flag(unsigned flags)
{
	if ($flag_filter == O_RDONLY)
		return (flags & O_ACCMODE) == O_RDONLY;
	return $flag_filter == -1 || (flags & $flag_filter) == $flag_filter;
}

String folder_of(int directory)
{
	String path = directory == AT_FDCWD ? __curproc->cwd : fd_path(directory);

	return path && path != "/" ? path + "/" : path;
}

void show(String path, unsigned flags, unsigned mode, long fd, int error)
{
	if (!has_wanted_flag(flags) || ($failed && !error))
		return;
	/* Only an open that may create a file has a mode; otherwise it is a stale register. */
	if (!(flags & O_CREAT) && (flags & O_TMPFILE) != O_TMPFILE)
		mode = 0;
	printf("%[%-12W %]%[%-6d %]%-7d %-16s %4d %-12s %[%08o %04o %]%s\n", $timestamp, timestamp(),
	       $print_uid, __uid, __pid, __pname, fd, errno_name(error), $extended_fields, flags,
	       mode, path);
}

void show_call(long address, unsigned flags, unsigned mode)
{
	String path = show_userstring(address);

	if ($full_path && path && path[0] != '/' && can_read(address) && has_wanted_flag(flags))
		path = folder + path;
	show(path, flags, mode, __rv, __errno);
}

@@BEGIN
{
	printf("%[TIME(s)      %]%[UID    %]PID     COMM               FD ERR          %[FLAGS    MODE %]PATH\n",
	       $timestamp, $print_uid, $extended_fields);
}

@@syscall:*:open:entry, @@syscall:*:creat:entry, @@syscall:*:openat:entry, @@syscall:*:openat2:entry
when ($full_path && is_wanted())
{
	folder = folder_of(get_function() == "open" || get_function() == "creat" ? AT_FDCWD : (long)__arg1);
}

/* The path is read at the call's exit, when the kernel has paged it in. */
@@syscall:*:open:exit, @@syscall:*:creat:exit, @@syscall:*:openat:exit, @@syscall:*:openat2:exit
when ((!$failed || __rv < 0) && is_wanted())
{
	String call = get_function();
	unsigned flags = 0, mode = 0;

	if (call == "open") {
		flags = __arg2;
		mode = __arg3;
	} else if (call == "creat") {
		flags = O_CREAT | O_WRONLY | O_TRUNC;
		mode = __arg2;
	} else if (call == "openat") {
		flags = __arg3;
		mode = __arg4;
	} else if (can_read(__arg3)) {
		flags = ((struct open_how *)__arg3)->flags;
		mode = ((struct open_how *)__arg3)->mode;
	}
	show_call(call == "open" || call == "creat" ? (long)__arg1 : (long)__arg2, flags, mode);
}

@@tracepoint:io_uring:io_uring_submit_*
when (uring_operation() == "open" && is_wanted())
{
	String path = uring_path();

	if ($full_path && path && path[0] != '/')
		path = folder_of(((struct io_open *)uring_request())->dfd) + path;
	requests[(long)uring_request()] = path;
	uring_expect_completion();
}

/* A file that is opened into io_uring's own table of files has no descriptor. */
@@tracepoint:io_uring:io_uring_complete
when (uring_operation() == "open" && in_target())
{
	struct io_open *request = (struct io_open *)uring_request();

	if (!exists(requests, (long)request))
		return;
	show(requests[(long)request], request->how.flags, request->how.mode, uring_descriptor(),
	     uring_result() < 0 ? -uring_result() : 0);
	delete(requests, (long)request);
}

@@syscall:*:open_by_handle_at:exit
when (is_wanted())
{
	show(__rv < 0 ? "(a handle)" : fd_path(__rv), __arg3, 0, __rv, __errno);
}
