// SPDX-License-Identifier: GPL-2.0
#include "cmd/x86_culprit.h"

#include "elf/demangle.h"
#include "elf/place.h"
#include "elf/variables.h"

/* Code can only be decoded forwards, from the start of its function. */
#define FUNCTION_BYTES_MAX (64 * KIB)
#define LOOKBACK 16
/* The furthest from a pointer that an index is believed to lead. */
#define REACH (UINT64_C(1) << 40)

struct search {
	const struct scene *scene;
	struct vmview_registers registers;
	const struct x86_abi *abi;
	GArray *variables; /* of the frame; may be empty */
	GArray *code; /* struct instruction, up to the one that failed */
};

struct suspect {
	struct culprit culprit;
	const struct variable *variable;
};

static GArray *code_before(const struct scene *scene, const struct frame *frame, uint64_t last)
{
	GArray *code = g_array_new(false, false, sizeof(struct instruction));
	uint64_t at = frame->code->function_start;
	struct instruction instruction;

	if (!frame->code->function || last - at > FUNCTION_BYTES_MAX)
		return code;
	for (; at <= last; at += instruction.size) {
		scene_disassemble(scene, at, &instruction);
		if (!instruction.size)
			return g_array_set_size(code, 0);
		if (code->len == LOOKBACK)
			g_array_remove_index(code, 0);
		g_array_append_val(code, instruction);
	}
	return code;
}

static int register_of(const struct search *search, const char *name)
{
	return x86_register_number(name, search->abi->word_size);
}

static struct suspect variable_suspect(const struct variable *variable)
{
	return (struct suspect){ { g_strdup(variable->name), variable->word, NULL }, variable };
}

static struct suspect suspect_in_register(const struct search *search, const char *name)
{
	array_for_each(const struct variable, variable, search->variables)
		if (variable->is_pointer && variable->value && variable->home == HOME_REGISTER &&
		    register_of(search, variable->register_name) == register_of(search, name))
			return variable_suspect(variable);
	return (struct suspect){ 0 };
}

static struct suspect suspect_at(const struct search *search, uint64_t address)
{
	const struct place place = place_at(search->scene->space, address);
	struct suspect suspect = { 0 };

	array_for_each(const struct variable, variable, search->variables)
		if (variable->is_pointer && variable->value && variable->home == HOME_MEMORY &&
		    variable->address == address)
			return variable_suspect(variable);
	if (place.symbol && !place.symbol_offset && place.symbol->size == search->abi->word_size &&
	    scene_read(search->scene, address, search->abi->word_size, &suspect.culprit.value))
		suspect.culprit.name = g_strdup(demangle(place.symbol->name));
	return suspect;
}

static struct suspect register_trace(const struct search *search, unsigned int user,
				     const char *name, bool follows_members);

/* The pointer that an instruction's memory operand holds. */
static struct suspect load_trace(const struct search *search, unsigned int index,
				 const struct operand *operand, bool follows_members)
{
	const struct instruction *load = &g_array_index(search->code, struct instruction, index);
	const int base = register_of(search, operand->base);
	const bool is_fixed = base < 0 || base == (int)search->abi->sp ||
			      base == (int)search->abi->bp || base == (int)search->abi->ip;
	struct suspect suspect = { 0 }, holder;
	g_autofree char *member = NULL;
	uint64_t address;

	if (operand->index)
		return suspect;
	if (is_fixed && operand_address(load, operand, &search->registers, &address))
		return suspect_at(search, address);
	if (!follows_members)
		return suspect;
	holder = register_trace(search, index, operand->base, false);
	if (holder.variable)
		member = variable_pointee_member(holder.variable, (uint64_t)operand->number);
	if (member && scene_read(search->scene, holder.culprit.value + (uint64_t)operand->number,
				 search->abi->word_size, &suspect.culprit.value))
		suspect.culprit.name =
			g_strconcat(*member ? "" : "*", holder.culprit.name, member, NULL);
	g_free(holder.culprit.name);
	return suspect;
}

/* Where the register that the instruction at `user` relies on got its value. */
static struct suspect register_trace(const struct search *search, unsigned int user,
				     const char *name, bool follows_members)
{
	for (unsigned int i = user; i--;) {
		const struct instruction *earlier =
			&g_array_index(search->code, struct instruction, i);
		const struct operand *to = &earlier->operands[0], *from = to + 1;

		if (instruction_class(earlier) == CLASS_JUMP || !*earlier->name)
			break;
		if (to->kind != OPERAND_REGISTER || !instruction_writes(earlier, 0) ||
		    register_of(search, to->base) != register_of(search, name))
			continue;
		/* A member's offset must be the load's alone, or its name would be wrong. */
		if (follows_members && instruction_is(earlier, "add sub"))
			continue;
		if (instruction_is(earlier, "mov") && from->kind == OPERAND_MEMORY)
			return load_trace(search, i, from, follows_members);
		if (!instruction_is(earlier, follows_members ? "mov lea" : "mov") || !from->base)
			break;
		name = from->base;
	}
	return (struct suspect){ 0 };
}

static struct suspect operand_trace(const struct search *search, const struct operand *operand,
				    bool is_call)
{
	struct suspect suspect = { 0 };

	if (is_call && operand->kind == OPERAND_MEMORY)
		return load_trace(search, search->code->len - 1, operand, true);
	if (register_of(search, operand->base) >= 0)
		suspect = suspect_in_register(search, operand->base);
	if (!suspect.variable && register_of(search, operand->base) >= 0)
		suspect = register_trace(search, search->code->len - 1, operand->base, true);
	return suspect;
}

struct culprit x86_culprit_find(const struct scene *scene, const struct crash *crash)
{
	const struct frame *frame = backtrace_frame(crash->backtrace, crash->first_frame);
	const bool is_call = crash->attempt.access == ACCESS_EXECUTE;
	const int operand = is_call ? 0 : crash->attempt.operand;
	g_autoptr(GArray) code = code_before(scene, frame, frame->pc - crash->first_frame);
	g_autoptr(GArray) variables =
		variables_read(scene->unwinder, crash->backtrace, crash->first_frame) ?:
			g_array_new(false, false, sizeof(struct variable));
	struct search search = { scene, crash->registers, crash->backtrace->abi, variables, code };
	const struct instruction *last;
	struct suspect suspect;
	uint64_t offset;

	if (!code->len || operand < 0 || crash->returned)
		return (struct culprit){ 0 };
	last = &g_array_index(code, struct instruction, code->len - 1);
	search.registers.sp = frame->sp;
	suspect = operand_trace(&search, &last->operands[operand], is_call);
	offset = crash->attempt.address - suspect.culprit.value;
	if (is_call ? offset != 0 : offset + REACH > 2 * REACH)
		g_clear_pointer(&suspect.culprit.name, g_free);
	else if (suspect.variable && !is_call)
		suspect.culprit.member = variable_pointee_member(suspect.variable, offset);
	return suspect.culprit;
}
