/*
 * Reads of memory that do not fault on failure, and whose sizes the caller chooses, for bpftrace's
 * built-ins.
 */

/*
 * Reads a kernel or user string of up to `bytes`, counting its NUL. The result holds `capacity`
 * characters. If `bytes` exceeds `most`, a string is truncated at `most` characters, and `trailer`
 * is appended.
 */
String sized_text_at(long address, unsigned long bytes, long capacity, long most, String trailer)
{
	String text[capacity];
	long characters = bytes > most ? most : bytes - 1;
	long status = 0;

	__traced(text);
	if (bytes && address < 0)
		status = __read_kernel_string(text, characters, address);
	else if (bytes)
		status = __read_user_string(text, characters, address);
	if (status < 0)
		__fault(FAULT_ADDRESS, address);
	if (capacity > most && status > most)
		__put_string(text, most, trailer, 0);
	return text;
}

/* Like sized_text_at(), from a string. */
String sized_text_of(String whole, unsigned long bytes, long capacity, long most, String trailer)
{
	String text[capacity];
	String copy;
	long characters = bytes > most ? most : bytes ? bytes - 1 : 0;

	__fits(text, whole);
	__fits(copy, whole);

	long length = __put_string(copy, 0, whole, 0);

	if (length > characters)
		copy[characters] = 0;
	__put_string(text, 0, copy, 0);
	if (capacity > most && length >= most && characters == most)
		__put_string(text, most, trailer, 0);
	return text;
}

unsigned long length_up_to(String text, long most) { return smaller_of(string_length(text), most); }

/* Whether the strings differ in their first `count` characters. */
int strings_differ(String left, String right, unsigned long count)
{
	for (long at = 0;; at += 8) {
		unsigned long word = __word(left, at);

		if (first_words_differ(word, __word(right, at), count - at))
			return 1;
		if (count - at <= 8 || nul_marks(word))
			return 0;
	}
}

/* Like strings_differ(), but without a loop, for a `count` of at most 8. */
int short_strings_differ(String left, String right, unsigned long count)
{
	return first_words_differ(__word(left, 0), __word(right, 0), count);
}

/* Returns a mask whose lowest set bit lies in the word's first NUL byte; 0 if it has no NUL. */
unsigned long nul_marks(unsigned long word) { return (word - 0x0101010101010101) & ~word & 0x8080808080808080; }

int first_words_differ(unsigned long left, unsigned long right, unsigned long count)
{
	unsigned long nul = nul_marks(left);

	return ((left ^ right) & (nul ^ (nul - 1)) & (count < 8 ? (1UL << 8 * count) - 1 : -1)) != 0;
}

/* Where `part` first occurs, or else -ENOENT, as the kernel's bpf_strstr() gives. */
int offset_in_string(String text, String part)
{
	long at = search(text, part, 0, 1);

	return at < 0 ? -ENOENT : at;
}

int string_contains(String text, String part) { return search(text, part, 0, 1) >= 0; }

/* The difference between the first signed bytes that differ, or 0. */
int compare_memory(signed char *left, signed char *right, long count)
{
	for (long at = 0; at < count; at++)
		if (left[at] != right[at])
			return left[at] - right[at];
	return 0;
}

unsigned long swap_low_bytes(unsigned long value, long bytes) { return __swap_bytes(value) >> 64 - 8 * bytes; }

/* Whether a kernel function's result is a negative errno. */
int is_error_pointer(unsigned long value) { return value >= -4095UL; }

unsigned long smaller_of(unsigned long a, unsigned long b) { return a < b ? a : b; }
unsigned magnitude_of(int number) { return number < 0 ? -number : number; }
