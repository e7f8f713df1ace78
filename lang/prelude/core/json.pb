/* Extracts a value from JSON text. */

/* Returns the end of the value at `start`; -1 if there is no value, or it is never closed. */
long end_of_json(String text, long start)
{
	long depth = 0;
	int in_string = 0;

	for (long at = start;; at++) {
		char next = text[at];

		if (!next && (in_string || depth))
			return -1;
		if (in_string) {
			at += next == '\\' && text[at + 1];
			in_string = next != '"';
			if (!in_string && !depth)
				return at + 1;
		} else if (next == '"') {
			in_string = 1;
		} else if (next == '{' || next == '[') {
			depth++;
		} else if (depth) {
			depth -= next == '}' || next == ']';
			if (!depth)
				return at + 1;
		} else if (!next || next == ',' || next == '}' || next == ']' || is_space(next)) {
			return at > start ? at : -1;
		}
	}
}

/*
 * Finds the member `name` of the object at `at`, or element `index` of the array. Returns its position, or
 * -1.
 */
long json_child(String text, long at, String name, long index)
{
	int is_object = index < 0;

	if (text[at] != (is_object ? '{' : '['))
		return -1;
	/* Each iteration reads one value. In an object, a member's name counts as a value too. */
	for (long turn = 0, is_wanted = 0;; turn++) {
		long start = after_space(text, at + 1);
		long end = end_of_json(text, start);
		int is_name = is_object && turn % 2 == 0;

		if (end < 0 || (is_name && text[start] != '"'))
			return -1;
		if (is_wanted || turn == index)
			return start;
		is_wanted = is_name && slice(text, start + 1, end - 1) == name;
		at = after_space(text, end);
		if (text[at] != (is_name ? ':' : ','))
			return -1;
	}
}

/* `selector` is like "a.b[2].c". A string is returned without its quotes, and a missing value as NULL. */
String json_value(String text, String selector)
{
	long at = after_space(text, 0);

	for (long step = 0; at >= 0 && selector[step];) {
		int is_index = selector[step] == '[';
		long start = step + (is_index || selector[step] == '.');
		long index = is_index ? 0 : -1;

		for (step = start; selector[step] && selector[step] != '.' && selector[step] != '['; step++)
			if (is_index && selector[step] != ']')
				index = 10 * index + selector[step] - '0';
		at = json_child(text, at, slice(selector, start, step), index);
	}

	long end = at < 0 ? -1 : end_of_json(text, at);

	if (end < 0)
		return __null_string;
	return slice(text, at + (text[at] == '"'), end - (text[at] == '"'));
}
