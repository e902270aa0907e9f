// SPDX-License-Identifier: GPL-2.0
#include "cmd/stepper.h"

#include <errno.h>

#include "cmd/stack_sketch.h"
#include "model/syscall.h"
#include "model/x86_condition.h"
#include "source/x86_stop.h"

struct stepper {
	struct tracee *tracee;
	struct scene *scene;
	struct thread *thread;
	struct stack_sketch *sketch;
	struct moment *now;
	struct comparison comparison;
	uint64_t count;
	bool draws_stack;
};

static bool scene_renew(struct stepper *stepper, GError **error)
{
	stack_sketch_look(stepper->sketch, NULL, NULL);
	g_clear_pointer(&stepper->scene, scene_free);
	stepper->scene = scene_open(stepper->tracee->stop.tid, error);
	return stepper->scene;
}

static void moment_take(struct stepper *stepper)
{
	const struct stop *stop = &stepper->tracee->stop;
	struct moment *moment = moment_new();
	struct thread *thread = thread_new(stop->tid);

	x86_stop_read_held(thread);
	stack_sketch_look(stepper->sketch, stepper->scene, thread);
	g_clear_pointer(&stepper->thread, thread_free);
	stepper->thread = thread;
	moment->registers = stop->registers;
	moment->registers.flags &= ~X86_DEBUG_FLAGS;
	if (thread->vectors)
		memcpy(moment->vectors, g_bytes_get_data(thread->vectors, NULL),
		       MIN(sizeof(moment->vectors), g_bytes_get_size(thread->vectors)));
	moment->location = scene_locate(stepper->scene, stop->registers.ip);
	scene_disassemble(stepper->scene, stop->registers.ip, &moment->instruction);
	stepper->now = moment;
}

struct stepper *stepper_new(struct tracee *tracee, bool draws_stack, GError **error)
{
	struct scene *scene = scene_open(tracee->stop.tid, error);
	struct stepper *stepper;

	if (!scene)
		return NULL;
	stepper = g_new(struct stepper, 1);
	*stepper = (struct stepper){ tracee, scene, .sketch = stack_sketch_new(),
				     .draws_stack = draws_stack };
	moment_take(stepper);
	if (draws_stack)
		stack_sketch_draw(stepper->sketch, stepper->now);
	return stepper;
}

void stepper_free(struct stepper *stepper)
{
	stack_sketch_free(stepper->sketch);
	g_clear_pointer(&stepper->now, moment_release);
	g_clear_pointer(&stepper->thread, thread_free);
	g_clear_pointer(&stepper->scene, scene_free);
	g_free(stepper);
}

const struct moment *stepper_now(const struct stepper *stepper)
{
	return stepper->now;
}

/* A call to the very next instruction is how 32-bit code learns its address. It never returns. */
static bool passes_call(const struct instruction *instruction, enum stride stride)
{
	return stride == STRIDE_OVER && instruction_is(instruction, "call") &&
	       instruction_target(instruction) != instruction->address + instruction->size;
}

bool stepper_may_act(const struct stepper *stepper, enum stride stride)
{
	const struct instruction *instruction = &stepper->now->instruction;

	return stride == STRIDE_OUT || passes_call(instruction, stride) ||
	       instruction_is_syscall(instruction);
}

static struct memory_use *access_add(struct step *step, enum use_kind kind, uint64_t address,
				     unsigned int size)
{
	step->accesses[step->access_count] =
		(struct memory_use){ kind, address, size, .known = false };
	return &step->accesses[step->access_count++];
}

static void operands_note(struct stepper *stepper, struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;

	for (unsigned int i = OPERANDS_MAX; i-- && step->access_count < ACCESSES_MAX - 1;) {
		const struct operand *operand = &instruction->operands[i];
		struct memory_use *access;
		uint64_t address;

		if (!instruction_touches(instruction, i) ||
		    !operand_address(instruction, operand, &step->before->registers, &address))
			continue;
		access = access_add(step, instruction_writes(instruction, i) ? USE_WRITE : USE_READ,
				    address, operand->size);
		access->name = stack_sketch_name(stepper->sketch, address);
	}
}

