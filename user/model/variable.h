/* SPDX-License-Identifier: GPL-2.0 */
/* An argument or a local, as it is in one frame. */
#ifndef MODEL_VARIABLE_H
#define MODEL_VARIABLE_H

#include "model/base.h"

enum variable_home {
	HOME_NONE, /* optimised out */
	HOME_MEMORY,
	HOME_REGISTER,
	HOME_COMPUTED, /* it is stored nowhere, or in pieces, but its value can be worked out */
};

struct variable {
	const char *name;
	const char *type; /* as C spells it */
	const char *inlined_in; /* the inlined function that it belongs to, or NULL */
	bool is_argument;
	bool is_pointer, is_string; /* a string is a pointer to characters */
	bool is_unset; /* the function has yet to reach its declaration, or to store the argument */
	enum variable_home home;
	uint64_t address; /* HOME_MEMORY */
	const char *register_name; /* HOME_REGISTER */
	const char *came_in; /* the register that brought an argument, or NULL */
	uint64_t size; /* or UNKNOWN */
	char *value; /* "11", "0x55d4", "{1, 2}"; NULL if unknown */
	const char *why_unknown; /* "optimised out" */
	uint64_t word; /* the first bytes of the value, such as a pointer's */
	bool has_slot; /* it lies in its frame; set by elf/frame_slots.c */
	char *points_at; /* set by elf/pointee.c */
	const void *dwarf_type; /* for elf/variables.c */
};

#endif
