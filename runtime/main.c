/* The entry point: reads, checks, compiles and loads a script, then traces. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>

#include "compiler/compile.h"
#include "runtime/base/message.h"
#include "runtime/cli/bpftrace.h"
#include "runtime/cli/bpftrace_info.h"
#include "runtime/cli/choice.h"
#include "runtime/cli/examples.h"
#include "runtime/cli/licenses.h"
#include "runtime/cli/lookup.h"
#include "runtime/cli/named_arguments.h"
#include "runtime/cli/parser.h"
#include "runtime/cli/probe_count.h"
#include "runtime/cli/provider_files.h"
#include "runtime/cli/script_help.h"
#include "runtime/cli/script_options.h"
#include "runtime/cli/source.h"
#include "runtime/doctor/doctor.h"
#include "runtime/kernel/obstacles.h"
#include "runtime/kernel/preemption.h"
#include "runtime/load/budget.h"
#include "runtime/loop/trace.h"
#include "runtime/process/host.h"
#include "runtime/process/path.h"
#include "runtime/process/signals.h"
#include "runtime/providers/list.h"

/* Stands for the target while a script is only checked. */
enum { PLACEHOLDER_PID = 1 };

/* Not an exit status: the script was rejected, and is to be tried in another dialect. */
enum { TRY_SECOND_GUESS = -1 };

/* The state of one run. main() releases all of it. */
struct run {
	struct arena arena;
	struct options options;
	struct script_input input;
	struct interface interface;
	struct diag diag;
	struct target target;
	struct registry registry;
	struct image image;
	struct run *first; /* if this is a retry in another dialect, the run that failed */
};

__attribute__((format(printf, 2, 0))) static int show_libbpf_log(enum libbpf_print_level level,
								 const char *format,
								 va_list arguments)
{
	(void)level;
	return vfprintf(stderr, format, arguments);
}

static const char *read_variable(const char *name)
{
	return getenv(name);
}

static bool open_other_targets(struct run *run)
{
	vec_each(other, &run->options.other_targets) {
		struct target *target = arena_copy(&run->arena, &NO_TARGET, sizeof(*target));

		target->avoids_stdout = run->target.avoids_stdout;
		target->next = run->target.next;
		run->target.next = target;
		if (other->pid ? !target_watch(target, other->pid)
			       : !target_launch(target, &run->arena, other->command.items))
			return false;
	}
	return true;
}

static bool choose_target(struct run *run)
{
	const struct options *options = &run->options;

	run->target.avoids_stdout = output_owns_stdout(options->format, options->output_path) &&
				    (options->format->takes || options->format->finish ||
				     !options->style->shares_stdout);
	if (options->task != TASK_TRACE)
		run->target.pid = options->pid ? options->pid : PLACEHOLDER_PID;
	else if (!open_other_targets(run))
		return false;
	else if (options->command.count > 0)
		return target_launch(&run->target, &run->arena, options->command.items);
	else if (options->pid)
		return target_watch(&run->target, options->pid);
	return true;
}

/* The target's pid; 0 if there is no target, or it is a group. */
static int32_t sole_pid(const struct run *run)
{
	return is_group(&run->options) ? 0 : run->target.pid;
}

/* Tells the providers which program will be traced, since user probes are found in its files. */
static bool describe_target(struct run *run)
{
	const struct options *options = &run->options;
	struct provider_context *context = &run->registry.context;

	if (options->command.count == 0) {
		context->lacks_target = options->task != TASK_TRACE && !options->pid;
		if (is_group(options) && !context->lacks_target)
			context->target = GROUP_TARGET;
		return true;
	}
	context->command = find_executable(&run->arena, options->command.items[0]);
	return context->command != NULL;
}

