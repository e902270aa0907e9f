// SPDX-License-Identifier: GPL-2.0
#include "elf/x86_link.h"

#include <elf.h>

#define STUB_SIZE 16
#define JUMP_SIZE 6

#define TYPE_64(name, kind, size) \
	[R_X86_64_##name] = { "R_X86_64_" #name, #name, RELOCATION_##kind, size }
#define TYPE_32(name, kind) [R_386_##name] = { "R_386_" #name, #name, RELOCATION_##kind, 4 }

static const struct relocation_type types_64[] = {
	TYPE_64(NONE, OTHER, 0),	  TYPE_64(64, ADDRESS, 8),
	TYPE_64(PC32, OTHER, 4),	  TYPE_64(COPY, COPY, 8),
	TYPE_64(GLOB_DAT, GLOB_DAT, 8),	  TYPE_64(JUMP_SLOT, JUMP_SLOT, 8),
	TYPE_64(RELATIVE, RELATIVE, 8),	  TYPE_64(32, ADDRESS, 4),
	TYPE_64(DTPMOD64, TLS_MODULE, 8), TYPE_64(DTPOFF64, TLS_OFFSET, 8),
	TYPE_64(TPOFF64, TLS_THREAD, 8),  TYPE_64(SIZE32, OTHER, 4),
	TYPE_64(SIZE64, OTHER, 8),	  TYPE_64(TLSDESC, TLS_DESCRIPTOR, 8),
	TYPE_64(IRELATIVE, IRELATIVE, 8),
};

static const struct relocation_type types_32[] = {
	TYPE_32(NONE, OTHER),
	TYPE_32(32, ADDRESS),
	TYPE_32(PC32, OTHER),
	TYPE_32(COPY, COPY),
	TYPE_32(GLOB_DAT, GLOB_DAT),
	[R_386_JMP_SLOT] = { "R_386_JUMP_SLOT", "JUMP_SLOT", RELOCATION_JUMP_SLOT, 4 },
	TYPE_32(RELATIVE, RELATIVE),
	TYPE_32(TLS_TPOFF, TLS_THREAD),
	TYPE_32(TLS_DTPMOD32, TLS_MODULE),
	TYPE_32(TLS_DTPOFF32, TLS_OFFSET),
	TYPE_32(TLS_TPOFF32, TLS_THREAD),
	TYPE_32(SIZE32, OTHER),
	TYPE_32(TLS_DESC, TLS_DESCRIPTOR),
	TYPE_32(IRELATIVE, IRELATIVE),
};

const struct relocation_type *x86_relocation_type(unsigned int word_size, uint32_t number)
{
	static const struct relocation_type unknown = { "unknown", "unknown", RELOCATION_OTHER, 4 };
	const struct relocation_type *types = word_size == 4 ? types_32 : types_64;
	const size_t count = word_size == 4 ? G_N_ELEMENTS(types_32) : G_N_ELEMENTS(types_64);

	return number < count && types[number].name ? &types[number] : &unknown;
}

const struct relocation_type *x86_relative_type(unsigned int word_size)
{
	return word_size == 4 ? &types_32[R_386_RELATIVE] : &types_64[R_X86_64_RELATIVE];
}

/* The length of what linkers put before a stub's jump. */
static size_t stub_prologue(const uint8_t *code)
{
	size_t length = 0;

	if (!memcmp(code, "\xf3\x0f\x1e", 3)) /* endbr32 or endbr64 */
		length += 4;
	if (!memcmp(code + length, "\x41\xbb", 2)) /* mov $index, %r11d */
		length += 6;
	else if (code[length] == 0xf2) /* bnd */
		length++;
	return length;
}

bool x86_stub_decode(struct stub *stub, const uint8_t *code, size_t room, unsigned int word_size,
		     uint64_t got)
{
	uint8_t bytes[STUB_SIZE] = { 0 };
	const uint8_t *jump;
	int32_t operand;
	size_t end;

	memcpy(bytes, code, MIN(room, sizeof(bytes)));
	jump = bytes + stub_prologue(bytes);
	end = (size_t)(jump - bytes) + JUMP_SIZE;
	memcpy(&operand, jump + 2, sizeof(operand));
	if (end > room || jump[0] != 0xff)
		return false;
	if (jump[1] == 0x25 && word_size == 8) /* jmp *operand(%rip) */
		stub->slot = stub->start + end + (uint64_t)operand;
	else if (jump[1] == 0x25) /* jmp *operand */
		stub->slot = (uint32_t)operand;
	else if (jump[1] == 0xa3 && word_size == 4) /* jmp *operand(%ebx) */
		stub->slot = (uint32_t)(got + (uint64_t)operand);
	else
		return false;
	/* A stub that cannot be lazy is only the jump and a nop. */
	stub->size = end < X86_STUB_ALIGNMENT && bytes[end] != 0x68 && bytes[7] == 0x90 ?
			     X86_STUB_ALIGNMENT :
			     MIN(room, STUB_SIZE);
	return true;
}
