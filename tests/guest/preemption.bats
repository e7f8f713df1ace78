# Counts stay exact where the kernel can preempt its own code, and so a probe's program or vtrace.
# shellcheck disable=SC2016 # $target is the script's
load ../harness/helpers

MODES=/sys/kernel/debug/sched/preempt

setup() {
	common_setup
	[[ -e $MODES ]] || mount -t debugfs none /sys/kernel/debug
	if [[ -e $MODES ]]; then
		mode=$(sed 's/.*(\(.*\)).*/\1/' "$MODES")
		echo full >"$MODES"
	elif [[ $GUEST_KERNEL != *-rt ]]; then
		skip "this kernel is built without preemption"
	fi
}

teardown() {
	[[ -z ${mode-} ]] || echo "$mode" >"$MODES"
	umount /sys/kernel/debug
	common_teardown
}

# count_calls CLAUSE-HEAD: four threads share two CPUs with vtrace, which reads a table all the time.
count_calls() {
	run_vtrace -q -c "$WORKLOADS/getppid_threads 30000" -n "$1"' { @[tid] = count(); }
		tick-50ms, END { printa("%@d\n", @); trunc(@); }'
	stderr=$(grep -v 'tick-50ms fell' <<<"$stderr" || true) # an emulated machine may not keep that pace
	assert_success
	assert_equal "$(awk '{ n += $1 } END { print n }' <<<"$output")" 120000
}

@test "no system call is skipped while another thread, or vtrace, is preempted" {
	count_calls 'syscall::getppid:entry /pid == $target/'
}

@test "nor is its raw tracepoint" {
	count_calls 'rawtp:::sys_exit /pid == $target && arg1 == $pid && arg0 != 0/'
}

@test "nor is a trace event" {
	count_calls 'sdt:raw_syscalls::sys_exit /pid == $target && arg1 == $pid/'
}
