/* SPDX-License-Identifier: GPL-2.0 */
/* Registers by ptrace, for when the module is not there. */
#ifndef SOURCE_X86_STOP_H
#define SOURCE_X86_STOP_H

#include "model/thread.h"

/* Reads the registers of a thread, if the caller holds it under ptrace. */
bool x86_stop_read_held(struct thread *thread);

typedef void thread_visitor(struct thread *thread, void *context);

/*
 * Stops the threads, reads their registers, visits each whose stack pointer is known, and
 * lets them go. One that cannot be stopped keeps what it had, and gains a shortfall.
 */
void x86_stop_visit(int tasks, GPtrArray *threads, thread_visitor *visit, void *context);

#endif
