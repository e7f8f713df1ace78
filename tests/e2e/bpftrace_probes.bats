# bpftrace's probes that every kernel has.
# shellcheck disable=SC2016,SC2154 # scripts have their own $; the helpers set $stderr

load ../harness/helpers

setup() {
	common_setup
	VTRACE=$BUILD_DIR/bpftrace
	# A probe with no process fires wherever the file is mapped, so it gets a private copy.
	cp "$WORKLOADS/probe_points" points
}

STAT=newstat OPENAT=257 READ=0
! on_arm64 || STAT=newfstatat OPENAT=56 READ=63

# trace_command SCRIPT
trace_command() {
	run_vtrace -o trace -c ./points -e "$1" </dev/null
	[[ ! -e trace ]] || output=$(<trace)
}

@test "uprobes and USDT probes have their names, arguments, results and registers" {
	local first=di last='sarg0, sarg1'

	! on_arm64 || first='regs[0]' last='arg6, arg7'
	trace_command '
		uprobe:./points:eight {
			print((probe, probetype, func, func == usym(reg("pc")), ctx->'"$first"' == arg0));
			print(((int32)arg0, arg1, str(arg2), arg5, '"$last"'));
		}
		U:./points:first__* { print((probe, arg0, arg1, str(arg2), arg3)); }
		u:./points:desc* { print((args.point.name, args->point->x, (*args).scale)); }
		u:./points:relay, u:./points:rel* { @entered[func]++; $all = args; print($all.point.x); }
		ur:./points:eight, uretprobe:./points:relay { print((func, (int32)retval, @entered[func])); }
		end { clear(@entered); }'
	assert_status 0
	assert_stderr "Attached 8 probes"
	assert_output <<-EOF
		(uprobe:./points:eight, uprobe, eight, true, true)
		(-1, 18446744073709551614, text, 6, 7, 8)
		(eight, -73, 0)
		(usdt:./points:my__app:first__step, -1, -2, text, 0)
		21
		21
		(origin, 21, -2)
		(relay, -42, 2)
	EOF
}

@test "tracepoints have the kernel's names, fields and raw results" {
	trace_command '
		t:sched:sched_process_exec /pid == cpid/ { print((probe, str(args.filename), args.pid == pid)); }
		rawtracepoint:sched_process_exec /pid == cpid/ { print((probe, arg1 == pid)); }
		t:syscalls:sys_enter_openat /pid == cpid && str(args->filename) == "/no/such/file"/ {
			print(((int32)args.dfd, args.dfd, args.__syscall_nr));
			@wanted = 1;
		}
		t:syscalls:sys_exit_openat, t:syscalls:sys_exit_'"${STAT%t}"'* /pid == cpid && @wanted/ {
			print((probe, args.ret));
		}
		t:raw_syscalls:sys_enter /pid == cpid && args.id == '"$READ"' && args.args[2] == 77/ { print("read"); }
		end { clear(@wanted); }'
	assert_status 0
	# Two kinds of probe on one event have no set order.
	assert_equal "$(head -n 2 trace | sort)" "(rawtracepoint:vmlinux:sched_process_exec, true)
(tracepoint:sched:sched_process_exec, ./points, true)"
	assert_equal "$(tail -n +3 trace)" "(-100, 18446744073709551516, $OPENAT)
(tracepoint:syscalls:sys_exit_openat, -2)
(tracepoint:syscalls:sys_exit_$STAT, -2)
(tracepoint:syscalls:sys_exit_openat, 3)
read"
}

# A script that reads nothing else is moved from the trace event to the tracepoint.
@test "raw_syscalls has the same numbers and results, whichever other fields the script reads" {
	local script='t:raw_syscalls:sys_enter /pid == cpid && args.id == '"$OPENAT"'/ { @opens = count(); @in[tid] = 1; }
		t:raw_syscalls:sys_exit /@in[tid]/ { @least = min(args.ret); delete(@in, tid); }' expected

	trace_command "$script t:raw_syscalls:sys_exit /args.id == -7/ { } t:raw_syscalls:sys_enter /args.args[0] == -7/ { }"
	assert_status 0
	assert_contains "$output" '@least: -2'
	expected=$output
	trace_command "$script"
	assert_status 0
	assert_output "$expected"
}

