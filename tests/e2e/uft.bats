# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers
load ../harness/user_code

# Traces a workload from its start. The workload's own output is left out.
trace_command() {
	run_vtrace -o trace -c "$1" -e "$2" </dev/null
	[[ ! -e trace ]] || output=$(<trace)
}

assert_refused() {
	run_vtrace --check -e "$1"
	assert_status 1
	assert_contains "$stderr" "$2"
}

@test "a command's calls are counted in every thread, whatever its kind of executable" {
	for program in user_calls user_calls_fixed ${HAS_32_BIT_PROBES:+user_calls32}; do
		trace_command "$WORKLOADS/$program" 'int step(int);
			@@uft:$__CPID:*:step:entry when (__arg1 == -10) { entries++; }
			@@uft:$__CPID:a.out:step:exit when (__rv == -11) { exits++; }
			@@uft:$__CPID:a.out:st?p:entry, @@uft:$__CPID:*:"/^(step|hidden)$/":entry { all++; }
			@@END { printf("%d %d %d\n", entries, exits, all); }'
		assert_success
		assert_output '400 400 401'
	done
}

@test "DWARF types and locates the arguments" {
	for program in user_calls ${HAS_32_BIT_PROBES:+user_calls32}; do
		trace_command "$WORKLOADS/$program" '
			@@uft:$__CPID:*:many:entry {
				printf("%c %d %d %ld %u %lld %d %s\n", __arg1, __arg2, __arg3, __arg4,
					__arg5, __arg6, __arg7, get_userstring(__arg8, -1));
			}
			@@uft:$__CPID:*:mixed:entry { printf("%d %d\n", __arg2, __args->count); }
			@@uft:$__CPID:*:make_triple:entry { printf("%s %d\n", get_function(), __arg1); }
			@@uft:$__CPID:*:place:entry {
				printf("%s %d %d %d\n", get_userstring(__arg1->item, -1),
					__arg1->counts[1][2], __arg1->flags, __arg1->change);
			}'
		assert_success
		assert_output <<-EOF
			a -2 -3 -4 5 -6 -7 eight
			42 42
			make_triple 9
			bolts 6 5 -3
		EOF
	done
}

@test "a running process is probed even if its file is deleted, and its twin is not" {
	cp "$WORKLOADS/user_calls" program
	ln program twin
	start_process ./program
	rm program
	start_vtrace -e '@@BEGIN { printf("live\n"); }
		@@uft:'"$WORKLOAD_PID"':program:step:entry { one++; }
		@@uft:./twin:*:step:entry { every++; }
		@@END { printf("%d %d\n", one, every); }'
	./twin </dev/null >/dev/null
	finish_workload
	stop_vtrace
	assert_success
	assert_output $'live\n400 800'
}

@test "a program that exists only in the target's own mounts is probed" {
	mkdir private
	start_process unshare --mount sh -c \
		'mount -t tmpfs none private && cp "$0" private && exec private/user_calls' \
		"$WORKLOADS/user_calls"
	start_vtrace -e '@@BEGIN { printf("live\n"); }
		@@uft:'"$WORKLOAD_PID"':*:step:entry { calls++; }
		@@END { printf("%d\n", calls); }'
	finish_workload
	stop_vtrace
	assert_success
	assert_output $'live\n400'
}

@test "a stack has names after its short-lived command has gone" {
	trace_command "$WORKLOADS/user_library" 'stktrace_t last;
		@@uft:$__CPID:*:library_twice:entry { last = get_stktrace(1); }
		@@END { printf("%t", last); }'
	assert_success
	assert_contains "$output" 'library_twice+0x0'
}

@test "a library is probed only in the processes of the executable named" {
	cp "$WORKLOADS"/{user_library,libuser.so} .
	cp user_library other
	start_vtrace -e '@@BEGIN { printf("live\n"); }
		@@uft:"./user_library":libuser.a(shr.o):library_twice:exit { own += __rv; }
		@@uft:./libuser.so:*:library_twice:exit { all += __rv; }
		@@END { printf("%d %d\n", own, all); }'
	for program in user_library other user_library; do
		"./$program" </dev/null >/dev/null
	done
	stop_vtrace
	assert_success
	assert_output $'live\n24 36'
}

@test "indirect functions fire, in a command and in a running process" {
	local script='@@BEGIN { printf("live\n"); }
		@@uft:PID:libc.a:execve:entry { printf("before the command\n"); }
		@@uft:PID:*:library_twice:entry { started = 1; }
		@@uft:PID:libc.a(shr.o):strlen:exit when (started && __rv == 15) { lengths++; }
		@@uft:PID:libc.so.6:strchr:entry when (started && (char)__arg2 == 107) { searches++; }
		@@END { printf("%d %d\n", lengths, searches); }'

	trace_command "$WORKLOADS/user_library" "${script//PID/\$__CPID}"
	assert_success
	assert_output $'live\n5 5'

	start_workload user_library
	start_vtrace -e "${script//PID/$WORKLOAD_PID}"
	finish_workload
	stop_vtrace
	assert_success
	assert_output $'live\n5 5'
}

