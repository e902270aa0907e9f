// SPDX-License-Identifier: GPL-2.0
#include "cmd/autopsy.h"

#include "cmd/address.h"
#include "cmd/x86_culprit.h"
#include "elf/place.h"
#include "elf/variables.h"
#include "model/syscall.h"
#include "view/verdict.h"

#define LAST_WORDS_MAX 512

/* Whether the thread is still where the fault was, or in the handler that it started. */
static bool is_aftermath(const struct backtrace *backtrace, const struct stop *handled)
{
	array_for_each(const struct frame, frame, backtrace->frames)
		if (frame->pc == handled->registers.ip && frame->sp == handled->registers.sp)
			return true;
	return false;
}

/* A handler that reports a fault and then raises a signal is not the cause of anything. */
static void cause_choose(struct crash *crash, const struct scene *scene, struct thread *thread,
			 const struct stop *fatal, const struct stop *handled)
{
	const struct stop *cause = fatal;
	const bool is_own_fault =
		signal_is_fault(&fatal->signal) && fatal->signal.si_code != SI_KERNEL;

	crash->backtrace = unwinder_walk(scene->unwinder, thread);
	if (handled->tid == fatal->tid && !is_own_fault &&
	    is_aftermath(crash->backtrace, handled)) {
		cause = handled;
		thread->registers = handled->registers;
		backtrace_free(crash->backtrace);
		crash->backtrace = unwinder_walk(scene->unwinder, thread);
		g_ptr_array_add(
			crash->remarks,
			g_strdup_printf(
				fatal->signal.si_code == SI_KERNEL ?
					"There was no room on the stack to run its handler for %s." :
					"Its handler for %s ran, and then ended the program.",
				signal_name(handled->signal.si_signo)));
	}
	crash->signal = cause->signal;
	crash->registers = cause->registers;
}

static uint64_t operand_read(const struct scene *scene, const struct crash *crash)
{
	const struct instruction *instruction = &crash->instruction;
	const struct operand *operand = &instruction->operands[0];
	uint64_t address, value = 0;

	if (instruction_is(instruction, "ret"))
		scene_read(scene, crash->registers.sp, instruction->word_size, &value);
	else if (operand->kind == OPERAND_REGISTER)
		x86_register_read(&crash->registers, operand->base, &value);
	else if (operand->kind == OPERAND_MEMORY &&
		 operand_address(instruction, operand, &crash->registers, &address))
		scene_read(scene, address, operand->size, &value);
	return value;
}

static struct attempt attempt_find(const struct scene *scene, const struct crash *crash)
{
	const uint64_t address = (uintptr_t)crash->signal.si_addr, ip = crash->registers.ip;
	const struct region *code = space_region_at(scene->space, ip);
	const int number = crash->signal.si_signo;

	if (!signal_is_fault(&crash->signal) || (number != SIGSEGV && number != SIGBUS))
		return (struct attempt){ .access = ACCESSES, .operand = -1 };
	if (!code || !(code->flags & VMVIEW_VMA_EXEC))
		return (struct attempt){ true, ip, ACCESS_EXECUTE, -1 };
	if (crash->signal.si_code == SI_KERNEL)
		return x86_attempt_refused(&crash->instruction, &crash->registers,
					   crash->operand_value,
					   scene->space->process.levels ?: VMVIEW_MAX_LEVELS - 1);
	if (!crash->instruction.size && address - ip < X86_INSTRUCTION_MAX)
		return (struct attempt){ true, address, ACCESS_EXECUTE, -1 };
	return x86_attempt_at(&crash->instruction, &crash->registers, address);
}

static bool follows_call(const struct scene *scene, uint64_t address)
{
	struct instruction instruction;

	for (unsigned int size = 2; size <= X86_INSTRUCTION_MAX; size++)
		if (scene_disassemble(scene, address - size, &instruction) &&
		    instruction.size == size && instruction_is(&instruction, "call"))
			return true;
	return false;
}

/* A return leaves the address that it took just below the stack pointer; a call does not. */
static void arrival_explain(const struct scene *scene, struct crash *crash)
{
	const unsigned int word_size = scene->space->process.word_size;
	const struct frame *caller = backtrace_frame(crash->backtrace, 1);
	uint64_t below;

	if (crash->attempt.address != crash->registers.ip) {
		crash->returned = instruction_is(&crash->instruction, "ret");
		return;
	}
	if (caller && caller->sp == crash->registers.sp + word_size &&
	    follows_call(scene, caller->pc))
		crash->first_frame = 1;
	else
		crash->returned =
			scene_read(scene, crash->registers.sp - word_size, word_size, &below) &&
			below == crash->registers.ip;
}

