# Tables that grow, bursts of new keys, and long keys.
load ../harness/helpers
load ../harness/tools

KEYS=150000 # enough for a third segment
LOOP_KEYS=700000 THREADS=2000
[[ -z ${GUEST_KERNEL-} ]] || LOOP_KEYS=$KEYS THREADS=300 # emulation is slow
LIVE='@@BEGIN { printf("live\n"); }'

# trace_script 'WORKLOAD ARG...' SCRIPT [OPTION...]: the output is in the file `out`.
trace_script() {
	TRACE_FILE=out trace_workload "$1" "${@:3}" -o out -e "$LIVE $2"
}

# Prints how many rows of the output have each label and value, as `ROWS LABEL VALUE`.
tally_rows() {
	awk 'NF == 3 { rows[$1 " " $3]++ } END { for (r in rows) print rows[r], r }' out | sort -k2
}

# bats test_tags=slow
@test "two threads that add the same keys are counted exactly as tables grow" {
	trace_script "many_keys $KEYS" '
		@@syscall:$target:getppid:entry { a[arg0]++; @n[arg0] = count(); @top[arg0] = max(7); }
		@@syscall:$target:getuid:entry when (a[arg0] != 2) { wrong++; }
		@@END { printa("n %d %@d\n", @n); printa("top %d %@d\n", @top); printf("wrong - %d\n", wrong); }'
	assert_equal "$(tally_rows)" "$KEYS n 2"$'\n'"$KEYS top 7"$'\n1 wrong 0'
}

# bats test_tags=slow
@test "printing and clearing loses nothing as a table grows" {
	trace_script "many_keys $((2 * KEYS))" '
		@@syscall:$target:getppid:entry { @n[arg0] = count(); }
		@@syscall:$target:getppid:entry when (++fired % 560000 == 0) { printa("%d %@d\n", @n); trunc(@n); }
		@@END { printa("%d %@d\n", @n); }'
	assert_equal "$(awk 'NF == 2 { n[$1] += $2 } END { for (k in n) right += n[k] == 2; print right }' out)" $((2 * KEYS))
}

@test "a loop fills an array, and keys of every segment are found, replaced and deleted" {
	run_vtrace -e '@@BEGIN { for (long i = 0; i < $1; i++) a[i] = i + 1; }
		@@BEGIN { for (long i = 0; i < $1; i++) if (i % 1000) delete(a, i); else a[i] *= 2; }
		@@BEGIN { print(a); exit(); }' "$LOOP_KEYS"
	assert_success
	assert_equal "$(awk '$2 == 2 * ($1 + 1) { right++ } END { print right, NR - 1 }' <<<"$output")" \
		"$((LOOP_KEYS / 1000)) $((LOOP_KEYS / 1000))"
}

@test "tables stop growing at -x mapmemory, and count what they refuse" {
	local spares=0

	run_vtrace -x mapmemory=14m -e '@@BEGIN {
		for (long i = 0; i < 180000; i++) { a[i] = 1; held += a[i]; }
		printf("%d\n", held); exit(); }'
	assert_status 0
	[[ ${GUEST_KERNEL-} != *-rt ]] || spares=8192 # of the first two hash maps
	assert_between "$output" $((131073 - spares)) 179999
	assert_stderr "vtrace: $((180000 - output)) drops: 'a' was full; raise the limit with -x maxkeys"
}

# A thread that is woken from the pipe may next wait for its lock, but not interruptibly.
WAKINGS='long round;
	@@syscall:$target:getppid:entry { round = arg0; }
	@@tracepoint:sched:sched_waking when (round && __pid == $target && in_target(__args->p) && __args->p->comm[0] == 119 &&
		__args->p->__state == 1) {
		__auto int thread = __args->p->pid;
		woken++; @n[round, thread] = count(); stack[round, thread] = call_stack(); held += exists(stack, round, thread);
	}
	@@END { printa("n %d-%d %@d\n", @n); printf("held - %d\nwoken - %d\n", held, woken); }'

@test "a burst of new keys with interrupts off loses none" {
	trace_script "crowd $THREADS 1" "$WAKINGS"
	assert_equal "$(tally_rows)" "1 held $THREADS"$'\n'"$THREADS n 1"$'\n'"1 woken $THREADS"
}

# bats test_tags=slow
@test "and so under a limit" {
	trace_script "crowd $THREADS 1" "$WAKINGS" -x maxkeys=50000
	assert_equal "$(tally_rows)" "1 held $THREADS"$'\n'"$THREADS n 1"$'\n'"1 woken $THREADS"
}

