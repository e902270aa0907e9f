/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of one thread, and what lies in them. */
#ifndef MODEL_BACKTRACE_H
#define MODEL_BACKTRACE_H

#include "model/space.h"
#include "model/x86_registers.h"

struct source_line {
	const char *file; /* NULL if unknown; lives as long as the image */
	int line;
};

struct inlined_call {
	const char *function;
	struct source_line source;
};

/* One place in the code. All the frames that are there share it. */
struct code_point {
	const struct object *object; /* or NULL */
	const char *function; /* demangled; NULL if unknown */
	uint64_t function_start;
	struct source_line source; /* in the function itself, not in what was inlined into it */
	GArray *inlined; /* struct inlined_call, innermost first */
};

enum frame_method {
	FRAME_LAST, /* it is the outermost, or where it ends was not found */
	FRAME_CFI,
	FRAME_SIGNAL, /* the kernel made it; the next frame was interrupted, not calling */
	FRAME_POINTER,
	FRAME_GUESS, /* there is no CFI, and its return address is taken to be on top */
};

struct frame {
	uint64_t pc; /* the next instruction: a return address, unless it is interrupted */
	uint64_t sp;
	uint64_t cfa; /* the caller's sp before its call; UNKNOWN if it was not found */
	const struct code_point *code;
	enum frame_method method; /* how its CFA was found */
	bool is_interrupted; /* it made no call: it is the innermost, or a signal came */
	uint32_t known; /* a bit for each register */
	uint64_t registers[REGISTERS_MAX];
};

struct backtrace {
	const struct thread *thread;
	const struct x86_abi *abi;
	GArray *frames; /* struct frame, innermost first */
	char *cut_short; /* why the walk ended before the outermost frame; or NULL */
};

struct backtrace *backtrace_new(const struct thread *thread);
void backtrace_free(struct backtrace *backtrace);
DEFINE_CLEANUP(backtrace)

/* NULL past the outermost. */
static inline const struct frame *backtrace_frame(const struct backtrace *backtrace,
						  unsigned int index)
{
	return index < backtrace->frames->len ?
		       &g_array_index(backtrace->frames, struct frame, index) :
		       NULL;
}

static inline bool frame_knows(const struct frame *frame, uint64_t number)
{
	return number < REGISTERS_MAX && (frame->known >> number & 1);
}

/* Frames that repeat: `times` rounds of `period` frames each. */
struct recursion {
	unsigned int period, times;
};

/* The recursion that begins at this frame. `times` is 1 if there is none. */
struct recursion backtrace_recursion(const struct backtrace *backtrace, unsigned int index);

#endif
