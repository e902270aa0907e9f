/* SPDX-License-Identifier: GPL-2.0 */
/* Where x86 programs keep things at a call or a syscall. */
#ifndef MODEL_X86_CALLS_H
#define MODEL_X86_CALLS_H

#include <vmview/abi.h>

#include "model/base.h"

#define X86_INSTRUCTION_MAX 15

unsigned int x86_word_size(const struct vmview_registers *registers);

/* Negative outside a syscall. */
int x86_syscall_number(const struct vmview_registers *registers);
/* Whether the syscall is an mmap that asks for PROT_EXEC. */
bool x86_syscall_maps_code(const struct vmview_registers *registers);
/* Whether a signal has interrupted the syscall, which the kernel may yet start again. */
bool x86_syscall_may_restart(const struct vmview_registers *registers);
/* At a stop on the way in or out. A call that fails with ENOSYS looks like the first. */
bool x86_syscall_has_returned(const struct vmview_registers *registers);

/* At a function's first instruction, given the word above the return address. */
uint64_t x86_first_argument(const struct vmview_registers *registers, uint64_t stacked);
/* The length of the "push rbp; mov rbp, rsp" that the code opens with, or 0. */
size_t x86_frame_setup_size(const uint8_t *code, size_t size);

#endif
