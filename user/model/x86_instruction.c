// SPDX-License-Identifier: GPL-2.0
#include "model/x86_instruction.h"

#include "model/x86_registers.h"

#define PREFIXES "\xf0\xf2\xf3\x2e\x36\x3e\x26\x64\x65\x66\x67"
#define ADDRESS_SIZE_PREFIX 0x67
#define ESCAPE 0x0f
#define VEX2 0xc5
#define VEX3 0xc4
#define EVEX 0x62

/* In 32-bit code the same bytes are old instructions, unless a register operand follows. */
static uint8_t vex_size(const uint8_t *code, unsigned int word_size)
{
	if (word_size == 4 && code[1] >> 6 != 3)
		return 0;
	return code[0] == VEX2 ? 2 : code[0] == VEX3 ? 3 : code[0] == EVEX ? 4 : 0;
}

static bool vex_has_immediate(const uint8_t *vex, uint8_t opcode)
{
	const unsigned int map = vex[0] == VEX2 ? 1 : vex[1] & 7;

	return map == 3 ||
	       (map == 1 && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode));
}

static void split_modrm(uint8_t *sizes, const uint8_t *modrm, bool short_addresses)
{
	const unsigned int mode = modrm[0] >> 6, rm = modrm[0] & 7;

	sizes[FIELD_MODRM] = 1;
	if (mode == 3)
		return;
	sizes[FIELD_SIB] = !short_addresses && rm == 4;
	if (mode == 1)
		sizes[FIELD_DISPLACEMENT] = 1;
	else if (short_addresses)
		sizes[FIELD_DISPLACEMENT] = mode == 2 || rm == 6 ? 2 : 0;
	else if (mode == 2 || (sizes[FIELD_SIB] ? modrm[1] & 7 : rm) == 5)
		sizes[FIELD_DISPLACEMENT] = 4;
}

static uint8_t opcode_size(const uint8_t *opcode)
{
	if (opcode[0] != ESCAPE)
		return 1;
	return opcode[1] == 0x38 || opcode[1] == 0x3a ? 3 : 2;
}

/* What follows the operands is an immediate, a jump's distance, or a bare address. */
static void split_tail(struct instruction *instruction, unsigned int used)
{
	const bool is_displacement = !instruction->field_sizes[FIELD_MODRM] &&
				     (instruction_target(instruction) != UNKNOWN ||
				      instruction->operands[0].kind == OPERAND_MEMORY ||
				      instruction->operands[1].kind == OPERAND_MEMORY);

	instruction->field_sizes[is_displacement ? FIELD_DISPLACEMENT : FIELD_IMMEDIATE] +=
		instruction->size - used;
}

void instruction_split(struct instruction *instruction, unsigned int modrm_offset, size_t available)
{
	uint8_t code[2 * X86_INSTRUCTION_MAX] = { 0 }, *sizes = instruction->field_sizes;
	const uint8_t *at = code, *vex;
	unsigned int used = 0;

	memcpy(code, instruction->bytes, MIN(available, X86_INSTRUCTION_MAX));
	at += sizes[FIELD_PREFIX] = (uint8_t)strspn((const char *)code, PREFIXES);
	at += sizes[FIELD_REX] = instruction->word_size == 8 && *at >> 4 == 4;
	vex = at;
	at += sizes[FIELD_VEX] = vex_size(at, instruction->word_size);
	at += sizes[FIELD_OPCODE] = sizes[FIELD_VEX] ? 1 : opcode_size(at);
	/* Whatever has an opcode of two bytes and more to come, or x87's, has a ModRM too. */
	if (modrm_offset || (sizes[FIELD_VEX] && at[-1] != 0x77) ||
	    (at < code + instruction->size && (*vex == ESCAPE || *vex >> 3 == 0x1b) &&
	     instruction_target(instruction) == UNKNOWN))
		split_modrm(sizes, at,
			    instruction->word_size == 4 &&
				    memchr(code, ADDRESS_SIZE_PREFIX, sizes[FIELD_PREFIX]));
	for (enum field field = 0; field < FIELD_COUNT; field++)
		used += sizes[field];
	if (!instruction->size && sizes[FIELD_VEX])
		instruction->size = used + vex_has_immediate(vex, at[-1]);
	if (instruction->size > MIN(available, X86_INSTRUCTION_MAX))
		instruction->size = 0;
	if (used <= instruction->size)
		split_tail(instruction, used);
	else
		memset(sizes, 0, FIELD_COUNT);
}

const char *field_name(enum field field)
{
	static const char *const names[FIELD_COUNT] = { "prefix", "rex", "vex",	 "op",
							"modrm",  "sib", "disp", "imm" };

	return names[field];
}

static bool name_is(const char *name, const char *names)
{
	while (*names) {
		const size_t length = strcspn(names, " *");

		if (!strncmp(name, names, length) && (names[length] == '*' || !name[length]))
			return true;
		names += length + strspn(names + length, " *");
	}
	return false;
}

bool instruction_is(const struct instruction *instruction, const char *names)
{
	return name_is(instruction->name, names);
}

