/* What a clause can ask of its site. Sites that give the same answers share the checked clause. */
#pragma once

/*
 * Facts about a site that take no index. Each row defines a constant ASK_..., a variable for the
 * prelude, and its value, which lang/check/sites.c computes from `site` and the script's
 * `prototype` of the probed function.
 */
/* clang-format off */
#define SITE_FACTS(FACT) \
	FACT(PROVIDER,		"__provider",		text_answer(site->provider_name)) \
	FACT(MODULE,		"__probe_module",	text_answer(site->module)) \
	FACT(NAME,		"__probe_name",		text_answer(site->name)) \
	FACT(BEFORE_FUNCTION,	"__before_function",	text_before_function(site)) \
	FACT(AFTER_FUNCTION,	"__after_function",	text_after_function(site)) \
	FACT(HAS_PID_SUFFIX,	"__has_pid_suffix",	int_answer(site->has_pid_suffix)) \
	FACT(PROCESS,		"__site_pid",		int_answer(site->pid)) \
	FACT(POINT,		"__point",		int_answer(site->point)) \
	FACT(USER_POINT,	"__user_point",		int_answer(user_point(site))) \
	FACT(ARGUMENT_COUNT,	"__argument_count",	int_answer(count_arguments(site, prototype))) \
	FACT(HAS_MORE_ARGUMENTS, "__has_more_arguments", int_answer(has_more_arguments(site, prototype))) \
	FACT(HAS_STATUS,	"__has_status",		int_answer(site->result_is_errno)) \
	FACT(STATUS,		"__status",		raw_status(site)) \
	FACT(PRIVILEGE,		"__privilege",		byte_answer(site->privilege)) \
	FACT(TRAP_PC,		"__trap_pc",		address_answer(site->trap_pc)) \
	FACT(UNSAVED_CALLER,	"__unsaved_caller",	address_answer(site->unsaved_caller)) \
	FACT(FAMILY_NUMBER,	"__family_number",	long_answer(site->family_number)) \
	FACT(IN_KERNEL_HOOK,	"__in_kernel_hook",	int_answer(site->hook->kind == HOOK_KERNEL)) \
	FACT(IN_SYSCALL,	"__in_syscall",		int_answer(site->hook->is_syscall)) \
	FACT(IS_UNDECLARED_SYSCALL, "__is_undeclared_syscall", int_answer(site->hook->is_syscall && \
									  !prototype && !site->family)) \
	FACT(ALIAS_CONVERSION,	"__alias_conversion",	int_answer(alias_conversion(c, site))) \
	FACT(STRING_ARGUMENTS,	"__string_arguments",	int_answer(untouched_strings(site))) \
	FACT(IS_TIMER,		"__is_timer",		int_answer(site->hook->kind == HOOK_TIMER)) \
	FACT(IN_USER_CODE,	"__in_user_code",	int_answer(site->hook->is_in_user_code)) \
	FACT(IN_FIXED_PROGRAM,	"__in_fixed_program",	int_answer(site->is_in_fixed_program)) \
	FACT(INODE,		"__inode",		long_answer((int64_t)site->inode)) \
	FACT(IS_VISIT,		"__is_visit",		int_answer(hook_visits_threads(site->hook))) \
	FACT(IS_MAPPING_VISIT,	"__is_mapping_visit",	int_answer(site->hook->visited == VISIT_MAPPINGS)) \
	FACT(HAS_KERNEL_STACK,	"__has_kernel_stack",	int_answer(site->hook->kind == HOOK_KERNEL && \
								   !site->hook->is_at_kernel_edge))
/* clang-format on */

#define FACT_QUESTION(id, name, answer) ASK_##id,

enum question_kind {
	/* These ask about one argument or result, chosen by index or name. */
	ASK_ARGUMENT,	     /* as Vue's __arg1 */
	ASK_NAMED_ARGUMENT,  /* as Vue's __args->name */
	ASK_TYPED_ARGUMENT,  /* as D's args[0], which is never widened */
	ASK_RAW_ARGUMENT,    /* as D's arg0: a long, even where a prototype says otherwise */
	ASK_ARGUMENT_WORD,   /* the whole word, whatever its type; 0 if there is none */
	ASK_CALL_REGISTER,   /* in user code, where C passes an integer argument */
	ASK_CONTEXT_WORD,    /* a word of the program's context, such as a register */
	ASK_CONTEXT,	     /* the address of the context */
	ASK_KERNEL_FUNCTION, /* the kernel function's address, at its entry or exit */
	ASK_RESULT,
	ASK_RAW_RESULT,
	ASK_IS_READABLE,
	ASK_HAS_VALUE, /* whether there is such an argument, or at an exit, such a result */

	/* A number that identifies what environment.user_type() gives; the index is the kind. */
	ASK_USER_TYPE,

	SITE_FACTS(FACT_QUESTION)
};
