/* Memory that lasts for a clause, and copies to and from the traced process. */

/* The memory of alloca(). The end margin has room for a NUL, so the last allocation reads as a string. */
__clause unsigned char scratch[ALLOCATION_MARGIN + __scratch_bytes + ALLOCATION_MARGIN];
__clause unsigned long scratch_end;

/*
 * The range of `scratch` that spans all data copied from the process. That data has the process's layout,
 * which may be 32-bit.
 */
__clause unsigned copied_span[2];

void note_copy(unsigned long start, unsigned long size)
{
	if (!copied_span[1] || start < copied_span[0])
		copied_span[0] = start;
	if (start + size > copied_span[1])
		copied_span[1] = start + size;
}

/* Allocates `size` bytes of `scratch`, and returns their offset. */
unsigned long reserve_scratch(unsigned long size)
{
	unsigned long start = scratch_end ? (scratch_end + 7) & ~7L : ALLOCATION_MARGIN;

	__allocates(scratch, scratch_end, copied_span);
	if (!scratch_end)
		copied_span[0] = copied_span[1] = 0;
	if (size > __scratch_bytes || start + size > ALLOCATION_MARGIN + __scratch_bytes)
		__fault(FAULT_SCRATCH, size);
	scratch_end = start + size;
	return start;
}

void *allocate(unsigned long size)
{
	unsigned long start = reserve_scratch(size);

	/* Zero the memory by reading from address 0: a failed read leaves zeros. */
	__read_bytes(scratch, start, size + 1, 0);
	return &scratch[start];
}

void copy_to_scratch(void *from, void *to, unsigned long size)
{
	unsigned long start = (unsigned long)to - (unsigned long)&scratch[0];

	if (start < ALLOCATION_MARGIN || start > scratch_end || size > scratch_end - start)
		__fault(FAULT_ADDRESS, (long)to);
	if (size && __read_bytes(scratch, start, size, (long)from) < 0)
		__fault(FAULT_ADDRESS, (long)from);
	if ((long)from >= 0)
		note_copy(start, size);
}

void require_user_address(long address)
{
	require_user_memory();
	if (address < 0)
		__fault(FAULT_ADDRESS, address);
}

void copy_in_to(unsigned long address, unsigned long size, void *to)
{
	require_user_address(address);
	copy_to_scratch((void *)converted_address(address), to, size);
}

void *copy_in(unsigned long address, unsigned long size)
{
	unsigned long start = reserve_scratch(size);

	require_user_address(address);
	if (size && __read_bytes(scratch, start, size, converted_address(address)) < 0)
		__fault(FAULT_ADDRESS, address);
	note_copy(start, size);
	/* Add a NUL after the copy. Scripts written for Solaris store one there without allocating it. */
	scratch[scratch_end++] = 0;
	return &scratch[start];
}

/*
 * Copies at most one byte more than a string can hold, so that truncation is detected. A size such as -1
 * still faults.
 */
void *copy_in_for_string(unsigned long address, unsigned long size)
{
	return copy_in(address, size > __string_limit && size <= 0x7fffffff ? __string_limit + 1 : size);
}

String copy_string_in(unsigned long address, unsigned long limit = 0x7fffffff)
{
	String text[__is_constant(limit) && limit < __string_limit ? limit : __string_limit];
	int is_whole = limit > __string_limit;
	long most = is_whole ? __string_limit : limit;
	long bytes = __read_user_string(text, most, address);

	require_user_memory();
	__traced(text);
	/*
	 * An unterminated string may end at the end of its page. So after a failure, retry without
	 * the byte for the NUL.
	 */
	if (bytes < 0 && (is_whole || __read_user_bytes(text, most, address) < 0))
		__fault(FAULT_ADDRESS, address);
	if (is_whole && bytes > __string_limit && *(char *)(address + __string_limit))
		__cut(text);
	return text;
}

char *string_in_scratch(String text)
{
	String copy = text;
	unsigned long size = string_length(text) + 1;
	unsigned long start = reserve_scratch(size);

	__read_bytes(scratch, start, size, (long)&copy[0]);
	return (char *)&scratch[start];
}

void copy_out(void *from, unsigned long address, unsigned long size)
{
	__require(!__is_visit, "an iterator such as eachthread cannot write to a process");

	unsigned long start = reserve_scratch(size);

	copy_to_scratch(from, &scratch[start], size);
	if (__write_user(address, scratch, start, size) < 0)
		__fault(FAULT_ADDRESS, address);
	scratch_end = start;
}

void copy_string_out(String text, unsigned long address, unsigned long limit)
{
	unsigned long size = string_length(text) + 1;

	copy_out(string_in_scratch(text), address, size < limit ? size : limit);
}
