/* Watchpoints that a script has turned off. A site's __family_number is the address that it watches. */

/* The processor has fewer debug registers than this. */
enum { UNWATCHED_MAX = 8 };

unsigned long unwatched[UNWATCHED_MAX];

void stop_watching(unsigned long address)
{
	for (int i = 0; i < UNWATCHED_MAX; i++) {
		if (!unwatched[i] || unwatched[i] == address) {
			unwatched[i] = address;
			break;
		}
	}
}

int is_still_watched(void)
{
	for (int i = 0; i < UNWATCHED_MAX; i++)
		if (unwatched[i] == __family_number)
			return 0;
	return 1;
}

/*
 * Watchpoints on a function's argument. The runtime sets and clears them; see WATCH_CLEAR in
 * lang/abi/user_event.h. Until the runtime has cleared a watchpoint, the array `cleared_arguments`
 * suppresses its firings.
 */

void ask_about_watchpoint(long selector, unsigned long address)
{
	__ask(USER_ENTRY << COOKIE_EVENT | selector, process_id(), thread_id(), address, 0, 0, 0);
}

/*
 * Asks the runtime to watch the argument. Requests are served in order, so the thread waits for all
 * of its requests by sending an empty one and waiting for that.
 */
void watched_argument_notes(void)
{
	cleared_arguments[(unsigned long)__arg1] = 0;
	ask_about_watchpoint(__family_number, __arg1);
	if (!must_ask) {
		asked_cookie = USER_BEFORE_LOAD << COOKIE_EVENT;
		asked_length = 0;
		must_ask = 1;
	}
}

void stop_watching_argument(unsigned long address)
{
	stop_watching(address);
	cleared_arguments[address] = 1;
	ask_about_watchpoint(WATCH_CLEAR, address);
}

int clearable_watchpoint_fires(void) { return !cleared_arguments[(unsigned long)__arg1]; }
