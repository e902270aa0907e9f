/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of memory, file and process calls, decoded. */
#ifndef MODEL_SYSCALL_ARGS_H
#define MODEL_SYSCALL_ARGS_H

#include "model/event.h"

enum argument_kind {
	ARGUMENT_SIGNED,
	ARGUMENT_UNSIGNED,
	ARGUMENT_ADDRESS,
	ARGUMENT_WORDS, /* such as PROT_READ|PROT_WRITE */
	ARGUMENT_TEXT, /* the program's own */
};

struct argument {
	enum argument_kind kind;
	uint64_t value;
	const char *text;
	char words[512];
};

/* How many arguments the call takes; -1 if it is not one that is decoded. */
int syscall_arg_count(const struct syscall_event *call);
/* Those of a call that is not decoded come out as addresses. */
void syscall_arg_decode(const struct syscall_event *call, int index, struct argument *argument);
bool syscall_returns_address(const struct syscall_event *call);

/* Sets, at the number of each call, a bit for each argument that is a path. */
void syscall_paths_mark(unsigned int word_size, uint8_t *by_number, size_t count);

#endif
