/*
 * D's speculations, built on tentative output. Each use of a speculation id gets a new output
 * number, since the id can be reused before its commit has been recorded.
 */

/* Indexed by speculation id. Ids start at 1, so element 0 is unused. */
long speculation_claims[__speculations + 1];
long speculation_numbers[__speculations + 1];
long last_speculation_number;

int open_speculation(void)
{
	for (long slot = 1; slot <= __speculations; slot++) {
		if (!speculation_claims[slot] && speculation_claims[slot]++ == 0) {
			speculation_numbers[slot] = ++last_speculation_number;
			return slot;
		}
	}
	__no_speculation();
	return 0;
}

/*
 * Maps an invalid id to the unused slot 0, since an index that is constant and out of range would
 * not compile.
 */
long speculation_slot(long id)
{
	return id > 0 && id <= __speculations ? id : 0;
}

void enter_speculation(long id)
{
	long number = speculation_numbers[speculation_slot(id)];

	if (!number)
		__leave();
	start_tentative(number);
}

/* Frees a speculation's id, and returns the number of its tentative output; 0 if it was not open. */
long close_speculation(long id)
{
	long slot = speculation_slot(id);

	if (slot != id)
		__fault(FAULT_OPERAND, id);

	long number = speculation_numbers[slot];

	if (number) {
		speculation_numbers[slot] = 0;
		speculation_claims[slot] = 0;
	}
	return number;
}

void commit_speculation(long id)
{
	long number = close_speculation(id);

	if (number)
		commit_tentative(number);
}

void discard_speculation(long id)
{
	long number = close_speculation(id);

	if (number)
		discard_tentative(number);
}
