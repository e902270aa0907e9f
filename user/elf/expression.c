// SPDX-License-Identifier: GPL-2.0
#include "elf/expression.h"

#include <dwarf.h>

#include "elf/spot.h"

#define DEPTH_MAX 64
/* An expression can branch, and so loop. */
#define STEPS_MAX 1000
#define BRANCH_BYTES 3

struct machine {
	const struct evaluation *evaluation;
	struct operand_type generic;
	struct operand stack[DEPTH_MAX];
	unsigned int depth;
	struct location result; /* its kind is LOCATION_MEMORY for as long as all goes well */
};

static void halt(struct machine *machine, enum location_kind kind)
{
	if (machine->result.kind == LOCATION_MEMORY)
		machine->result.kind = kind;
}

static void push_operand(struct machine *machine, struct operand operand)
{
	if (machine->depth < DEPTH_MAX)
		machine->stack[machine->depth++] = operand;
	else
		halt(machine, LOCATION_UNSUPPORTED);
}

static void push(struct machine *machine, uint64_t value)
{
	push_operand(machine, operand_make(machine->generic, value));
}

static struct operand peek(struct machine *machine, uint64_t below)
{
	if (below < machine->depth)
		return machine->stack[machine->depth - 1 - below];
	halt(machine, LOCATION_UNSUPPORTED);
	return operand_make(machine->generic, 0);
}

static struct operand pop(struct machine *machine)
{
	const struct operand top = peek(machine, 0);

	machine->depth -= machine->depth > 0;
	return top;
}

static void push_if_known(struct machine *machine, bool known, uint64_t value)
{
	if (known)
		push(machine, value);
	else
		halt(machine, LOCATION_LOST);
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	const struct frame *frame = machine->evaluation->frame;
	const bool known = frame_knows(frame, number);

	push_if_known(machine, known, known ? frame->registers[number] + offset : 0);
}

static void dereference(struct machine *machine, uint64_t size, struct operand_type type)
{
	const struct evaluation *evaluation = machine->evaluation;
	uint64_t value = 0;

	if (size <= sizeof(value) &&
	    unwinder_read(evaluation->unwinder, evaluation->backtrace->thread, pop(machine).value,
			  &value, size) == size)
		push_operand(machine, operand_make(type, value));
	else
		halt(machine, LOCATION_LOST);
}

/* The base type that an operation names. To name none is to mean the generic one. */
static struct operand_type type_named(struct machine *machine, const Dwarf_Op *op)
{
	uint64_t encoding, size;
	Dwarf_Die type;

	if (dwarf_getlocation_die(machine->evaluation->attribute, op, &type) ||
	    dwarf_tag(&type) != DW_TAG_base_type)
		return machine->generic;
	encoding = die_number(&type, DW_AT_encoding);
	size = die_number(&type, DW_AT_byte_size);
	if (!size || size > sizeof(uint64_t) ||
	    (encoding == DW_ATE_float && size % sizeof(float))) {
		halt(machine, LOCATION_UNSUPPORTED);
		return machine->generic;
	}
	if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		return (struct operand_type){ OPERAND_SIGNED, 8 * size };
	return (struct operand_type){ encoding == DW_ATE_float ? OPERAND_FLOAT : OPERAND_UNSIGNED,
				      8 * size };
}

static void reinterpret(struct machine *machine, const Dwarf_Op *op)
{
	push_operand(machine, operand_make(type_named(machine, op), pop(machine).value));
}

static void push_typed_constant(struct machine *machine, const Dwarf_Op *op)
{
	Dwarf_Attribute constant;
	Dwarf_Block block;
	uint64_t value = 0;

	if (dwarf_getlocation_attr(machine->evaluation->attribute, op, &constant) ||
	    dwarf_formblock(&constant, &block))
		halt(machine, LOCATION_UNSUPPORTED);
	else
		memcpy(&value, block.data, MIN(block.length, sizeof(value)));
	push_operand(machine, operand_make(type_named(machine, op), value));
}

/* The inner expression names a register, with a type or without. */
static void push_entry_value(struct machine *machine, const Dwarf_Op *op)
{
	const struct evaluation *evaluation = machine->evaluation;
	struct expression inner;
	Dwarf_Attribute block;
	uint64_t value = 0;
	bool known = evaluation->entry_value &&
		     !dwarf_getlocation_attr(evaluation->attribute, op, &block) &&
		     !dwarf_getlocation(&block, &inner.ops, &inner.count);
	const bool typed = known && inner.count == 1 && inner.ops->atom == DW_OP_regval_type;

	known = known &&
		evaluation->entry_value(
			evaluation, typed ? inner.ops->number : expression_register(inner), &value);
	push_if_known(machine, known, value);
	if (typed)
		reinterpret(machine, inner.ops);
}

static void push_address(struct machine *machine, const Dwarf_Op *op)
{
	const struct evaluation *evaluation = machine->evaluation;
	Dwarf_Addr address = op->number;
	Dwarf_Attribute entry;
	const bool known = op->atom == DW_OP_addr ||
			   (!dwarf_getlocation_attr(evaluation->attribute, op, &entry) &&
			    !dwarf_formaddr(&entry, &address));

	push_if_known(machine, known, address + evaluation->frame->code->object->bias);
}

static void combine(struct machine *machine, uint8_t atom)
{
	const struct operand b = pop(machine), a = pop(machine);
	struct operand result;

	if (operand_combine(atom, a, b, &result))
		push_operand(machine, result);
	else
		halt(machine, LOCATION_UNSUPPORTED);
}