static const struct script *check(struct run *run)
{
	struct options *options = &run->options;
	struct provider_context *context = &run->registry.context;

	if (options->task == TASK_TRACE)
		signals_catch();
	if (!settle_group(options, &run->arena) || !choose_target(run) ||
	    !registry_open(&run->registry, &run->arena, run->target.pid, &run->diag) ||
	    !describe_target(run))
		return NULL;
	/* Without privilege, tests for kernel features would wrongly find them all missing. */
	context->will_attach = options->task == TASK_TRACE && !privilege_obstacle();
	context->settings = &options->settings;
	if (run->input.texts.items->dialect->rules.names_enums)
		kernel_btf_name_enums(context->btf);
	run->registry.environment.is_listing = options->task == TASK_LIST;
	run->registry.environment.tracer.output_format = options->format->name;
	run->registry.environment.tracer.output_needs = options->format->needs;
	run->input.arguments = options->arguments;
	run->input.macros =
		script_options_macros(&run->interface, &run->arena, options, run->target.pid);
	run->input.optional_fields = run->interface.optional_fields;
	run->input.disabled_fields = interface_disabled_fields(&run->interface, &run->arena);
	run->input.target = sole_pid(run);
	run->input.getenv = read_variable;
	run->input.settings = &options->settings;
	run->input.describes_arguments = options->task == TASK_LIST && options->lists_types &&
					 !run->input.texts.items->dialect->lists_declarations;
	return script_check(&run->arena, &run->input, &run->registry.environment, &run->diag);
}

/* bpf_task_storage_get_recur() is the helper that refuses while its CPU's storage is in use. */
static void guard_task_storage(const struct provider_context *context,
			       struct compile_options *options)
{
	if (!context->will_attach || !kernel_may_preempt() ||
	    !kernel_btf_function(context->btf, "bpf_task_storage_get_recur"))
		return;

	const struct kernel_routine *disable =
		kernel_btf_function(context->btf, "bpf_preempt_disable");
	const struct kernel_routine *enable =
		kernel_btf_function(context->btf, "bpf_preempt_enable");

	if (disable && enable) {
		options->preempt_disable = disable->id;
		options->preempt_enable = enable->id;
	}
}

static const struct object *translate(struct run *run, const struct script *script)
{
	struct compile_options options = {
		.settings = &run->options.settings,
		.ir_dump = run->options.task == TASK_DUMP_IR ? stdout
			   : run->options.shows_code	     ? stderr
							     : NULL,
	};

	guard_task_storage(&run->registry.context, &options);
	return compile(&run->arena, script, &options, &run->diag);
}

/* The lines that dtrace prints before it starts, such as "script 'x' matched 3 probes". */
static struct name_list notices_for(struct run *run, const struct script *script)
{
	struct name_list notices = { 0 };

	if (!script->dialect->style.reports_matches || run->options.settings.is_quiet)
		return notices;
	for (size_t i = 0, count = 0; i < run->input.texts.count; i++) {
		const struct script_text *text = &run->input.texts.items[i];
		const char *name = text->is_option ? text->source->text : text->source->name;

		count += script->matches[i].count;
		if (text->is_header || text->source->is_import)
			continue;
		vec_push(&run->arena, &notices,
			 arena_printf(&run->arena, "%s '%.*s' matched %zu probe%s",
				      text->is_option ? "description" : "script",
				      (int)strcspn(name, text->is_option ? "{/;" : ""), name, count,
				      count == 1 ? "" : "s"));
		count = 0;
	}
	if (run->options.settings.is_destructive)
		vec_push(&run->arena, &notices, "allowing destructive actions");
	return notices;
}

static bool has_chosen_cpu(struct run *run)
{
	const uint64_t cpu = run->options.settings.only_cpu;
	const char *problem = cpu == EVERY_CPU ? NULL : look_up_cpu(&run->arena, (int64_t)cpu);

	return !problem || fail("the setting cpu: %s", problem);
}

static int trace(struct run *run, const struct script *script, const struct object *object)
{
	struct options *options = &run->options;
	const uint32_t cpus = script->tracer.possible_cpus;
	/*
	 * Under the fill and ring policies, bufsize limits the output that is kept, and is not the
	 * size of the kernel's ring buffer.
	 */
	const struct load_options load = { options->settings.buffer_policy == POLICY_SWITCH
						   ? options->settings.buffer_bytes
						   : 0,
					   growth_budget_for(object, &options->settings, cpus),
					   options->is_debugging };
	const struct trace_options trace_options = {
		script,
		options->duration,
		notices_for(run, script),
		.attached = script->dialect->style.reports_attached && !options->settings.is_quiet
				    ? count_probes(script, run->input.texts.count)
				    : 0,
		.is_dry = options->is_dry,
		.attach_failure = options->style->load_status,
	};
	struct output output = {
		.chosen = options->format,
		.path = options->output_path,
		.object = object,
		.settings = &options->settings,
		.dialect = script->dialect,
		.target = sole_pid(run),
		.symbolizer = run->registry.symbolizer,
	};

	run->image = (struct image){ .object = object, .providers = &run->registry.context };
	/* The output is opened last, so that a failure to load leaves an existing file intact. */
	if (!has_chosen_cpu(run) || !c_caller_open(&output.c_caller, &run->arena,
						   &object->c_functions, run->target.avoids_stdout))
		return EXIT_FAILURE;
	if (!image_load(&run->image, &load, cpus))
		return options->style->load_status;
	if (!output_open(&output, options->appends_output))
		return EXIT_FAILURE;

	const int status = trace_run(&run->image, &run->target, &output, &trace_options);

	return output_close(&output) ? status : EXIT_FAILURE;
}

