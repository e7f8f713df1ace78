load ../harness/helpers

# The folders of the tests and of the build may be closed to others.
setup() {
	common_setup
	PUBLIC=$(mktemp -d /tmp/vtrace-public.XXXXXX)
	cp "$VTRACE" "$WORKLOADS"/{hot_spots,say,user_calls} "$PUBLIC"
	chmod -R a+rX "$PUBLIC"
	cd "$PUBLIC" || return
}

teardown() {
	rm -rf "$PUBLIC"
	[[ -z ${OLD_PARANOIA-} ]] || echo "$OLD_PARANOIA" >/proc/sys/kernel/perf_event_paranoid
	common_teardown
}

# with CAPABILITIES ARG...: runs vtrace as nobody.
with() {
	VTRACE=setpriv run_vtrace --reuid 65534 --regid 65534 --clear-groups --inh-caps "$1" \
		--ambient-caps "$1" ./vtrace "${@:2}" </dev/null
}

@test "CAP_BPF and CAP_PERFMON are enough for system calls and tracepoints" {
	with +bpf,+perfmon -c './say word' -e '
		@@tracepoint:*:sched_process_exec when (in_target()) { printf("%s\n", __pname); }
		@@syscall:$__CPID:syscall_9000:entry { printf("%s\n", get_userstring(__arg1, 9)); }'
	assert_success
	assert_output $'say\nword'
}

# bats test_tags=slow
@test "what they are not enough for names its capability" {
	with +bpf -e '@@BEGIN { exit(); }'
	assert_status 1
	assert_contains "$stderr" CAP_PERFMON

	with +bpf,+perfmon -c './say word' -e '@@tracepoint:*:sched_process_exec when (in_target()) { print(call_stack()); }'
	assert_status 0
	assert_contains "$stderr" "needs the capability CAP_SYSLOG"
	with +bpf,+perfmon,+syslog,+sys_admin -c './say word' -e '@@tracepoint:*:sched_process_exec when (in_target()) { print(call_stack()); }'
	assert_success
	assert_contains "$output" "$(on_arm64 && echo el0_svc || echo do_syscall_64)"

	with +bpf,+perfmon -wc './say word' -n 'syscall::syscall_9000:entry /pid == $target/ { copyoutstr("x", arg0, 2); }'
	assert_status 1
	assert_contains "$stderr" "need the capability CAP_SYS_ADMIN"
}

# assert_needs CAPABILITY
assert_needs() {
	assert_status 1
	assert_contains "$stderr" "$1"
}

@test "a user probe needs CAP_SYS_ADMIN on Debian, and CAP_SYS_PTRACE for another user's process" {
	local script='@@uft:$__CPID:*:main:entry { printf("entered\n"); }' enough=+bpf,+perfmon

	guest_only "kernels differ in what they ask for"
	if [[ $GUEST_KERNEL == 6.* ]]; then
		with "$enough" -c ./user_calls -e "$script"
		assert_needs CAP_SYS_ADMIN
	fi
	if [[ ${GUEST_KERNEL%-rt} == 6.1 ]]; then
		enough+=,+sys_admin
	else
		OLD_PARANOIA=$(</proc/sys/kernel/perf_event_paranoid)
		echo 2 >/proc/sys/kernel/perf_event_paranoid
	fi
	with "$enough" -c ./user_calls -e "$script"
	assert_success
	assert_contains "$output" entered

	start_process ./user_calls
	script='@@BEGIN { printf("live\n"); } @@uft:$1:*:main:entry { n++; }'
	with "$enough" --duration 0.01 -e "$script" "$WORKLOAD_PID"
	if [[ $GUEST_KERNEL == 6.* ]]; then
		assert_needs CAP_SYS_PTRACE
	else # CAP_PERFMON is enough to read a process's mappings
		assert_success
	fi
	with "$enough,+sys_ptrace" --duration 0.01 -e "$script" "$WORKLOAD_PID"
	assert_success
	assert_output live
}

@test "sampling needs CAP_SYS_ADMIN on Debian, and CAP_SYS_PTRACE to name another user's code" {
	local script='@@sample:$__CPID:clock:99 { @[symbol_of(__pc)] = count(); if (++n == 30) exit(); }'

	guest_only "kernels differ in what they ask for"
	start_process ./hot_spots 60000
	release_workload
	with +bpf,+perfmon -p "$WORKLOAD_PID" -e "$script"
	assert_needs CAP_SYS_ADMIN
	with +bpf,+perfmon,+sys_admin -p "$WORKLOAD_PID" -e "$script"
	assert_status 0
	assert_contains "$stderr" "needs the capability CAP_SYS_PTRACE"
	with +bpf,+perfmon,+sys_admin,+sys_ptrace,+syslog -p "$WORKLOAD_PID" -e "$script"
	assert_success
	assert_contains "$output" heavy
}

@test "sdt needs to mount tracefs, and to read it" {
	local script='sdt:::sched_switch /!n++/ { printf("switched\n"); exit(0); }'

	guest_only "a host may have tracefs mounted"
	with +bpf,+perfmon,+dac_read_search -qn "$script"
	assert_needs CAP_SYS_ADMIN
	with +bpf,+perfmon,+sys_admin -qn "$script"
	assert_needs CAP_DAC_READ_SEARCH
	with +bpf,+perfmon,+sys_admin,+dac_read_search -qn "$script"
	assert_success
	assert_output switched
}

# bats test_tags=slow
@test "a tool's name never means a file in the current folder" {
	echo '@@BEGIN { printf("planted\n"); exit(); }' | tee spinners spinners.pb >/dev/null
	run_vtrace spinners --help
	assert_contains "$output" "Usage: vtrace spinners"
	assert_contains "$stderr" "for the file here, write ./spinners"
	run_vtrace ./spinners
	assert_output planted
}