# bats test_tags=slow
@test "and when bursts follow one another and fill a segment" {
	host_only 'emulation takes minutes'
	trace_script 'crowd 1000 70' "${WAKINGS/call_stack()/1}"
	assert_equal "$(tally_rows)" $'1 held 70000\n70000 n 1\n1 woken 70000'
}

@test "the tools for waits see every thread of a crowd" {
	for tool in offwaketime wakeuptime; do
		trace_workload "crowd $THREADS 1" "$tool"
		assert_equal "$(awk '$1 == "target:" && $2 ~ /^w[0-9]+$/ { print $2 }' <<<"$output" | sort -u | wc -l)" "$THREADS"
	done
}

@test "and so does microstates" {
	host_only 'emulation falls behind'
	start_workload crowd "$THREADS" 1
	TRACE_FILE=out start_vtrace -o out microstates -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	stderr=$(grep -v 'fell over a second behind' <<<"$stderr" || true)
	assert_success
	assert_equal "$(grep -o ' crowd/[0-9]*$' out | sort -u | wc -l)" $((THREADS + 1))
}

@test "long strings are distinct keys, wherever they differ" {
	local texts=() expected=()

	for length in 1 255 256 257 258 263 264 265 1000 4096; do
		for last in a b; do
			texts+=("$(printf "%$((length - 1))s" "" | tr ' ' x)$last")
			expected+=("${texts[-1]} 2")
		done
	done
	run_vtrace -c "$WORKLOADS/say ${texts[*]} ${texts[*]}" -e '
		@@syscall:$__CPID:syscall_9000:entry {
			@n[get_userstring(__arg1, -1)] = count();
		}
		@@END { printa("%s %@d\n", @n); }'
	assert_success
	assert_equal "$(sort <<<"$output")" "$(printf '%s\n' "${expected[@]}" | sort)"
}

@test "keys of several long strings are found, deleted and cleared" {
	local long

	long=$(printf %600s "" | tr ' ' x)
	run_vtrace -e '@@BEGIN {
		String a[700] = "'"$long"'a", b[700] = "'"$long"'b", s[700] = "s";
		t[a, 1, b] = "ab"; t[b, 1, a] = "ba"; t[s, 1, a] = "sa"; t[a, 1, s] = "as"; t[s, 1, s] = "ss";
		t[a, 1, a] = "aa"; delete(t, a, 1, a);
		printf("%s %s %s %s %s [%s]\n", t[a, 1, b], t[b, 1, a], t["s", 1, a], t[a, 1, "s"], t[s, 1, s], t[a, 1, a]);
		print(t); clear(t); printf("%d\n", exists(t, a, 1, b)); exit(); }'
	assert_success
	assert_equal "$(tr -s ' \n' ' ' <<<"${output//$long/X}")" \
		"ab ba sa as ss [] key1 key2 key3 value s 1 s ss s 1 Xa sa Xa 1 s as Xa 1 Xb ab Xb 1 Xa ba 0 "
}

@test "the long paths of failed execs are distinct keys" {
	local long

	long=$(printf '/absent%.0s' {1..400})
	run_vtrace --follow -c "sh -c '$long/a 2>&-; $long/b 2>&-'" -e '
		@@sysproc:execfail:* when (in_target()) { @[__execfailinfo->exec_path] = count(); }
		@@END { printa("%s %@d\n", @); }'
	assert_equal "${output//$long/X}" $'X/a 1\nX/b 1'
}

@test "D warns of a key that strsize cuts, and keeps it whole under a larger one" {
	local long script='syscall::syscall_9000:entry /pid == $target/ { @[copyinstr(arg0)] = count(); }
		END { printa("%s %@d\n", @); }'

	long=$(printf %300s "" | tr ' ' x)
	run_vtrace -q -c "$WORKLOADS/say ${long}a ${long}b" -n "$script"
	assert_contains "$stderr" "so it equals any that starts alike; raise the limit with -x strsize"
	run_vtrace -q -x strsize=4096 -c "$WORKLOADS/say ${long}a ${long}b" -n "$script"
	assert_success
	assert_equal "${output//$long/X}" $'Xa 1\nXb 1'
}

@test "a drop's message names the script's own option" {
	printf '%s\n' '#pragma vtrace option --rows=N int sets=maxkeys "Rows"' \
		'@@BEGIN { a[1] = 1; a[2] = 2; exit(); }' >tool.pb
	run_vtrace tool.pb --rows 1
	assert_stderr "vtrace: 1 drop: 'a' was full; raise the limit with --rows"
}
