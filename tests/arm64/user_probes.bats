# User probes on the forms of code that only arm64 has.
# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

# count_calls PART PATTERN...: leaves a line "NAME ENTRIES EXITS SUM-OF-RESULTS" for each function.
count_calls() {
	local entries exits

	printf -v entries 'pid$target:a.out:%s:entry,' "${@:2}"
	exits=${entries//:entry/:return}
	untraced=$("$WORKLOADS/arm64/user_code" "$1")
	run_vtrace -q -o trace -c "$WORKLOADS/arm64/user_code $1" -n "
		${entries%,} { @entries[probefunc] = count(); }
		${exits%,} { @exits[probefunc] = count(); @results[probefunc] = sum(arg1); }"'
		END { printa("%s %@d %@d %@d\n", @entries, @exits, @results); }'
	assert_success
	assert_output "$untraced"
	output=$(grep . trace | LC_ALL=C sort)
}

# bats test_tags=slow
@test "a conditional tail call is seen exactly when the processor takes it" {
	run_vtrace -q -o trace -c "$WORKLOADS/arm64/user_code conditions" -n '
		pid$target:a.out:if_*:return { @exits[probefunc] = count(); @jumps[probefunc] = sum(arg0 == 8); }
		END { printa("%s %@d %@d\n", @exits, @jumps); }'
	assert_success
	assert_equal "${#lines[@]}" 21
	assert_equal "$(grep . trace | sort)" "$(grep if_ <<<"$output" | sort)"
}

@test "loops, signed returns, veneers, moved instructions and literals leave one entry and exit a call" {
	count_calls ways 'loop_*' 'way_*'
	assert_output <<-EOF
		loop_cbnz 4 4 12
		loop_flags 4 4 12
		loop_tbz 4 4 12
		way_braaz 4 4 10
		way_erratum 4 4 10
		way_frameless 4 4 10
		way_leaf 28 28 70
		way_literal 5 4 10
		way_other_register 4 4 10
		way_retaa 4 4 10
		way_retab 4 4 10
		way_signed 4 4 10
		way_veneer 4 4 10
	EOF
}

# bats test_tags=slow
@test "branch target checks and exclusive sequences survive a probe on every instruction" {
	count_calls guarded 'guarded_*'
	assert_output $'guarded_caller 4 4 14\nguarded_leaf 8 8 24'
	# Offset 20 runs once more whenever an interrupt makes the store fail.
	run_vtrace -q -o trace -c "$WORKLOADS/arm64/user_code guarded" -n '
		pid$target:a.out:guarded_*: { n++; }
		pid$target:a.out:increment: /probename != "20"/ { @[probename] = count(); }
		END { printf("%d ", n); printa("%s=%@d ", @); }'
	assert_status 0
	assert_output 24
	assert_equal "$(<trace)" '72 0=4 24=4 28=4 entry=4 return=4 '
}

# bats test_tags=slow
@test "arguments are found after structs, wide numbers and a result in memory" {
	run_vtrace -o trace -c "$WORKLOADS/arm64/user_code arguments" -e '
		@@uft:target:a.out:pass_*:entry { printf("%s %d %g\n", get_function(), __args->n, __args->f); }'
	assert_success
	assert_equal "$(<trace)" "$(printf 'pass_%s\n' 'result 1 1.5' 'floats 2 2.5' 'spilled_floats 3 3.5' \
		'copies 4 4.5' 'mixed 5 5.5' 'wide 6 6.5' 'spilled 7 7.5' 'floats 8 8.5')"
}

# bats test_tags=slow
@test "what the kernel cannot probe is refused by name" {
	run_vtrace --check -e "@@uft:$WORKLOADS/arm64/user_code:a.out:starts_exclusive:entry {}"
	assert_status 1
	assert_contains "$stderr" 'the kernel cannot probe the instruction that it starts with'
	run_vtrace --check -e "@@uft:$WORKLOADS/user_calls32:a.out:step:entry {}"
	assert_status 1
	assert_contains "$stderr" "'user_calls32' is 32-bit ARM code, in which the kernel cannot put probes"
	(($(page_size) == 4096)) || return 0 # the 32-bit workload is linked for such pages
	start_workload static_probes32
	run_vtrace --check -n "shop$WORKLOAD_PID:::sale"
	assert_status 1
	assert_contains "$stderr" 'is 32-bit ARM code'
}
