/* SPDX-License-Identifier: GPL-2.0 */
/* One thread at one moment. */
#ifndef MODEL_THREAD_H
#define MODEL_THREAD_H

#include <vmview/abi.h>

#include "model/base.h"

enum thread_capture {
	CAPTURE_NONE, /* no register is known */
	CAPTURE_PROCFS, /* only sp and ip, and in a system call its number and arguments */
	CAPTURE_MODULE,
	CAPTURE_STOPPED, /* by a brief ptrace stop */
	CAPTURE_HELD, /* vmview was holding it under ptrace already */
};

/* Bytes of a stack, copied together with the registers. */
struct stack_piece {
	uint64_t start;
	GByteArray *bytes;
};

struct thread {
	pid_t tid;
	char comm[16];
	char state; /* the letter in /proc/PID/stat */
	unsigned int cpu;
	uint32_t flags; /* enum vmview_thread_flag */
	uint64_t switches; /* from the module only */
	enum thread_capture capture;
	const char *shortfall; /* interned: why registers are missing; or NULL */
	struct vmview_registers registers;
	GBytes *vectors; /* the xmm registers, which only ptrace gives; or NULL */

	/* Empty unless the stack was asked for. */
	GArray *stack; /* struct stack_piece, ascending; pages not in RAM lie between them */
	GArray *chain; /* struct vmview_link, from the module */
	GPtrArray *kernel; /* interned "name+0xoffset/0xsize", innermost first; NULL if unknown */
};

struct thread *thread_new(pid_t tid);
void thread_free(struct thread *thread);
DEFINE_CLEANUP(thread)

static inline bool thread_has_all_registers(const struct thread *thread)
{
	return thread->capture >= CAPTURE_MODULE;
}

static inline unsigned int thread_word_size(const struct thread *thread)
{
	return thread->flags & VMVIEW_THREAD_32BIT ? 4 : 8;
}

/* These must come in ascending order. */
void thread_add_stack(struct thread *thread, uint64_t start, const void *bytes, size_t size);
/* Where the copy ends; 0 if there is none. */
uint64_t thread_stack_end(const struct thread *thread);
/* From the copy: how many bytes it holds from this address on, up to `size`. */
size_t thread_read(const struct thread *thread, uint64_t address, void *buffer, size_t size);

/* A word for the letter of a state: "asleep". */
const char *thread_state_words(char state);

#endif