static const char *push_name(const struct scene *scene, const struct instruction *instruction)
{
	const struct operand *operand = &instruction->operands[0];
	const int number = x86_register_number(operand->base, instruction->word_size);
	g_autofree char *name = NULL;

	if (instruction_is(instruction, "call"))
		name = g_strconcat("return to ",
				   scene_words(scene, instruction->address + instruction->size),
				   NULL);
	else if (operand->kind == OPERAND_REGISTER)
		name = g_strconcat(
			number >= 0 && x86_abi(instruction->word_size)->callee_saved >> number & 1 ?
				"saved " :
				"from ",
			operand->base, NULL);
	return intern(name);
}

static void stack_note(const struct stepper *stepper, struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;
	const struct vmview_registers *registers = &step->before->registers;
	const unsigned int word = instruction->word_size;

	if (instruction_is(instruction, "push pushf* call"))
		access_add(step, USE_PUSH, registers->sp - word, word)->name =
			push_name(stepper->scene, instruction);
	else if (instruction_is(instruction, "pop popf* ret"))
		access_add(step, USE_POP, registers->sp, word);
	else if (instruction_is(instruction, "leave"))
		access_add(step, USE_POP, registers->bp, word);
}

/* Only now: a page that the instruction read may not have been in RAM before. */
static void accesses_complete(struct stepper *stepper, struct step *step)
{
	for (struct memory_use *access = step->accesses;
	     access < step->accesses + step->access_count; access++) {
		access->known =
			scene_read(stepper->scene, access->address, access->size, &access->value);
		if ((access->kind == USE_PUSH || access->kind == USE_WRITE) && stepper->draws_stack)
			stack_sketch_note_store(stepper->sketch, access);
		if (access->kind <= USE_WRITE && !access->name)
			access->name = stack_sketch_name(stepper->sketch, access->address) ?:
					       scene_words(stepper->scene, access->address);
	}
}

static bool operand_value(const struct step *step, unsigned int index, uint64_t *value)
{
	const struct operand *operand = &step->before->instruction.operands[index];

	if (operand->kind == OPERAND_REGISTER)
		return x86_register_read(&step->before->registers, operand->base, value);
	*value = operand->kind == OPERAND_MEMORY ? step->accesses[0].value :
						   (uint64_t)operand->number;
	return operand->kind != OPERAND_MEMORY || step->accesses[0].known;
}

static void comparison_update(struct comparison *comparison, const struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;
	const struct operand *operands = instruction->operands;
	const bool tests_zero = instruction_is(instruction, "test") &&
				operands[0].kind == operands[1].kind &&
				!g_strcmp0(operands[0].base, operands[1].base);

	if (x86_keeps_flags(instruction))
		return;
	*comparison = (struct comparison){ 0 };
	if ((tests_zero || instruction_is(instruction, "cmp")) &&
	    operand_value(step, 0, &comparison->left) &&
	    (tests_zero || operand_value(step, 1, &comparison->right)))
		comparison->size = operands[0].size;
}

/* A syscall that a harmless signal interrupts is started again, and is still the same step. */
static void instruction_run(struct tracee *tracee, struct step *step)
{
	const struct stop *stop;

	do {
		stop = tracee_step(tracee);
		if (stop->cause == STOP_SIGNAL)
			step->signal = stop->signal.si_signo;
	} while (stop->cause == STOP_SIGNAL ||
		 (stop->cause == STOP_STEP && x86_syscall_may_restart(&stop->registers)));
}

/* In a recursion, deeper calls come back to the same address with less stack. */
static void run_until(struct tracee *tracee, uint64_t address, uint64_t sp)
{
	while (tracee_run_to(tracee, address)->cause == STOP_BREAKPOINT &&
	       tracee->stop.registers.sp < sp)
		continue;
}