/* A return address belongs to the line of its call. */
static struct location frame_locate(const struct scene *scene, const struct crash *crash,
				    unsigned int index)
{
	const struct frame *frame = backtrace_frame(crash->backtrace, index);
	const bool calls = !frame->is_interrupted;
	struct location location = scene_locate(scene, frame->pc - calls);

	location.address += calls;
	location.offset += calls;
	return location;
}

static unsigned int own_frame(const struct crash *crash)
{
	for (unsigned int i = crash->first_frame; i < crash->backtrace->frames->len; i++) {
		const struct code_point *code = backtrace_frame(crash->backtrace, i)->code;

		if (code->source.file || (code->object && code->object->kind == OBJECT_EXECUTABLE))
			return i;
	}
	return crash->first_frame;
}

/* When a library trips over a NULL, these are the suspects. */
static void nulls_remark(const struct scene *scene, struct crash *crash, unsigned int index)
{
	g_autoptr(GArray) variables = variables_read(scene->unwinder, crash->backtrace, index);
	g_autoptr(GString) names = g_string_new(NULL);

	if (!variables)
		return;
	array_for_each(const struct variable, variable, variables)
		if (variable->is_pointer && variable->value && !variable->word &&
		    !variable->is_unset && !variable->inlined_in)
			g_string_append_printf(names, "%s%s", names->len ? ", " : "",
					       variable->name);
	if (names->len)
		g_ptr_array_add(crash->remarks,
				g_strdup_printf("NULL in %s: %s.",
						crash->own.function ?: "its caller", names->str));
}

/* glibc keeps the message of a failed assert or malloc check, after its size, for debuggers. */
static char *last_words_read(const struct scene *scene)
{
	const struct object *object;
	const struct symbol *symbol = place_find_symbol(scene->space, "__abort_msg", &object);
	char text[LAST_WORDS_MAX + 1] = "";
	uint64_t message;

	if (symbol && scene_read(scene, object->bias + symbol->start,
				 scene->space->process.word_size, &message))
		target_read(scene->target, message + sizeof(uint32_t), text, LAST_WORDS_MAX);
	return *text ? g_strdup(g_strstrip(text)) : NULL;
}

/* A list of mappings alone does not say which are of huge pages. */
static void flags_refresh(const struct scene *scene, uint64_t address)
{
	target_load_runs(scene->target, scene->space, VMVIEW_QUERY_TOTALS,
			 (struct range){ address, address + 1 }, NULL);
}

struct crash *autopsy_perform(const struct scene *scene, struct thread *thread,
			      const struct stop *fatal, const struct stop *handled)
{
	struct crash *crash = g_new(struct crash, 1);

	*crash = (struct crash){ scene->space, fatal->tid, .fatal_signal = fatal->signal.si_signo,
				 .thread_pointer = x86_thread_pointer(thread),
				 .remarks = g_ptr_array_new_with_free_func(g_free) };
	cause_choose(crash, scene, thread, fatal, handled);
	scene_disassemble(scene, crash->registers.ip, &crash->instruction);
	crash->operand_value = operand_read(scene, crash);
	crash->attempt = attempt_find(scene, crash);
	if (crash->attempt.access == ACCESS_EXECUTE)
		arrival_explain(scene, crash);
	crash->location = frame_locate(scene, crash, crash->first_frame);
	crash->own = frame_locate(scene, crash, own_frame(crash));
	crash->culprit = x86_culprit_find(scene, crash);
	crash->file_size = UNKNOWN;
	if (crash->signal.si_signo == SIGBUS) {
		flags_refresh(scene, crash->attempt.address);
		crash->file_size = address_file_size(
			scene->target, space_region_at(scene->space, crash->attempt.address));
	}
	if (crash->signal.si_signo == SIGABRT)
		crash->last_words = last_words_read(scene);
	verdict_reach(crash);
	if (crash->verdict == VERDICT_NULL_POINTER && !crash->culprit.name)
		nulls_remark(scene, crash, own_frame(crash));
	return crash;
}
