/* SPDX-License-Identifier: GPL-2.0 */
/* The few kernel fields that the probes read. libbpf finds their offsets at load time. */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

#include <linux/bpf.h>
#include <linux/magic.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define PAGE_SHIFT 12
#define PAGE_SIZE (1UL << PAGE_SHIFT)

#define PF_EXITING 0x4

#define VM_READ 0x1
#define VM_WRITE 0x2
#define VM_EXEC 0x4
#define VM_SHARED 0x8
#define VM_MAYSHARE 0x80
#define VM_GROWSDOWN 0x100
#define VM_STACK_INCOMPLETE_SETUP 0x18000
#define VM_HUGETLB 0x400000

#define FAULT_FLAG_WRITE 0x1
#define FAULT_FLAG_USER 0x40
#define FAULT_FLAG_INSTRUCTION 0x100
#define VM_FAULT_RETRY 0x400

#define FMODE_NOACCOUNT 0x20000000
#define MINORBITS 20

#define PR_SET_VMA 0x53564d41

#define SIGBUS 7
#define SIGSEGV 11
#define SI_KERNEL 0x80

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

struct thread_info {
	__u32 status;
};

struct thread_struct {
	unsigned long error_code;
};

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct qstr {
	const unsigned char *name;
};

struct super_block {
	__u32 s_dev;
	unsigned long s_magic;
};

struct inode {
	struct super_block *i_sb;
	unsigned long i_ino;
	unsigned int i_nlink;
	long long i_size;
	__u32 i_generation;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct inode *d_inode;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	unsigned int f_mode;
	struct path f_path;
	struct inode *f_inode;
};

struct backing_file {
	struct path user_path;
};

struct fs_struct {
	struct path root;
};

struct mm_struct {
	void *pgd;
	atomic_t mm_users;
	unsigned long start_brk, brk, start_stack;
	unsigned long arg_start, arg_end;
	unsigned long saved_auxv[1];
};

struct vm_area_struct {
	unsigned long vm_start, vm_end;
	struct mm_struct *vm_mm;
	unsigned long vm_flags;
	const void *vm_ops;
	unsigned long vm_pgoff;
	struct file *vm_file;
	void *vm_private_data;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int flags;
	struct mm_struct *mm;
	int exit_code;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	unsigned long min_flt, maj_flt;
	char comm[16];
	struct fs_struct *fs;
	struct thread_struct thread;
};

struct bpf_iter__task {
	struct task_struct *task;
};

struct trace_event_raw_sys_enter {
	long id;
	unsigned long args[6];
};

struct trace_event_raw_sys_exit {
	long id;
	long ret;
};

struct trace_event_raw_sched_process_exec {
	__u32 __data_loc_filename;
};

#pragma clang attribute pop

/* The start of siginfo, which user space relies on too. */
struct fault_siginfo {
	int signal, error, code;
	unsigned long address;
};

/* The word at any kernel address, or 0. */
__u64 kernel_word(__u64 address);

/* A field that is a word wide, through a pointer that the verifier knows nothing of. */
#define KERNEL_WORD(pointer, field) kernel_word((__u64)(&(pointer)->field))
#define KERNEL_FIELD(pointer, field) ((typeof((pointer)->field))KERNEL_WORD(pointer, field))

#endif
