#pragma vtrace summary "Page faults, by process or by stack"
#pragma vtrace about "Faults on a process's memory, by the access that caused them. KERNEL says how many \
of them came while the kernel was copying for the process, as in read(). A MAJOR fault had to read \
its page from a file or from swap, and a MINOR one did not. A fault that ends in a signal is neither."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -s --stacks flag "By user stack, or by kernel stack for the kernel's copying"
#pragma vtrace option -M --major flag "By stack, and only major faults"
#pragma vtrace option -f --folded flag sets=format=folded "A line for each stack, for flame graphs"
#pragma vtrace option -n --rows=N int default=20 least=0 "How many processes or stacks to show; 0 for all"
#pragma vtrace import "lib/timestamped_interval.pb"
#pragma vtrace import "lib/processor.pb"

enum { WANTS_STACKS = $stacks || $major || __format == "folded" || __format == "flame" || __format == "pprof" };

/*
 * For a fault in the kernel, walk no user frames: that could fault and fire the probe again inside
 * itself.
 */
void count_stack(int is_in_user_mode)
{
	@stack_faults[__pname, call_stack(is_in_user_mode ? STACK_USER : STACK_KERNEL)] = count();
}

void count_fault(int access)
{
	if (WANTS_STACKS) {
		count_stack(access & IN_USER_MODE);
		return;
	}

	String pname = process_label();

	@faults[__pid, pname] = count();
	if (access & ON_WRITE)
		@write_faults[__pid, pname] = count();
	else if (access & ON_FETCH)
		@fetch_faults[__pid, pname] = count();
	else
		@read_faults[__pid, pname] = count();
	if (!(access & IN_USER_MODE))
		@kernel_faults[__pid, pname] = count();
}

@@BEGIN
{
	/*
	 * Record what pagefault_disabled reads as when faults are enabled. It may not be 0, since
	 * vtrace's own read of kernel memory can raise it.
	 */
	faults_are_on = curthread->pagefault_disabled;
	printf("Tracing page faults.\n");
}

/*
 * Skips faults that the kernel takes with fault handling disabled, as in tracers, since those load
 * no page.
 */
@@tracepoint:exceptions:page_fault_user, @@tracepoint:exceptions:page_fault_kernel
when (has_tracepoint("page_fault_user") && !$major && in_target() && (long)__args->address >= 0 &&
      curthread->pagefault_disabled == faults_are_on)
{
	count_fault(access_of_fault(__args->error_code));
}

/*
 * Without those tracepoints, a fault's access is known once it is handled, which may take several tries,
 * or once it ends in a signal.
 */
__thread int has_new_fault;

@@counter:*:page-faults:1
when (!has_tracepoint("page_fault_user") && !$major && in_target())
{
	has_new_fault = 1;
}

@@kernel:vmlinux:handle_mm_fault:entry
when (!has_tracepoint("page_fault_user") && __arg4 && has_new_fault)
{
	enum { WRITE = 0x1, USER = 0x40, INSTRUCTION = 0x100 };

	has_new_fault = 0;
	count_fault((__arg3 & WRITE ? ON_WRITE : 0) | (__arg3 & USER ? IN_USER_MODE : 0) |
		    (__arg3 & INSTRUCTION ? ON_FETCH : 0));
}

@@tracepoint:signal:signal_generate
when (!has_tracepoint("page_fault_user") && __args->sig == SIGSEGV && has_new_fault && !syscall_name() &&
      access_of_signalled_fault() >= 0)
{
	has_new_fault = 0;
	count_fault(access_of_signalled_fault());
}

/* The kernel knows a fault's kind only when it has handled it. */
@@counter:*:major-faults:1
when (in_target())
{
	if ($major)
		count_stack(!__kernelmode);
	else if (!WANTS_STACKS)
		@major_faults[__pid, process_label()] = count();
}

@@counter:*:minor-faults:1
when (!WANTS_STACKS && in_target())
{
	@minor_faults[__pid, process_label()] = count();
}

void show_tables(void)
{
	if (WANTS_STACKS) {
		report(@stack_faults,
		       rows("\n%d faults in %s\n%4t", @stack_faults, key(0), key(1), top($rows)));
		clear(@stack_faults);
		return;
	}
	printf("\n%-7s %-16s %9s %9s %9s %9s %9s %9s %9s\n", "PID", "COMM", "FAULTS", "READ", "WRITE", "EXEC",
	       "KERNEL", "MINOR", "MAJOR");
	report(@faults, rows("%-7d %-16s %9d %9d %9d %9d %9d %9d %9d\n", key(0), key(1), @faults, @read_faults,
			     @write_faults, @fetch_faults, @kernel_faults, @minor_faults, @major_faults,
			     top($rows)));
	clear(@faults);
	clear(@read_faults);
	clear(@write_faults);
	clear(@fetch_faults);
	clear(@kernel_faults);
	clear(@minor_faults);
	clear(@major_faults);
	reset_labels();
}
