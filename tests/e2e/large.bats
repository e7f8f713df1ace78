# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

IN_A_CALL='@@syscall:$__CPID:exit_group:entry'

# repeat COUNT TEXT writes a line for each number from 1, with that number in place of each #.
repeat() {
	seq "$1" | awk -v text="$2" '{ line = text; gsub("#", $1, line); print line }'
}

# Runs the script on standard input with that probe in place of each PROBE.
run_on() {
	sed "s/PROBE/$1/" >script.pb
	run_vtrace -c 'busybox true' script.pb
}

# The event loop's programs and those of the kernel's probes are compiled differently.
check_both() {
	local script probe

	script=$(cat)
	for probe in @@BEGIN "$IN_A_CALL"; do
		run_on "$probe" <<<"$script"
		assert_success
		assert_output "$1"
	done
}

# bats test_tags=slow
@test "1,000 clauses on one probe run in order" {
	check_both "$(seq 1000)" < <(repeat 1000 'PROBE when (n == # - 1) { printf("%d\\n", ++n); }')
}

# bats test_tags=slow
@test "100 arrays and 100 aggregations in one clause" {
	[[ ${GUEST_KERNEL-} != *-rt ]] || skip "with PREEMPT_RT, one firing adds few keys to tables that cannot grow"
	run_on "$IN_A_CALL" <<-EOF
		PROBE { $(repeat 100 'a#[#] = #; @s#[#] = sum(a#[#]);') }
		@@END { printf("%d\n", 0 $(repeat 100 '+ a#[#]')); }
	EOF
	assert_success
	assert_equal "${lines[0]}" 5050
	assert_equal "$(awk 'NF == 2 && $1 == $2 { print $1 }' <<<"$output")" "$(seq 100)"
}

# bats test_tags=slow
@test "one BEGIN stores more strings than fit a program" {
	local count=2000

	# About 500 fill a program, and an emulated verifier takes many seconds over each.
	[[ -z ${GUEST_KERNEL-} ]] || count=600
	run_on @@BEGIN <<-EOF
		PROBE {
			__auto int wrong = 0;
			$(repeat "$count" 'name[#] = "name #"; number["name #"] = #;')
			for (int i = 1; i <= $count; i++)
				wrong += number[name[i]] != i;
			printf("%d %s\n", wrong, name[$count]);
		}
	EOF
	assert_success
	assert_output "0 name $count"
}

# bats test_tags=slow
@test "a clause that is spread over programs keeps its autos, and its ways out" {
	local filler

	host_only 'the verifier needs minutes for this when it is emulated'
	filler=$(repeat 8000 'if (never) never = #;')
	run_on @@BEGIN <<-EOF
		PROBE when (never) { printf("refused\n"); $filler printf("refused\n"); }
		PROBE {
			__auto int number = never - 5;
			__auto String text = "kept";
			__auto short array[3];
			array[never + 2] = 7;
			$filler
			printf("%d %s %d\n", number, text, array[never + 2]);
			if (!never)
				return;
			$filler
			printf("returned\n");
		}
	EOF
	assert_success
	assert_output '-5 kept 7'
}

