// SPDX-License-Identifier: GPL-2.0
#include "source/x86_robust.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define I386_GET_ROBUST_LIST 312

/*
 * The kernel keeps a 32-bit thread's list apart, and tells it only to a 32-bit call, whose
 * pointers must be low. That way in is open, or the target could not be running.
 */
static uint64_t robust_list_32(pid_t tid)
{
	static uint32_t *answer = MAP_FAILED;
	long result = I386_GET_ROBUST_LIST;

	if (answer == MAP_FAILED)
		answer = mmap(NULL, 2 * sizeof(*answer), PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	if (answer == MAP_FAILED)
		return 0;
	__asm__ volatile("int $0x80"
			 : "+a"(result)
			 : "b"(tid), "c"(answer), "d"(answer + 1)
			 : "memory", "r8", "r9", "r10", "r11");
	return result ? 0 : *answer;
}

uint64_t x86_robust_list(pid_t tid, unsigned int word_size)
{
	uint64_t head, size;

	if (word_size == sizeof(uint32_t))
		return robust_list_32(tid);
	return syscall(SYS_get_robust_list, tid, &head, &size) ? 0 : head;
}
