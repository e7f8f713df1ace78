#include "runtime/doctor/table.h"

#include <stdarg.h>
#include <string.h>

#include "runtime/base/message.h"

static void print_line(FILE *out, const char *name, const char *result, const char *text)
{
	fprintf(out, *text ? "%-24s%-9s%s\n" : "%-24s%s%s\n", name, result, text);
	fflush(out);
}

void doctor_print_heading(struct doctor *doctor)
{
	print_line(doctor->out, "CHECK", "RESULT", "DETAILS, OR CAUSE AND CURE");
}

void doctor_row(struct doctor *doctor, const char *name, enum verdict verdict, const char *format,
		...)
{
	static const char *const words[VERDICTS] = { "ok", "limited", "no", "NO", "unknown" };
	va_list arguments;

	va_start(arguments, format);

	char *text = arena_vprintf(&doctor->arena, format, arguments);
	char *pointer = strstr(text, SEE_DOCTOR);

	va_end(arguments);
	/* Many texts are vtrace's own error messages. Cut off their advice to run --doctor. */
	if (pointer)
		*pointer = '\0';
	doctor->counts[verdict]++;
	print_line(doctor->out, name, words[verdict], text);
}

void doctor_print_summary(const struct doctor *doctor)
{
	const unsigned *counts = doctor->counts;

	if (counts[VERDICT_FATAL])
		fputs("\nvtrace cannot trace here; cure what is marked NO.\n", doctor->out);
	else if (counts[VERDICT_MISSING] || counts[VERDICT_LIMITED])
		fprintf(doctor->out, "\nvtrace can trace here: %u ok, %u limited, %u missing.\n",
			counts[VERDICT_OK], counts[VERDICT_LIMITED], counts[VERDICT_MISSING]);
	else
		fputs("\nvtrace can trace here, with every feature.\n", doctor->out);
}
