/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of x86-64 and i386, and what the two ABIs make of them. */
#ifndef MODEL_X86_REGISTERS_H
#define MODEL_X86_REGISTERS_H

#include "model/thread.h"

#define X86_USER32_CS 0x23
#define X86_SYSCALL_ARGS 6

/* Registers go by their DWARF numbers, which differ between the two. */
#define REGISTERS_MAX 17

struct x86_abi {
	unsigned int word_size;
	unsigned int count; /* the last is ip */
	unsigned int sp, bp, ip;
	unsigned int first_vector; /* xmm0 */
	uint32_t callee_saved; /* a bit for each */
	unsigned int red_zone; /* bytes */
	unsigned int canary_offset; /* from the thread pointer */
	struct {
		const char *name;
		size_t offset; /* in struct vmview_registers */
	} registers[REGISTERS_MAX];
};

const struct x86_abi *x86_abi(unsigned int word_size);
uint64_t x86_register_value(const struct x86_abi *abi, const struct vmview_registers *registers,
			    unsigned int number);
/* The name of as much of it as holds `size` bytes: "edi" for 4 of rdi. Interned. */
const char *x86_register_name(const struct x86_abi *abi, unsigned int number, uint64_t size);
/* The register of the nth integer argument; negative if that goes on the stack. */
int x86_argument_register(const struct x86_abi *abi, unsigned int index);

/* A bit for each register that the capture has. */
uint32_t x86_known_registers(const struct thread *thread);
/* The base of fs, or for 32-bit code of gs; 0 if it is not known or not set. */
uint64_t x86_thread_pointer(const struct thread *thread);

/* The word size of the table that its system call's number is from; 0 if it is in none. */
unsigned int x86_syscall_word_size(const struct thread *thread);
uint64_t x86_syscall_argument(const struct thread *thread, unsigned int index);
void x86_syscall_set_argument(struct thread *thread, unsigned int index, uint64_t value);

struct x86_flag {
	uint64_t mask;
	const char *name, *meaning;
};

/* The flags that a program meets; the last has no name. */
extern const struct x86_flag x86_flags[];
/* "PF ZF IF". The caller frees it. */
char *x86_flags_describe(uint64_t flags);

struct x86_selector {
	unsigned int ring, index;
	const char *table; /* "GDT" or "LDT" */
};

struct x86_selector x86_selector_decode(uint64_t selector);

#endif