static int use_object(struct run *run, const struct script *script, const struct object *object)
{
	const struct options *options = &run->options;

	if (!output_suits(options->format, object) ||
	    !maps_fit(object, &run->options.settings, script->tracer.possible_cpus))
		return EXIT_FAILURE;
	if (options->task == TASK_DUMP_BPF || options->shows_bpf)
		object_dump(object, stdout);
	fflush(stdout);
	if (options->task != TASK_TRACE)
		return EXIT_SUCCESS;

	const int status = check_probe_count(options, script, run->input.texts.count);

	return status == EXIT_SUCCESS ? trace(run, script, object) : status;
}

/* `object` is NULL if the task needs none, or if compiling has failed. */
static int use_script(struct run *run, const struct script *script, const struct object *object)
{
	const struct options *options = &run->options;

	if (!named_arguments_check(&options->named_arguments, &run->arena))
		return EXIT_FAILURE;
	if (options->task == TASK_DUMP_TREE || options->shows_tree)
		script_dump(script, stdout);
	switch (options->task) {
	case TASK_DUMP_TREE:
		return EXIT_SUCCESS;
	case TASK_PROVIDER_HEADER:
	case TASK_PROVIDER_OBJECT:
		return write_provider_file(&run->arena, options, &script->static_probes)
			       ? EXIT_SUCCESS
			       : EXIT_FAILURE;
	case TASK_LIST:
		list_matches(&run->registry, script, run->input.texts.count, options->lists_types,
			     stdout);
		return EXIT_SUCCESS;
	default:
		return object ? use_object(run, script, object) : EXIT_FAILURE;
	}
}

static int run_script(struct run *run)
{
	const enum task task = run->options.task;
	const struct script *script = check(run);
	const struct object *object = script && task != TASK_DUMP_TREE && task != TASK_LIST
					      ? translate(run, script)
					      : NULL;

	parameter_claim_errors(&run->input.macros, &run->diag);
	if (!script && run->diag.errors && run->options.second_guess.dialect)
		return TRY_SECOND_GUESS;
	if (!script && run->first && run->first->options.second_guess.likeness != LIKENESS_NEARER) {
		diag_set_style((struct diag_style){ 0 });
		run = run->first;
	}
	if (run->options.style->report_rejection)
		run->options.style->report_rejection(&run->diag);
	diag_flush(&run->diag, stderr);
	return script ? use_script(run, script, object) : EXIT_FAILURE;
}

static bool needs_script(const struct options *options)
{
	switch (options->task) {
	case TASK_DOCTOR:
	case TASK_EXAMPLES:
	case TASK_HELP:
	case TASK_INFO:
	case TASK_LICENSES:
	case TASK_SHOW:
	case TASK_VERSION:
		return false;
	case TASK_LIST:
		return options->programs.count || options->script_text || options->script_path;
	default:
		return true;
	}
}

/*
 * The dialect in which to read the pattern of -l. D has no such patterns: its -l lists the probes
 * of a script.
 */
static const struct dialect *dialect_of_pattern(const struct options *options)
{
	if (options->dialect && options->dialect->list_probes)
		return options->dialect;
	return dialect_named(is_bpftrace_pattern(options->pattern) ? "bpftrace" : "vue");
}