# bats test_tags=slow
@test "indirect functions fire wherever their choice can be seen" {
	local command script='@@BEGIN { printf("live\n"); }
		@@uft:target:a.out:cloned:exit { sum += __rv; }
		@@uft:target:*:strlen:exit when (__rv == 1234) { lengths++; }
		@@END { printf("%d %d\n", sum, lengths); }'

	for command in "$WORKLOADS"/indirect{,"${HAS_32_BIT_PROBES:+32}",_static} "env $WORKLOADS"/indirect{,_static}; do
		run_vtrace -o trace -c "$command" -e "$script" </dev/null
		assert_status 0
		[[ $stderr != *drop* ]] || fail "$stderr"
		assert_equal "$command $(<trace)" "$command live"$'\n135 10'
	done
	start_workload "indirect${HAS_32_BIT_PROBES:+32}"
	start_vtrace -p "$WORKLOAD_PID" -e "$(grep -v strlen <<<"${script/lengths);/0);}")"
	finish_workload
	wait_vtrace
	assert_success
	assert_output $'live\n135 0'
}

@test "an indirect function whose choice cannot be seen is refused, with the cure" {
	run_vtrace -e '@@uft:"'"$WORKLOADS"'/indirect":a.out:cloned:entry {}'
	assert_status 1
	assert_contains "$stderr" 'whose choice is unknown; start the program with -c'
}

@test "vtrace's own choice of an indirect function is not taken for a process with other tunables" {
	host_only "it needs x86-64's libm"
	! on_arm64 || skip "arm64's libm has no indirect functions"
	start_process env LD_PRELOAD=libm.so.6 GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2 "$WORKLOADS/user_library"
	run_vtrace --duration 1ms -e "@@uft:$WORKLOAD_PID:libm:floorf:entry { }"
	assert_status 1
	assert_contains "$stderr" 'whose choice is unknown'
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2 run_vtrace --duration 1ms -e "@@uft:$WORKLOAD_PID:libm:floorf:entry { }"
	assert_success
}

@test "C++ functions are named as in the source" {
	trace_command "$WORKLOADS/user_cart" '
		@@uftxlc++:$__CPID:a.out:"shop::Cart::add":entry { overloads++; }
		@@uftxlc++:$__CPID:a.out:"shop::Cart::add(int)":entry {
			printf("%s %d %d\n", get_function(), __arg1->count, __arg2);
		}
		@@uftxlc++:$__CPID:a.out:"shop::Cart::add(const char *, int)":entry {
			printf("const %d\n", __arg3);
		}
		@@uftxlc++:$__CPID:a.out:"shop::Cart::total(void)":exit { total = __rv; }
		@@uftxlc++:$__CPID:a.out:"shop::Cart::operator*":entry { factor = __arg2; }
		@@uftxlc++:$__CPID:a.out:"int larger<int>(int, int)":entry {
			printf("%s %d %d\n", get_function(), __arg1, __arg2);
		}
		@@uftxlc++:$__CPID:a.out:"shop::*":entry { methods++; }
		@@END { printf("%d %d %d %d\n", overloads, total, factor, methods); }'
	assert_success
	assert_output <<-EOF
		shop::Cart::add 7 3
		const 4
		larger<int> 10 20
		3 10 2 5
	EOF
}

@test "exit probes on every function leave the program unharmed" {
	trace_command "$WORKLOADS/user_calls" '
		@@uft:$__CPID:a.out:*:exit when (get_function() == "main") { printf("returned"); }'
	assert_success
	assert_output returned
}

@test "clauses keep their order across several programs" {
	local script='' padding i

	printf -v padding 'sum += __arg1 * %d; ' {1..250}
	for i in 1 2 3 4 5 6; do
		script+="@@uft:\$__CPID:a.out:hidden:entry { $padding printf(\"$i\"); }"
	done
	run_vtrace --dump bpf -c "$WORKLOADS/user_calls" -e "$script"
	(($(grep -c '^program on uft: ' <<<"$output") > 1)) || fail 'the script fits one program'
	trace_command "$WORKLOADS/user_calls" "$script"
	assert_success
	assert_output 123456
}

