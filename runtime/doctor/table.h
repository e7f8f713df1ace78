/* The table that --doctor prints, a row at a time. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "lang/base/arena.h"

enum verdict {
	VERDICT_OK,
	VERDICT_LIMITED, /* it works, with a restriction */
	VERDICT_MISSING, /* scripts that need it fail; others work */
	VERDICT_FATAL,	 /* nearly every script fails */
	VERDICT_UNKNOWN, /* it could not be tried */
	VERDICTS
};

struct doctor {
	struct arena arena;
	FILE *out;
	unsigned counts[VERDICTS]; /* of the rows so far */
};

void doctor_print_heading(struct doctor *doctor);

/*
 * Prints a row. The text says what was found and, unless the verdict is VERDICT_OK, how to fix it.
 */
__attribute__((format(printf, 4, 5))) void doctor_row(struct doctor *doctor, const char *name,
						      enum verdict verdict, const char *format,
						      ...);

void doctor_print_summary(const struct doctor *doctor);
