load ../harness/helpers

bt() {
	run_vtrace --language bpftrace -q "$@" </dev/null
}

@test "the length of a stack whose rules are not loaded yet counts as a loss" {
	cp "$WORKLOADS/call_paths" new_program
	start_vtrace -q -e 'begin { print("live"); }
		tracepoint:syscalls:sys_enter_getppid /comm == "new_program"/ { @ = max(len(ustack)); }'
	kill -STOP "$VTRACE_PID"
	./new_program 2 </dev/null >/dev/null
	kill -CONT "$VTRACE_PID"
	stop_vtrace
	assert_status 0
	assert_contains "$stderr" 'unwind information'
}

@test "a folded stack from bpftrace has no offsets" {
	bt -o trace --format folded -c "$WORKLOADS/call_paths 1" \
		-e 'tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack(2)] = count(); }'
	assert_equal "$(<trace)" "zero;zero 1"
}

@test "cpp_demangle and show_debug_info change the names in a stack" {
	local clause='uprobe:'"$WORKLOADS"'/user_cart:_ZNK4shop4Cart5totalEv { print((usym(reg("ip")), ustack(1))); }'

	bt -c "$WORKLOADS/user_cart" -e "config = { show_debug_info = true } $clause"
	assert_matches "$output" $'^\\(shop::Cart::total\\(\\) const, \n {8}shop::Cart::total\\(\\) const\\+0@cart.cc:12\n\\)$'
	bt -c "$WORKLOADS/user_cart" -e "config = { cpp_demangle = false } $clause"
	assert_output $'(_ZNK4shop4Cart5totalEv, \n        _ZNK4shop4Cart5totalEv+0\n)'
}

@test "the events that bpftrace prints and those that it calls lost add up" {
	local calls=500

	start_workload storm "$calls"
	start_vtrace --language bpftrace -q --format json -s 4 -e 'begin { print("live"); }
		tracepoint:syscalls:sys_enter_getppid /pid == $1/ { print(buf(curtask, 512)); }' "$WORKLOAD_PID"
	kill -STOP "$VTRACE_PID"
	release_workload
	await_workload
	kill -CONT "$VTRACE_PID"
	stop_vtrace
	assert_success
	local lost
	lost=$(sed -nE 's/^\{"type": "lost_events", "count": ([0-9]+), "data": \{"events": \1\}\}$/+\1/p' <<<"$output")
	assert_between $((lost)) 1 $((8 * calls))
	assert_equal $(($(grep -c '"data": \[' <<<"$output") + (lost))) $((8 * calls))
}

@test "a time series is drawn, with a row for each period" {
	bt -e 'config = { unstable_tseries = enable }
		begin { @ = tseries(-4, 1ms, 100000); }
		interval:ms:5 /!@done/ { @ = tseries(5, 1ms, 100000); @done = true; exit(); }
		end { clear(@done); }'
	assert_success
	local time='[0-9:]{8}\.[0-9]{3}' limits=' {13}-4 {50}5'
	assert_matches "$output" "@:
$limits
hh:mm:ss.ms  \\|_{51}\\|
$time \\* {22}\\. {28}\\| -4
($time \\| {22}\\. {28}\\| -
)+$time \\| {22}\\. {28}\\* 5
 {13}v_{51}v
$limits$"
}
