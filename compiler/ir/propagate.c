/*
 * Constant and copy propagation, in one forward pass. A fact says that a register equals some
 * operand. Facts are kept on a stack, in the order learnt. At a label, those learnt after the
 * earliest jump to it are popped, since they do not hold on every path.
 */
#include <assert.h>
#include <string.h>

#include "compiler/ir/ir.h"
#include "lang/base/bits.h"

enum { NEVER = UINT32_MAX };

/* Few, since a result that is reused must stay live, and a loop has little room for pointers. */
enum { RECENT_RESULTS = 4 };

struct fact {
	uint32_t position;
	uint32_t subject, version;
	struct operand value;
	uint32_t source_version; /* if the value is a register */
};

struct steady_result {
	uint32_t position, helper, result;
};

/* A step in computing an element's address, and the versions of its operands at the time. */
struct recent_result {
	const struct instruction *instruction;
	uint32_t versions[2];
};

struct known_register {
	uint32_t version; /* incremented by each assignment */
	size_t fact;
	/* if not 0, the register is assigned once, and extended from this many bytes */
	uint8_t size;
	bool is_signed;
	uint32_t assignments;
};

struct walk {
	struct ir_program *ir;
	struct constant_map constants;
	struct arena *arena;
	struct known_register *registers;
	uint32_t *earliest_jump; /* by label: the position of the first jump to it */
	bool *is_resumed;	 /* by label: whether a yield resumes there */
	uint32_t *first_test;	 /* by label: the position of a branch right after it, or 0 */
	uint32_t *label_after;	 /* by position: a new label that must follow that branch, or 0 */
	VEC(struct fact) facts;
	VEC(struct steady_result) steady;
	struct recent_result recent[RECENT_RESULTS]; /* since the last label or call; a ring */
	size_t recent_count;
	VEC(uint32_t) loops; /* the position of each open loop */
	uint32_t position, claim;
	bool is_reachable;
};

static void forget_facts_after(struct walk *walk, uint32_t position)
{
	while (walk->facts.count && vec_last(&walk->facts).position > position)
		walk->facts.count--;
}

static void forget_after(struct walk *walk, uint32_t position)
{
	forget_facts_after(walk, position);
	while (walk->steady.count && vec_last(&walk->steady).position > position)
		walk->steady.count--;
}

static struct operand known_value(const struct walk *walk, struct operand operand)
{
	if (operand.kind != OPERAND_REGISTER)
		return operand;

	const struct known_register *known = &walk->registers[operand.id];

	if (known->fact >= walk->facts.count)
		return operand;

	const struct fact *fact = &walk->facts.items[known->fact];

	if (fact->subject != operand.id || fact->version != known->version ||
	    (fact->value.kind == OPERAND_REGISTER &&
	     fact->source_version != walk->registers[fact->value.id].version))
		return operand;
	return ir_offset(fact->value, operand.value);
}

static void learn(struct walk *walk, const struct instruction *instruction)
{
	struct known_register *known = &walk->registers[instruction->result];
	const struct operand value = instruction->operands[0];
	const uint32_t source =
		value.kind == OPERAND_REGISTER ? walk->registers[value.id].version : 0;

	known->version++;
	if (known->assignments == 1 &&
	    (instruction->op == IR_LOAD || instruction->op == IR_EXTEND)) {
		known->size = instruction->size;
		known->is_signed = instruction->is_signed;
	}
	if (instruction->op != IR_MOVE)
		return;
	known->fact = walk->facts.count;
	vec_push(walk->arena, &walk->facts,
		 { walk->position, instruction->result, known->version, value, source });
}

static int64_t compute(uint32_t code, uint64_t a, uint64_t b)
{
	switch (code) {
	case BPF_ADD:
		return (int64_t)(a + b);
	case BPF_SUB:
		return (int64_t)(a - b);
	case BPF_MUL:
		return (int64_t)(a * b);
	case BPF_DIV:
		return (int64_t)(b ? a / b : 0);
	case BPF_MOD:
		return (int64_t)(b ? a % b : a);
	case BPF_AND:
		return (int64_t)(a & b);
	case BPF_OR:
		return (int64_t)(a | b);
	case BPF_XOR:
		return (int64_t)(a ^ b);
	case BPF_LSH:
		return (int64_t)(a << (b & 63));
	case BPF_RSH:
		return (int64_t)(a >> (b & 63));
	default:
		return (int64_t)a >> (b & 63);
	}
}

