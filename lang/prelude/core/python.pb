/*
 * Captures CPython's frames; see lang/abi/python.h. They are stored after the native frames, innermost first,
 * in one group for each call of the evaluator. runtime/stacks/python/merge.c interleaves the two kinds.
 */

enum { PYTHON_SLOTS = 4096, INTERPRETERS_MAX = 256, PYTHON_THREADS_MAX = 32768 };
enum { OWNED_BY_GENERATOR = 1, OWNED_BY_EVALUATOR = 3, PROLOGUE_BYTES = 256 };
/* Offsets into the frame object of Python 3.9 and 3.10. */
enum { TOP_3_9 = 72, GENERATOR_3_9 = 96, DEPTH_3_10 = 80, GENERATOR_3_10 = 88 };
enum { HASHED_BYTES = 4096 };

/* These two caches are only hints, and are checked before use. */
unsigned long python_code_addresses[PYTHON_SLOTS]; /* by process: an address in its interpreter */
unsigned long python_thread_states[PYTHON_SLOTS];

unsigned long word_at(unsigned long address) { return *(unsigned long *)address; }

/*
 * Returns the bytes from `offset` to the end of their word. The caller truncates them to the member's size.
 */
unsigned long member_at(__python_copy copy, unsigned long offset)
{
	return copy.words[offset >> 3] >> 8 * (offset & 7);
}

unsigned long current_python_frame(__python_layout python, unsigned long thread)
{
	unsigned long frame = word_at(thread + python.thread_frame);

	return python.cframe_previous ? word_at(frame + python.cframe_frame) : frame;
}

/*
 * Whether a PyThreadState belongs to the thread with this thread pointer. It must also have frames, since the
 * state of a thread that has not started yet carries its creator's id.
 */
int runs_in_thread(__python_layout python, unsigned long thread, unsigned long pointer)
{
	return (is_own_pthread(word_at(thread + python.thread_id), pointer) ||
		may_have_stale_thread_pointer() && !word_at(thread + python.thread_next) &&
			!word_at(thread + python.thread_previous)) &&
	       current_python_frame(python, thread);
}

int is_in_interpreter(__python_layout python, unsigned long thread, unsigned long interpreter)
{
	unsigned long previous = word_at(thread + python.thread_previous);

	return word_at(thread + python.thread_interpreter) == interpreter &&
	       word_at(previous ? previous + python.thread_next : interpreter + python.interpreter_threads) == thread;
}

/*
 * Finds the current thread's state in an interpreter, or returns 0 if it has no frames there. Python
 * identifies a thread by its pthread_t.
 */
unsigned long python_thread_state(__python_layout python, unsigned long interpreter)
{
	unsigned long pointer = thread_pointer();
	unsigned long slot = ((interpreter + __task->pid) * 0x9e3779b97f4a7c15 >> 40) % PYTHON_SLOTS;
	unsigned long thread = python_thread_states[slot];

	if (thread && runs_in_thread(python, thread, pointer) && is_in_interpreter(python, thread, interpreter))
		return thread;
	thread = word_at(interpreter + python.interpreter_threads);
	for (long i = 0; thread && i < PYTHON_THREADS_MAX; i++) {
		if (runs_in_thread(python, thread, pointer)) {
			python_thread_states[slot] = thread;
			return thread;
		}
		thread = word_at(thread + python.thread_next);
	}
	return 0;
}

/* A frame's position in its bytecode, in bytes. It is negative before the first instruction. */
long instruction_offset(__python_layout python, __python_copy frame, unsigned long code)
{
	unsigned long instruction = member_at(frame, python.frame_instruction);

	if (!python.code_instructions)
		return (int)instruction * (python.minor_version == 9 ? 1 : 2);

	long index = python.code_copies ? (int)member_at(frame, python.frame_copy_index) : 0;

	return instruction -
	       (index ? word_at(word_at(code + python.code_copies) + 8 + 8 * index) : code + python.code_instructions);
}

/*
 * Records a frame, with its code object's address as a provisional value. Returns the address of PyCode_Type,
 * which the caller passes back to save a check; or 0 if this is not a valid frame.
 */
