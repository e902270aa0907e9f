/* SPDX-License-Identifier: GPL-2.0 */
/* Says what the words on a stack point at. */
#ifndef ELF_POINTEE_H
#define ELF_POINTEE_H

#include "elf/unwind.h"
#include "model/stack_report.h"

/* Whether an address of the heap lies in memory that was freed. It gets the report's context. */
typedef bool freed_test(void *context, uint64_t address);

struct pointees *pointees_new(struct unwinder *unwinder, const struct stack_report *report,
			      freed_test *is_freed);
void pointees_free(struct pointees *pointees);
DEFINE_CLEANUP(pointees)

/* "main's v[0]", "heap", "libc puts"; NULL where nothing is mapped. The caller frees it. */
char *pointees_name(struct pointees *pointees, const struct thread *seen_from, uint64_t address);
/* Sets points_at in the slots and the variables. */
void pointees_fill(struct pointees *pointees, const struct thread *thread,
		   struct frame_contents *contents);

#endif
