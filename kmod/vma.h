/* SPDX-License-Identifier: GPL-2.0 */
/* A VMA as /proc/PID/maps describes it. Everything here needs mmap_lock. */
#ifndef VMVIEW_VMA_H
#define VMVIEW_VMA_H

#include <linux/mm.h>
#include <vmview/abi.h>

#define VMA_DEVICE (VM_IO | VM_PFNMAP | VM_MIXEDMAP)
#define VMA_NAME_MAX (2 * PATH_MAX)

struct vma_name {
	const char *text; /* not terminated; in the buffer */
	size_t length;
	unsigned int flags; /* FILE, DELETED and SAME_NAME */
	struct file *file; /* whose path it is. No reference: clear it on dropping mmap_lock */
	char buffer[VMA_NAME_MAX];
};

/* Fills all but the header, the name and its flags, for the part from @start up. Usage is 0. */
void vma_describe(struct vm_area_struct *vma, unsigned long start, struct vmview_vma *record);
bool vma_continues(struct vm_area_struct *vma, unsigned long addr, const struct vmview_vma *record);

/* @name comes in as that of the VMA before. */
void vma_find_name(struct vm_area_struct *vma, struct vma_name *name);

#endif
