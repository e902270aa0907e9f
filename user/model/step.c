// SPDX-License-Identifier: GPL-2.0
#include "model/step.h"

#include "model/ending.h"
#include "model/syscall.h"

static void slot_clear(void *data)
{
	struct stack_slot *slot = data;

	g_free(slot->value);
	g_free(slot->label);
}

struct moment *moment_new(void)
{
	struct moment *moment = g_rc_box_new0(struct moment);

	moment->stack = g_array_new(false, false, sizeof(struct stack_slot));
	g_array_set_clear_func(moment->stack, slot_clear);
	return moment;
}

static void moment_clear(void *data)
{
	const struct moment *moment = data;

	g_array_unref(moment->stack);
}

void moment_release(struct moment *moment)
{
	g_rc_box_release_full(moment, moment_clear);
}

void step_free(struct step *step)
{
	g_clear_pointer(&step->before, moment_release);
	g_clear_pointer(&step->after, moment_release);
	g_free(step->reason);
	g_free(step);
}

static bool is_comparable(const struct step *step)
{
	return step->after && step->outcome != STEP_EXEC;
}

unsigned int step_changes(const struct step *step, struct register_change changes[REGISTERS_MAX])
{
	const struct x86_abi *abi = x86_abi(x86_word_size(&step->before->registers));
	unsigned int count = 0;

	for (unsigned int number = 0; is_comparable(step) && number < abi->ip; number++) {
		changes[count] = (struct register_change){
			abi->registers[number].name,
			x86_register_value(abi, &step->before->registers, number),
			x86_register_value(abi, &step->after->registers, number)
		};
		count += changes[count].before != changes[count].after;
	}
	return count;
}

uint64_t step_flag_changes(const struct step *step)
{
	return is_comparable(step) ? step->before->registers.flags ^ step->after->registers.flags :
				     0;
}

bool step_changed_vector(const struct step *step, unsigned int index)
{
	return is_comparable(step) &&
	       memcmp(step->before->vectors[index], step->after->vectors[index],
		      sizeof(step->after->vectors[index])) != 0;
}

char *step_outcome_describe(const struct step *step)
{
	g_autofree char *ending = NULL;

	switch (step->outcome) {
	case STEP_DIVERTED:
		return g_strdup_printf("%s arrived before this was done, and its handler runs now",
				       signal_name(step->signal));
	case STEP_EXEC:
		return g_strdup("execve replaced the program");
	case STEP_THREAD_ENDED:
		return g_strdup("the thread ended");
	case STEP_PROGRAM_ENDED:
		ending = ending_describe(step->status);
		return g_strconcat("the program ", ending, NULL);
	default:
		return NULL;
	}
}