static int list(struct run *run)
{
	const struct options *options = &run->options;
	const bool is_open = registry_open(&run->registry, &run->arena, options->pid, &run->diag);

	run->registry.context.settings = &options->settings;

	const bool is_listed =
		is_open && list_probes(&run->registry, dialect_of_pattern(options),
				       options->pattern, options->lists_types, stdout, &run->diag);

	diag_flush(&run->diag, stderr);
	return is_listed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool enter_host(struct run *run)
{
	return host_enter(&run->arena, &run->options.output_path);
}

/* Performs a task that needs no script. */
static int perform(struct run *run)
{
	switch (run->options.task) {
	case TASK_DOCTOR:
		return run_doctor(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
	case TASK_EXAMPLES:
		list_examples(&run->arena, stdout);
		return EXIT_SUCCESS;
	case TASK_SHOW:
		return show_example(&run->arena, run->options.shown_tool, stdout) ? EXIT_SUCCESS
										  : EXIT_FAILURE;
	case TASK_LICENSES:
		print_licenses(stdout);
		return EXIT_SUCCESS;
	case TASK_HELP:
		run->options.style->print_help(stdout);
		return EXIT_SUCCESS;
	case TASK_LIST:
		return enter_host(run) ? list(run) : EXIT_FAILURE;
	case TASK_INFO:
		print_bpftrace_info(stdout);
		return EXIT_SUCCESS;
	default:
		puts(run->options.style->version ? run->options.style->version : PACKAGE_STRING);
		return EXIT_SUCCESS;
	}
}

static int format_script(struct run *run)
{
	const struct script_text *script = &vec_last(&run->input.texts);
	const char *text = script->dialect->format(script->source, &run->diag);
	const char *path = run->options.output_path;

	diag_flush(&run->diag, stderr);
	if (!text)
		return EXIT_FAILURE;
	if (path && !freopen(path, "we", stdout)) {
		fail("cannot write to '%s': %s", path, strerror(errno));
		return EXIT_FAILURE;
	}
	fputs(text, stdout);
	return EXIT_SUCCESS;
}

static int take_script(struct run *run)
{
	if (!source_read(&run->arena, &run->options, &run->input, &run->interface, &run->diag)) {
		diag_flush(&run->diag, stderr);
		return run->options.is_misused ? options_report_usage(&run->options) : EXIT_FAILURE;
	}
	/* A flag after the script may have asked for something else. */
	if (run->options.task == TASK_HELP && run->interface.summary)
		run->options.task = TASK_SCRIPT_HELP;
	else if (!needs_script(&run->options))
		return perform(run);
	if (run->options.task == TASK_FORMAT)
		return source_is_spared(&run->options, &run->input) ? format_script(run)
								    : EXIT_FAILURE;
	if (!script_options_take(&run->interface, &run->arena, &run->options))
		return EXIT_USAGE;
	if (!needs_script(&run->options))
		return perform(run);
	if (!source_is_spared(&run->options, &run->input))
		return EXIT_FAILURE;
	libbpf_set_print(run->options.is_debugging ? show_libbpf_log : NULL);
	if (run->options.task != TASK_SCRIPT_HELP)
		return enter_host(run) ? run_script(run) : EXIT_FAILURE;
	print_script_help(&run->interface, &run->arena, &run->options, stdout);
	return EXIT_SUCCESS;
}

/* `first` is NULL, or the run whose dialect rejected the script. */
static int run_command(int argc, char **argv, struct run *first)
{
	struct run run = { .diag = { .arena = &run.arena }, .target = NO_TARGET, .first = first };
	int status = options_parse(&run.options, &run.arena, argc, argv);

	if (first) {
		run.options.dialect = first->options.second_guess.dialect;
		if (run.options.script_path && strcmp(run.options.script_path, "-") == 0)
			run.options.standard_input = vec_last(&first->input.texts).source;
	}
	if (status == EXIT_SUCCESS)
		status = needs_script(&run.options) ? take_script(&run) : perform(&run);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		fail("cannot write to standard output: %s", strerror(errno));
		status = EXIT_FAILURE;
	}
	image_close(&run.image);
	registry_close(&run.registry);
	target_close(&run.target);
	if (status == TRY_SECOND_GUESS)
		status = host_leave() ? run_command(argc, argv, &run) : EXIT_FAILURE;
	arena_free(&run.arena);
	return status;
}

int main(int argc, char **argv)
{
	/* Line buffering keeps our messages whole when the traced command writes to stderr too. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	return run_command(argc, argv, NULL);
}
