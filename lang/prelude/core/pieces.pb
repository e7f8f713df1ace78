/*
 * Copies what a system call's arguments point to into its record, as the call's plan says; see
 * lang/abi/syscall_record.h. Nested data, such as a message's buffers, goes through a stack of jobs, so that
 * one loop does it all and the verifier sees each kind of copy once.
 */

enum { PIECE_HEADER_BYTES = 16, SOCKET_ADDRESS_BYTES = 128, COUNTED_MAX = 1 << 17 };

long recorded_word_size(decoded_t call) { return call.head.flags & SYSCALL_IS_32_BIT ? 4 : 8; }

/* Where the next piece's bytes would start, as an offset into call.pieces. */
long next_piece(decoded_t call) { return call.head.size - sizeof(call.head) + PIECE_HEADER_BYTES; }

/* Appends a piece whose bytes are already in place. */
void add_piece(decoded_t call, long kind, unsigned long key, unsigned long length)
{
	unsigned long index = (call.head.size - sizeof(call.head)) >> 3;

	call.pieces[index] = key;
	call.pieces[index + 1] = kind << 32 | length;
	call.head.size += PIECE_HEADER_BYTES + (kind == PIECE_COUNT ? 0 : length + 7 & ~7);
}

/*
 * Copies as much as is readable and fits. A process may pass any number as a pointer, so only decode() and
 * signals read the kernel's memory.
 */
void copy_piece(decoded_t call, long address, long size)
{
	long at = next_piece(call);
	long in_page = PAGE_BYTES - (address & PAGE_BYTES - 1);

	if (size > RECORD_PIECES_BYTES - at)
		size = RECORD_PIECES_BYTES - at;
	if (size <= 0 || (address < 0 && call.head.event < RECORDED_VALUE))
		return;
	if (__read_bytes(call.pieces, at, size, address) < 0) {
		if (in_page >= size || __read_bytes(call.pieces, at, in_page, address) < 0)
			return;
		size = in_page;
	}
	add_piece(call, PIECE_MEMORY, address, size);
}

void push_job(decoded_t call, long operation, unsigned long address, unsigned long count, unsigned long size)
{
	unsigned long index = call.job_count++;

	call.jobs[index].operation = operation;
	call.jobs[index].address = address;
	call.jobs[index].count = count;
	call.jobs[index].size = size;
}

unsigned long at_most(unsigned long number, unsigned long most) { return number < most ? number : most; }

/*
 * The number of elements that a step of the plan copies. If that comes from the call's result, it
 * is 0 when the call failed.
 */
unsigned long step_count(decoded_t call, long source)
{
	long count = source ? call.head.words[source - 1] : 1;

	return source == FROM_RESULT && count < 0 ? 0 : count;
}

void start_step(decoded_t call, __copy_step step)
{
	unsigned long address = call.head.words[step.address_from - 1];
	unsigned long count = step_count(call, step.count_from);
	unsigned long size = step.size;
	long operation = step.operation;

	if (operation == COPY_ARRAY) {
		operation = COPY_BYTES;
		size *= at_most(count, call.head.limit > step.extra ? call.head.limit : step.extra);
	} else if (operation == COPY_STRINGS) {
		count = call.head.limit + 1;
	} else if (operation == COUNT_POINTERS || operation == COUNT_ENTRIES) {
		/*
		 * A count is accumulated in its piece, which stays the record's last piece until
		 * the job ends.
		 */
		if (next_piece(call) > RECORD_PIECES_BYTES)
			operation = COPY_NOTHING;
		else
			add_piece(call, PIECE_COUNT, address, 0);
	} else {
		address += step.extra;
	}
	push_job(call, operation, address, count, size);
}

/* Counts one pointer or directory entry, and returns its size; 0 after the last. */
long count_element(decoded_t call, long operation, unsigned long address, long left, long offset)
{
	unsigned long last = (call.head.size - sizeof(call.head) >> 3) - 1;
	long size = operation == COUNT_POINTERS ? recorded_word_size(call) : 2;
	unsigned long word[1];

	if (left <= 0)
		return 0;
	/* Remove the piece if the count cannot be completed. */
	if ((long)(address + offset) < 0 || (unsigned)call.pieces[last] == COUNTED_MAX ||
	    __read_bytes(word, 0, size, address + offset) < 0) {
		call.head.size -= PIECE_HEADER_BYTES;
		return 0;
	}
	if (!word[0])
		return 0;
	call.pieces[last] += 1;
	return operation == COUNT_POINTERS ? size : word[0];
}

/* Queues the parts of a struct msghdr, each of whose members takes a word. */
void push_message(decoded_t call, unsigned long address)
{
	long word = recorded_word_size(call);

	push_job(call, COPY_INDIRECT, address, 1, SOCKET_ADDRESS_BYTES);
	push_job(call, COPY_VECTORS, user_word(address + 2 * word, word), user_word(address + 3 * word, word), 0);
	push_job(call, COPY_INDIRECT, address + 4 * word, 1, CONTROL_BYTES_MAX);
}