enum instruction_class instruction_class(const struct instruction *instruction)
{
	/* The first match counts. Vector forms are these names behind a v, a p or a k. */
	static const struct {
		enum instruction_class class;
		const char *names;
	} classes[] = {
		{ CLASS_JUMP, "jmp ljmp call lcall ret* iret*" },
		{ CLASS_BRANCH, "j* loop*" },
		{ CLASS_SYSTEM, "sys* int int1 int3 into hlt ud* cpuid rdtsc* in out cli sti" },
		{ CLASS_TRANSFER,
		  "mov* cmov* push* pop popa* popf* xchg cmpxchg* leave enter bswap "
		  "lods* stos* lddqu cbw cwd* cdq* cqo lahf sahf fld* fst* fild fist* "
		  "fxch fcmov* xsave* xrstor* fxsave* fxrstor* broadcast* unpck* shuf* "
		  "insert* insr* extr* blend* perm* pack* gather* maskmov* alignr zero*" },
		{ CLASS_LOGIC,
		  "and* or* xor* not* test* shl* shr* sal sar* rol ror* rcl rcr bt* bs* "
		  "set* sll* srl* sra* tzcnt lzcnt popcnt bzhi bls* bextr ternlog* shift*" },
		{ CLASS_ARITHMETIC,
		  "add* adc* sub* sbb inc dec neg mul* imul div* idiv cmp* lea xadd "
		  "scas* sqrt* min* max* comis* ucomis* cvt* round* abs* avg* madd* "
		  "hadd* fadd* fsub* fmul* fdiv* fmadd* fmsub* fnm* fcom* fucom* "
		  "fchs fabs fsqrt" },
	};
	const char *name = instruction->name;

	for (int stripped = 0; stripped <= 2; stripped++) {
		for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
			if (name_is(name, classes[i].names))
				return classes[i].class;
		if (!*name || !strchr("vpk", *name++))
			break;
	}
	return CLASS_OTHER;
}

const char *instruction_class_name(enum instruction_class class)
{
	static const char *const names[] = { "arithmetic", "transfer", "logic", "branch",
					     "jump",	   "system",   "other" };

	return names[class];
}

bool instruction_is_syscall(const struct instruction *instruction)
{
	return instruction_is(instruction, "syscall sysenter") ||
	       (instruction_is(instruction, "int") && instruction->operands[0].number == 0x80);
}

uint64_t instruction_target(const struct instruction *instruction)
{
	const struct operand *first = &instruction->operands[0];

	return first->kind == OPERAND_IMMEDIATE &&
			       instruction_is(instruction, "j* call loop* xbegin") ?
		       (uint64_t)first->number & bytes_mask(instruction->word_size) :
		       UNKNOWN;
}

bool instruction_touches(const struct instruction *instruction, unsigned int operand)
{
	return instruction->operands[operand].kind == OPERAND_MEMORY &&
	       !instruction_is(instruction, "lea nop prefetch*");
}

/* Capstone's own word on this is wrong for many vector stores. */
bool instruction_writes(const struct instruction *instruction, unsigned int operand)
{
	return instruction_is(instruction, "xchg") ||
	       (!operand &&
		!instruction_is(
			instruction,
			"cmp cmpsb cmpsw cmpsd cmpsq scas* test bt push call j* mul div idiv "
			"fld* fild fadd fsub* fmul fdiv* fcom* fiadd fisub* fimul fidiv* ficom* xrstor* fxrstor* frstor "
			"ldmxcsr vldmxcsr nop clflush*") &&
		!(instruction_is(instruction, "imul") && !instruction->operands[1].kind));
}

/* Finds the register that a name is a part of, and which bytes of it that is. */
static int register_parse(const char *name, unsigned int word_size, unsigned int *size)
{
	const struct x86_abi *abi = x86_abi(word_size);
	const size_t length = name ? strlen(name) : 0;

	for (unsigned int number = 0; length >= 2 && number < abi->count; number++) {
		const char *whole = abi->registers[number].name, *stem = whole + 1;
		const char *suffix = name + length - 1;

		if (g_str_equal(name, whole))
			*size = word_size;
		else if (g_ascii_isdigit(*stem) && !strncmp(name, whole, length - 1) &&
			 length == strlen(whole) + 1 && strchr("dwb", *suffix))
			*size = *suffix == 'd' ? 4 : *suffix == 'w' ? 2 : 1;
		else if (*name == 'e' && g_str_equal(name + 1, stem))
			*size = 4;
		else if (g_str_equal(name, stem))
			*size = 2;
		else if (strchr("lh", *suffix) && length == (stem[1] == 'x' ? 2U : 3U) &&
			 !strncmp(name, stem, length - 1))
			*size = 1;
		else
			continue;
		return (int)number;
	}
	return -1;
}

int x86_register_number(const char *name, unsigned int word_size)
{
	return register_parse(name, word_size, &(unsigned int){ 0 });
}

bool x86_register_read(const struct vmview_registers *registers, const char *name, uint64_t *value)
{
	const unsigned int word_size = x86_word_size(registers);
	unsigned int size = 0;
	const int number = register_parse(name, word_size, &size);

	if (number < 0)
		return false;
	*value = x86_register_value(x86_abi(word_size), registers, (unsigned int)number);
	*value = (name[1] == 'h' ? *value >> 8 : *value) & bytes_mask(size);
	return true;
}

bool operand_address(const struct instruction *instruction, const struct operand *operand,
		     const struct vmview_registers *registers, uint64_t *address)
{
	uint64_t base = 0, index = 0;

	if (!g_strcmp0(operand->base, "rip"))
		base = instruction->address + instruction->size;
	else if (operand->base && !x86_register_read(registers, operand->base, &base))
		return false;
	if (operand->index && !g_str_has_suffix(operand->index, "iz") &&
	    !x86_register_read(registers, operand->index, &index))
		return false;
	*address = base + index * (uint64_t)operand->scale + (uint64_t)operand->number;
	if (!g_strcmp0(operand->segment, "fs"))
		*address += registers->fs_base;
	if (!g_strcmp0(operand->segment, "gs"))
		*address += registers->gs_base;
	*address &= bytes_mask(instruction->word_size);
	return true;
}
