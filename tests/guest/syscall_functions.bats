# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

PREEMPTION=/sys/kernel/debug/sched/preempt
LIVE='@@BEGIN { printf("live\n"); }'

setup() {
	common_setup
	! on_arm64 || skip "arm64 uses only the tracepoints"
	[[ $GUEST_KERNEL == 6.1 || $GUEST_KERNEL == 6.12 ]] || skip "this kernel preempts fentry programs"
}

teardown() {
	if [[ -e $PREEMPTION ]]; then
		echo voluntary >"$PREEMPTION"
		umount /sys/kernel/debug
	fi
	common_teardown
}

# Prints the running vtrace's number of fentry and fexit links, and then its tracepoints.
hooks() {
	awk '$1 == "link_type:" && $2 == "tracing" { functions++ } $1 == "tp_name:" { names = names " " $2 }
		END { print functions + 0 names }' "/proc/$VTRACE_PID"/fdinfo/*
}

# assert_hooks EXPECTED ARG...
assert_hooks() {
	start_vtrace "${@:2}"
	assert_equal "$(hooks)" "$1"
	stop_vtrace
	assert_success
}

# trace_held 'WORKLOAD ARG...' ARG...: sets $output, and $used to what hooks() prints.
trace_held() {
	local command

	read -ra command <<<"$1"
	start_held "$WORKLOADS/${command[0]}" "${command[@]:1}"
	start_vtrace "${@:2}"
	used=$(hooks)
	finish_workload
	stop_vtrace
	assert_success
}

# Like trace_held, and checks that the tracepoints give the same output.
trace_both_ways() {
	local expected

	VTRACE_SYSCALL_TRACEPOINTS=1 trace_held "$@"
	assert_matches "$used" '^0 .*sys_enter'
	expected=$output
	trace_held "$@"
	assert_output "$expected"
}

# Prints a script that shows the calls of marked_calls that have these probes.
show_marked() {
	local IFS=,

	echo "$LIVE $*" 'when (__arg6 == 0x7ace) { printf("%s %d\n", get_function(), (int)__arg1); }'
}

@test "the entries of a few calls attach nothing that other calls pass" {
	# Its own function, the one for 32-bit calls, and seccomp's.
	assert_hooks 3 -e "$LIVE @@syscall:*:getppid:entry { @calls = count(); }"
	VTRACE_SYSCALL_TRACEPOINTS=1 assert_hooks "0 sys_exit sys_enter" \
		-e "$LIVE @@syscall:*:getppid:entry { @calls = count(); }"
}

# bats test_tags=slow
@test "the functions are released after vtrace has ended" {
	start_vtrace -e "$LIVE @@syscall:*:getppid:entry { @calls = count(); }"
	mapfile -t held < <(awk '/^(prog|map|link)_id:/ { print $1 $2 }' "/proc/$VTRACE_PID"/fdinfo/* | sort -u)
	assert_equal "$(hooks)" 3
	stop_vtrace
	assert_success
	"$WORKLOADS/await_freed" "${held[@]}"
}

# bats test_tags=slow
@test "the tracepoints serve where functions would fire differently" {
	assert_hooks "0 sys_exit sys_enter" -e "$LIVE @@syscall:*:getppid:* {}"
	assert_hooks "0 sys_exit sys_enter" -e "$LIVE @@syscall:*:get_thread_area:entry {}"
	assert_hooks "1 sys_exit sys_enter" -e "$LIVE @@syscall:*:mkdir:entry, @@kernel:*:__x64_sys_mkdir:entry {}"
	mount -t debugfs none /sys/kernel/debug
	echo full >"$PREEMPTION"
	assert_hooks "0 sys_exit sys_enter" -e "$LIVE @@syscall:*:getppid:entry {}"
}

@test "a pid namespace of its own, which could end during the detach, keeps the tracepoints" {
	run unshare --pid --fork --mount-proc "$VTRACE" -c 'grep -rh ^tp_name /proc/1/fdinfo' \
		-e '@@syscall:$__CPID:getppid:entry {}'
	assert_contains "$output" sys_enter
}

@test "a call fires once at its function, whatever that is named and whoever shares it" {
	local script

	script=$(show_marked @@syscall:*:{getppid,uname,sendfile}:entry)
	trace_both_ways "marked_calls 110 63 40 64 39" -e "$script"
	assert_equal "$used" 5
	assert_equal "${lines[*]}" "live getppid -1 uname -1 sendfile -1"
	trace_both_ways "marked_calls32 64 122 187 239 110 20" -e "$script"
	assert_equal "${lines[*]}" "live getppid -1 uname -1 sendfile -1 sendfile -1"
}

@test "a call that seccomp refuses fires once without the tracepoints, as does one that it allows" {
	for workload in refused_calls refused_calls32; do
		trace_both_ways "$workload 33" -e "$LIVE"' @@syscall:*:getpgid:entry when (__arg1 < 0) {
			printf("%d%s ", __arg1, __arg1 == (int)syscall_argument(1) ? "" : "?"); }'
		assert_equal "$used" 3
		assert_output $'live\n-1 -2 -3 -4 -5 -6 -7 -8 '
	done
}

# bats test_tags=slow
@test "bpftrace's event of a call moves to its function, unless it takes a kernel stack" {
	local probe='BEGIN { print("live"); } tracepoint:syscalls:sys_enter_newuname /comm == "marked_calls"/'

	VTRACE=$BUILD_DIR/bpftrace trace_both_ways "marked_calls 63 110" -q -e "$probe"' {
		printf("%d %d\n", args.__syscall_nr, (int64)args.name); }'
	assert_equal "$used" 1
	assert_equal "$(grep . <<<"$output")" $'live\n63 -1'
	VTRACE=$BUILD_DIR/bpftrace assert_hooks "0 sys_enter" -q -e "$probe { print(kstack); }"
}
