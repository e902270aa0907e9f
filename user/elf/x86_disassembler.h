/* SPDX-License-Identifier: GPL-2.0 */
/* Capstone, loaded on first use: its relocations would double the start-up of every command. */
#ifndef ELF_X86_DISASSEMBLER_H
#define ELF_X86_DISASSEMBLER_H

#include "model/space.h"
#include "model/x86_instruction.h"

/* Only for the reason why not: the functions below load it too. */
bool disassembler_load(GError **error);

/*
 * Fills in the instruction. False if it cannot be decoded; its text then says so, and its
 * size and fields may be known all the same.
 */
bool disassemble(const uint8_t *code, size_t size, uint64_t address, unsigned int word_size,
		 struct instruction *instruction);
/*
 * The same from a named space. Code that is not in RAM comes from its file, and the target
 * of a call or a jump is given by name: "call total+65".
 */
bool disassemble_at(const struct space *space, memory_reader *read, void *context, uint64_t address,
		    struct instruction *instruction);

#endif
