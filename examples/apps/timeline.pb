#pragma vtrace summary "Each thread's system calls, functions and waits, for Perfetto or speedscope"
#pragma vtrace about "Writes the Trace Event format. Name a file with vtrace's -o, and open it in either viewer."
#pragma vtrace setting format=timeline
#pragma vtrace import "lib/pid.pb"
#pragma vtrace override pid required "The process to trace"
#pragma vtrace option -f --function=PATTERN string once "Also these functions: a name, or a pattern such as 'parse_*'"
#pragma vtrace option -l --library=MODULE string default=* once "Only functions of this program or library"
#pragma vtrace enable $function when function
#pragma vtrace import "lib/duration.pb"

/* The format draws the calls that clauses select, and adds their threads' waits. */
@@syscall:*:*:entry, @@syscall:*:*:exit, @@uft:target:$library:$function:entry, @@uft:target:$library:$function:exit
when (in_target())
{
}

/* This also makes the timeline show the waits of threads that never wake during the trace. */
@@eachthread:*:begin
when (in_target() && syscall_name() != "")
{
	printf("already in %s\n", syscall_name());
}
