/* Strings. The bytes after a string's NUL are arbitrary, so nothing here depends on them. */

String join_strings(String left, String right)
{
	String joined;

	__fits(joined, left, right);

	long length = __put_string(joined, 0, left, 0);
	long added = __put_string(joined, length, right, 0);

	if (__capacity(joined) < __capacity(left) + __capacity(right) && right[added])
		__cut(joined);
	return joined;
}

/* Like strcmp(), a word at a time. */
int compare_strings(String left, String right)
{
	for (long at = 0;; at += 8) {
		unsigned long a = __word(left, at);
		unsigned long b = __word(right, at);
		/* The lowest set bit of `nul` marks the first NUL byte of `a`. */
		unsigned long nul = (a - 0x0101010101010101) & ~a & 0x8080808080808080;

		if (nul | (a ^ b)) {
			unsigned long used = nul ^ (nul - 1);

			a = __swap_bytes(a & used);
			b = __swap_bytes(b & used);
			return (a > b) - (a < b);
		}
	}
}

long string_length(String text)
{
	String copy;

	__fits(copy, text);
	return __put_string(copy, 0, text, 0);
}

char first_character(String text) { return text[0]; }

/* Past its end, a string reads as NULs. */
char character_at(String text, long index)
{
	if (index < 0)
		__fault(FAULT_INDEX, index);
	return index < string_length(text) ? text[index] : 0;
}

String with_character(String text, long index, char character)
{
	String changed[__string_limit] = text;
	long length = string_length(text);

	if (index < 0 || index >= __string_limit)
		__fault(FAULT_INDEX, index);
	changed[index] = character;
	if (index == length)
		changed[index + 1] = 0;
	return changed;
}

unsigned long string_size(String text) { return string_length(text); }

/* Reads a user string of at most `limit` characters, or all of it if `limit` is negative. */
String user_string(unsigned long address, long limit)
{
	String text[__is_constant(limit) && limit >= 0 && limit < STRING_MAX ? limit : STRING_MAX];
	int is_whole = limit < 0 || limit > STRING_MAX;
	long most = is_whole ? STRING_MAX : limit;
	long bytes = __read_user_string(text, most, address);

	require_user_memory();
	__traced(text);
	/*
	 * An unterminated string may end at the end of its page. So after a failure, retry without
	 * the byte for the NUL.
	 */
	if (bytes < 0 && (is_whole || __read_user_bytes(text, most, address) < 0))
		__fault(FAULT_ADDRESS, address);
	if (is_whole && bytes > STRING_MAX && *(char *)(address + STRING_MAX))
		__cut(text);
	return text;
}

int is_readable(unsigned long address)
{
	char byte[1];

	return __read_bytes(byte, 0, 1, address) >= 0;
}

/* Like user_string(), but never faults: it gives "(unreadable)", or ends a long string with "...". */
String shown_string(unsigned long address, long limit = 4093)
{
	__require(__is_constant(limit) && limit > 0 && limit <= STRING_MAX - 3,
		  "the number of characters must be a constant from 1 to 4093");

	String text[limit < 9 ? 12 : limit + 3];
	long bytes = __read_user_string(text, limit + 1, address);

	require_user_memory();
	__traced(text);
	if (bytes < 0)
		text = "(unreadable)";
	else if (bytes > limit + 1)
		__put_string(text, limit, "...", 0);
	return text;
}

/* Like user_string(), from the kernel's memory. */
String kernel_string(unsigned long address, long limit)
{
	String text[__is_constant(limit) && limit >= 0 && limit < STRING_MAX ? limit : STRING_MAX];
	int is_whole = limit < 0 || limit > STRING_MAX;
	long bytes = __read_kernel_string(text, is_whole ? STRING_MAX : limit, address);

	__traced(text);
	if (bytes < 0)
		__fault(FAULT_ADDRESS, address);
	if (is_whole && bytes > STRING_MAX && *(char *)(address + STRING_MAX))
		__cut(text);
	return text;
}

/* Reads the string at a kernel or user address. Kernel addresses are the negative ones. */
String string_at(long address)
{
	String text[__string_limit];
	long bytes = address < 0 ? __read_kernel_string(text, __string_limit, address) :
				   __read_user_string(text, __string_limit, address);

	__traced(text);
	if (bytes < 0)
		__fault(FAULT_ADDRESS, address);
	if (bytes > __string_limit && *(char *)(address + __string_limit))
		__cut(text);
	return text;
}
