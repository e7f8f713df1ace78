load ../harness/helpers

# The sum of the folded lines that match.
total() {
	awk -v pattern="$1" '$0 ~ pattern { sum += $NF } END { print sum + 0 }' <<<"$output"
}

@test "wallprofile divides each thread's whole time among its stacks and states" {
	local messages computed traced start=${EPOCHREALTIME/./}

	start_workload phases
	mkfifo messages
	exec_clean "$VTRACE" wallprofile -f -p "$WORKLOAD_PID" >folded 2>messages &
	local tracer=$!
	exec {messages}<messages
	read -ru "$messages" line
	assert_equal "$line" "Tracing time on and off the CPU, in microseconds."
	release_workload
	await_workload
	computed=$line
	kill -TERM "$tracer"
	wait "$tracer"
	assert_equal "$(cat <&"$messages")" ""
	output=$(<folded)
	traced=$(total ';stand_by;.*;\\[asleep\\] ')
	assert_between "$traced" $((computed + 200000)) $((${EPOCHREALTIME/./} - start))
	# The main thread's many rows, each rounded down, add up to the same time.
	assert_between $(($(total .) - traced)) $((traced - 1000)) $((traced + 1))
	assert_between "$(total ';main;rest;.*do_nanosleep')" 190000 $((traced - 100000))
	assert_between "$(total ';main;rest;.*;\\[asleep\\] ')" 100000 $((traced - 100000))
	assert_between "$(total ';main;compute;')" $((computed / 2)) $((traced - 190000))
	assert_between "$(total ';main;compute;.*\\[running\\] ')" 50000 $((traced - 190000))
	assert_between "$(total ';main;compute;.*\\[asleep\\] ')" 0 50000
}

@test "a thread that is active as the trace starts loses none of its time" {
	local traced

	start_process sh -c 'echo; while :; do :; done'
	run_vtrace -p "$WORKLOAD_PID" -e '#pragma vtrace import "'"$ROOT"'/examples/cpu/wallprofile.pb"
		@@interval:*:clock:100 { exit(); }
		@@END { printf("traced %d\n", (__stop_time - __start_time) / 1000); }' -- -n 0
	assert_status 0
	traced=$(awk '$1 == "traced" { print $2 }' <<<"$output")
	assert_between "$(awk '/ us, / { n += $1 } END { print n }' <<<"$output")" $((traced - 99)) $((traced + 99))
}
