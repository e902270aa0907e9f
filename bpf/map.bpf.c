// SPDX-License-Identifier: GPL-2.0
/* Mappings as they are made or changed. The kernel is silent here about munmap and mremap. */
#include "probes.h"

#include <vmview/abi.h>

#define MAX_PATH_STEPS 2048

struct climb {
	struct probe_map *event;
	const struct dentry *dentry;
	const struct mount *mount;
};

static __always_inline bool name_append(struct probe_map *event, const void *name)
{
	__u64 length = event->length;
	long added;

	barrier_var(length);
	if (length >= PROBE_TEXT_SIZE)
		return false;
	added = bpf_probe_read_kernel_str(event->names + length, PROBE_NAME_SIZE, name);
	if (added > 0)
		event->length += added;
	return added > 0;
}

/* bpf_d_path() is not allowed here. Returns 1 at the root. */
static long path_climb(__u64 step, struct climb *climb)
{
	const struct dentry *dentry = climb->dentry;
	const struct mount *mount = climb->mount;

	if ((__u64)dentry == control.root)
		return 1;
	if (dentry == KERNEL_FIELD(mount, mnt.mnt_root)) {
		climb->dentry = KERNEL_FIELD(mount, mnt_mountpoint);
		climb->mount = KERNEL_FIELD(mount, mnt_parent);
		return climb->mount == mount;
	}
	climb->dentry = KERNEL_FIELD(dentry, d_parent);
	return !name_append(climb->event, KERNEL_FIELD(dentry, d_name.name)) ||
	       climb->dentry == dentry;
}

/* Since Linux 6.7, a file on overlayfs is mapped as the one beneath it, with the path aside. */
static __always_inline const struct path *file_user_path(const struct file *file)
{
	const struct backing_file *backing = (const void *)file;
	__u64 magic;

	if (!bpf_core_field_exists(backing->user_path) ||
	    !(BPF_CORE_READ(file, f_mode) & FMODE_NOACCOUNT))
		return &file->f_path;
	/* FMODE_BACKING would say so directly, but its value keeps changing. */
	magic = BPF_CORE_READ(backing, user_path.dentry, d_inode, i_sb, s_magic);
	return magic == OVERLAYFS_SUPER_MAGIC || magic == FUSE_SUPER_MAGIC ? &backing->user_path :
									     &file->f_path;
}

static __always_inline void file_describe(struct probe_map *event, const struct file *file)
{
	const struct path *path = file_user_path(file);
	const struct dentry *dentry = KERNEL_FIELD(path, dentry);
	const struct inode *inode = KERNEL_FIELD(dentry, d_inode);
	const struct inode *real = KERNEL_FIELD(file, f_inode);
	const __u32 device = BPF_CORE_READ(inode, i_sb, s_dev);
	const void *mount = KERNEL_FIELD(path, mnt);
	struct climb climb = { event, dentry, mount - bpf_core_field_offset(struct mount, mnt) };

	event->kind = PROBE_MAP_FILE;
	event->flags |= VMVIEW_VMA_FILE | (BPF_CORE_READ(inode, i_nlink) ? 0 : VMVIEW_VMA_DELETED);
	event->inode = KERNEL_FIELD(inode, i_ino);
	event->version =
		(__u64)BPF_CORE_READ(real, i_generation) << 32 ^ KERNEL_FIELD(real, i_size);
	event->major = device >> MINORBITS;
	event->minor = device % (1U << MINORBITS);
	bpf_loop(MAX_PATH_STEPS, path_climb, &climb, 0);
}

/* Free of branches, which would multiply the paths that the verifier follows. */
static __always_inline __u32 flags_translate(__u64 flags)
{
	return (flags & (VM_READ | VM_WRITE | VM_EXEC)) |
	       (flags & VM_MAYSHARE) / VM_MAYSHARE * VMVIEW_VMA_SHARED |
	       (flags & VM_GROWSDOWN) / VM_GROWSDOWN * VMVIEW_VMA_GROWSDOWN |
	       (flags & VM_HUGETLB) / VM_HUGETLB * VMVIEW_VMA_HUGETLB;
}

static __always_inline enum probe_map_kind anon_kind(const struct probe_map *event,
						     const struct mm_struct *mm)
{
	const __u64 stack = KERNEL_FIELD(mm, start_stack), heap = KERNEL_FIELD(mm, start_brk);

	if (event->start <= stack && event->end >= stack)
		return PROBE_MAP_STACK;
	/* brk() moves mm->brk only afterwards, so a new heap starts at it. */
	if (heap && event->start <= KERNEL_FIELD(mm, brk) && event->end > heap)
		return PROBE_MAP_HEAP;
	return PROBE_MAP_ANON;
}

SEC("kprobe/perf_event_mmap")
int map_change(const struct pt_regs *regs)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct vm_area_struct *vma = (const void *)ARGUMENT_1(regs);
	const struct followed *followed = followed_awake(task);
	union scratch *scratch = scratch_get();
	const struct mm_struct *mm;
	const struct file *file;
	struct probe_map *event;
	__u64 flags, length;

	if (!followed || !scratch)
		return 0;
	mm = current_mm();
	if (KERNEL_FIELD(vma, vm_mm) != mm)
		return 0;
	flags = KERNEL_FIELD(vma, vm_flags);
	/* execve is about to move this stack. */
	if ((flags & VM_STACK_INCOMPLETE_SETUP) == VM_STACK_INCOMPLETE_SETUP)
		return 0;
	event = &scratch->map;
	__builtin_memset(event, 0, offsetof(struct probe_map, names));
	event->start = KERNEL_FIELD(vma, vm_start);
	event->end = KERNEL_FIELD(vma, vm_end);
	event->flags = flags_translate(flags);
	event->syscall = followed->call.flags ? followed->call.number : PROBE_NO_SYSCALL;
	event->compat = followed->call.flags & PROBE_SYSCALL_COMPAT;
	file = KERNEL_FIELD(vma, vm_file);
	if (file) {
		event->offset = KERNEL_FIELD(vma, vm_pgoff) << PAGE_SHIFT;
		file_describe(event, file);
	} else if (KERNEL_FIELD(vma, vm_ops)) {
		/* A struct vm_special_mapping starts with its name. */
		event->kind = PROBE_MAP_SPECIAL;
		name_append(event, (const void *)kernel_word(KERNEL_WORD(vma, vm_private_data)));
	} else {
		event->kind = anon_kind(event, mm);
	}
	length = event->length;
	barrier_var(length);
	if (length <= sizeof(event->names))
		event_send(&event->header, PROBE_MAP, followed->tid,
			   offsetof(struct probe_map, names) + length);
	return 0;
}
