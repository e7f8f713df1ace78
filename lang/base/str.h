/* Tests on strings that the C library lacks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Either string may be NULL. */
static inline bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

/* `prefixes` ends with NULL. */
static inline bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

/* Whether `word` is one of `words`, which are separated by single blanks. */
static inline bool is_word_in(const char *word, const char *words)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (strncmp(word, words, length) == 0 && !word[length])
			return true;
	}
	return false;
}

#define NO_CHOICE SIZE_MAX

/* The place of `word` in `choices`, such as "a|b|c", or NO_CHOICE. `compare` is like strncmp(). */
static inline size_t choice_index(const char *word, const char *choices,
				  int (*compare)(const char *, const char *, size_t))
{
	for (size_t index = 0;; index++) {
		const size_t length = strcspn(choices, "|");

		if (strlen(word) == length && compare(choices, word, length) == 0)
			return index;
		if (!choices[length])
			return NO_CHOICE;
		choices += length + 1;
	}
}

static inline bool is_choice_in_any_case(const char *word, const char *choices)
{
	return choice_index(word, choices, strncasecmp) != NO_CHOICE;
}
