# What D scripts from other systems expect of the pid provider and of the built-in variables.
# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers
load ../harness/user_code

@test "arg0 of a return is the offset of the return or the tail call" {
	run_vtrace -q -c "$WORKLOADS/exits" -n '
		pid$target:a.out:choose:return, pid$target:a.out:finish:return { printf("%s+%d ", probefunc, arg0); }'
	assert_success
	if on_arm64; then
		assert_output 'choose+20 finish+4 choose+8 choose+24 choose+16 '
	else
		assert_output 'choose+13 finish+3 choose+14 choose+19 choose+12 '
	fi
}

@test "other systems' modules, and execargs" {
	local long=0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz
	local zero='uregs[R_GS]'

	! on_arm64 || zero='uregs[R_PSTATE] & 0xf' # the mode
	run_vtrace -q -c "$WORKLOADS/exits $long" -n '
		pid$target:libc.so.1:getppid:entry, pid$target:LM0`libSystem.B.dylib:getppid:return,
		pid$target:libpthread:getppid:entry { printf("%s\n", probemod); }
		syscall:freebsd:getppid:entry /pid == $target/ { printf("%s %d\n", execargs, '"$zero"'); }'
	assert_success
	assert_output <<-EOF
		libc.so.6
		$WORKLOADS/exits $long 0
		libc.so.6
	EOF
}

@test "each system call of a clause has its own epid" {
	run_vtrace -q -c "$WORKLOADS/exits" -n 'BEGIN {}
		syscall::exit_group:entry, syscall::getppid:entry, proc:kernel::exit /pid == $target/ { printf("%d ", epid); }'
	assert_success
	assert_output '3 2 4 '
}

@test "pcap() dumps a packet from its IP header" {
	echo 'echo hello >/dev/udp/127.0.0.1/9' >greet
	run unshare --net sh -c 'ip link set lo up && exec "$@"' - "$VTRACE" -q -c 'bash greet' -n '
		udp:::send /args[1]->cs_pid == $target/ { pcap((struct sk_buff *)args[0]->pkt_addr, PCAP_IP); }'
	assert_status 0
	assert_contains "$output" ' 0: 45 00 00 22 '
	assert_matches "$output" ' 20: 6f 0a  '
}

@test "ipl tells threads, software interrupts and hardware ones apart" {
	# A sample may also be taken in an NMI.
	run_vtrace -q -n 'rawtp:::softirq_entry { soft |= 1 << ipl; } profile-997 { hard |= 1 << (ipl == 3 ? 2 : ipl); }
		tick-10ms /soft && hard/ { printf("%d %d %d", ipl, soft, hard); exit(0); }'
	assert_success
	assert_output '0 2 4'
}

@test "well-known kernel variables have their types" {
	grep -qw linux_banner /proc/kallsyms || skip "this kernel lists only its functions"
	run_vtrace -q -n 'BEGIN { printf("%.40s, %s %d", `linux_banner, `init_task.comm, sizeof(`avenrun)); exit(0); }'
	assert_success
	assert_output "$(head -c 40 /proc/version), swapper/0 24"
}