static bool holds(uint32_t code, int64_t a, int64_t b)
{
	switch (code) {
	case BPF_JEQ:
		return a == b;
	case BPF_JLT:
		return (uint64_t)a < (uint64_t)b;
	case BPF_JGT:
		return (uint64_t)a > (uint64_t)b;
	case BPF_JSLT:
		return a < b;
	case BPF_JSGT:
		return a > b;
	default:
		return !holds(ir_negate(code), a, b);
	}
}

static void become_move(struct instruction *instruction, struct operand value)
{
	*instruction = (struct instruction){ .op = IR_MOVE,
					     .result = instruction->result,
					     .operands = { value },
					     .at = instruction->at };
}

static bool commutes(uint32_t code)
{
	return code == BPF_ADD || code == BPF_MUL || code == BPF_AND || code == BPF_OR ||
	       code == BPF_XOR;
}

static int64_t identity_of(uint32_t code)
{
	if (code == BPF_AND)
		return -1;
	return code == BPF_MUL || code == BPF_DIV;
}

static void fold_alu(struct instruction *instruction)
{
	const uint32_t code = instruction->code;
	const bool swaps = instruction->operands[0].kind == OPERAND_CONSTANT && commutes(code);
	const struct operand a = instruction->operands[swaps];
	const struct operand b = instruction->operands[!swaps];

	instruction->operands[0] = a;
	instruction->operands[1] = b;
	if (b.kind != OPERAND_CONSTANT)
		return;
	if (a.kind == OPERAND_CONSTANT)
		become_move(instruction,
			    ir_constant(compute(code, (uint64_t)a.value, (uint64_t)b.value)));
	else if (code != BPF_MOD && b.value == identity_of(code))
		become_move(instruction, a);
	else if (b.value == 0 && (code == BPF_AND || code == BPF_MUL))
		become_move(instruction, b);
	else if (b.value == UINT32_MAX && code == BPF_AND)
		*instruction = (struct instruction){ .op = IR_EXTEND,
						     .size = sizeof(uint32_t),
						     .result = instruction->result,
						     .operands = { a },
						     .at = instruction->at };
}

static void fold_load(const struct walk *walk, struct instruction *load)
{
	const struct operand address = load->operands[0];
	int64_t value = 0;

	if (address.kind != OPERAND_MAP_VALUE || address.id != walk->constants.map ||
	    address.value < 0 || (size_t)address.value + load->size > walk->constants.size)
		return;
	memcpy(&value, walk->constants.bytes + address.value, load->size);
	become_move(load, ir_constant(value));
}

static void fold_extend(const struct walk *walk, struct instruction *instruction)
{
	const struct operand value = instruction->operands[0];

	if (value.kind == OPERAND_CONSTANT) {
		become_move(instruction,
			    ir_constant(extend_bits(value.value, 8U * instruction->size,
						    instruction->is_signed)));
		return;
	}

	const struct known_register *known = &walk->registers[value.id];

	if (known->size && (known->is_signed == instruction->is_signed
				    ? known->size <= instruction->size
				    : !known->is_signed && known->size < instruction->size))
		become_move(instruction, value);
}

static void reuse_steady_call(struct walk *walk, struct instruction *call)
{
	vec_each(earlier, &walk->steady) {
		if (earlier->helper == call->code) {
			become_move(call, (struct operand){ OPERAND_REGISTER, earlier->result, 0 });
			return;
		}
	}
	/*
	 * A loop can read pointers only from the outermost frame, so reuse only calls made there.
	 */
	if (!walk->loops.count && call->result)
		vec_push(walk->arena, &walk->steady, { walk->position, call->code, call->result });
}

static uint32_t version_of(const struct walk *walk, struct operand operand)
{
	return operand.kind == OPERAND_REGISTER ? walk->registers[operand.id].version : 0;
}

/* Whether both compute the same, but for a constant offset in the first operand. */
static bool repeats(const struct walk *walk, const struct instruction *it,
		    const struct recent_result *recent)
{
	const struct instruction *earlier = recent->instruction;

	for (size_t i = 0; i < COUNT_OF(recent->versions); i++)
		if (it->operands[i].kind != earlier->operands[i].kind ||
		    it->operands[i].id != earlier->operands[i].id ||
		    version_of(walk, it->operands[i]) != recent->versions[i])
			return false;
	return it->op == earlier->op && it->size == earlier->size &&
	       it->operands[1].value == earlier->operands[1].value && it->limit == earlier->limit;
}

