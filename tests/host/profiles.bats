# bats file_tags=slow

load ../harness/helpers

# profile ARG...: runs a tool on hot_spots, which has exited by the time that anything is printed.
profile() {
	run_vtrace -o trace -c "$WORKLOADS/hot_spots 1500" "$@" </dev/null
	assert_status 0
	output=$(<trace)
}

# percent_of SYMBOL COLUMN, as a whole number.
percent_of() {
	awk -v symbol="$1" -v column="$2" '$NF == symbol { printf "%.0f", $column }' <<<"$output"
}

source_line() {
	echo "hot_spots.c:$(grep -n "line of $1" "$ROOT/tests/workloads/hot_spots.c" | cut -d : -f 1)"
}

@test "cpuprofile finds three quarters and one, in a program that has exited" {
	profile cpuprofile
	assert_stderr ""
	assert_matches "$output" $'^Sampling on (the timer|hardware cycles), 997 times a second.\nsamples +% +image name +app name +symbol name\n[0-9]+ +[0-9.]+ +hot_spots +hot_spots +heavy\n'
	assert_between "$(percent_of heavy 2)" 70 80
	assert_between "$(percent_of light 2)" 20 30
	assert_equal "$(awk 'NR > 2 { sum += $2 } END { printf "%.1f", sum }' <<<"$output")" 100.0
}

@test "cpuprofile --details has source lines, and totals that run to the whole" {
	profile cpuprofile --details
	assert_between "$(percent_of heavy 4)" 70 80
	for name in heavy light; do
		# The rows under the function's own: their samples, where the totals end, and the busiest line.
		assert_equal "$(awk -v name="$name" '
			/^[^ ]/ { is_ours = $NF == name; if (is_ours) all = $2; next }
			is_ours { sum += $2; total = $3; percent = $5; if ($2 > most) { most = $2; line = $6 } }
			END { print sum == all, total == all, percent, line }' <<<"$output")" \
			"1 1 100.0000 $(source_line "$name")"
	done
	assert_equal "$(tail -n +3 <<<"$output" | awk '/^[^ ]/ { last = $5 } END { print last }')" 100.0000
}

@test "cpuprofile gives whole stacks, as text or folded" {
	profile cpuprofile --stacks -n 1
	assert_matches "$output" $'\n\n[0-9]+ samples, [67][0-9.]+%, in hot_spots\n    heavy\n    work\n'
	assert_equal "$(grep -c samples, <<<"$output")" 1
	profile --format folded cpuprofile
	assert_matches "$(tail -n 1 <<<"$output")" '^hot_spots;(.*;)?work;heavy [0-9]+$'
	assert_equal "$(grep -cvE '^[^ ].* [0-9]+$' <<<"$output")" 0
}

@test "spinners finds a thread that computes, and none that sleeps" {
	profile spinners
	assert_matches "$output" $'\nhot_spots \\(pid [0-9]+, tid [0-9]+\\) ran for [0-9]{3,} ms without sleeping\n  [0-9]+ samples, [0-9.]+%\n    hot_spots`heavy\n    hot_spots`work\n'
	start_workload pipe_wait
	run_vtrace spinners -p "$WORKLOAD_PID" 1
	assert_success
	assert_contains "$output" "There were none."
}