/* The top entry sinks to be the last of `count`. */
static void rotate(struct machine *machine, unsigned int count)
{
	const struct operand top = peek(machine, 0);

	if (machine->depth < count) {
		halt(machine, LOCATION_UNSUPPORTED);
		return;
	}
	for (unsigned int i = 1; i < count; i++)
		machine->stack[machine->depth - i] = machine->stack[machine->depth - i - 1];
	machine->stack[machine->depth - count] = top;
}

static void execute(struct machine *machine, const Dwarf_Op *op)
{
	const struct evaluation *evaluation = machine->evaluation;
	const uint64_t cfa = evaluation->frame->cfa, base = evaluation->frame_base;

	/* clang-format off */
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:	push(machine, op->atom - DW_OP_lit0); break;
	case DW_OP_const1u ... DW_OP_consts:	push(machine, op->number); break;
	case DW_OP_breg0 ... DW_OP_breg31:	push_register(machine, op->atom - DW_OP_breg0, op->number); break;
	case DW_OP_bregx:			push_register(machine, op->number, op->number2); break;
	case DW_OP_fbreg:			push_if_known(machine, base != UNKNOWN, base + op->number); break;
	case DW_OP_call_frame_cfa:		push_if_known(machine, cfa != UNKNOWN, cfa); break;
	case DW_OP_addr:
	case DW_OP_addrx:			push_address(machine, op); break;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:		push_entry_value(machine, op); break;
	case DW_OP_deref:			dereference(machine, machine->generic.bits / 8, machine->generic); break;
	case DW_OP_deref_size:			dereference(machine, op->number, machine->generic); break;
	case DW_OP_deref_type:			dereference(machine, op->number, type_named(machine, op)); break;
	case DW_OP_const_type:			push_typed_constant(machine, op); break;
	case DW_OP_regval_type:			push_register(machine, op->number, 0); reinterpret(machine, op); break;
	case DW_OP_reinterpret:			reinterpret(machine, op); break;
	case DW_OP_convert:			push_operand(machine, operand_convert(pop(machine), type_named(machine, op))); break;
	case DW_OP_dup:				push_operand(machine, peek(machine, 0)); break;
	case DW_OP_over:			push_operand(machine, peek(machine, 1)); break;
	case DW_OP_pick:			push_operand(machine, peek(machine, op->number)); break;
	case DW_OP_drop:			pop(machine); break;
	case DW_OP_swap:			rotate(machine, 2); break;
	case DW_OP_rot:				rotate(machine, 3); break;
	case DW_OP_plus_uconst:			push(machine, op->number); combine(machine, DW_OP_plus); break;
	case DW_OP_neg:
	case DW_OP_not:
	case DW_OP_abs:				push_operand(machine, operand_change(op->atom, pop(machine))); break;
	case DW_OP_stack_value:			halt(machine, LOCATION_VALUE); break;
	case DW_OP_GNU_parameter_ref:		halt(machine, LOCATION_LOST); break;
	case DW_OP_nop:
	case DW_OP_GNU_uninit:			break;
	default:				combine(machine, op->atom);
	}
	/* clang-format on */
}

static size_t branch_target(struct expression expression, const Dwarf_Op *op)
{
	const uint64_t offset = op->offset + BRANCH_BYTES + op->number;
	size_t index = 0;

	while (index < expression.count && expression.ops[index].offset != offset)
		index++;
	return index;
}

uint64_t expression_register(struct expression expression)
{
	const Dwarf_Op *op = expression.ops;

	if (!expression.count || (expression.count > 1 && op[1].atom != DW_OP_GNU_uninit))
		return UNKNOWN;
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx ? op->number : UNKNOWN;
}

struct location expression_locate(const struct evaluation *evaluation, struct expression expression)
{
	const uint64_t number = expression_register(expression);
	struct machine machine;
	unsigned int steps = 0;

	if (!expression.count)
		return (struct location){ LOCATION_LOST, 0 };
	if (number != UNKNOWN)
		return (struct location){ LOCATION_REGISTER, number };
	/* No initialiser: this runs several times a frame, and the stack needs no clearing. */
	machine.evaluation = evaluation;
	machine.generic =
		(struct operand_type){ OPERAND_GENERIC, 8 * evaluation->backtrace->abi->word_size };
	machine.depth = 0;
	machine.result.kind = LOCATION_MEMORY;
	for (size_t at = 0; at < expression.count && machine.result.kind == LOCATION_MEMORY;) {
		const Dwarf_Op *op = &expression.ops[at++];

		if (++steps > STEPS_MAX)
			halt(&machine, LOCATION_UNSUPPORTED);
		else if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
			execute(&machine, op);
		else if (op->atom == DW_OP_skip || pop(&machine).value)
			at = branch_target(expression, op);
	}
	machine.result.value = peek(&machine, 0).value;
	return machine.result;
}

bool expression_compute(const struct evaluation *evaluation, struct expression expression,
			uint64_t *value)
{
	const struct location location = expression_locate(evaluation, expression);

	if (location.kind == LOCATION_MEMORY || location.kind == LOCATION_VALUE)
		*value = location.value;
	else if (location.kind == LOCATION_REGISTER &&
		 frame_knows(evaluation->frame, location.value))
		*value = evaluation->frame->registers[location.value];
	else
		return false;
	return true;
}
