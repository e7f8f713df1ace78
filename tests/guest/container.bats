# vtrace runs in a container with its own pid, mount and cgroup namespaces, and traces the host.
# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

LIVE='@@BEGIN { printf("live\n"); }'

# The container has the host's /proc in host/, cannot see the workloads, and has its own private/.
setup() {
	common_setup
	mkdir groups host private
	mount -t cgroup2 none groups
	mkdir -p groups/box groups/system.slice/web.service
	cat >contained <<-EOF
		#!/bin/sh
		echo 0 >groups/box/cgroup.procs
		exec unshare \${OWN_PIDS---pid --fork --kill-child} --mount --cgroup sh -ec '
			[ -n "\$NO_HOST_PROC" ] || mount --bind /proc host
			mount -t proc proc /proc
			umount groups
			mount -t tmpfs none $WORKLOADS
			mount --bind $PWD $PWD/private
			exec $VTRACE "\$@"' sh "\$@"
	EOF
	chmod +x contained
	VTRACE=$PWD/contained
}

teardown() {
	common_teardown
	wait 2>/dev/null
	umount groups
}

# unshare passes on no signal, so this goes to its child.
stop_contained() {
	kill -INT "$(<"/proc/$VTRACE_PID/task/$VTRACE_PID/children")"
	wait_vtrace
}

@test "--host takes and prints the host's ids, names its code, and stops when the target exits" {
	start_workload chosen 3
	start_vtrace --host -p "$WORKLOAD_PID" -e "$LIVE"'
		@@syscall:$__CPID:getppid:entry { @[__pid, __ppid] = count(); }
		@@uft:$__CPID:*:work:entry { calls++; if (calls == 1) print(call_stack()); }
		@@END { printf("%d calls\n", calls); }'
	"$WORKLOADS/chosen" 20 </dev/null
	finish_workload
	wait_vtrace
	assert_status 0
	assert_matches "$stderr" $'^vtrace: from another pid namespace, user probes also slow[^\n]*$'
	assert_matches "$output" $'\nwork\nmain\n'
	assert_contains "$output" '3 calls'
	assert_matches "$output" "$WORKLOAD_PID +$BASHPID +3"
}

# bats test_tags=slow
@test "--host serves D and bpftrace, and the script and -o stay the container's" {
	start_workload chosen 3
	start_vtrace --host -p "$WORKLOAD_PID" -qn 'BEGIN { printf("%d\n", $pid); }
		pid$target::work:return { @[pid, probefunc] = count(); }'
	assert_equal "$line " "$(<"/proc/$VTRACE_PID/task/$VTRACE_PID/children")"
	finish_workload
	wait_vtrace
	assert_status 0
	assert_matches "$output" "$WORKLOAD_PID +work +3"

	echo "begin { printf(\"live\\n\"); } uprobe:$WORKLOADS/chosen:work { @[pid] = count(); }" >script
	TRACE_FILE=out start_vtrace --host -q -o "$PWD/private/out" "$PWD/private/script"
	start_workload chosen 5
	finish_workload
	stop_contained
	assert_success
	assert_contains "$(<out)" "@[$WORKLOAD_PID]: 5"
	assert_equal "$(ls private)" ''
}

# bats test_tags=slow
@test "--host finds the host's names, units and cgroups, with or without its pid namespace" {
	local script=$LIVE' @@uft:target:*:work:entry { @[__pid] = count(); }' first

	start_workload chosen 3
	echo "$WORKLOAD_PID" >groups/system.slice/web.service/cgroup.procs
	start_vtrace --host --unit web -e "$script"
	"$WORKLOADS/chosen" 20 </dev/null
	finish_workload
	stop_contained
	assert_status 0
	assert_matches "$output" "^live\\s+$WORKLOAD_PID +3\$"

	start_workload chosen 4
	first=$WORKLOAD_PID
	start_vtrace --host --pname chosen -e "$LIVE"' @@uft:target:libc:getppid:entry { @[__pid] = count(); }'
	finish_workload
	start_workload chosen 6
	finish_workload
	stop_contained
	assert_status 0
	# On 6.1 no thread can wait while the first process's probes are being detached.
	if [[ $GUEST_KERNEL == 6.1 && $stderr == *'went on before its user probes were ready'* ]]; then
		assert_matches "$output" "^live\\s+$first +4"
	else
		assert_matches "$output" "^live\\s+$first +4\\s+$WORKLOAD_PID +6\$"
	fi

	start_workload chosen 7
	echo "$WORKLOAD_PID" >groups/system.slice/web.service/cgroup.procs
	OWN_PIDS='' start_vtrace --host --cgroup /system.slice -e "$script"
	finish_workload
	stop_vtrace
	assert_success
	assert_matches "$output" "^live\\s+$WORKLOAD_PID +7\$"
}

# bats test_tags=slow
@test "--host starts a command, probes what it loads, and sets watchpoints" {
	run_vtrace --host -o out -c "$WORKLOADS/late_code load $WORKLOADS/liblate.so" -e '
		@@uft:$__CPID:liblate:late_step:exit when (__rv < 0 && __pid == $__CPID) { negative++; }
		@@plugin$__CPID:::step { sum += __arg1; }
		@@END { printf("%d %d", negative, sum); }'
	assert_status 0
	assert_equal "$(<out)" '9 45'
	[[ $stderr != *drop* ]]

	start_workload chosen 3
	start_vtrace --host -p "$WORKLOAD_PID" -e "$LIVE"'
		@@watch:target:*:done:write { n++; } @@END { printf("%d\n", n); }'
	"$WORKLOADS/chosen" 20 </dev/null
	finish_workload
	wait_vtrace
	assert_status 0
	assert_output $'live\n3'
}

# bats test_tags=slow
@test "what a container cannot see is reported" {
	NO_HOST_PROC=1 run_vtrace --host -e '@@BEGIN { exit(); }'
	assert_status 1
	assert_contains "$stderr" "the host's processes cannot be seen from here; start the container with --pid=host"
	run_vtrace --host -p 4000000 -e '@@BEGIN { exit(); }'
	assert_stderr 'vtrace: error: there is no process 4000000'
	run_vtrace --host --duration 1ms -e '@@eachthread:*:begin { n++; }'
	assert_status 0
	assert_contains "$stderr" 'skip the processes outside this container'
}

# bats test_tags=slow
@test "--doctor shows that a pid namespace of its own still limits --host" {
	run_vtrace --host --doctor
	assert_status 0
	assert_matches "$output" $'\npid namespace +limited +the ids are the host'
}
