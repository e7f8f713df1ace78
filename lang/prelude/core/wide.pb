/* Wide characters, which D prints with %wc and %ws. */

enum { REPLACEMENT_CHARACTER = 0xfffd, FIRST_SURROGATE = 0xd800, LAST_SURROGATE = 0xdfff, LAST_CHARACTER = 0x10ffff };

String utf8_character(unsigned wide)
{
	String text[4];
	int is_valid = wide <= LAST_CHARACTER && (wide < FIRST_SURROGATE || wide > LAST_SURROGATE);
	unsigned code = is_valid ? wide : REPLACEMENT_CHARACTER;
	long length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	__traced(text);
	/*
	 * In UTF-8, the first byte of a sequence starts with as many 1 bits as the sequence has
	 * bytes.
	 */
	text[0] = length == 1 ? code : 0xff00 >> length | code >> 6 * (length - 1);
	for (long i = 1; i < length; i++)
		text[i] = 0x80 | code >> 6 * (length - 1 - i) & 0x3f;
	text[length] = 0;
	return text;
}

/* The text of up to `count` wide characters. */
String utf8_string(unsigned long address, long count)
{
	String text[__string_limit];
	long length = 0;

	__traced(text);
	text[0] = 0;
	for (long i = 0; i < count && ((unsigned *)address)[i]; i++) {
		String next[4] = utf8_character(((unsigned *)address)[i]);

		if (length + string_length(next) > __string_limit) {
			__cut(text);
			break;
		}
		length += __put_string(text, length, next, 0);
	}
	return text;
}
