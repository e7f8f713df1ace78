/* Runs in place of a clause at a copy of a function that lacks an argument, or that may be miscounted. */
void uncounted_notes(void) { __lose_inlined_calls(1); }

enum { LANDING_PAD_BYTES = 4 };

/*
 * Runs at a copy of a kernel function; see runtime/providers/kernel/split_functions.h. The function itself
 * calls its own part, or jumps to it, and those calls have fired. A call may skip a landing pad.
 */
void bypass_notes(void)
{
	unsigned long caller = __argument_word(1);

	if (caller - __argument_word(3) > __argument_word(4) &&
	    direct_call_target(caller) - __argument_word(2) <= LANDING_PAD_BYTES)
		__lose_inlined_calls(1);
}
