/* SPDX-License-Identifier: GPL-2.0 */
/* Walks stacks with the call frame information, and with frame pointers where there is none. */
#ifndef ELF_UNWIND_H
#define ELF_UNWIND_H

#include "elf/debuginfo.h"
#include "model/backtrace.h"

/*
 * It remembers what it learns of each pc, so keep one for as long as the space stands.
 * The space must be named. Backtraces and variables point into the unwinder. `read` serves
 * whatever lies outside a thread's own copy of its stack.
 */
struct unwinder *unwinder_new(const struct space *space, enum debug_reach reach,
			      memory_reader *read, void *context);
void unwinder_free(struct unwinder *unwinder);
DEFINE_CLEANUP(unwinder)

/* Never NULL. It has a frame unless the thread's capture is CAPTURE_NONE. */
struct backtrace *unwinder_walk(struct unwinder *unwinder, const struct thread *thread);
/* The same, but it ends quietly after `limit` frames. */
struct backtrace *unwinder_walk_some(struct unwinder *unwinder, const struct thread *thread,
				     unsigned int limit);
/* What is at this instruction. For a return address, ask for the byte before it. */
const struct code_point *unwinder_code_at(struct unwinder *unwinder, uint64_t address);

/* From now on these bytes read as if they were not in RAM, wherever a pointer leads. */
void unwinder_hide(struct unwinder *unwinder, struct range range);
const struct space *unwinder_space(const struct unwinder *unwinder);
/* From the thread's copy of its stack, and else from the process. The thread may be NULL. */
size_t unwinder_read(const struct unwinder *unwinder, const struct thread *thread, uint64_t address,
		     void *buffer, size_t size);
bool unwinder_read_word(const struct unwinder *unwinder, const struct thread *thread,
			uint64_t address, uint64_t *word);

#endif
