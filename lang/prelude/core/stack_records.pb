/* The records that a stack capture sends to the runtime; see lang/abi/stack.h. No tables may be used here. */

__stack_state stack_state;

int was_sent(unsigned long first, unsigned long second)
{
	return stack_state.sent[first & SENT_SLOTS - 1] == second ||
	       stack_state.sent[first >> 32 & SENT_SLOTS - 1] == second;
}

/*
 * Remembers that a 128-bit id was sent. An id can go in either of two slots. If both are taken, one
 * is chosen at random, so that two ids cannot keep evicting each other.
 */
void note_sent(unsigned long first, unsigned long second)
{
	unsigned long slot = first & SENT_SLOTS - 1;
	unsigned long other = first >> 32 & SENT_SLOTS - 1;

	if (stack_state.sent[slot] && (!stack_state.sent[other] || __helper(BPF_FUNC_get_prandom_u32) & 1))
		slot = other;
	stack_state.sent[slot] = second;
}

/*
 * Whether to wake the runtime. That costs more than sending a record, so it waits for a batch of
 * them.
 */
int is_batch_ready(void)
{
	return __stack_backlog > STACK_RING_BYTES / 16;
}

/* Sends the runtime a copy of a range's readable parts, tagged with `ticket`. False if the ring is full. */
int send_memory(__walk walk, unsigned long ticket, unsigned long start, unsigned long end)
{
	walk.piece.header.kind = RECORD_PIECE;
	walk.piece.header.ticket = ticket;
	for (walk.piece.address = start; walk.piece.address < end;) {
		unsigned long size = PIECE_BYTES - walk.piece.address % PIECE_BYTES;

		if (size > end - walk.piece.address)
			size = end - walk.piece.address;
		if (__read_bytes(walk.piece.bytes, 0, size, walk.piece.address) == 0 &&
		    __send(walk.piece, sizeof(walk.piece) - PIECE_BYTES + size, 0))
			return 0;
		walk.piece.address += size;
	}
	return 1;
}

/* Appends a frame to walk.record. The caller must ensure that there is room. */
void push_frame(__walk walk, long kind, unsigned long value, unsigned long detail, unsigned place,
		int is_return)
{
	long index = walk.record.count++;

	walk.record.frames[index].value = value;
	walk.record.frames[index].detail = detail;
	walk.record.frames[index].place = place;
	walk.record.frames[index].kind = kind;
	walk.record.frames[index].is_return = is_return;
}

void mark_flaw(__walk walk, long flaw)
{
	stack_state.flaws[flaw]++;
	push_frame(walk, FRAME_MARK, flaw, 0, walk.record.state.registers[REGISTER_STACK], 0);
}

unsigned long rotated(unsigned long word, long bits)
{
	return word << bits | word >> 64 - bits;
}

/* One round of SipHash. */
void absorb(__walk walk, unsigned long word)
{
	unsigned long d = walk.hash.d ^ word;
	unsigned long c = walk.hash.c + d;

	d = rotated(d, 16) ^ c;

	unsigned long b = walk.hash.b;
	unsigned long a = walk.hash.a + b;

	b = rotated(b, 13) ^ a;
	c += b;
	walk.hash.b = rotated(b, 17) ^ c;
	walk.hash.c = rotated(c, 32);
	a = rotated(a, 32) + d;
	walk.hash.d = rotated(d, 21) ^ a;
	walk.hash.a = a ^ word;
}

/*
 * A stack's id is a 128-bit SipHash-1-3 of the kernel's frames, the record's header, two words of each user
 * frame, and the counts. The process cannot know the key, so it cannot force a collision, and one by chance is
 * negligible. This does the first part. Called with __call(), so it is not inlined.
 */
void start_fingerprint(__walk walk)
{
	walk.hash.a = stack_state.secret[0] ^ 0x736f6d6570736575;
	walk.hash.b = stack_state.secret[1] ^ 0x646f72616e646f6d ^ 0xee;
	walk.hash.c = stack_state.secret[0] ^ 0x6c7967656e657261;
	walk.hash.d = stack_state.secret[1] ^ 0x7465646279746573;
	if (!walk.kernel_count)
		return;

	long i = 0;

	/*
	 * Each loop iteration is a BPF call, which costs more than a round of the hash. So these
	 * loops take two words at a time, and test at the end.
	 */
	do {
		absorb(walk, walk.kernel[walk.first_kernel + i]);
		absorb(walk, i + 1 < walk.kernel_count ? walk.kernel[walk.first_kernel + i + 1] : 0);
	} while ((i += 2) < walk.kernel_count);
}

void absorb_user_frames(__walk walk)
{
	unsigned long first = walk.record.header.ticket;
	unsigned long second = (unsigned long)walk.record.header.space.pid << 32 | walk.record.header.space.tag;

	for (long i = 0;; i++) {
		absorb(walk, first);
		absorb(walk, second);
		if (i >= walk.record.count)
			break;
		first = walk.record.frames[i].value;
		second = walk.record.frames[i].detail | (unsigned long)walk.record.frames[i].kind << 56 |
			 (unsigned long)walk.record.frames[i].is_return << 48;
	}
}

void finish_fingerprint(__walk walk)
{
	long half = 0;

	if (walk.record.count)
		absorb_user_frames(walk);
	absorb(walk, (unsigned long)walk.record.depth << 32 | walk.kernel_count << 16 | walk.record.count);
	walk.hash.c ^= 0xee;
	do {
		absorb(walk, 0);
		absorb(walk, 0);
		absorb(walk, 0);
		walk.record.id[half] = walk.hash.a ^ walk.hash.b ^ walk.hash.c ^ walk.hash.d;
		walk.hash.b ^= 0xdd;
	} while (++half < 2);
	walk.record.id[0] |= 1UL << 63;
	walk.record.id[1] |= 1;
}

/*
 * After start_fingerprint(), computes the stack's id, and sends its frames unless they were sent before. Called
 * with __call(), so it is not inlined.
 */
void register_stack(__walk walk)
{
	long user_count = walk.record.count;

	if (!user_count) {
		walk.record.header.space.pid = 0;
		walk.record.header.space.tag = 0;
	}
	if (!user_count && !walk.kernel_count) {
		walk.record.id[0] = walk.record.id[1] = 0;
		return;
	}
	finish_fingerprint(walk);
	if (was_sent(walk.record.id[0], walk.record.id[1]))
		return;
	/* Most new stacks never occur again, so a stack gets no memo the first time. */
	walk.is_repeatable = 0;
	for (long i = 0; i < walk.kernel_count; i++)
		push_frame(walk, FRAME_IN_KERNEL, walk.kernel[walk.first_kernel + i], 0, 0, i != 0);
	walk.record.header.kind = RECORD_STACK;
	/* Wake the runtime at once for Java, whose method names must be read before they are freed. */
	if (__send(walk.record,
		   sizeof(walk.record) - sizeof(walk.record.frames) + walk.record.count * sizeof(walk.record.frames[0]),
		   walk.record.header.ticket || walk.has_java || is_batch_ready())) {
		stack_state.flaws[FLAW_LOST]++;
		walk.record.id[0] = 0;
		walk.record.id[1] = PLAIN_LOST;
	} else if (!walk.record.header.ticket) {
		note_sent(walk.record.id[0], walk.record.id[1]);
	}
	walk.record.count = user_count;
}
