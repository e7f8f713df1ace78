# bpftrace's probes on kernel functions and kernel data.
# shellcheck disable=SC2016,SC2154 # scripts have their own $; the helpers set $stderr

load ../harness/helpers

setup() {
	common_setup
	VTRACE=$BUILD_DIR/bpftrace
}

# trace_command SCRIPT [FLAG...]
trace_command() {
	run_vtrace -q -o trace -c "$WORKLOADS/probe_points" -e "$@" </dev/null
	assert_success
	output=$(<trace)
}

@test "kprobes mean the same by fentry as by a breakpoint" {
	local blocks='
		kprobe:vfs_read /pid == cpid && (arg2 == 77 || arg2 == 5)/ {
			@size = arg2;
			print((probe, func, func == ksym(kaddr("vfs_read")), arg2));
		}
		kr:vmlinux:vfs_read /pid == cpid && @size/ { print((probe, func, (int64)retval)); }
		end { clear(@size); }'
	local expected='(kprobe:vfs_read, vfs_read, true, 77)
(kretprobe:vmlinux:vfs_read, vfs_read, 77)
(kprobe:vfs_read, vfs_read, true, 5)
(kretprobe:vmlinux:vfs_read, vfs_read, -14)'

	trace_command "$blocks"
	assert_output "$expected"
	local third=dx

	! on_arm64 || third='regs[2]'
	# Before Linux 6.7, kretprobes draw a warning.
	trace_command "$blocks"' k:vfs_read /pid == cpid && reg("'"$third"'") == 5/ { print(ctx.'"$third"'); }' \
		--no-warnings
	assert_output "${expected%$'\n'*}"$'\n5\n'"${expected##*$'\n'}"
}

@test "fentry and fexit have typed arguments, and a kprobe can be at an offset or an address" {
	local address offset=9

	# This is just after the call to ftrace, before which later kernels have an endbr64.
	[[ ${GUEST_KERNEL%-rt} != 6.1 ]] || offset=5
	! on_arm64 || offset=8
	address=0x$(awk '$3 == "ksys_read" { print $1; exit }' /proc/kallsyms)
	trace_command '
		k:'"$address"' /pid == cpid && arg2 == 5/ { print(func); }
		kfunc:vfs_read /pid == cpid && args->count == 5/ {
			print((probe, str(args.file.f_path.dentry.d_name.name)));
		}
		k:vfs_read+'$offset' /pid == cpid && arg2 == 5/ { print((probe, func)); }
		fr:vfs_read /pid == cpid && args.count == 5/ { print((probe, retval)); }' --unsafe
	assert_output <<-EOF
		ksys_read
		(fentry:vmlinux:vfs_read, zero)
		(kprobe:vfs_read+$offset, vfs_read)
		(fexit:vmlinux:vfs_read, -14)
	EOF
}

@test "a watchpoint without a process sees the kernel's writes" {
	local address

	address=0x$(awk '$3 == "jiffies" { print $1; exit }' /proc/kallsyms)
	run_vtrace -q -e "watchpoint:$address:8:w { print(probetype); exit(); }"
	assert_success
	assert_equal "${lines[0]}" watchpoint
}

@test "fentry and fexit reach a function of another BPF program" {
	local tracer

	# The loop's body is a BPF function, for which the program has BTF.
	start_process "$VTRACE" -q -e 'begin { print("live"); }
		rawtracepoint:sched_process_exec { for ($i : 0..3) { @rounds++; } }'
	tracer=$WORKLOAD_PID
	run_vtrace -l 'fentry:bpf:*'
	assert_matches "$output" '^fentry:bpf:[0-9]+:[a-z_]+'
	run_vtrace -q -c /busybox/true -e 'fentry:bpf:* { @calls = count(); } fexit:bpf:* { @returns = count(); }
		end { print((@calls == @returns, @calls >= 4)); }'
	kill "$tracer"
	assert_success
	assert_equal "${lines[0]}" "(true, true)"
}

@test "iterators go over the kernel's other objects, and can be pinned" {
	local table faulty

	run_vtrace -q -e 'iter:ksym /ctx.ksym.name == "vfs_read"/ { printf("%lx\n", ctx.ksym.value); }'
	assert_success
	assert_output "$(awk '$3 == "vfs_read" { print $1 }' /proc/kallsyms)"
	mount -t bpf bpf /sys/fs/bpf
	run_vtrace -q -e 'iter:ipv6_route:routes { printf("%02x\n", ctx.rt.fib6_dst.plen); }'
	table=$(</sys/fs/bpf/routes)
	rm /sys/fs/bpf/routes
	"$VTRACE" -q -e 'iter:task:faulty /ctx.task.pid == 1/ { printf("%d\n", 7 / (ctx.task.pid - 1)); }'
	faulty=$(</sys/fs/bpf/faulty)
	rm /sys/fs/bpf/faulty
	umount /sys/fs/bpf
	assert_success
	assert_matches "$faulty" '^vtrace: fault at line 1: [Dd]ivi'
	assert_contains "$table" 80
	assert_equal "$table" "$(awk '{ print $2 }' /proc/net/ipv6_route)"
	run_vtrace -q -e 'iter:bpf_prog /ctx.prog.aux.name == "vt_iter_bpf_pro"/ { print((probe, comm)); }'
	assert_output '(iter:bpf_prog, bpftrace)'
	run_vtrace -e 'iter:sockmap {}'
	assert_status 1
	assert_contains "$stderr" 'that iterator runs over one map or cgroup'
}

@test "override() is refused by a kernel without its helper" {
	run_vtrace --unsafe -e 'kprobe:vfs_read { override(-13); }'
	assert_status 1
	assert_contains "$stderr" 'override() needs a kernel built with CONFIG_BPF_KPROBE_OVERRIDE'
}

@test "a script for an early release runs though all of a block's functions are missing" {
	local old='begin { @a[1] = 1; delete(@a[1]); print("ran"); exit(); }'

	run_vtrace -q -e "kprobe:absent_one, kprobe:absent_two { @a[arg0] = 1; } $old"
	assert_status 0
	assert_output ran
	assert_contains "$stderr" 'WARNING: No matches for kprobe:absent_two'
	run_vtrace -q -e "kprobe:absent_one { @a[arg0] = 1; } $old"
	assert_status 1
}

@test "a block that takes a stack is checked even if its probe is missing" {
	run_vtrace -q -e 'config = { missing_probes = "ignore" }
		kprobe:no_such_function { @stack[arg0] = kstack; } BEGIN { print("ran"); exit(); }'
	assert_success
	assert_contains "$output" ran
}