# wait_with ARG...: traces pipe_wait, and leaves the true wait in $waited.
wait_with() {
	run_vtrace -o trace -c "$WORKLOADS/pipe_wait" "$@" </dev/null
	assert_status 0
	waited=${output##* }
	output=$(<trace)
}

assert_waited() {
	assert_between "${1##* }" $((waited * 95 / 100)) $((waited * 105 / 100))
}

@test "offwaketime joins the reader's stack to the writer's" {
	wait_with offwaketime -m 500000
	assert_stderr ""
	assert_matches "$(sed -E 's/^    [0-9a-f]+ +//' <<<"$output" | tr -s ' \n' ' ')" \
		'waker: writer .*main send_word .*pipe_write .*try_to_wake_up - - __schedule schedule .*pipe_read .* await_word main .*target: reader [0-9]+ $'
	assert_waited "$output"
}

@test "offwaketime folds, with the frames asked for" {
	wait_with offwaketime -fdm 500000
	assert_matches "$output" '^reader;.*main;await_word;transfer;--;entry_[^-]*;__schedule;-;try_to_wake_up;[^-]*;--;transfer;send_word;main;.*writer [0-9]+$'
	assert_waited "$output"
	wait_with offwaketime -fU --min-block-time=500000
	assert_matches "$output" '^reader;.*main;await_word;transfer;-;transfer;send_word;main;.*writer [0-9]+$'
	wait_with offwaketime -fK -M 500000
	assert_equal "$(grep -cE 'await_word|pipe_read' <<<"$output")" 0
}

@test "a timer wakes as an interrupt, not as the thread that was running" {
	local tool

	start_process taskset -c 0 "$WORKLOADS/hot_spots" 60000
	release_workload
	for tool in wakeuptime offwaketime; do
		run_vtrace --follow -c 'taskset -c 0 sh -c "sleep 0.02; sleep 0.02; sleep 0.02"' "$tool" -f
		assert_status 0
		assert_matches "$(grep hrtimer_wakeup <<<"$output")" '(^|;)\[interrupt\][; ]'
		assert_equal "$(grep hrtimer_wakeup <<<"$output" | grep -cE 'hot_spots|heavy|light')" 0
	done
}

@test "a preempted thread has no waker" {
	start_process taskset -c 0 "$WORKLOADS/hot_spots" 60000
	release_workload
	start_process taskset -c 0 "$WORKLOADS/hot_spots" 60000
	release_workload
	run_vtrace offwaketime -fUt "$WORKLOAD_PID" 1
	assert_status 0
	assert_matches "$(tail -n 1 <<<"$output")" '^hot_spots;.*main;[^-]*;-; [0-9]+$'

	run_vtrace offwaketime -fKp "$WORKLOAD_PID" 1
	assert_matches "$(tail -n 1 <<<"$output")" ';__schedule;-; [0-9]+$'

	run_vtrace offcputime -f --stack-storage-size 1 -p "$WORKLOAD_PID" 1
	assert_status 0
	assert_equal "${#lines[@]}" 1
	assert_matches "$stderr" "[0-9]+ drops?: '@off' had no room for more stacks"
}

@test "offcputime has the reader's half, and wakeuptime the writer's" {
	wait_with offcputime -fm 500000
	assert_matches "$output" '^reader;.*main;await_word;.*pipe_read;.*__schedule [0-9]+$'
	assert_between "${output##* }" "$waited" $((2 * waited))
	wait_with wakeuptime -fm 500000
	assert_matches "$output" '^writer;.*main;send_word;.*pipe_write;.*try_to_wake_up;reader [0-9]+$'
	assert_waited "$output"
}

@test "the options that choose targets exclude one another" {
	run_vtrace offwaketime -uk 1
	assert_status 2
	assert_contains "$stderr" "--kernel-threads-only"
}

@test "cpuprofile agrees with perf, on the same run" {
	start_workload hot_spots 2000
	start_vtrace cpuprofile -p "$WORKLOAD_PID"
	local ours=$WORKLOAD_PID

	# perf starts its command once it is recording.
	start_process perf record --quiet --no-buildid-cache -o perf.data -e cpu-clock -F 1009 -p "$ours" \
		-- sh -c 'echo recording && read -r _'
	WORKLOAD_PID=$ours finish_workload
	wait_vtrace
	assert_success
	(release_workload) 2>/dev/null || true # it may have ended with the workload
	wait "$WORKLOAD_PID" || true # it dies of the signal with which it ends its command
	perf report --stdio --quiet -i perf.data --sort symbol >perf.txt
	for name in heavy light; do
		theirs=$(awk -v name="$name" '$3 == name { printf "%.0f", $1 }' perf.txt)
		assert_between "$theirs" 10 90
		assert_between "$(awk -v name="$name" '$NF == name { printf "%.0f", $2 }' <<<"$output")" \
			$((theirs - 5)) $((theirs + 5))
	done
}

@test "offcputime keeps apart threads that switch at the same time" {
	run_vtrace -o trace -c "$WORKLOADS/nappers" offcputime -fK
	assert_status 0
	assert_equal "${#lines[@]}" 4
	while read -r name own; do
		assert_between "$(awk -F '[; ]' -v name="$name" '$1 == name { n += $NF } END { print n }' trace)" \
			$((own * 85 / 100)) $((own * 115 / 100))
	done <<<"$output"
}

@test "tools refuse options that contradict each other" {
	run_vtrace --format flame cpuprofile -f
	assert_status 2
	assert_contains "$stderr" "the format cannot be both 'flame' and 'folded'"
	run_vtrace --format folded cpuprofile --details
	assert_status 2
	run_vtrace offwaketime -m 10 -M 5
	assert_status 2
	assert_contains "$stderr" "No wait is at least 10 and at most 5"
}
