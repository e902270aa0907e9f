// SPDX-License-Identifier: GPL-2.0
#include "model/x86_calls.h"

#include <errno.h>
#include <sys/mman.h>

#include "model/syscall.h"
#include "model/x86_registers.h"

/* The kernel's own errors, which no program ever sees. */
#define ERESTARTSYS 512
#define ERESTART_RESTARTBLOCK 516

unsigned int x86_word_size(const struct vmview_registers *registers)
{
	return registers->cs == X86_USER32_CS ? 4 : 8;
}

int x86_syscall_number(const struct vmview_registers *registers)
{
	return (int)registers->orig_ax;
}

bool x86_syscall_maps_code(const struct vmview_registers *registers)
{
	const unsigned int word_size = x86_word_size(registers);

	return (registers->dx & PROT_EXEC) &&
	       x86_syscall_number(registers) ==
		       syscall_number(word_size, word_size == 4 ? "mmap2" : "mmap");
}

static int64_t syscall_result(const struct vmview_registers *registers)
{
	return x86_word_size(registers) == 4 ? (int32_t)registers->ax : (int64_t)registers->ax;
}

bool x86_syscall_may_restart(const struct vmview_registers *registers)
{
	const int64_t result = syscall_result(registers);

	return x86_syscall_number(registers) >= 0 && result <= -ERESTARTSYS &&
	       result >= -ERESTART_RESTARTBLOCK;
}

bool x86_syscall_has_returned(const struct vmview_registers *registers)
{
	return x86_syscall_number(registers) >= 0 && syscall_result(registers) != -ENOSYS &&
	       !x86_syscall_may_restart(registers);
}

uint64_t x86_first_argument(const struct vmview_registers *registers, uint64_t stacked)
{
	return x86_word_size(registers) == 4 ? stacked : registers->di;
}

size_t x86_frame_setup_size(const uint8_t *code, size_t size)
{
	/* 64- and 32-bit, each with and without an endbr in front. */
	static const char *const setups[] = { "\x55\x48\x89\xe5",
					      "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5", "\x55\x89\xe5",
					      "\xf3\x0f\x1e\xfb\x55\x89\xe5" };

	for (size_t i = 0; i < G_N_ELEMENTS(setups); i++)
		if (strlen(setups[i]) <= size && !memcmp(code, setups[i], strlen(setups[i])))
			return strlen(setups[i]);
	return 0;
}
