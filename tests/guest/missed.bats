# Firings that the kernel skips are counted as lost.
load ../harness/helpers

LIVE='@@BEGIN { printf("live\n"); }'

teardown() {
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo /sbin/modprobe >/proc/sys/kernel/modprobe
	echo 1 >/sys/devices/system/cpu/cpu1/online
	common_teardown
}

# drops REGEX: their total.
drops() {
	awk -v cause="$1" '$0 ~ cause { n += $2 } END { print n + 0 }' <<<"$stderr"
}

@test "returns that a kprobe misses are counted" {
	[[ $GUEST_KERNEL != 6.1 ]] || skip "the kernel counts them from 6.7"
	local mounts=() i started gate

	# The function that asks for a module has variable arguments, and so needs a kprobe. It waits for
	# this stand-in for modprobe, so that 20 calls are in progress at once.
	mkfifo started gate
	exec {started}<>started {gate}<>gate
	printf '%s\n' '#!/bin/sh' "echo >$PWD/started" "read _ <$PWD/gate" >helper
	chmod +x helper
	echo "$PWD/helper" >/proc/sys/kernel/modprobe
	start_vtrace -e "$LIVE"' @@kernel:*:__request_module:exit { n++; } @@END { printf("%d\n", n); }'
	for i in {1..20}; do
		mount -t "absent$i" none . 2>/dev/null &
		mounts+=($!)
		read -ru "$started"
	done
	printf '\n%.0s' {1..20} >&"$gate"
	wait "${mounts[@]}" || true # there are no such file systems
	stop_vtrace
	assert_status 0
	# From Linux 6.14 the kernel keeps the calls in progress for each thread, and misses none.
	[[ $GUEST_KERNEL != 6.12* ]] || assert_between "${lines[1]}" 1 19
	assert_equal $((lines[1] + $(drops 'skipped a kprobe'))) 20
}

@test "samples beyond the kernel's limit are counted" {
	start_process taskset -c 0 "$WORKLOADS/hot_spots" 60000
	release_workload
	echo 250 >/proc/sys/kernel/perf_event_max_sample_rate
	run_vtrace --duration 1.5 -e '@@interval:*:clock:1:0 { n++; } @@END { printf("%d\n", n); }'
	assert_status 0
	assert_between "$output" 1 750
	assert_near $((output + $(drops 'raise kernel.perf_event_max_sample_rate'))) 1500
}

# bats test_tags=slow
@test "a CPU that comes online is sampled, and its gap is reported" {
	local online=/sys/devices/system/cpu/cpu1/online

	echo 0 >$online
	start_vtrace -e "$LIVE"' @@interval:*:clock:100:1 { printf("sampled\n"); }
		@@syscall:$1:kill:entry when (__arg2 == 0) { printf("marker\n"); }' "$BASHPID"
	echo 1 >$online
	await_line sampled
	echo 0 >$online
	kill -0 $$
	await_line marker
	echo 1 >$online
	await_line sampled
	stop_vtrace
	assert_status 0
	assert_matches "$stderr" '^-e:1:[0-9]+: warning: CPU 1 is offline'
	assert_equal "$(grep -c 'CPU 1 came online' <<<"$stderr") $(grep -c '^vtrace' <<<"$stderr")" "2 2"
}

# On 6.1 the second attachment can wait for a thread that waits for the one that asked for it.
# bats test_tags=slow
@test "a return to a place that other threads keep reaching is seen or counted, without a hang" {
	run_vtrace -o trace -c "$WORKLOADS/crowded_return" -e '
		@@uft:$__CPID:a.out:"*_link":exit when (__rv) { n++; } @@END { printf("%d\n", n); }'
	assert_status 0
	assert_between "$output" 0 30
	assert_equal $(($(<trace) + $(drops 'left by a jump'))) 2
}