/* Members of one element of an array are often used together, and can share its address. */
static void reuse_address(struct walk *walk, struct instruction *it)
{
	const struct operand a = it->operands[0];

	if (it->op != IR_INDEX && (it->op != IR_ALU || it->code != BPF_MUL))
		return;
	for (size_t i = 0; i < min_u64(walk->recent_count, RECENT_RESULTS); i++) {
		const struct instruction *earlier = walk->recent[i].instruction;

		if (repeats(walk, it, &walk->recent[i])) {
			become_move(it, (struct operand){ OPERAND_REGISTER, earlier->result,
							  a.value - earlier->operands[0].value });
			return;
		}
	}
	if (it->result && walk->registers[it->result].assignments == 1)
		walk->recent[walk->recent_count++ % RECENT_RESULTS] = (struct recent_result){
			it, { version_of(walk, a), version_of(walk, it->operands[1]) }
		};
}

static void choose_reader(struct instruction *call)
{
	const struct operand address = call->operands[2];

	if (address.kind != OPERAND_CONSTANT)
		return;
	call->code = address.value < 0 ? BPF_FUNC_probe_read_kernel : BPF_FUNC_probe_read_user;
	call->reads_kernel_too = false;
}

static void fold(struct walk *walk, struct instruction *instruction)
{
	const struct operand a = instruction->operands[0];
	const struct operand b = instruction->operands[1];

	if (instruction->op == IR_ALU)
		fold_alu(instruction);
	else if (instruction->op == IR_EXTEND)
		fold_extend(walk, instruction);
	else if (instruction->op == IR_LOAD)
		fold_load(walk, instruction);
	else if (instruction->op == IR_OBSCURE && a.kind == OPERAND_CONSTANT)
		become_move(instruction, a);
	else if (instruction->op == IR_SWAP && a.kind == OPERAND_CONSTANT)
		become_move(instruction,
			    ir_constant((int64_t)__builtin_bswap64((uint64_t)a.value)));
	else if (instruction->op == IR_INDEX && b.kind == OPERAND_CONSTANT)
		become_move(instruction,
			    ir_offset(a, (int64_t)min_u64((uint64_t)b.value, instruction->limit)));
	else if (instruction->op == IR_CALL && instruction->is_steady)
		reuse_steady_call(walk, instruction);
	else if (instruction->reads_kernel_too)
		choose_reader(instruction);
	else if (instruction->op == IR_BRANCH && a.kind == OPERAND_CONSTANT &&
		 b.kind == OPERAND_CONSTANT)
		*instruction = (struct instruction){
			.op = holds(instruction->code, a.value, b.value) ? IR_JUMP : IR_NOTHING,
			.label = instruction->label,
			.at = instruction->at,
		};
}

/* Forgets the value of every register that the loop's body assigns. Returns the loop's end. */
static uint32_t enter_loop(struct walk *walk)
{
	const struct instruction *code = walk->ir->code.items;
	uint32_t at = walk->position;

	for (unsigned depth = 1; depth;) {
		at++;
		depth += code[at].op == IR_LOOP;
		depth -= code[at].op == IR_LOOP_END;
		walk->registers[code[at].result].version++;
	}
	return at;
}

static void pass_label(struct walk *walk, uint32_t label)
{
	const uint32_t earliest = walk->earliest_jump[label];

	walk->is_reachable |= earliest != NEVER;
	walk->recent_count = 0;
	forget_after(walk, walk->is_resumed[label] ? 0 : earliest);
}

static void pass_loop(struct walk *walk)
{
	const uint32_t end = enter_loop(walk);

	if (walk->is_reachable) {
		vec_push(walk->arena, &walk->loops, walk->position);
		return;
	}
	for (uint32_t at = walk->position; at <= end; at++)
		walk->ir->code.items[at] = (struct instruction){ 0 };
}

/* Returns a label for the place after the branch at `position`, to which `label` leads. */
static uint32_t label_past(struct walk *walk, uint32_t position, uint32_t label)
{
	struct ir_program *ir = walk->ir;

	if (!walk->label_after[position]) {
		walk->label_after[position] = (uint32_t)ir->label_depths.count;
		vec_push(ir->arena, &ir->label_depths, ir->label_depths.items[label]);
	}
	return walk->label_after[position];
}

/*
 * If a jump leads to a test whose outcome is known here, aims it at where the test would go. An
 * inlined function that returns a truth value then needs no register for it.
 */