unsigned long push_python_frame(__walk walk, __python_layout python, __python_copy frame, long owner,
				unsigned long code_type)
{
	/* Python 3.14 has tag bits here */
	unsigned long address = member_at(frame, python.frame_code) & ~7UL;
	__python_copy code;

	if (!address || __read_bytes(code.words, 0, python.code_size, address) < 0)
		return 0;

	unsigned long type = member_at(code, python.object_type);
	long offset = instruction_offset(python, frame, address);

	if (offset < -2 || offset > 0x7fffffff ||
	    (type != code_type && word_at(type + python.object_size + 16) != python.code_size))
		return 0;
	/*
	 * Like a traceback, leave out frames that are still being set up, and the interpreter's shim frames.
	 */
	if (!python.code_instructions || owner == OWNED_BY_GENERATOR ||
	    offset >= 2 * (int)member_at(code, python.code_first_traceable))
		push_frame(walk, FRAME_IN_PYTHON, address, offset < 0 ? 0 : offset, 0, 0);
	return type;
}

/*
 * For Python before 3.11: whether the frame is that of a suspended generator. throw() links all the
 * generators of a `yield from` chain into the stack, but runs only the innermost. The others are
 * recognised by still having the top of their value stack saved.
 */
int only_delegates(__python_layout python, __python_copy frame)
{
	if (python.minor_version == 9)
		return member_at(frame, GENERATOR_3_9) && member_at(frame, TOP_3_9);
	return member_at(frame, GENERATOR_3_10) && (int)member_at(frame, DEPTH_3_10) >= 0;
}

/*
 * Records a thread's frames, and returns false if there is no room for them all. The end of a group depends
 * on the version. Before 3.11 it follows each running frame. In 3.11 and 3.12 it is at the previous
 * _PyCFrame's current frame. Later it is at a frame that the evaluator owns.
 */
int push_python_frames(__walk walk, __python_layout python, unsigned long thread, long limit)
{
	unsigned long cframe = python.cframe_previous ? word_at(thread + python.thread_frame) : 0;
	unsigned long outer = cframe ? word_at(cframe + python.cframe_previous) : 0;
	unsigned long group_end = outer ? word_at(outer + python.cframe_frame) : 0;
	unsigned long frame = current_python_frame(python, thread);
	long group_start = walk.record.count;
	/*
	 * In its prologue the evaluator publishes a _PyCFrame before filling it in. No frames are missing
	 * then.
	 */
	int is_starting =
		cframe && walk.record.frames[0].value - walk.interpreter.origin - python.evaluator < PROLOGUE_BYTES;
	unsigned long earlier = 0; /* an earlier frame, to detect a cycle */
	unsigned long code_type = 0;

	for (long steps = 0; steps < 2 * USER_FRAMES_MAX && walk.record.count < limit; steps++) {
		if (cframe && frame == group_end) {
			if (!outer)
				return 1;
			push_frame(walk, FRAME_PYTHON_ENTRY, PYTHON_ENTRY_PLACED, 0, cframe, 0);
			group_start = walk.record.count;
			is_starting = earlier = 0;
			cframe = outer;
			outer = word_at(cframe + python.cframe_previous);
			group_end = outer ? word_at(outer + python.cframe_frame) : 0;
			continue;
		}
		if (!frame && !cframe && walk.record.count == group_start)
			return 1;

		__python_copy copy;
		int is_sound = frame && frame != earlier && __read_bytes(copy.words, 0, python.frame_size, frame) == 0;
		long owner = python.frame_owner ? (unsigned char)member_at(copy, python.frame_owner) : 0;

		if (is_sound && owner < OWNED_BY_EVALUATOR) {
			code_type = push_python_frame(walk, python, copy, owner, code_type);
			is_sound = code_type != 0;
		}
		if (!is_sound) {
			/* The evaluator is half-way through linking a frame, or a page is swapped out. */
			walk.record.count = group_start;
			if (!is_starting)
				push_frame(walk, FRAME_IN_PYTHON, 0, 0, 0, 0);
			if (!cframe) {
				push_frame(walk, FRAME_PYTHON_ENTRY, PYTHON_ENTRY_UNPLACED, 0, 0, 0);
				return 1;
			}
			frame = group_end;
			continue;
		}
		if (python.frame_owner ? !cframe && owner == OWNED_BY_EVALUATOR : !steps || !only_delegates(python, copy)) {
			push_frame(walk, FRAME_PYTHON_ENTRY, owner ? PYTHON_ENTRY_PLACED : PYTHON_ENTRY_UNPLACED, 0,
				   frame, 0);
			group_start = walk.record.count;
		}
		if (!(steps & steps - 1))
			earlier = frame;
		frame = member_at(copy, python.frame_previous);
	}
	return 0;
}

