#pragma vtrace summary "Each stat of a path, with its result"
#pragma vtrace about "Calls that ask about an open descriptor, as fstat() does, are left out."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -n --name=TEXT string once "Only processes whose names contain this"
#pragma vtrace option -x --failed flag "Only calls that fail"
#pragma vtrace option -t --timestamp flag "Add the seconds since the start"
#pragma vtrace optional io_uring

enum { AT_EMPTY_PATH = 0x1000 };

int is_wanted(void)
{
	return in_target() && (!$name || name_contains($name));
}

void show(String call, String path, int error)
{
	if (!$failed || error)
		printf("%[%-12W %]%-7d %-16s %-10s %-12s %s\n", $timestamp, timestamp(), __pid, __pname,
		       call, errno_name(error), path);
}

void show_call(long address, long flags)
{
	String path = show_userstring(address);

	if (!(flags & AT_EMPTY_PATH) || (address && path))
		show(get_function(), path, __errno);
}

@@BEGIN
{
	printf("%[TIME(s)      %]PID     COMM             SYSCALL    ERR          PATH\n", $timestamp);
}

@@syscall:*:newfstatat:exit, @@syscall:*:statx:exit, @@syscall:*:stat:exit, @@syscall:*:lstat:exit,
@@syscall:*:statfs:exit
when ((!$failed || __rv < 0) && is_wanted())
{
	String call = get_function();

	show_call(call == "newfstatat" || call == "statx" ? (long)__arg2 : (long)__arg1,
		  call == "newfstatat" ? (long)__arg4 : call == "statx" ? (long)__arg3 : 0);
}

@@tracepoint:io_uring:io_uring_submit_*
when (uring_operation() == "statx" && is_wanted())
{
	paths[(long)uring_request()] = uring_path();
	uring_expect_completion();
}

@@tracepoint:io_uring:io_uring_complete
when (uring_operation() == "statx" && is_wanted())
{
	long request = (long)uring_request();
	String path = paths[request];

	delete(paths, request);
	if (path)
		show("statx", path, -uring_result());
}
