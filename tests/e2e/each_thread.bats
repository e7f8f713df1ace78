# The probes that visit each thread, and the tools for a process that is already stuck.
load ../harness/helpers

@test "each thread is visited at both ends, as the current one" {
	local first second expected

	start_process setpriv --ruid 7 --rgid 8 --clear-groups "$WORKLOADS/stuck" two
	read -r first second _ <<<"$line"
	run_vtrace -e '@@BEGIN { printf("BEGIN\n"); }
		@@eachthread:'"$WORKLOAD_PID"':* {
			thread:visits++;
			printf("%d %d %d %d %d %s %s\n", thread:visits, __pid, __tid, __uid, gid, syscall_name(),
			       get_userstring(curthread->mm->arg_end - 4, -1));
		}
		@@interval:*:clock:1 { exit(); }
		@@END { printf("END\n"); }'
	assert_success
	expected=$(for visit in 1 2; do
		printf '%s\n' "$WORKLOAD_PID 7 8 read" "$first 7 8 futex" "$second 7 8 futex" | sort -n |
			sed "s/.*/$visit $WORKLOAD_PID & two/"
	done)
	assert_output $'BEGIN\n'"$expected"$'\nEND'
}

@test "pstack shows a deadlock with its stacks, and never wakes a thread" {
	local first second one two before

	start_workload stuck two
	read -r first second one two _ <<<"$line"
	before=$(grep ctxt "/proc/$first/status")
	run_vtrace pstack -p "$WORKLOAD_PID"
	assert_success
	assert_equal "$(grep ctxt "/proc/$first/status")" "$before"
	assert_equal "$(head -n 2 <<<"$output" | sort)" "$(sort <<-EOF
		thread $first (stuck): sleeping in futex, waiting for mutex $two held by thread $second
		thread $second (stuck): sleeping in futex, waiting for mutex $one held by thread $first
	EOF
	)"
	assert_matches "$(xargs <<<"$output")" \
		'futex_wait .* -- .*pthread_mutex_lock stuck`take stuck`in_cycle stuck`start libc[^ ]* libc[^ ]* thread [0-9]+ \(stuck\): sleeping in read .* stuck`main .*stuck`_start Found a deadlock:'
	assert_equal "$(sed '1,/deadlock/d' <<<"$output" | sort)" "$(sort <<-EOF
		    thread $first (stuck) waits for mutex $two held by thread $second
		    thread $second (stuck) waits for mutex $one held by thread $first
	EOF
	)"
}

# bats test_tags=slow
@test "waits that span the whole trace count once, for its length" {
	start_workload stuck two
	for tool in offcputime offwaketime futexwait; do
		run_vtrace "$tool" -fp "$WORKLOAD_PID" 1
		assert_status 0
		# Two threads, for a second and however long the last visits take.
		assert_between "$(awk '/;in_cycle;take;/ { n += $NF } END { print n }' <<<"$output")" 2000000 3900000
	done
}

@test "every thread is visited at the start, even if the duration ends meanwhile" {
	start_workload stuck two
	run_vtrace --duration 0.01 -x looplimit=8000000 -e '@@eachthread:'"$WORKLOAD_PID"':begin {
			while (timestamp() < __start_time + 60000000)
				;
			n++;
		}
		@@END { printf("%d\n", n); }'
	assert_success
	assert_output 3
}
