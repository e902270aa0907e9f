// SPDX-License-Identifier: GPL-2.0
#include "model/crash.h"

void crash_free(struct crash *crash)
{
	g_clear_pointer(&crash->backtrace, backtrace_free);
	g_clear_pointer(&crash->remarks, g_ptr_array_unref);
	g_free(crash->culprit.name);
	g_free(crash->culprit.member);
	g_free(crash->last_words);
	g_free(crash->sentence);
	g_free(crash->evidence);
	g_free(crash);
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_NULL_POINTER] = "null-pointer",
		[VERDICT_STACK_OVERFLOW] = "stack-overflow",
		[VERDICT_WRITE_TO_READONLY] = "write-to-readonly",
		[VERDICT_EXECUTE_DATA] = "execute-data",
		[VERDICT_UNMAPPED] = "unmapped",
		[VERDICT_NON_CANONICAL] = "non-canonical",
		[VERDICT_PAST_END_OF_FILE] = "past-end-of-file",
		[VERDICT_NO_ACCESS] = "no-access",
		[VERDICT_KERNEL_ADDRESS] = "kernel-address",
		[VERDICT_MISALIGNED] = "misaligned",
		[VERDICT_PROTECTION_FAULT] = "protection-fault",
		[VERDICT_BUS_ERROR] = "bus-error",
		[VERDICT_ARITHMETIC] = "arithmetic",
		[VERDICT_ILLEGAL_INSTRUCTION] = "illegal-instruction",
		[VERDICT_ABORT] = "abort",
		[VERDICT_SIGNAL] = "signal",
	};

	return names[verdict];
}

bool signal_is_fault(const siginfo_t *signal)
{
	const int number = signal->si_signo;

	return signal->si_code > 0 &&
	       (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE);
}
