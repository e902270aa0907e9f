// SPDX-License-Identifier: GPL-2.0
#include "elf/x86_canary.h"

#include "elf/code.h"
#include "elf/spot.h"

/* The compiler loads the canary in the prologue, and stores it within a few instructions. */
#define PROLOGUE_MAX 320
#define STORE_WITHIN 24
#define INSTRUCTION_MAX 16

#define PREFIX_FS 0x64
#define PREFIX_GS 0x65
#define REX_W 0x48
#define REX_R 0x04
#define MOV_STORE 0x89
#define MOV_LOAD 0x8b
#define MOV_LOAD_EAX 0xa1
#define MODRM_REG 0x38
#define RM_SIB 4
#define RM_BP 5
#define SIB_SP 0x24
#define SIB_ABSOLUTE 0x25

struct canary_store {
	enum {
		STORE_NONE,
		STORE_FROM_BP,
		STORE_FROM_SP,
		STORE_FROM_CFA
	} base;
	int64_t offset;
};

/* mov reg, fs:0x28 or mov reg, gs:0x14. Returns its length or 0, and the bits that name reg. */
static size_t match_load(const struct x86_abi *abi, const uint8_t *at, uint8_t *rex, uint8_t *reg)
{
	const uint32_t offset = abi->canary_offset;
	size_t length = 0;

	*rex = *reg = 0;
	if (abi->word_size == 8 && at[0] == PREFIX_FS && (at[1] & ~REX_R) == REX_W &&
	    at[2] == MOV_LOAD && (at[3] & ~MODRM_REG) == RM_SIB && at[4] == SIB_ABSOLUTE) {
		*rex = at[1];
		*reg = at[3] & MODRM_REG;
		length = 5;
	} else if (abi->word_size == 4 && at[0] == PREFIX_GS && at[1] == MOV_LOAD_EAX) {
		length = 2;
	} else if (abi->word_size == 4 && at[0] == PREFIX_GS && at[1] == MOV_LOAD &&
		   (at[2] & ~MODRM_REG) == RM_BP) {
		*reg = at[2] & MODRM_REG;
		length = 3;
	}
	return length && !memcmp(at + length, &offset, sizeof(offset)) ? length + sizeof(offset) :
									 0;
}

/* mov [bp+offset], reg or mov [sp+offset], reg. */
static struct canary_store match_store(const uint8_t *at, uint8_t rex, uint8_t reg)
{
	const uint8_t *opcode = at + (rex != 0), mode = opcode[1] >> 6, rm = opcode[1] & 7;
	const bool from_sp = rm == RM_SIB && opcode[2] == SIB_SP;
	const uint8_t *displacement = opcode + 2 + from_sp;
	int32_t wide;

	if ((rex && at[0] != rex) || opcode[0] != MOV_STORE || (opcode[1] & MODRM_REG) != reg ||
	    mode == 3 || !(from_sp || (rm == RM_BP && mode)))
		return (struct canary_store){ STORE_NONE, 0 };
	memcpy(&wide, displacement, sizeof(wide));
	return (struct canary_store){ from_sp ? STORE_FROM_SP : STORE_FROM_BP,
				      mode == 2 ? wide :
				      mode	? sign_extend_bits(*displacement, 8) :
						  0 };
}

/* The stack pointer may have moved since the store, but the CFA has not. */
static void anchor(struct canary_store *store, const struct object *object, uint64_t address)
{
	const uint64_t offset = cfi_frame_size(object, address);

	if (offset)
		*store = (struct canary_store){ STORE_FROM_CFA, store->offset - (int64_t)offset };
}

static struct canary_store store_find(const struct spot *spot)
{
	const struct object *object = spot->point.object;
	const struct x86_abi *abi = x86_abi(object->image->word_size);
	const uint64_t start = spot->point.function ? spot->point.function_start :
						      cfi_function_start(object, spot->address);
	uint8_t code[PROLOGUE_MAX + 2 * INSTRUCTION_MAX] = { 0 }, rex = 0, reg = 0;
	const size_t size = start == UNKNOWN ? 0 : code_read(object, start, code, PROLOGUE_MAX);
	/* Only what has been executed counts. */
	const size_t done = MIN(size, spot->address - start);
	size_t at = 0, length = 0;

	while (at < done && !(length = match_load(abi, code + at, &rex, &reg)))
		at++;
	for (size_t i = at + length; length && i < MIN(done, at + length + STORE_WITHIN); i++) {
		struct canary_store store = match_store(code + i, rex, reg);

		if (store.base == STORE_FROM_SP)
			anchor(&store, object, start + i);
		if (store.base != STORE_NONE)
			return store;
	}
	return (struct canary_store){ STORE_NONE, 0 };
}

uint64_t x86_canary_address(const struct frame *frame)
{
	struct spot *spot = spot_of(frame);
	const struct x86_abi *abi;

	if (!(spot->point.function || spot->row) || frame->cfa == UNKNOWN)
		return UNKNOWN;
	if (!spot->canary) {
		spot->canary = g_new(struct canary_store, 1);
		*spot->canary = store_find(spot);
	}
	abi = x86_abi(spot->point.object->image->word_size);
	if (spot->canary->base == STORE_FROM_CFA)
		return frame->cfa + (uint64_t)spot->canary->offset;
	if (spot->canary->base == STORE_FROM_SP)
		return frame->sp + (uint64_t)spot->canary->offset;
	if (spot->canary->base == STORE_FROM_BP && frame_knows(frame, abi->bp))
		return frame->registers[abi->bp] + (uint64_t)spot->canary->offset;
	return UNKNOWN;
}
