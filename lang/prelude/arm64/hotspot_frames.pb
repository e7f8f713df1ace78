/* The part of hotspot.pb that is particular to arm64. */

/* The interpreter keeps the address of the current bytecode in x22, and saves it this far below x29. */
enum { REGISTER_BYTECODE = 22, INTERPRETER_BYTECODE = 72, INTERPRETER_FRAME = 80 };

/* The most instructions from where an epilogue pops the frame to its return. */
enum { EPILOGUE_INSTRUCTIONS = 5 };

/*
 * The size of an interrupted method's frame if all of it is on the stack, or 0 if unsure. `early` means that
 * the prologue has not finished.
 */
long interrupted_size(__walk walk, unsigned long blob, long size, int early)
{
	unsigned long pc = walk.record.state.registers[REGISTER_PC];
	unsigned ahead[EPILOGUE_INSTRUCTIONS];

	load_saved_registers(walk);

	unsigned long link = walk.record.state.registers[REGISTER_EXTRA];

	/* The word below the stack pointer was just popped, either by this method or by one that it called. */
	if (early || link == *(long *)(walk.record.state.registers[REGISTER_STACK] - 8) && find_blob(walk, link) != blob)
		return 0;
	__read_bytes(ahead, 0, sizeof(ahead), pc);
	for (long i = 0; i < EPILOGUE_INSTRUCTIONS; i++)
		if (is_return_instruction(ahead[i]) || saves_frame_record(ahead[i]) || !ahead[i] ||
		    (ahead[i] & 0xff8003ff) == 0x910003ff /* add sp, sp, #N */)
			return 0;
	return size;
}

/* The bytes that a stub without a frame has on the stack, or 0 if unsure. Its caller is only in x30. */
long frameless_size(unsigned long stack) { return 0; }

/*
 * Whether the interpreter, which was interrupted or called C, is running the method that `frame` points to.
 * `size` is that of its bytecode.
 */
int is_own_interpreted_frame(__walk walk, unsigned long stack, unsigned long frame, unsigned long size)
{
	unsigned long link = walk.record.state.registers[REGISTER_EXTRA];

	if (stack + INTERPRETER_FRAME > frame)
		return 0;
	/*
	 * When compiled code calls an interpreted method, x30 points into the caller before the
	 * frame is built and after it is popped.
	 */
	return walk.is_return ||
	       walk.record.state.is_innermost && (!is_in_code_cache(walk, link) || is_java_interpreter(walk, link));
}

/* The call stub, which is the VM's entry into Java code, saves no other register that a walk needs. */
void leave_call_stub(__walk walk, unsigned long frame) { }
