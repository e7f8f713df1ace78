# A stack that comes again is known by a memo of its last walk. No other stack may pass for it.

load ../harness/helpers

AT_MARKS='@@syscall:$__CPID:getppid:entry'

# count_stacks COMMAND: leaves the folded stacks in $output, between main and mark and
# without the C library's frames.
count_stacks() {
	run_vtrace -o trace --format folded -c "$WORKLOADS/$1" \
		-e "$AT_MARKS { @[call_stack(STACK_IMAGES)] = count(); }" </dev/null
	assert_status 0
	assert_stderr ""
	output=$(sed -E 's/(libc|\[vdso)[^;]*;//g; s/[^;`]*`//g; s/^_start;main;//; s/;mark(;[^;]*)? / /' trace | sort)
}

@test "stacks that differ in one return address are counted apart" {
	count_stacks 'twin_stacks paths'
	assert_output <<-EOF
		paths;one;one;one 400
		paths;one;one;zero 200
		paths;one;zero;one 300
		paths;one;zero;zero 100
		paths;zero;one;one 350
		paths;zero;one;zero 150
		paths;zero;zero;one 250
		paths;zero;zero;zero 50
	EOF
}

@test "stacks that differ only in a frame pointer, live or saved, are counted apart" {
	count_stacks 'twin_stacks pointers'
	assert_output <<-EOF
		pointers;call;detour;sink_to 100
		pointers;call;detour;sink_to;save_pointer 100
		pointers;call;sink_to 50
		pointers;call;sink_to;save_pointer 50
	EOF
}

@test "stacks that differ only beyond a signal's frame are counted apart" {
	count_stacks 'twin_stacks signals'
	assert_output <<-EOF
		signals;call;raise_here;handle 100
		signals;call;raise_there;handle 50
	EOF
}

@test "stacks with the same words, through libraries that have one address in turn, are counted apart" {
	local round libraries=

	for round in {1..20}; do
		libraries+=$(printf " $WORKLOADS/librelay_%s.so" small small small other)
	done
	count_stacks "stack_shapes plugins$libraries"
	assert_output <<-EOF
		plugins;relay;other_step $round
		plugins;relay;small_step $((3 * round))
	EOF
}

@test "stacks with the same words, through a library that is rewritten in place, are counted apart" {
	cp "$WORKLOADS/librelay_small.so" relay.so
	start_workload stack_shapes rewritten ./relay.so "$WORKLOADS/librelay_other.so"
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }'"$AT_MARKS"' {
			printf("%t", call_stack(STACK_USER));
			printf("call %d\n", ++calls);
		}'
	release_workload
	# The old symbols must be read before they are gone.
	await_line '^call 10$'
	release_workload
	await_line '^call 30$'
	finish_workload
	wait_vtrace
	assert_success
	assert_equal "$(grep _step <<<"$output" | uniq -c | xargs)" "10 small_step 20 other_step"
}

@test "one stack, taken to different depths, keeps each depth" {
	run_vtrace -c "$WORKLOADS/twin_stacks signals" -e "$AT_MARKS"' {
			@[call_stack(STACK_USER, 2 + n++ % 2)] = count();
		}
		@@END { printa("%t%@d\n", @); }'
	assert_success
	assert_equal "$(awk '/getppid$/ { $0 = "getppid" } 1' <<<"$output" | xargs -n 100)" "getppid mark 75 getppid mark handle 75"
}

@test "one user stack, under different kernel stacks, keeps each" {
	run_vtrace -o trace --format folded -c "$WORKLOADS/twin_stacks paths" -e '
		@@tracepoint:raw_syscalls:sys_enter when (__pid == $__CPID && __args->id == $1) {
			thread:is_in = 1;
			entered = call_stack();
		}
		@@tracepoint:raw_syscalls:sys_exit when (thread:is_in) {
			thread:is_in = 0;
			@[entered == call_stack(), call_stack(STACK_USER, 2)] = count();
		}' "$(on_arm64 && echo 173 || echo 110)"
	assert_success
	assert_matches "$(<trace)" '^0;mark;_*getppid 1800$'
}