static void skip_decided_tests(struct walk *walk, struct instruction *jump)
{
	for (uint32_t at; (at = walk->first_test[jump->label]);) {
		const struct instruction *test = &walk->ir->code.items[at];
		const struct operand a = known_value(walk, test->operands[0]);
		const struct operand b = known_value(walk, test->operands[1]);

		if (a.kind != OPERAND_CONSTANT || b.kind != OPERAND_CONSTANT)
			return;
		jump->label = holds(test->code, a.value, b.value)
				      ? test->label
				      : label_past(walk, at, jump->label);
	}
}

static void pass_instruction(struct walk *walk, struct instruction *instruction)
{
	for (size_t i = 0; i < IR_OPERANDS; i++)
		instruction->operands[i] = known_value(walk, instruction->operands[i]);
	fold(walk, instruction);
	reuse_address(walk, instruction);
	if (instruction->op == IR_NOTHING)
		return;
	if (instruction->result)
		learn(walk, instruction);
	if (instruction->op == IR_JUMP || instruction->op == IR_BRANCH)
		skip_decided_tests(walk, instruction);
	if (instruction->label && walk->earliest_jump[instruction->label] == NEVER)
		walk->earliest_jump[instruction->label] = walk->position;
	walk->is_reachable = !ir_ends_flow(instruction);
}

static void step(struct walk *walk, struct instruction *instruction)
{
	if (instruction->op >= IR_CALL && instruction->op != IR_BRANCH)
		walk->recent_count = 0;
	if (instruction->op == IR_CLAIM)
		walk->claim = walk->position;
	/* A register may be spilled to the scratch slot being released, so forget recent copies. */
	if (instruction->op == IR_RELEASE)
		forget_facts_after(walk, walk->claim);

	if (instruction->op == IR_LABEL) {
		pass_label(walk, instruction->label);
	} else if (instruction->op == IR_LOOP) {
		pass_loop(walk);
	} else if (instruction->op == IR_LOOP_END) {
		assert(walk->loops.count > 0);
		forget_after(walk, walk->loops.items[--walk->loops.count]);
		walk->is_reachable = true;
	} else if (walk->is_reachable) {
		pass_instruction(walk, instruction);
	} else {
		*instruction = (struct instruction){ 0 };
	}
}

static void find_first_tests(struct walk *walk)
{
	uint32_t test = 0;

	for (uint32_t at = (uint32_t)walk->ir->code.count; at-- > 0;) {
		const struct instruction *it = &walk->ir->code.items[at];

		if (it->op == IR_LABEL)
			walk->first_test[it->label] = test;
		else if (it->op != IR_NOTHING)
			test = it->op == IR_BRANCH ? at : 0;
	}
}

/* Inserts the `added` labels of `label_after` into the code. */
static void place_new_labels(struct walk *walk, size_t added)
{
	struct ir_program *ir = walk->ir;
	size_t at = ir->code.count;

	for (size_t i = 0; i < added; i++)
		vec_push(ir->arena, &ir->code, { 0 });
	while (added) {
		if (walk->label_after[--at])
			ir->code.items[at + added--] =
				(struct instruction){ .op = IR_LABEL,
						      .label = walk->label_after[at],
						      .at = ir->code.items[at].at };
		ir->code.items[at + added] = ir->code.items[at];
	}
}

void ir_propagate(struct ir_program *ir, struct constant_map constants, struct arena *arena)
{
	const size_t old_labels = ir->label_depths.count;
	const size_t most_labels = 2 * old_labels; /* each may lead to a test that gets a new one */
	struct walk walk = {
		.ir = ir,
		.constants = constants,
		.arena = arena,
		.registers = ARENA_ARRAY(arena, struct known_register, ir->holds_pointer.count),
		.earliest_jump = ARENA_ARRAY(arena, uint32_t, most_labels),
		.is_resumed = ARENA_ARRAY(arena, bool, most_labels),
		.first_test = ARENA_ARRAY(arena, uint32_t, most_labels),
		.label_after = ARENA_ARRAY(arena, uint32_t, ir->code.count),
		.is_reachable = true,
	};

	for (size_t label = 0; label < most_labels; label++)
		walk.earliest_jump[label] = NEVER;
	vec_each(instruction, &ir->code) {
		walk.registers[instruction->result].assignments++;
		walk.is_resumed[instruction->label] |= instruction->op == IR_YIELD;
	}
	find_first_tests(&walk);
	for (; walk.position < ir->code.count; walk.position++) {
		step(&walk, &ir->code.items[walk.position]);
		if (walk.label_after[walk.position])
			pass_label(&walk, walk.label_after[walk.position]);
	}
	place_new_labels(&walk, ir->label_depths.count - old_labels);
}