/* The bytes of a string with its NUL, or one more than `most` if it is longer. Negative if unreadable. */
long string_bytes(unsigned long address, unsigned long most)
{
	String text[STRING_MAX];
	long bytes = __read_user_string(text, at_most(most, STRING_MAX), address);

	/* Linux 6.1 and 6.12 give 0 for an empty string. */
	return bytes ? bytes : 1;
}

/* A job on an array does the first element, and queues the rest. */
void run_job(decoded_t call)
{
	unsigned long index = --call.job_count;
	long operation = call.jobs[index].operation;
	unsigned long address = call.jobs[index].address;
	unsigned long count = call.jobs[index].count;
	long size = call.jobs[index].size;
	long word = recorded_word_size(call);

	if (operation == COPY_INDIRECT)
		address = user_word(address, word);
	if (address < PAGE_BYTES && operation < COUNT_POINTERS || operation == COPY_NOTHING)
		return;
	if (operation >= COUNT_POINTERS) {
		long length = count_element(call, operation, address, count, size);

		if (length)
			push_job(call, operation, address + length, operation == COUNT_ENTRIES ? count - length : 1, size);
		return;
	}
	if (operation == COPY_PATH || operation == COPY_STRING) {
		size = string_bytes(address, operation == COPY_PATH ? STRING_MAX - 1 : call.head.limit);
	} else if (operation >= COPY_STRINGS) {
		unsigned long first = user_word(address, word);

		if (operation != COPY_STRINGS)
			count = at_most(count, call.head.limit ? call.head.limit : 1);
		if (!count || next_piece(call) >= RECORD_PIECES_BYTES)
			return;
		if (operation != COPY_MESSAGES)
			size = operation == COPY_VECTORS ? 2 * word : word;
		if (first || operation != COPY_STRINGS)
			push_job(call, operation, address + size, count - 1, size);
		if (operation == COPY_MESSAGES)
			push_message(call, address);
		else if (operation == COPY_STRINGS)
			push_job(call, COPY_STRING, first, 1, 0);
		else
			push_job(call, COPY_BYTES, first, 1, at_most(user_word(address + word, word), call.head.limit));
	}
	copy_piece(call, address, size);
}

long planned_steps(decoded_t call)
{
	return call.head.event == RECORDED_EXIT ? __copy_plans[call.head.row].exit_steps :
						  __copy_plans[call.head.row].entry_steps;
}

/* Called with __call(), so it is not inlined. */
void copy_pieces(decoded_t call)
{
	long steps = planned_steps(call);
	long next = 0;

	call.job_count = 0;
	do {
		if (!call.job_count)
			start_step(call, __copy_plans[call.head.row].steps[next++]);
		run_job(call);
	} while (call.job_count || next < steps);
}

void copy_descriptor_path(decoded_t call, int fd)
{
	struct path *path = path_at(fd);
	long at = next_piece(call);

	if (!path || at >= RECORD_PIECES_BYTES)
		return;

	String text = path_text(path);

	if (at + string_length(text) < RECORD_PIECES_BYTES)
		add_piece(call, PIECE_PATH, (unsigned)fd, __put_string(call.text, at, text, 0));
}

/* Whether any of select's three sets has the descriptor. */
int is_selected(decoded_t call, long fd)
{
	long bits = 0;

	if (call.head.words[1])
		bits |= user_word(call.head.words[1] + (fd >> 3), 1);
	if (call.head.words[2])
		bits |= user_word(call.head.words[2] + (fd >> 3), 1);
	if (call.head.words[3])
		bits |= user_word(call.head.words[3] + (fd >> 3), 1);
	return bits >> (fd & 7) & 1;
}

enum { NO_DESCRIPTOR = -1, DESCRIPTOR_SET_SIZE = 1024 };

/* Adds the path of each descriptor among the arguments and the result. Called with __call(). */
void copy_paths(decoded_t call)
{
	__copy_step array = __copy_plans[call.head.row].descriptor_array;
	long sources = __copy_plans[call.head.row].descriptors;
	long count = 0;

	if (array.operation)
		count = array.extra ? array.extra : at_most(step_count(call, array.count_from), call.head.limit);
	else if (__copy_plans[call.head.row].has_descriptor_sets)
		count = at_most((unsigned)call.head.words[0], DESCRIPTOR_SET_SIZE);
	if (call.head.event != RECORDED_EXIT)
		sources &= ~(1 << FROM_RESULT - 1);
	/* The registers come first, with negative indexes. */
	for (long i = -RECORDED_WORDS; i < count; i++) {
		int fd = NO_DESCRIPTOR;

		if (i < 0 && sources >> i + RECORDED_WORDS & 1)
			fd = call.head.words[i + RECORDED_WORDS];
		else if (i >= 0 && array.operation)
			fd = user_word(call.head.words[array.address_from - 1] + i * array.size, 4);
		else if (i >= 0 && is_selected(call, i))
			fd = i;
		if (fd != NO_DESCRIPTOR)
			copy_descriptor_path(call, fd);
	}
}
