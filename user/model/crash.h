/* SPDX-License-Identifier: GPL-2.0 */
/* Why a program died. */
#ifndef MODEL_CRASH_H
#define MODEL_CRASH_H

#include <signal.h>

#include "model/location.h"
#include "model/x86_fault.h"

enum verdict {
	VERDICT_NULL_POINTER,
	VERDICT_STACK_OVERFLOW,
	VERDICT_WRITE_TO_READONLY,
	VERDICT_EXECUTE_DATA,
	VERDICT_UNMAPPED,
	VERDICT_NON_CANONICAL,
	VERDICT_PAST_END_OF_FILE,
	VERDICT_NO_ACCESS,
	VERDICT_KERNEL_ADDRESS,
	VERDICT_MISALIGNED,
	VERDICT_PROTECTION_FAULT,
	VERDICT_BUS_ERROR,
	VERDICT_ARITHMETIC,
	VERDICT_ILLEGAL_INSTRUCTION,
	VERDICT_ABORT,
	VERDICT_SIGNAL,
};

/* The pointer that led there, as the source calls it. */
struct culprit {
	char *name; /* "p" or "p->next"; NULL if it is not known */
	uint64_t value;
	char *member; /* what was meant of its target: "->next", "[3]", "" or NULL */
};

struct crash {
	const struct space *space;
	pid_t tid;
	siginfo_t signal;
	int fatal_signal; /* another, if a handler of the first went on to abort */
	struct vmview_registers registers;
	struct instruction instruction;
	uint64_t
		operand_value; /* of its first operand, or for ret its target; 0 if there is none */
	struct attempt attempt;
	bool returned; /* the address that could not be executed came off the stack */

	struct backtrace *backtrace;
	unsigned int first_frame; /* 1 if a call led nowhere, so that frame 0 is in no function */
	struct location location; /* of the instruction, or of that call */
	struct location own; /* the innermost place in the program's own code */
	struct culprit culprit;
	uint64_t file_size; /* of the file mapped at the address, or UNKNOWN */
	uint64_t thread_pointer;
	char *last_words; /* the C library's, before it aborted */

	enum verdict verdict;
	char *sentence;
	char *evidence; /* a few words on the address */
	GPtrArray *remarks;
};

void crash_free(struct crash *crash);
DEFINE_CLEANUP(crash)

const char *verdict_name(enum verdict verdict);
/* Whether the kernel raised it because of an instruction. */
bool signal_is_fault(const siginfo_t *signal);

#endif
