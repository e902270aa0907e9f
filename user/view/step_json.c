// SPDX-License-Identifier: GPL-2.0
#include "model/syscall.h"
#include "view/json_fields.h"
#include "view/location.h"
#include "view/step.h"

static void instruction_json(struct json *json, const struct instruction *instruction)
{
	json_string(json, "bytes",
		    instruction->size ? step_format_bytes(instruction, FIELD_COUNT).text : NULL);
	json_begin_object(json, "fields");
	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (instruction->field_sizes[field])
			json_string(json, field_name(field),
				    step_format_bytes(instruction, field).text);
	json_end(json);
	json_string(json, "mnemonic", *instruction->name ? instruction->name : NULL);
	json_string(json, "assembly", *instruction->name ? instruction->text : NULL);
	json_string(json, "class", instruction_class_name(instruction_class(instruction)));
}

static void changes_json(struct json *json, const struct step *step)
{
	struct register_change changes[REGISTERS_MAX];
	const unsigned int count = step_changes(step, changes);

	json_begin_object(json, "registers");
	for (unsigned int i = 0; i < count; i++)
		json_word(json, changes[i].name, changes[i].after);
	for (unsigned int i = 0; i < VECTORS_MAX; i++) {
		char name[16], value[40];

		if (!step_changed_vector(step, i))
			continue;
		snprintf(name, sizeof(name), "xmm%u", i);
		snprintf(value, sizeof(value), "0x%016" PRIx64 "%016" PRIx64,
			 step->after->vectors[i][1], step->after->vectors[i][0]);
		json_string(json, name, value);
	}
	json_end(json);
	json_begin_object(json, "flags");
	for (const struct x86_flag *flag = x86_flags; flag->name; flag++)
		if (step_flag_changes(step) & flag->mask)
			json_boolean(json, flag->name, step->after->registers.flags & flag->mask);
	json_end(json);
}

static void access_json(struct json *json, const struct memory_use *access)
{
	static const char *const kinds[] = { "read", "write", "pop", "push" };

	json_begin_object(json, NULL);
	json_string(json, "access", kinds[access->kind]);
	json_word(json, "addr", access->address);
	json_number(json, "size", access->size);
	json_word_if(json, "value", access->known, access->value);
	json_string(json, "name", access->name);
	json_end(json);
}

void step_json(struct json *json, const struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;
	g_autofree char *outcome = step_outcome_describe(step);

	json_begin_object(json, NULL);
	location_json(json, &step->before->location);
	instruction_json(json, instruction);
	changes_json(json, step);
	json_begin_array(json, "memory");
	for (unsigned int i = 0; i < step->access_count; i++)
		access_json(json, &step->accesses[i]);
	json_end(json);
	if (step->reason) {
		json_boolean(json, "taken", step->holds);
		json_string(json, "why", step->reason);
	}
	if (step->syscall)
		json_string(json, "syscall", step->syscall);
	if (step->signal)
		json_string(json, "signal", signal_name(step->signal));
	if (step->passed)
		json_string(json, "ran", step->passed);
	if (outcome)
		json_string(json, "event", outcome);
	json_address(json, "next", step->after ? step->after->registers.ip : UNKNOWN);
	json_end(json);
}
