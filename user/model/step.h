/* SPDX-License-Identifier: GPL-2.0 */
/* One instruction's work: the thread before it, the thread after it, and what it touched. */
#ifndef MODEL_STEP_H
#define MODEL_STEP_H

#include "model/location.h"
#include "model/x86_instruction.h"

#define VECTORS_MAX 16
#define ACCESSES_MAX 3

struct stack_slot {
	uint64_t address;
	char *value; /* NULL if unknown */
	char *label; /* "return to main+31", "saved rbp", a variable's name; or NULL */
};

/* A thread that is about to execute an instruction. It may be shared: see g_rc_box_new(). */
struct moment {
	struct vmview_registers registers;
	uint64_t vectors[VECTORS_MAX][2];
	struct location location;
	struct instruction instruction;
	GArray *stack; /* struct stack_slot, ascending; what is known of the innermost frames */
};

struct moment *moment_new(void);
void moment_release(struct moment *moment);

enum use_kind {
	USE_READ,
	USE_WRITE,
	USE_POP,
	USE_PUSH,
};

struct memory_use {
	enum use_kind kind;
	uint64_t address;
	unsigned int size;
	bool known; /* whether the value is; one wider than a word is not kept */
	uint64_t value;
	const char *name; /* interned: a variable, a symbol or a kind of memory; or NULL */
};

enum step_outcome {
	STEP_DONE,
	STEP_DIVERTED, /* a signal came first, and its handler is next */
	STEP_EXEC,
	STEP_THREAD_ENDED,
	STEP_PROGRAM_ENDED,
};

struct step {
	uint64_t number; /* from 1 */
	struct moment *before;
	struct moment *after; /* NULL once the thread or the program has ended */
	enum step_outcome outcome;
	int signal; /* that was delivered meanwhile, or 0 */
	int status; /* for STEP_PROGRAM_ENDED, as from wait() */
	const char *passed; /* what ran unseen, if it was more than the one instruction */
	int deeper; /* 1 if it entered a function, -1 if it left one */
	char *reason; /* for a conditional instruction: why its condition holds or not */
	bool holds;
	const char *lands; /* interned: where a call, jump, branch or return led */
	const char *syscall;
	unsigned int access_count;
	struct memory_use accesses[ACCESSES_MAX];
};

void step_free(struct step *step);

struct register_change {
	const char *name;
	uint64_t before, after;
};

/* The general registers that changed, but for ip, in DWARF's order. Returns how many. */
unsigned int step_changes(const struct step *step, struct register_change changes[REGISTERS_MAX]);
/* A mask of the flags that changed. */
uint64_t step_flag_changes(const struct step *step);
bool step_changed_vector(const struct step *step, unsigned int index);
/* What became of the program, in a sentence that the caller frees; NULL for STEP_DONE. */
char *step_outcome_describe(const struct step *step);

#endif
