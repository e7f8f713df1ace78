# The library's tools for memory.
# bats file_tags=slow

load ../harness/helpers
load ../harness/histograms

MIMALLOC=$(/sbin/ldconfig -p | awk '$1 ~ /^libmimalloc\.so\.[0-9]+$/ && !n++ { print $1 }')

# trace_allocations WORKLOAD TOOL ARG...
trace_allocations() {
	start_workload "$1"
	start_vtrace "${@:2}" -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_success
}

# The bytes, number and caller of each stack.
stacks() {
	awk '/ bytes in / { figures = $1 " " $4 } $1 ~ /^by_/ { sub(/\+.*/, ""); print figures, $1 }' \
		<<<"$output"
}

LEAKS='1000 10 by_malloc
900 1 by_calloc
800 1 by_realloc
700 1 by_reallocarray
600 1 by_posix_memalign
512 1 by_alignment
400 1 by_alignment
300 1 by_alignment
200 1 by_alignment
150 1 by_failure'

@test "memleak finds exactly what is left, in 64-bit and 32-bit programs" {
	for program in allocations $(on_arm64 || echo allocations32); do
		trace_allocations "$program" memleak -T 0
		assert_equal "$(stacks)" "$LEAKS"
		assert_equal "$(grep -c ' bytes in ' <<<"$output")" 10
	done
}

@test "memleak chooses by size, and shows each event" {
	trace_allocations allocations memleak -t -z 800 -Z 5000 -T 1
	assert_equal "$(awk '$2 == "alloc" || $2 == "free" { printf "%s %s, ", $2, $4 }' <<<"$output")" \
		"alloc 900, alloc 800, alloc 5000, free 5000, "
	assert_equal "$(stacks)" "900 1 by_calloc"
}

@test "memleak reports no false leak when it runs out of room" {
	start_workload allocations
	start_vtrace memleak -p "$WORKLOAD_PID" -Z 100 --max-allocations 10
	finish_workload
	wait_vtrace
	assert_contains "$stderr" "'blocks' was full; raise the limit with --max-allocations"
	assert_equal "$(stacks)" "1000 10 by_malloc"
}

@test "memleak holds more blocks than a table starts with room for" {
	printf '%s\n' '#include <stdlib.h>' 'void *volatile kept;' \
		'int main(void) { for (int i = 0; i < 140000; i++) kept = malloc(24); }' >hoard.c
	cc -o hoard hoard.c
	run_vtrace -c ./hoard memleak
	assert_success
	assert_contains "$output" "3360000 bytes in 140000 allocations"
}

@test "memleak's folded lines have only what is held at the end, even with an interval" {
	printf '%s\n' '#include <stdlib.h>' '#include <unistd.h>' \
		'int main(void) { void *freed = malloc(7001); usleep(1300000); free(freed); return !malloc(7002); }' >brief.c
	cc -o brief brief.c
	run_vtrace --format folded -c ./brief memleak -i 1 -z 7001 -Z 7002
	assert_status 0
	assert_equal "$(awk '{ print $NF }' <<<"$output")" 7002
}

@test "memleak follows a command from its start" {
	run_vtrace -c "$WORKLOADS/allocations" memleak -T 0 </dev/null
	assert_success
	assert_equal "$(stacks)" "$LEAKS"
}

# under_allocator LIBRARY 'WORKLOAD ARG...' TOOL ARG...
under_allocator() {
	local words

	read -ra words <<<"$2"
	start_process env LD_PRELOAD="$1" "$WORKLOADS/${words[0]}" "${words[@]:1}"
	start_vtrace "${@:3}" -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_success
}

# leaks_by CALLER SIZE...
leaks_by() {
	printf "%s 1 $1\n" "${@:2}"
}

