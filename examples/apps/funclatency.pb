#pragma vtrace summary "How long functions take, or the time between two probes, as histograms"
#pragma vtrace about "A call's time includes that of the functions that it calls, and the probes' own few \
microseconds. A call that ends in an exception, a panic or a longjmp does not return, and is not timed."
#pragma vtrace about "A tracepoint or a static probe is a moment, so -t and -U time from it until the next \
probe of --until in the same thread."
#pragma vtrace import "lib/pid.pb"
#pragma vtrace option -u --microseconds flag "Microseconds instead of nanoseconds"
#pragma vtrace option -m --milliseconds flag "Milliseconds instead of nanoseconds"
#pragma vtrace import "lib/interval.pb"
#pragma vtrace import "lib/functions.pb"
#pragma vtrace import "lib/probe_kinds.pb"
#pragma vtrace option -e --until=PROBE string once "With -t or -U, the probe that ends the time"
#pragma vtrace enable $until when until
#pragma vtrace import "lib/duration.pb"
#pragma vtrace exclusive microseconds milliseconds

enum { UNIT = $milliseconds ? MILLISECONDS : $microseconds ? MICROSECONDS : NANOSECONDS };

void show(void)
{
	printf("\n%#.0A\n", timestamp());
	print(@latency);
	printf("FUNC                                  COUNT          TOTAL          AVG          MAX\n");
	normalize(@time_ns, UNIT);
	normalize(@mean_ns, UNIT);
	normalize(@longest_ns, UNIT);
	report(@time_ns, rows("%-32s %10d %14d %12d %12d\n", key(0), @returns, @time_ns, @mean_ns,
			      @longest_ns));
	clear(@latency);
	clear(@returns);
	clear(@time_ns);
	clear(@mean_ns);
	clear(@longest_ns);
}

@@BEGIN
{
	if (($tracepoint || $usdt != "") != ($until != "")) {
		eprintf("funclatency: -t and -U need --until, and --until needs one of them\n");
		exit(2);
	}
	printf("Timing calls of %s, in %s.\n", $function,
	       $milliseconds ? "milliseconds" : $microseconds ? "microseconds" : "nanoseconds");
}

void record(String function, long elapsed)
{
	@latency[function] = quantize(elapsed / UNIT);
	@returns[function] = count();
	@time_ns[function] = sum(elapsed);
	@mean_ns[function] = avg(elapsed);
	@longest_ns[function] = max(elapsed);
}

@@uft:target:$library:$function:exit
when (in_target())
{
	record(get_function(), call_time());
}

/*
 * The kernel functions that a thread is in, outermost first. Interrupts nest like calls, so they
 * share the list.
 */
enum { DEEPEST = 64 };

long too_deep;
__thread long depth, entered[DEEPEST], entered_function[DEEPEST];

/* A hash of the probed function's name. */
long function_id(void)
{
	String name = get_function();
	long id = 0;

	for (int i = 0; name[i]; i++)
		id = id * 1000003 + name[i];
	return id;
}

@@kernel:$library:$function:entry
when (in_target())
{
	long level = depth++;

	if (level < DEEPEST) {
		entered_function[level] = function_id();
		entered[level] = timestamp();
	}
}

/* Skips over calls whose return was lost. A call that began before the trace is not in the list. */
@@kernel:$library:$function:exit
when (depth)
{
	long now = timestamp(), id = function_id(), level = depth - 1;

	if (level >= DEEPEST) {
		too_deep++;
		depth--;
		return;
	}
	while (level >= 0 && entered_function[level] != id)
		level--;
	if (level >= 0) {
		record(get_function(), now - entered[level]);
		depth = level;
	}
}

@@END
when (too_deep)
{
	eprintf("%d calls were not timed, since they were nested over %d deep.\n", too_deep, DEEPEST);
}

/*
 * The clause for the end comes first, so that a probe which is both the end and the start gives the
 * time between its firings.
 */
__thread long began;
__thread String beginning[128];

@@tracepoint:*:$until, @@$usdt:::$until
when (began)
{
	record(beginning, timestamp() - began);
	began = 0;
}

@@tracepoint:$library:$function, @@$usdt:::$function
when (in_target())
{
	beginning = probe_label();
	began = timestamp();
}
