/* Tells bpftrace's scripts from D's, by their tokens alone. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/bpftrace.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

static const char providers[] =
	"interval|i|profile|p|tracepoint|t|rawtracepoint|rt|kprobe|k|kretprobe|kr|fentry|f|fexit|fr|"
	"kfunc|kretfunc|uprobe|u|uretprobe|ur|usdt|software|s|hardware|h|watchpoint|w|"
	"asyncwatchpoint|aw|iter|it|self|test|bench";

/* Words that only one of the two languages has. */
static const char own_words[] =
	"comm nsecs elapsed kstack curtask retval username hist lhist stats tseries delete has_key "
	"len str buf ksym ntop join cat time strftime getopt errorf warnf assert let unroll "
	"comptime typeof typeinfo print int8 int16 int32 int64 uint8 uint16 uint32 uint64";
static const char d_words[] =
	"self this trace tracemem printa execname timestamp vtimestamp walltimestamp curthread "
	"curpsinfo curlwpsinfo probefunc probename probemod probeprov quantize lquantize llquantize "
	"stddev copyin copyinstr stringof strjoin trunc normalize inline translator xlate stack "
	"speculate setopt";

struct evidence {
	unsigned own, d;
	bool is_not_d;	   /* it cannot be valid in D */
	bool has_own_item; /* e.g. a macro, in which any word may be a name */
};

static size_t count_fields(struct loc description)
{
	size_t count = 1;

	for (size_t i = 0; i < description.length; i++)
		count += loc_text(description)[i] == ':';
	return count;
}

static void weigh_description(struct evidence *evidence, struct bt_token first, struct loc whole)
{
	const struct bt_token second = bt_token_after(first);
	char provider[sizeof("asyncwatchpoint")] = "";

	if (bt_token_is_in(first, "BEGIN END") && whole.length == first.at.length)
		return;
	if (first.at.length < sizeof(provider))
		memcpy(provider, loc_text(first.at), first.at.length);

	const bool is_own = whole.length == first.at.length
				    ? is_choice_in_any_case(provider, "begin|end")
				    : is_choice_in_any_case(provider, providers) &&
					      bt_token_is(second, ":") &&
					      loc_text(second.at)[1] != ':';

	/* In D, a description starts with its provider only if it has all four fields. */
	evidence->is_not_d |= is_own && count_fields(whole) < 4;
	*(is_own ? &evidence->own : &evidence->d) += 2;
}

static void weigh_token(struct evidence *evidence, struct bt_token previous, struct bt_token token)
{
	if (bt_token_is_in(previous, ". ->") ||
	    (token.kind != TOKEN_NAME && token.kind != TOKEN_VARIABLE))
		return;

	const struct bt_token next = bt_token_after(token);

	if (token.kind == TOKEN_VARIABLE) {
		*(bt_token_is(token, "$target") ? &evidence->d : &evidence->own) += 1;
		evidence->is_not_d |= bt_token_is(next, "=");
	} else if (bt_token_is(token, "exit")) {
		evidence->is_not_d |=
			bt_token_is(next, "(") && bt_token_is(bt_token_after(next), ")");
	} else if (!bt_token_is(next, "=")) {
		evidence->own += bt_token_is_in(token, own_words);
		evidence->d += bt_token_is_in(token, d_words);
	}
}

static bool starts_own_item(struct bt_token token)
{
	const struct bt_token next = bt_token_after(token);

	return (bt_token_is(token, "macro") && next.kind == TOKEN_NAME &&
		bt_token_is(bt_token_after(next), "(")) ||
	       (bt_token_is(token, "config") && bt_token_is(next, "=")) ||
	       (bt_token_is(token, "import") && next.kind == TOKEN_STRING) ||
	       (bt_token_is(token, "let") && next.kind == TOKEN_MAP);
}

/* Weighs the item's probes, or else skips C text. Returns the first token that is left. */
static struct bt_token weigh_item_start(struct evidence *evidence, struct bt_token token)
{
	while (bt_starts_c_text(token)) {
		const struct bt_token word = bt_token_after(token);

		evidence->d += bt_token_is(word, "pragma") &&
			       !bt_token_is_in(bt_token_after(word), "vtrace pack once");
		token.at = bt_scan_c_item(token);
		token = bt_token_after(token);
	}
	if (starts_own_item(token)) {
		evidence->has_own_item = true;
		return token;
	}
	while (token.kind == TOKEN_NAME || bt_token_is_in(token, ": *")) {
		struct bt_token whole = { token.kind, bt_scan_description(token.at) };
		const struct bt_token next = bt_token_after(token);

		weigh_description(evidence, bt_token_is(next, "=") ? bt_token_after(next) : token,
				  whole.at);
		token = bt_token_after(whole);
		if (!bt_token_is(token, ","))
			break;
		token = bt_token_after(token);
	}
	return token;
}

static struct evidence weigh(const struct source *source)
{
	struct evidence evidence = { 0 };
	struct bt_token previous = { .at = { .source = source, .line = 1 } };
	struct bt_token token = weigh_item_start(&evidence, bt_scan(previous.at));

	for (size_t depth = 0; token.kind != TOKEN_END && token.kind != TOKEN_OPEN_COMMENT;) {
		weigh_token(&evidence, previous, token);
		depth += bt_token_is(token, "{");
		depth -= depth && bt_token_is(token, "}");
		previous = token;
		token = bt_token_after(token);
		if (!depth && bt_token_is_in(previous, "} ;"))
			token = weigh_item_start(&evidence, token);
	}
	return evidence;
}

static bool has_interpreter(const struct source *source, const char *name)
{
	return starts_with(source->text, "#!") &&
	       memmem(source->text, strcspn(source->text, "\n"), name, strlen(name));
}

static bool is_marked_as_d(const struct source *source)
{
	const char *suffix = strrchr(source->name, '.');

	return (suffix && strcmp(suffix, ".d") == 0) || has_interpreter(source, "dtrace");
}

bool bt_recognises(const struct source *source)
{
	if (is_marked_as_d(source))
		return false;
	if (has_interpreter(source, "bpftrace"))
		return true;

	const struct evidence evidence = weigh(source);

	return evidence.has_own_item || (evidence.is_not_d && evidence.own >= evidence.d);
}

enum likeness bt_likeness(const struct source *source)
{
	if (is_marked_as_d(source))
		return LIKENESS_NONE;

	const struct evidence evidence = weigh(source);

	if (evidence.own > evidence.d)
		return LIKENESS_NEARER;
	return evidence.d ? LIKENESS_NONE : LIKENESS_POSSIBLE;
}