@test "a printf of eight strings of 4,096 bytes" {
	local text

	printf -v text '%4095s' ''
	text=${text// /x}
	check_both "$(repeat 8 "$text#")" <<-EOF
		$(repeat 8 'String s#[4096];')
		PROBE {
			$(repeat 8 "s# = \"$text#\";")
			printf("%s\n%s\n%s\n%s\n%s\n%s\n%s\n%s\n" $(repeat 8 ', s#'));
		}
	EOF
}

@test "a predicate of 1,000 string comparisons" {
	local others

	host_only 'an emulated verifier takes many seconds over it'
	others=$(repeat 999 '__pname == "busybox#" ||')
	run_on "$IN_A_CALL" <<-EOF
		PROBE when ($others __pname == "busybox") { printf("found\n"); }
		PROBE when ($others __pname == "busybo") { printf("wrong\n"); }
	EOF
	assert_success
	assert_output found
}

@test "a predicate of 1,000 comparisons of a global string, or a thread's" {
	local name

	host_only 'an emulated verifier takes many seconds over it'
	for name in word 'thread:word'; do
		run_on "$IN_A_CALL" <<-EOF
			PROBE { $name = "last"; }
			PROBE when ($(repeat 999 "$name == \"word#\" ||") $name == "last") { printf("found\n"); }
			PROBE when ($(repeat 9 "$name != \"word#\" &&") $name != "last") { printf("wrong\n"); }
		EOF
		assert_success
		assert_output found
	done
}

@test "a condition that assigns a string sees the new value, however often it reads it" {
	check_both found <<-EOF
		int change(void) { word = "new"; return 0; }
		PROBE { word = "old"; }
		PROBE when ($(repeat 9 'word == "word#" ||') change() || word == "new") { printf("found\n"); }
	EOF
}

@test "an expression of 2,000 terms" {
	check_both 2001000 <<<"PROBE { one = 1; printf(\"%d\n\", 0 $(repeat 2000 '+ one * #')); }"
}

# bats test_tags=slow
@test "500 ifs in a row, and 500 in a chain" {
	check_both '62750 499' <<-EOF
		PROBE {
			__auto int sum = 0, found = 0;
			two = 2;
			$(repeat 500 'if (# % two == 0) sum += #;')
			$(repeat 500 'if (# + two > 500) found = #; else') found = -1;
			printf("%d %d\n", sum, found);
		}
	EOF
}

# bats test_tags=slow
@test "loops nested 5 deep, with strings in the innermost" {
	check_both '243 243' <<-EOF
		PROBE {
			__auto int n = 0;
			word = "word";
			$(repeat 5 'for (int i# = 0; i# < 3; i#++)') {
				seen[word] = word;
				n += seen[word] == word;
				total++;
			}
			printf("%d %d\n", n, total);
		}
	EOF
}

# bats test_tags=slow
# bats test_tags=slow
@test "dozens of accesses to a table in nested loops leave it able to grow" {
	[[ ${GUEST_KERNEL-} != *-rt ]] || skip "with PREEMPT_RT, an inner loop adds no more keys than there are spares"
	run_vtrace -e "@@BEGIN {
		for (int i = 0; i < 20; i++) for (int j = 0; j < 20; j++) for (int k = 0; k < 8; k++) {
			$(for n in {1..50}; do echo "held += ++a[i, j, k, $n];"; done)
		}
		printf(\"%d\\n\", held); exit(); }"
	assert_success
	assert_output 160000
}

# bats test_tags=slow
@test "a clause that is too large is refused where it stands" {
	run_on "$IN_A_CALL" <<-EOF
		@@BEGIN { n = 0; }
		PROBE { $(repeat 9000 'if (n == #) n++;') }
	EOF
	assert_status 1
	assert_contains "$stderr" 'script.pb:2:1: error: this clause is too large'
}

@test "hundreds of clauses that each need scratch share a firing's variable" {
	local probe='syscall::exit_group:entry /pid == $target/' long

	long=$(printf '%0250d' 0)
	cat >script.d <<-EOF
		$(repeat 300 "$probe { this->n += #; @[\"$long\"] = sum(this->n); }")
		$probe { printf("%d\n", this->n); }
	EOF
	run_vtrace -q -c 'busybox true' script.d
	assert_success
	assert_equal "${lines[0]}" 45150
	assert_contains "$output" 4545100
}

# bats test_tags=slow
@test "clauses that are too large for sharing a firing's variable are told so" {
	cat >script.d <<-EOF
		syscall::getpgid:entry { this->n = 0; }
		$(repeat 3 "syscall::getpgid:entry { $(repeat 3000 'if (this->n == #) { this->n++; }') }")
	EOF
	run_vtrace --dump bpf script.d
	assert_status 1
	assert_contains "$stderr" 'script.d:1:1: error: this clause, with the later ones that share'
}

# bats test_tags=slow
@test "clauses that are too large for one packet's program are told so, at the first of them" {
	host_only "nothing is loaded"
	cat >script.d <<-EOF
		BEGIN {}
		$(repeat 200 'tcp:::send { trace(args[3]->tcps_local); }')
	EOF
	run_vtrace --dump bpf script.d
	assert_status 1
	assert_contains "$stderr" 'script.d:2:1: error: this clause, with the later ones on the same kernel event'
}

@test "each bucket of quantize() keeps its own count, with keys or without" {
	run_vtrace -e '@@BEGIN {
			for (long i = -63; i <= 63; i++) {
				long value = i < 0 ? -(1L << -i - 1) : i ? 1L << i - 1 : 0;

				@plain = quantize(value, 100 + i);
				@keyed[0] = quantize(value, 100 + i);
			}
			printa("%@d", @plain);
			printa("%@d", @keyed);
			exit();
		}'
	assert_success
	assert_equal "$(awk '/\|/ { print $NF }' <<<"$output")" "$(seq 37 163; seq 37 163)"
}
