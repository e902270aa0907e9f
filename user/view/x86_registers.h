/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_X86_REGISTERS_H
#define VIEW_X86_REGISTERS_H

#include "model/thread.h"
#include "view/term.h"

/* Those that the capture has, then the flags and the code segment decoded. */
void x86_registers_show(struct term *term, const struct thread *thread);

#endif