# bats test_tags=slow
@test "a stripped program is probed through its debug file, unless that is stale" {
	host_only 'needs objcopy'
	local script='@@uft:$__CPID:*:hidden:entry { printf("%d\n", __args->value); }'

	objcopy --only-keep-debug "$WORKLOADS/user_calls" program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug "$WORKLOADS/user_calls" program
	objcopy --remove-section=.note.gnu.build-id program anonymous
	for program in program anonymous; do
		trace_command "./$program" "$script"
		assert_success
		assert_output 1
	done
	objcopy --only-keep-debug "$WORKLOADS/user_calls_fixed" program.debug
	assert_refused '@@uft:./program:*:hidden:entry {}' 'program.debug is of another build'
	assert_refused '@@uft:./anonymous:*:hidden:entry {}' 'program.debug is of another build'
}

@test "what cannot be probed or read is refused by name" {
	cp "$WORKLOADS"/user_calls{,_fixed} .
	echo '#!/bin/sh' >script
	assert_refused '@@uft:*:*:step:entry {}' 'needs a process id'
	assert_refused '@@uft:2147483647:*:step:entry {}' 'there is no process'
	assert_refused '@@uft:./script:*:step:entry {}' 'not an ELF program'
	assert_refused '@@uft:./user_calls:libz.a:step:entry {}' "no module 'libz.a' among user_calls"
	assert_refused '@@uft:./user_calls:*:make_tripel:entry {}' "did you mean 'make_triple'"
	assert_refused '@@uft:./user_calls:*:"/(/":entry {}' 'not a regular expression'
	assert_refused '@@uft:./user_calls:*:after_record:entry { n = __arg1; }' '__arg1 cannot be read'
	on_arm64 || assert_refused 'int mixed(long double, int); @@uft:./user_calls_fixed:*:mixed:entry { n = __arg2; }' \
		'__arg2 cannot be read'
}

@test "IBM's myscript2 counts the reads before foo" {
	need_shared
	start_workload user_calls
	# Only a script that prints can show that it is live.
	cat - "$SHARED/vue-scripts/doc-myscript2.pb" >script.pb <<<'@@BEGIN { printf("live\n"); }'
	PID=$WORKLOAD_PID start_vtrace script.pb
	finish_workload
	stop_vtrace
	assert_success
	# The read in which the workload waits may or may not have begun by then.
	assert_matches "$output" $'^live\nRead system call was invoked [34] times$'
}

@test "print_args marks what it cannot read, and what it does not know of" {
	trace_command "$WORKLOADS/user_calls" '
		@@uft:$__CPID:a.out:"/^(mixed|after_record|foo|hidden)$/":entry, @@uft:$__CPID:a.out:mixed:exit { print_args(); }'
	assert_success
	assert_output $'mixed(1.5, 42)\nmixed(...)\nafter_record(?, 1)\nhidden(1)\nfoo()'
}

@test "print_args without DWARF needs a prototype" {
	host_only 'needs objcopy'
	objcopy --strip-debug "$WORKLOADS/user_calls" program
	trace_command ./program 'int hidden(int);
		@@uft:$__CPID:a.out:"/^(mixed|hidden)$/":entry { print_args(); }'
	assert_success
	assert_output $'mixed(...)\nhidden(1)'
}

@test "__errno is refused, and errno is that of the last system call" {
	assert_refused '@@uft:$__CPID:*:open:exit { print(__errno); }' \
		'-e:1:35: error: __errno cannot be read in a user probe'
	trace_command 'cat /no/such/file' '@@uft:$__CPID:libc:open:exit when ((int)__rv < 0) { last = errno; }
		@@END { print(last); }'
	assert_output 2
}

@test "D and the tools take the C++ names that vtrace prints, and print them so" {
	run_vtrace -q -o trace -c "$WORKLOADS/user_cart" -n '
		pid$target:a.out:shop::Cart::add:entry, pid$target:a.out:larger:entry { printf("%s\n", probefunc); }
		pid$target:a.out:"shop::Cart::total() const":return { printf("%d\n", arg1); }'
	assert_success
	assert_equal "$(grep . trace | LC_ALL=C sort -u)" "$(printf '%s\n' 10 'int larger<int>(int, int)' \
		'shop::Cart::add(char const*, int)' 'shop::Cart::add(char*, int)' 'shop::Cart::add(int)')"
	run_vtrace -c "$WORKLOADS/user_cart" funccount -l a.out 'shop::*::add(int)'
	assert_success
	assert_matches "$output" $'COUNT\nshop::Cart::add\\(int\\) +1$'
	run_vtrace -l "uft:$WORKLOADS/user_cart:a.out:_ZN4shop4Cart3addE*:entry"
	assert_equal "${lines[2]}" "uft:$WORKLOADS/user_cart:user_cart:\"shop::Cart::add(int)\":entry"
}