/*
 * Locates the data of a string or bytes object. For a static object, gives its offset instead: its pages are
 * often not resident, so the runtime reads it from the file.
 */
__python_span python_span(__walk walk, __python_layout python, unsigned long object, int is_string)
{
	unsigned long static_offset = object - walk.interpreter.origin - python.data_start;
	__python_span span;

	if (static_offset < python.data_size) {
		span.address = static_offset;
		return span;
	}

	__python_copy header;

	/* Reading past a string's state is safe for a bytes object too, which has at least its NUL there. */
	if (__read_bytes(header.words, 0, python.string_state + 1 + is_string, object) < 0) {
		span.width = 1;
		return span;
	}

	unsigned long size = member_at(header, python.object_size);
	unsigned long limit = is_string ? HASHED_BYTES : PYTHON_LINES_MAX;

	span.width = 1;
	span.address = object + python.object_size + 16;
	if (is_string) {
		/*
		 * The state has three bits for the character width, then a bit for compact, and a bit for
		 * ASCII.
		 */
		unsigned state = member_at(header, python.string_state) >> python.string_kind_bit;

		span.width = state & 6 ? state & 6 : 1;
		span.address = !(state & 8) ? word_at(object + python.other_text) :
					      object + (state & 16 ? python.ascii_text : python.other_text);
		size *= span.width;
	}
	span.size = size < limit ? size : limit;
	return span;
}

/* Mixes a word into a hash. A secret key keeps a process from forging the id of another's code. */
unsigned long mixed(unsigned long hash, unsigned long word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * (stack_state.secret[1] | 1);
	return hash ^ hash >> 32;
}

/*
 * Mixes the span's bytes into `hash`. Returns 0 if they cannot be read. The walk's copy of the
 * stack is free by now, and serves as the buffer.
 */
unsigned long hash_of_span(__walk walk, __python_span span, unsigned long hash)
{
	long size = span.size < HASHED_BYTES ? span.size : HASHED_BYTES;
	long at = 0;

	hash = mixed(hash, (unsigned long)span.width << 32 | span.size);
	if (!span.width || size < span.size)
		hash = mixed(hash, span.address);
	else if (!span.address)
		return 0;
	if (!size)
		return hash;
	do {
		long index = (at & sizeof(walk.window) - 1) >> 3;

		if (!index) {
			long count = size - at < sizeof(walk.window) ? size - at : sizeof(walk.window);
			long last = count - 1 >> 3 & ~3;

			walk.window[last] = walk.window[last + 1] = walk.window[last + 2] = walk.window[last + 3] = 0;
			if (__read_bytes(walk.window, 0, count, span.address + at) < 0)
				return 0;
		}
		hash = mixed(mixed(hash, walk.window[index]), walk.window[index + 1]);
		hash = mixed(mixed(hash, walk.window[index + 2]), walk.window[index + 3]);
	} while ((at += 32) < size);
	return hash;
}

/*
 * Returns a code object's id, and sends its details if it is new. Python reuses addresses at once, so the id
 * is a hash of everything that is printed, and is the same in every process. Returns 0 if the object cannot
 * be read or the ring is full.
 */
