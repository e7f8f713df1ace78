# Names for code that comes and goes in the kernel.
load ../harness/helpers
load ../harness/names

# Loads a program that no other is like, and shows its first byte.
show_new_program() {
	local address name

	start_process "$VTRACE" -e '@@BEGIN { printf("ready\n"); }
		@@syscall:'"$BASHPID"':sync:entry { n = '"$1"'; }'
	name=$(cat "/proc/$WORKLOAD_PID"/fdinfo/* | awk '$1 == "prog_tag:" { tag = $2 } END { print tag }')
	read -r address _ name _ < <(grep -m 1 "bpf_prog_$name" /proc/kallsyms)
	addresses+=(at "$address")
	names+=("bpf\`$name")
}

@test "BPF programs have names, whether they came before us or after, and when they have gone" {
	# fentry would free code of its own meanwhile, and an address that is reused has no name.
	export VTRACE_SYSCALL_TRACEPOINTS=1
	show_new_program 1
	show_new_program 2
	local gone=$WORKLOAD_PID

	start_naming_kernel
	show_new_program 3
	"$WORKLOADS/named_code" "${addresses[@]}"
	kill "$gone" "$WORKLOAD_PID"
	wait "$gone" "$WORKLOAD_PID"
	assert_names "${names[@]}"
}

# Leaves the address and the name of a module's last function in $address and $name.
find_last_function() {
	local start

	start=$(awk -v module="$1" '$1 == module { print substr($6, 3) }' /proc/modules)
	read -r address name < <(grep -F "[$1]" /proc/kallsyms | sort | awk -v start="$start" '
		$1 "" < start { next }
		$2 !~ /[tT]/ { exit }
		$1 != address { address = $1; name = $3 }
		$3 !~ /^_/ { name = $3 }
		END { print address, name }')
}

@test "a module that is loaded later has names to its last function, also when it has gone" {
	start_naming "${NAMES/ufunc/func}"'
		syscall::getppid:entry /execname == "named_code"/ { printf("%a\n", func(arg0)); }'
	modprobe brd
	find_last_function brd
	"$WORKLOADS/named_code" at "$(printf %x $((0x$address + 1)))"
	await_line brd
	rmmod brd
	assert_names "brd\`$name" "brd\`$name"
}

@test "code that is moved to huge pages keeps its names" {
	local time memory

	echo 2 >/proc/sys/vm/nr_hugepages
	mkdir pages
	mount -t hugetlbfs none pages
	for time in before during; do
		for memory in huge "$PWD/pages"; do
			assert_remapped $time 'remapped_huge moved_function' remapped_huge "$memory"
		done
	done
	umount pages
	echo 0 >/proc/sys/vm/nr_hugepages
}

@test "code that is copied to huge pages loses its breakpoints" {
	local command

	echo 2 >/proc/sys/vm/nr_hugepages
	mkdir pages
	mount -t hugetlbfs none pages
	for command in 'remapped_huge huge' 'copied_text_huge mmap pages'; do
		run_vtrace -c "$WORKLOADS/$command" -n 'pid$target:a.out:moved_function:entry { }' </dev/null
		assert_status 0
		assert_contains "$stderr" 'has copied code of'
		assert_contains "$stderr" 'has exited'
	done
	umount pages
	echo 0 >/proc/sys/vm/nr_hugepages
}
