/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the target's memory without faulting a page in, marking it accessed or pinning it. */
#ifndef VMVIEW_MEMORY_H
#define VMVIEW_MEMORY_H

#include <linux/mm_types.h>

enum memory_context {
	MEMORY_MAY_SLEEP, /* the caller holds mmap_lock */
	MEMORY_IRQS_OFF, /* on a CPU that runs the target, while another task holds mmap_lock */
};

/*
 * Returns the bytes copied, which stop short of the first page that cannot be read. If that is the
 * first: -ENODATA when it is not in RAM, -EFAULT when it is unmapped or may not be read, -EINTR
 * when the reader is killed, and -EAGAIN when interrupts are off and its entry is being changed.
 */
ssize_t memory_copy(struct mm_struct *mm, unsigned long addr, void *buffer, size_t size,
		    enum memory_context context);

#endif
