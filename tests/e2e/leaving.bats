load ../harness/helpers

SCRIPT='BEGIN { printf("live\n"); }
	shop$1:::till-open, syscall::read:entry, profile-97 /pid == $1/ { @[ustack(1)] = count(); self->n++; }
	tick-10ms { printf("%2000s\n", "tick"); }'

# Sets $held to the ids of what vtrace has in the kernel.
note_holdings() {
	mapfile -t held < <(cat "/proc/$VTRACE_PID/fdinfo"/* 2>/dev/null |
		awk '/^(prog|map|link)_id:/ { print $1 $2 }' | sort -u)
	assert_matches "${held[*]}" 'link_id.* map_id.* prog_id'
}

# The workload prints its semaphore first.
assert_nothing_left() {
	"$WORKLOADS/await_freed" "${held[@]}"
	finish_workload
	assert_matches "$workload_rest" $'^0 [0-9]+\ndone\n0$'
}

# start_into_pipe: the test has the other end as $reader, and has read the first line.
start_into_pipe() {
	start_workload static_probes
	mkfifo pipe
	exec_clean "$VTRACE" -qn "$SCRIPT" "$WORKLOAD_PID" >pipe 2>errors &
	VTRACE_PID=$!
	exec {reader}<pipe
	read -ru "$reader"
	note_holdings
}

# bats test_tags=slow
@test "nothing is left after Ctrl-C, SIGTERM or SIGKILL" {
	for signal in INT:0 TERM:0 KILL:137; do
		start_workload static_probes
		start_vtrace -qn "$SCRIPT" "$WORKLOAD_PID"
		note_holdings
		stop_vtrace "${signal%:*}" 2>/dev/null
		assert_status "${signal#*:}"
		assert_nothing_left
	done
}

# bats test_tags=slow
@test "a second Ctrl-C ends a report that cannot be written" {
	start_into_pipe
	until [[ $(<"/proc/$VTRACE_PID/wchan") == *pipe_write ]]; do :; done
	# Signals that come close together count as one. The shell reaps it meanwhile.
	while kill -INT "$VTRACE_PID" 2>/dev/null; do :; done
	status=0
	wait "$VTRACE_PID" || status=$?
	assert_equal "$status" 130
	assert_nothing_left
}

@test "a signal while the script is compiled still runs END, and starts no command" {
	local code

	# The intermediate code of a stack does not fit in a pipe, so the compiler waits for this reader.
	mkfifo code
	exec_clean "$VTRACE" -x verbose -qc 'touch started' -n 'syscall::getppid:entry { @[ustack()] = count(); }
		END { printf("end"); }' >trace 2>code &
	VTRACE_PID=$!
	exec {code}<code
	read -ru "$code"
	kill -TERM "$VTRACE_PID"
	cat <&"$code" >/dev/null
	wait "$VTRACE_PID"
	assert_equal "$(xargs <trace)" end
	[[ ! -e started ]]
}

@test "a closed pipe is an error, and leaves nothing" {
	start_into_pipe
	exec {reader}<&-
	status=0
	wait "$VTRACE_PID" || status=$?
	# Naming the first stack can delay the script's timer, on an emulated machine.
	assert_equal "$status $(grep -v 'tick-10ms fell' errors)" "1 vtrace: error: cannot write to standard output: Broken pipe"
	assert_nothing_left
}

# bats test_tags=slow
@test "so is a full disk, in any format" {
	held=()
	for format in text folded flame; do
		start_workload static_probes
		run_vtrace --format "$format" --duration 0.1 -o /dev/full -qn \
			'shop$1:::till-open, tick-10ms { @[ustack()] = count(); }' "$WORKLOAD_PID"
		assert_status 1
		assert_contains "$stderr" "cannot write to '/dev/full': No space left on device"
		assert_nothing_left
	done
}

# bats test_tags=slow
@test "running out of descriptors at any step is a message, and lowers the semaphore" {
	local stages=

	held=()
	start_workload static_probes
	for ((limit = 6; limit < 60; limit += ${GUEST_KERNEL:+3 + }1)); do
		VTRACE='sh' run_vtrace -c 'ulimit -n "$0" && exec "$@"' "$limit" "$BUILD_DIR/vtrace" \
			--duration 0.01 -qn 'shop$1:::till-open, syscall::read:, rawtp:::sched_w*, profile-97 { n++; }' \
			"$WORKLOAD_PID"
		((status != 0)) || break
		assert_status 1
		assert_contains "$stderr" "error: "
		stages+=$stderr
	done
	assert_success
	assert_contains "$stages" "cannot attach to "
	assert_nothing_left
}

# bats test_tags=slow
@test "ten copies run side by side, and each is exact" {
	local copies=()

	start_workload storm 1000
	for copy in {0..9}; do
		mkfifo "live.$copy"
		exec_clean "$VTRACE" -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
			@@syscall:$__CPID:getppid:entry { thread:n++; calls++; }
			@@uft:$__CPID:*:getsid:entry { user++; }
			@@END { printf("%d %d\n", calls, user); }' >"live.$copy" 2>&1 &
		exec {fd}<"live.$copy"
		copies+=("$fd")
	done
	for fd in "${copies[@]}"; do
		read -ru "$fd" line
		assert_equal "$line" live
	done
	finish_workload
	for fd in "${copies[@]}"; do
		assert_equal "$(cat <&"$fd")" "8000 1"
	done
}

# bats test_tags=slow
@test "Ctrl-C while thousands of probes are being attached stops that, and leaves nothing" {
	local before now most=0

	start_workload static_probes
	exec_clean "$VTRACE" -qn 'shop$1:::till-open, pid$1:libc.so.6::entry { n++; }' "$WORKLOAD_PID" &
	VTRACE_PID=$!
	until [[ $(ls -l "/proc/$VTRACE_PID/fd" 2>/dev/null) == *bpf[-_]link* ]]; do :; done
	kill -STOP "$VTRACE_PID"
	note_holdings
	before=("/proc/$VTRACE_PID/fd"/*)
	kill -INT "$VTRACE_PID"
	kill -CONT "$VTRACE_PID"
	while kill -0 "$VTRACE_PID" 2>/dev/null; do
		now=("/proc/$VTRACE_PID/fd"/*)
		most=$((${#now[@]} > most ? ${#now[@]} : most))
	done
	wait "$VTRACE_PID"
	assert_between "$most" 0 $((${#before[@]} + 20))
	assert_nothing_left
}

@test "a signal gets the results out in a flood that never ends" {
	for signal in INT TERM; do
		start_held dd if=/dev/zero of=/dev/null bs=1
		release_workload
		TRACE_FILE=trace start_vtrace -o trace -e '
			@@syscall:$1:read:entry when (++n >= 1000) { printf("%d\n", n); }
			@@END { printf("%d reads\n", n); }' "$WORKLOAD_PID"
		stop_vtrace "$signal"
		kill "$WORKLOAD_PID"
		assert_status 0
		assert_matches "$(tail -n 1 trace)" '^[0-9]{4,} reads$'
	done
}

# Once vtrace is stuck in a write, does "$@". It must detach, and later write out all that it has.
assert_detaches_while_stalled() {
	local links

	mapfile -t links < <(printf '%s\n' "${held[@]}" | grep link_id)
	until [[ $(<"/proc/$VTRACE_PID/wchan") == *pipe_write ]]; do :; done
	"$@"
	"$WORKLOADS/await_freed" "${links[@]}"
	assert_matches "$(tail -n 1 <&"$reader")" '^ +the end$'
	wait "$VTRACE_PID"
	exec {reader}<&-
	rm pipe
}

start_stalled() {
	start_workload static_probes
	mkfifo pipe
	exec_clean "$VTRACE" "$@" -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@syscall:$__CPID:read:entry { n++; }
		@@interval:*:clock:10 { printf("%40000s\n", "tick"); }
		@@END { printf("%10s\n", "the end"); }' >pipe 2>errors &
	VTRACE_PID=$!
	exec {reader}<pipe
	read -ru "$reader"
	note_holdings
}

# bats test_tags=slow
@test "a signal, the target's exit and the deadline each detach while the reader is stalled" {
	start_stalled
	assert_detaches_while_stalled kill -TERM "$VTRACE_PID"
	finish_workload
	start_stalled
	assert_detaches_while_stalled finish_workload
	start_stalled --duration "$((${GUEST_KERNEL:+3 + }2))"
	assert_detaches_while_stalled true
	finish_workload
}