static bool thread_move(struct stepper *stepper, struct step *step, enum stride stride,
			GError **error)
{
	const struct instruction *instruction = &step->before->instruction;
	const uint64_t next = instruction->address + instruction->size;
	const uint64_t sp = step->before->registers.sp;
	struct tracee *tracee = stepper->tracee;

	if (stride == STRIDE_OUT) {
		const struct frame *caller = stack_sketch_caller(stepper->sketch);

		if (!caller)
			return fail(error, ENOENT, "this function has no caller that can be found");
		step->passed = "the rest of the function";
		step->deeper = -1;
		run_until(tracee, caller->pc, caller->sp);
	} else if (passes_call(instruction, stride)) {
		step->passed = "the whole call";
		run_until(tracee, next, sp);
	} else {
		operands_note(stepper, step);
		stack_note(stepper, step);
		instruction_run(tracee, step);
		if (tracee->stop.cause == STOP_STEP && g_str_has_prefix(instruction->text, "rep") &&
		    tracee->stop.registers.ip == instruction->address) {
			step->passed = "all its repeats";
			run_until(tracee, next, sp);
		}
	}
	return true;
}

static enum step_outcome outcome_settle(struct tracee *tracee, struct step *step)
{
	switch (tracee->stop.cause) {
	case STOP_HANDLER:
		return STEP_DIVERTED;
	case STOP_EXEC:
		/* This only finishes the syscall. */
		tracee_step(tracee);
		return STEP_EXEC;
	case STOP_THREAD_END:
		return STEP_THREAD_ENDED;
	case STOP_ENDING:
	case STOP_ENDED:
		step->status = tracee->stop.status;
		return STEP_PROGRAM_ENDED;
	default:
		return STEP_DONE;
	}
}

static void step_explain(struct stepper *stepper, struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;
	const uint64_t ip = step->after->registers.ip;

	accesses_complete(stepper, step);
	step->deeper = instruction_is(instruction, "call") - instruction_is(instruction, "ret");
	step->reason = x86_condition_explain(instruction, &step->before->registers,
					     &stepper->comparison, &step->holds);
	if (ip != instruction->address + instruction->size)
		step->lands = scene_words(stepper->scene, ip);
	comparison_update(&stepper->comparison, step);
}

static bool step_take(struct stepper *stepper, struct step *step, enum stride stride,
		      GError **error)
{
	const struct instruction *instruction = &step->before->instruction;
	const struct stop *stop = &stepper->tracee->stop;
	const bool may_map = stepper_may_act(stepper, stride);

	if (!thread_move(stepper, step, stride, error))
		return false;
	step->number = ++stepper->count;
	step->outcome = outcome_settle(stepper->tracee, step);
	if (instruction_is_syscall(instruction) && stride != STRIDE_OUT)
		step->syscall = syscall_name(
			instruction_is(instruction, "int") ? 4 : instruction->word_size,
			(uint32_t)step->before->registers.ax);
	if (step->outcome != STEP_DONE || step->passed) {
		step->access_count = 0;
		stepper->comparison.size = 0;
	}
	g_clear_pointer(&stepper->now, moment_release);
	if (step->outcome >= STEP_THREAD_ENDED)
		return true;
	/* Other threads map code too. */
	if ((may_map || !space_region_at(stepper->scene->space, stop->registers.ip)) &&
	    !scene_renew(stepper, error))
		return false;
	moment_take(stepper);
	step->after = g_rc_box_acquire(stepper->now);
	if (step->outcome == STEP_DONE && !step->passed)
		step_explain(stepper, step);
	if (stepper->draws_stack)
		stack_sketch_draw(stepper->sketch, stepper->now);
	return true;
}

struct step *stepper_advance(struct stepper *stepper, enum stride stride, GError **error)
{
	struct step *step = g_new0(struct step, 1);

	step->before = g_rc_box_acquire(stepper->now);
	if (step_take(stepper, step, stride, error))
		return step;
	step_free(step);
	return NULL;
}
