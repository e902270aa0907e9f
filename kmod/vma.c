// SPDX-License-Identifier: GPL-2.0
#include <linux/hugetlb.h>

#include "compat.h"
#include "vma.h"

static unsigned int record_flags(unsigned long flags)
{
	return (flags & VM_READ ? VMVIEW_VMA_READ : 0) | (flags & VM_WRITE ? VMVIEW_VMA_WRITE : 0) |
	       (flags & VM_EXEC ? VMVIEW_VMA_EXEC : 0) |
	       (flags & VM_MAYSHARE ? VMVIEW_VMA_SHARED : 0) |
	       (flags & VM_GROWSDOWN ? VMVIEW_VMA_GROWSDOWN : 0) |
	       (flags & VM_HUGETLB ? VMVIEW_VMA_HUGETLB : 0) |
	       (flags & VMA_DEVICE ? VMVIEW_VMA_DEVICE : 0) |
	       (flags & VM_LOCKED ? VMVIEW_VMA_LOCKED : 0);
}

void vma_describe(struct vm_area_struct *vma, unsigned long start, struct vmview_vma *record)
{
	const struct inode *inode;

	*record = (struct vmview_vma){
		.start = start,
		.end = vma->vm_end,
		.flags = record_flags(vma->vm_flags),
		.page_shift = PAGE_SHIFT,
	};
	if (!vma->vm_file)
		return;

	inode = compat_mapped_inode(vma->vm_file);
	record->offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + (start - vma->vm_start);
	record->inode = inode->i_ino;
	record->major = MAJOR(inode->i_sb->s_dev);
	record->minor = MINOR(inode->i_sb->s_dev);
	if (vma->vm_flags & VM_HUGETLB)
		record->page_shift = huge_page_shift(hstate_vma(vma));
}

/* Whether @vma maps at @addr what @record, made during an earlier hold of the lock, would. */
bool vma_continues(struct vm_area_struct *vma, unsigned long addr, const struct vmview_vma *record)
{
	struct vmview_vma now;

	if (vma->vm_start > addr)
		return false;
	vma_describe(vma, record->start, &now);
	return now.flags == record->flags && now.offset == record->offset &&
	       now.inode == record->inode && now.major == record->major &&
	       now.minor == record->minor;
}

static __printf(2, 3) void print_name(struct vma_name *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	name->length = vscnprintf(name->buffer, sizeof(name->buffer), format, args);
	va_end(args);
}

/* Tells the mark that d_path() adds from a name that really ends like that. */
static void strip_deleted(struct dentry *dentry, struct vma_name *name)
{
	static const char mark[] = " (deleted)";
	const size_t length = sizeof(mark) - 1;
	bool never_linked = dentry->d_op && dentry->d_op->d_dname; /* memfd and its like */

	if ((d_unlinked(dentry) || never_linked) && name->length > length &&
	    !memcmp(name->text + name->length - length, mark, length)) {
		name->length -= length;
		name->flags |= VMVIEW_VMA_DELETED;
	}
}

static void name_file(struct file *file, struct vma_name *name)
{
	const struct path *path = compat_mapped_path(file);
	const char *text = d_path(path, name->buffer, sizeof(name->buffer));

	name->file = file;
	name->flags = VMVIEW_VMA_FILE;
	if (IS_ERR(text)) {
		print_name(name, ".../%pd", path->dentry);
		return;
	}
	name->text = text;
	name->length = strlen(text);
	strip_deleted(path->dentry, name);
}

static const char *kernel_name(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
	unsigned long stack = vma->vm_mm->start_stack;

	if (name)
		return name;
	if (compat_vma_is_heap(vma))
		return "[heap]";
	return vma->vm_start <= stack && stack <= vma->vm_end ? "[stack]" : NULL;
}

void vma_find_name(struct vm_area_struct *vma, struct vma_name *name)
{
	const char *given = compat_vma_anon_name(vma), *special;

	if (vma->vm_file && vma->vm_file == name->file && !given) {
		name->flags |= VMVIEW_VMA_SAME_NAME;
		return;
	}

	name->text = name->buffer;
	name->length = 0;
	name->flags = 0;
	name->file = NULL;
	if (vma->vm_file) {
		if (given)
			print_name(name, "[anon_shmem:%s]", given);
		else
			name_file(vma->vm_file, name);
		return;
	}

	special = kernel_name(vma);
	if (special)
		print_name(name, "%s", special);
	else if (given)
		print_name(name, "[anon:%s]", given);
}
