/* SPDX-License-Identifier: GPL-2.0 */
/* What a stepped thread has on top of its stack, from its CFI, its DWARF and the pushes seen. */
#ifndef CMD_STACK_SKETCH_H
#define CMD_STACK_SKETCH_H

#include "cmd/scene.h"
#include "model/step.h"

struct stack_sketch *stack_sketch_new(void);
void stack_sketch_free(struct stack_sketch *sketch);

/* Takes in a thread's frames. The thread and the scene must last until the next call. */
void stack_sketch_look(struct stack_sketch *sketch, const struct scene *scene,
		       const struct thread *thread);
/* The caller's frame, or NULL. */
const struct frame *stack_sketch_caller(struct stack_sketch *sketch);
/* Interned: the variable at this address, "v+4" or "main's v+4"; or NULL. */
const char *stack_sketch_name(struct stack_sketch *sketch, uint64_t address);
void stack_sketch_note_store(struct stack_sketch *sketch, const struct memory_use *store);
void stack_sketch_draw(struct stack_sketch *sketch, struct moment *moment);

#endif
