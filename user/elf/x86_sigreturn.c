// SPDX-License-Identifier: GPL-2.0
#include "elf/x86_sigreturn.h"

#include <dwarf.h>

#include "elf/code.h"

#define CODE_MAX 9

static const struct trampoline {
	unsigned int word_size;
	size_t size;
	uint8_t code[CODE_MAX];
	uint64_t context; /* how far above the stack pointer struct sigcontext lies */
} trampolines[] = {
	/* mov rax, SYS_rt_sigreturn; syscall */
	{ 8, 9, { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 }, 40 },
	/* pop eax; mov eax, SYS_sigreturn; int 0x80 */
	{ 4, 8, { 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80 }, 4 },
	/* mov eax, SYS_rt_sigreturn; int 0x80 */
	{ 4, 7, { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 }, 160 },
};

static void row_fill(struct cfi_row *row, const struct trampoline *trampoline)
{
	/* Which word of struct sigcontext holds each register. */
	static const uint8_t words[2][REGISTERS_MAX] = {
		{ 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16 },
		{ 11, 10, 9, 8, 7, 6, 5, 4, 14 },
	};
	const struct x86_abi *abi = x86_abi(trampoline->word_size);

	for (unsigned int i = 0; i < abi->count; i++) {
		const uint64_t offset = words[abi->word_size == 4][i] * abi->word_size;

		row->storage[i][0] =
			(Dwarf_Op){ DW_OP_bregx, abi->sp, trampoline->context + offset, 0 };
		row->rules[i] = (struct expression){ row->storage[i], 1 };
	}
	row->storage[abi->sp][1] = (Dwarf_Op){ .atom = DW_OP_deref };
	row->cfa = (struct expression){ row->storage[abi->sp], 2 };
	row->is_signal_frame = true;
}

bool x86_sigreturn_row(const struct object *object, uint64_t address, struct cfi_row *row)
{
	uint8_t code[CODE_MAX] = { 0 };

	code_read(object, address, code, sizeof(code));
	for (size_t i = 0; i < G_N_ELEMENTS(trampolines); i++) {
		if (trampolines[i].word_size == object->image->word_size &&
		    !memcmp(code, trampolines[i].code, trampolines[i].size)) {
			row_fill(row, &trampolines[i]);
			return true;
		}
	}
	return false;
}