unsigned long python_code_id(__walk walk, __python_layout python, unsigned long address)
{
	__python_copy copy;
	__python_code code;

	if (__read_bytes(copy.words, 0, python.code_size, address) < 0)
		return 0;
	code.file = walk.interpreter.number;
	code.first_line = member_at(copy, python.code_first_line);
	code.id = mixed(stack_state.secret[0], (unsigned long)code.file << 32 | (unsigned)code.first_line);
	for (long i = 0; i < PYTHON_PARTS; i++) {
		long member = i == PYTHON_NAME ? python.code_name :
			      i == PYTHON_FILE ? python.code_file : python.code_lines;
		__python_span span = python_span(walk, python, member_at(copy, member), i != PYTHON_LINES);

		code.parts[i] = span;
		code.id = hash_of_span(walk, span, code.id);
		if (!code.id)
			return 0;
	}
	if (was_sent(code.id, code.id))
		return code.id;

	/* Send the name, file and line table now: the process may be gone when its stacks are printed. */
	code.header.kind = RECORD_PYTHON_CODE;
	code.header.ticket = ++stack_state.tickets;
	for (long i = 0; i < PYTHON_PARTS; i++)
		if (!send_memory(walk, code.header.ticket, code.parts[i].address,
				 code.parts[i].address + code.parts[i].size))
			return 0;
	if (__send(code, sizeof(code), 0))
		return 0;
	note_sent(code.id, code.id);
	return code.id;
}

/* Replaces the code objects' addresses with their ids, in the frames from `first` on. */
void identify_python_code(__walk walk, __python_layout python, long first)
{
	unsigned long address = 0;
	unsigned long id = 0;
	int is_whole = 1;

	for (long i = first; i < walk.record.count; i++) {
		if (walk.record.frames[i].kind != FRAME_IN_PYTHON)
			continue;
		if (walk.record.frames[i].value != address) {
			address = walk.record.frames[i].value;
			id = address ? python_code_id(walk, python, address) : 0;
		}
		walk.record.frames[i].value = id;
		is_whole &= id != 0;
	}
	if (!is_whole)
		stack_state.flaws[FLAW_PYTHON]++;
}

unsigned long process_slot(void) { return __task->tgid & PYTHON_SLOTS - 1; }

enum { INTERPRETER_HINTS = 3 };

/*
 * Returns hint `number`: an address that may be in the Python interpreter's code, or 0. The hints
 * are the program itself, a library that it links to, and what an earlier walk in this process
 * found. Call enter_mapping() on each hint before asking for the next.
 */
unsigned long interpreter_hint(__walk walk, long number)
{
	__file_note *program = (__file_note *)walk.record.state.mapping.note;

	if (number == 0)
		return ((struct mm_struct *)walk.memory)->start_code;
	if (number == 2)
		return python_code_addresses[process_slot()];

	unsigned long link = program ? program->interpreter_link : 0;

	return link ? word_at(walk.record.state.mapping.origin + link) : 0;
}

/* Adds the current thread's Python frames to walk.record. Called with __call(), so it is not inlined. */
void walk_python(__walk walk)
{
	long slot = process_slot();
	long first = walk.record.count;
	__file_note *note = (__file_note *)walk.interpreter.note;

	if (note->language != LANGUAGE_PYTHON)
		return;
	if (python_code_addresses[slot] != walk.interpreter.start)
		python_code_addresses[slot] = walk.interpreter.start;

	__python_layout python = *(__python_layout *)&note->language_data;
	unsigned long interpreter =
		python.minor_version ? word_at(walk.interpreter.origin + python.first_interpreter) : 0;
	/* Leave room for three frames: a step adds up to two, and marking a truncated stack takes one. */
	long is_deep = first + walk.room > USER_FRAMES_MAX - 3;
	long limit = is_deep ? USER_FRAMES_MAX - 3 : first + walk.room;

	/* A thread may have frames in several subinterpreters. */
	for (long i = 0; interpreter && i < INTERPRETERS_MAX; i++) {
		unsigned long thread = python_thread_state(python, interpreter);

		if (thread && !push_python_frames(walk, python, thread, limit)) {
			stack_state.flaws[FLAW_DEPTH] += is_deep;
			push_frame(walk, FRAME_PYTHON_ENTRY, PYTHON_ENTRY_CUT, 0, 0, 0);
			break;
		}
		interpreter = word_at(interpreter + python.interpreter_next);
	}
	identify_python_code(walk, python, first);
}