@test "memleak sees every new and delete, and each allocator's own functions" {
	local by_new

	by_new=$(leaks_by by_new {1008..1001})
	for program in operators $(on_arm64 || echo operators32); do
		under_allocator "" "$program" memleak -T 0
		assert_equal "$(stacks)" "$by_new"
		assert_equal "$(grep -c ' bytes in ' <<<"$output")" 8
	done
	under_allocator libtcmalloc_minimal.so.4 operators memleak -T 0
	assert_equal "$(stacks)" "$by_new"$'\n'"$(leaks_by by_tcmalloc 302 301)"
	under_allocator libjemalloc.so.2 operators memleak -T 0
	assert_equal "$(stacks)" "$by_new"$'\n'"$(leaks_by by_jemalloc 303 302 301)"
	under_allocator "$MIMALLOC" operators memleak -T 0
	assert_equal "$(stacks)" "$by_new"$'\n'"$(leaks_by by_mimalloc {304..301} 6)"
}

@test "memleak is not confused by a new that throws" {
	for library in "" libtcmalloc_minimal.so.4 libjemalloc.so.2; do
		under_allocator "$library" "operators throw" memleak -z 500 -Z 550
		assert_equal "$(stacks)" $'502 1 by_retry\n501 1 by_depth'
	done
}

@test "memleak and allocsizes are not confused by a new that is left by longjmp" {
	for library in "" libtcmalloc_minimal.so.4; do
		under_allocator "$library" "operators jump" memleak -z 500 -Z 550
		assert_equal "$(stacks)" '501 1 by_depth'
	done
	under_allocator libtcmalloc_minimal.so.4 "operators jump" memleak -z 500 -Z 550 -O 'libtcmalloc*'
	assert_equal "$(stacks)" '501 1 by_depth'
	under_allocator "" "operators jump" allocsizes
	assert_matches "$(buckets | xargs)" '(^| )256 1( |$)'
}

@test "memleak follows a program's own new, whose delete is inlined" {
	under_allocator "" own_new memleak
	assert_equal "$(stacks)" "700 1 by_own_new"
}

@test "allocsizes counts each new once, under every allocator" {
	for library in "" libtcmalloc_minimal.so.4 libjemalloc.so.2 "$MIMALLOC"; do
		under_allocator "$library" operators allocsizes
		assert_matches "$(buckets | xargs)" '(^| )1024 12( |$)'
	done
}

@test "allocsizes counts each call once" {
	trace_allocations allocations allocsizes
	assert_equal "$(buckets | xargs)" \
		"0 1 8 1 32 1 64 30 128 2 256 2 512 5 4096 1 262144 1 $((1 << 62)) 2"
	trace_allocations allocations allocsizes -F
	assert_equal "$(buckets 'reallocarray' | xargs), $(histogram_count ' malloc')" "512 1, 32"
}

@test "pagefaults counts each kind of fault" {
	for flag in -n0 -s; do
		start_workload page_touches
		start_vtrace pagefaults "$flag" -p "$WORKLOAD_PID"
		release_workload
		await_workload
		stop_vtrace
		assert_success
		results+=("$output")
		finish_workload
	done
	assert_matches "${results[0]}" $'MAJOR\n[0-9]+ +page_touches +181 +50 +130 +1 +30 +181 +0$'
	assert_matches "${results[1]}" $'\n150 faults in page_touches\n    touch\n'
}

@test "pagefaults counts the major faults that the kernel does" {
	local major

	for flag in -n0 --major; do
		rm -f cold
		start_workload leak_sites faults
		start_vtrace pagefaults "$flag" -p "$WORKLOAD_PID"
		release_workload
		await_workload
		major=${line%% *}
		stop_vtrace
		assert_success
		results+=("$output")
		finish_workload
	done
	((major)) || skip "this folder's file system has no major faults"
	assert_matches "${results[0]}" " leak_sites( +[0-9]+){6} +$major\$"
	assert_matches "${results[1]}" $'\n'"$major faults in leak_sites"$'\n    by_reading\n'
}

@test "memleak's bytes and counts agree in reports that are made while it counts" {
	start_process python3 -c 'print(flush=True)
while True: blocks = [bytearray(70000) for _ in range(50)]'
	start_vtrace memleak -p "$WORKLOAD_PID" -z 70001 -Z 70001 -i 0.05
	for _ in {1..10}; do
		await_line ' bytes in '
		assert_equal "${line%% *}" "$(awk '{ print $4 * 70001 }' <<<"$line")"
	done
	stop_vtrace
	assert_status 0
}
