/* SPDX-License-Identifier: GPL-2.0 */
/* What the x86-64 and i386 ABIs say about relocations, the GOT and the PLT. */
#ifndef ELF_X86_LINK_H
#define ELF_X86_LINK_H

#include "model/base.h"

/* The words that begin the GOT. The loader fills the last two only for lazy binding. */
enum x86_got_header {
	X86_GOT_DYNAMIC,
	X86_GOT_LINK_MAP,
	X86_GOT_RESOLVER,
	X86_GOT_HEADER_WORDS,
};

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_ADDRESS, /* a symbol's address plus the addend */
	RELOCATION_RELATIVE, /* the load bias plus the addend */
	RELOCATION_GLOB_DAT,
	RELOCATION_JUMP_SLOT,
	RELOCATION_IRELATIVE, /* what the function at the addend returns */
	RELOCATION_COPY,
	RELOCATION_TLS_MODULE,
	RELOCATION_TLS_OFFSET, /* from the start of its object's block */
	RELOCATION_TLS_THREAD, /* from the thread pointer */
	RELOCATION_TLS_DESCRIPTOR,
};

struct relocation_type {
	const char *name; /* as readelf spells it */
	const char *short_name;
	enum relocation_kind kind;
	unsigned int size; /* of what it patches */
};

/* Never NULL: a number that no loader handles is "unknown". */
const struct relocation_type *x86_relocation_type(unsigned int word_size, uint32_t number);
const struct relocation_type *x86_relative_type(unsigned int word_size);

/* Stubs start at multiples of this from the start of their section. */
#define X86_STUB_ALIGNMENT 8

struct stub {
	uint64_t start, size;
	uint64_t slot; /* what it jumps through */
};

/* Decodes the code at stub->start, of which `room` bytes are there. `got` is DT_PLTGOT. */
bool x86_stub_decode(struct stub *stub, const uint8_t *code, size_t room, unsigned int word_size,
		     uint64_t got);

#endif