# bats test_tags=slow
@test "-p confines every probe to the process, and finds its files" {
	start_process ./points
	start_vtrace -q -p "$WORKLOAD_PID" -e '
		begin { print("live"); }
		t:syscalls:sys_enter_'"$STAT"' { @calls[comm] = count(); }
		usdt:*:first__step, uprobe:describe { @calls[probetype] = count(); }
		watchpoint:0x10000000:8:w { @writes++; if (@writes == 2) { unwatch(0x10000000); } }'
	./points </dev/null >/dev/null
	finish_workload
	wait_vtrace
	assert_success
	assert_equal "$(grep . <<<"$output" | sort | xargs)" \
		"@calls[points]: 1 @calls[uprobe]: 1 @calls[usdt]: 1 @writes: 2 live"
}

@test "a tracepoint's string of varying length is read with str()" {
	trace_command 't:sched:sched_process_exec /pid == cpid/ {
		printf("%s %s %d\n", str(args.filename), str(args->filename, 4), str(args.filename) == "./points"); }'
	assert_status 0
	assert_output './points ./p 1'
}

@test "the tracer sees its own signal and system calls" {
	start_vtrace -q -e '
		begin { @tracer = pid; print("live"); }
		self:signal:SIGUSR1 { print((probe, probetype)); cat("/dev/null"); }
		t:syscalls:sys_enter_openat /pid == @tracer && str(args.filename) == "/dev/null"/ {
			print("opened");
			exit();
		}
		end { clear(@tracer); }'
	kill -USR1 "$VTRACE_PID"
	wait_vtrace
	assert_success
	assert_output $'live\n(self:signal:SIGUSR1, special)\nopened'
}

# bats test_tags=slow
@test "an iterator visits each task, file and mapping, and then ends the run" {
	start_process ./points
	run_vtrace -q -e 'iter:task /ctx.task.comm == "points" && pid == $1/ { print(probe); }' \
		"$WORKLOAD_PID"
	assert_success
	assert_output iter:task
	run_vtrace -q -e 'iter:task_file /pid == $1/ { print(ctx->fd); }' "$WORKLOAD_PID"
	assert_output $'0\n1\n2'
	run_vtrace -q -e 'it:task_vma /pid == $1 && ctx.vma.vm_start == 0x10000000/ {
		print(ctx.vma.vm_end - ctx.vma.vm_start); }' "$WORKLOAD_PID"
	assert_output 4096
	run_vtrace -q -e 'iter:task_file /pid == $1/ { @fds[ctx.fd] = 10; $sum = 0;
		for ($row : @fds) { $sum += $row.0 + $row.1; } print($sum); }' "$WORKLOAD_PID"
	assert_contains "$output" $'10\n21\n33\n'
}

# bats test_tags=slow
@test "-lv shows probes with their arguments, and the kernel's types" {
	local pattern

	for pattern in 't:syscalls:sys_e*_close' '*:./points:*step' 'u:./points:describe' 's:*cl*' \
		'iter:task_f*' 'struct path' 't:no:such'; do
		"$VTRACE" -lv "$pattern"
	done >listing
	assert_equal "$(<listing)" "tracepoint:syscalls:sys_enter_close
    int __syscall_nr
    unsigned int fd
tracepoint:syscalls:sys_exit_close
    int __syscall_nr
    long ret
usdt:./points:my__app:first__step
uprobe:./points:describe
    const struct point* point
    short int scale
software:cpu-clock:
software:task-clock:
iter:task_file
    struct task_struct * task
    u32 fd
    struct file * file
vmlinux: struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};"
}
