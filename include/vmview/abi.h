/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binary interface between the module and the CLI.
 *
 * Files that open under lockdown can have no write or ioctl, so a reader says
 * what it wants with lseek(fd, VMVIEW_SEEK(selector, value), SEEK_SET). Every
 * choice belongs to the open file.
 *
 *   records  Seek PID, optionally START, END or THREAD, then QUERY. Each read
 *            gives whole records, and 0 once the answer is complete.
 *   memory   Seek PID, then pread at a virtual address. The read stops short
 *            at the first page that is not in RAM (ENODATA if it is the first),
 *            or that is unmapped or may not be read (EFAULT).
 *
 * Seeking PID fails with ESRCH (no such task), ENXIO (a kernel thread) or
 * EOWNERDEAD (a zombie). A read fails with ESTALE once the process has exited
 * or exec'd.
 */
#ifndef VMVIEW_ABI_H
#define VMVIEW_ABI_H

#include <linux/types.h>

#define VMVIEW_ABI_VERSION 1

#define VMVIEW_SEEK_SHIFT 56
#define VMVIEW_SEEK(selector, value) ((__s64)(selector) << VMVIEW_SEEK_SHIFT | (__s64)(value))

enum vmview_selector {
	VMVIEW_SEEK_VERSION = 1, /* the version the reader speaks; EPROTO if the module's differs */
	VMVIEW_SEEK_PID, /* any thread's id; resets START, END and THREAD to the whole process */
	VMVIEW_SEEK_START,
	VMVIEW_SEEK_END,
	VMVIEW_SEEK_QUERY, /* starts a new answer */
	VMVIEW_SEEK_THREAD, /* limits REGISTERS and STACKS to this thread; 0 for every thread */
};

enum vmview_query {
	VMVIEW_QUERY_PROCESS = 1, /* one process record */
	VMVIEW_QUERY_TOTALS, /* a record for each VMA that overlaps START-END */
	VMVIEW_QUERY_RUNS, /* the same, each VMA preceded by its runs */
	VMVIEW_QUERY_FRAMES, /* the same, and a run also ends where frames stop being consecutive */
	VMVIEW_QUERY_TRANSLATE, /* one translation record, for the address START */
	VMVIEW_QUERY_REGISTERS, /* a thread record for each live thread; takes no mmap_lock */
	VMVIEW_QUERY_STACKS, /* the same, each followed by chain, stack bytes and kernel frames */
	VMVIEW_QUERY_LAYOUT, /* as TOTALS, but it reads no page table and leaves the usage 0 */
};

/* A read of `records` must have room for this much. */
#define VMVIEW_READ_MIN 65536

enum vmview_record_type {
	VMVIEW_RECORD_PROCESS = 1,
	VMVIEW_RECORD_VMA,
	VMVIEW_RECORD_RUN,
	VMVIEW_RECORD_TRANSLATION,
	VMVIEW_RECORD_THREAD,
	VMVIEW_RECORD_KERNEL_FRAME,
	VMVIEW_RECORD_CHAIN,
	VMVIEW_RECORD_STACK_BYTES,
};

struct vmview_header {
	__u32 type;
	__u32 size; /* of the whole record; a multiple of 8 */
};

struct vmview_process {
	struct vmview_header header;
	__u32 pid; /* the thread group's id */
	__u32 levels; /* of page tables: 4 or 5 */
	__u64 user_end; /* first address past what this process may map */
	__u64 kernel_start;
	__u64 start_code, end_code;
	__u64 start_data, end_data;
	__u64 start_brk, brk;
	__u64 mmap_base;
	__u64 start_stack;
	__u64 table_bytes;
	char comm[16];
};

enum vmview_vma_flag {
	VMVIEW_VMA_READ = 1 << 0,
	VMVIEW_VMA_WRITE = 1 << 1,
	VMVIEW_VMA_EXEC = 1 << 2,
	VMVIEW_VMA_SHARED = 1 << 3, /* the "s" of /proc/PID/maps */
	VMVIEW_VMA_FILE = 1 << 4, /* the name is a path */
	VMVIEW_VMA_DELETED = 1 << 5, /* the file is unlinked; the name has no " (deleted)" added */
	VMVIEW_VMA_GROWSDOWN = 1 << 6,
	VMVIEW_VMA_HUGETLB = 1 << 7,
	VMVIEW_VMA_DEVICE = 1 << 8, /* VM_IO, VM_PFNMAP or VM_MIXEDMAP: never read */
	VMVIEW_VMA_LOCKED = 1 << 9,
	VMVIEW_VMA_SAME_NAME = 1 << 10, /* no name follows: it is that of the VMA before */
};

/* In bytes, by the rules of /proc/PID/smaps, for the part of a VMA inside START-END. */
struct vmview_usage {
	__u64 rss;
	__u64 pss;
	__u64 unshared; /* Private_Clean + Private_Dirty */
	__u64 dirty; /* Private_Dirty + Shared_Dirty */
	__u64 referenced;
	__u64 anon;
	__u64 swap;
	__u64 huge; /* the part of rss that is mapped by huge entries */
	__u64 hugetlb; /* not part of rss */
};

/* VMAs come in ascending order and never overlap, however the target changes meanwhile. */
struct vmview_vma {
	struct vmview_header header;
	__u64 start, end;
	__u64 offset;
	__u64 inode;
	__u32 major, minor;
	__u32 flags;
	__u32 page_shift; /* 12, or the size of a hugetlb VMA's pages */
	struct vmview_usage usage;
	char name[]; /* as in /proc/PID/maps but unescaped, NUL-terminated, zero-padded */
};

enum vmview_state {
	VMVIEW_STATE_ABSENT, /* has no runs: it is what lies between them */
	VMVIEW_STATE_ANON,
	VMVIEW_STATE_FILE,
	VMVIEW_STATE_ZERO,
	VMVIEW_STATE_SWAP,
	VMVIEW_STATE_MIGRATING,
	VMVIEW_STATE_MARKER,
	VMVIEW_STATE_DEVICE,
};

enum vmview_page_flag {
	VMVIEW_PAGE_WRITE = 1 << 0, /* this and the next four are the entry's own bits */
	VMVIEW_PAGE_EXEC = 1 << 1,
	VMVIEW_PAGE_ACCESSED = 1 << 2,
	VMVIEW_PAGE_DIRTY = 1 << 3,
	VMVIEW_PAGE_PROTNONE = 1 << 4, /* PROT_NONE or a NUMA hint: in RAM, yet any touch faults */
	VMVIEW_PAGE_SHARED = 1 << 5, /* smaps counts it as shared */
	VMVIEW_PAGE_KSM = 1 << 6,
	VMVIEW_PAGE_EXCLUSIVE = 1 << 7, /* anonymous, and a write would need no copy */
	VMVIEW_PAGE_GUARD = 1 << 8, /* a marker left by MADV_GUARD_INSTALL */
	VMVIEW_PAGE_SCATTERED = 1 << 9, /* the run's frames are not consecutive */
	VMVIEW_PAGE_SHMEM = 1 << 10, /* swapped out of a shmem file: the entry itself is empty */
};

/*
 * Neighbouring pages of one VMA that are alike. Frames are consecutive unless
 * SCATTERED, except that the small zero page repeats its one frame.
 */
struct vmview_run {
	struct vmview_header header;
	__u64 start, end;
	__u64 frame; /* of the 4 KiB at start; for swap, offset << 5 | type, as in pagemap */
	__u32 mapcount; /* 0 where the kernel keeps none */
	__u16 flags;
	__u8 state;
	__u8 page_shift;
};

#define VMVIEW_MAX_LEVELS 5

/* The entries that the MMU would read, top level first, down to where the walk ends. */
struct vmview_translation {
	struct vmview_header header;
	__u64 root; /* physical address of the top table */
	__u32 levels; /* that this machine has */
	__u32 depth; /* entries read; 0 if no VMA holds the address */
	__u64 entries[VMVIEW_MAX_LEVELS];
};

/* x86-64's user registers, laid out as ptrace's struct user_regs_struct. */
struct vmview_registers {
	__u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	__u64 orig_ax; /* the number of the syscall that the thread is in, or -1 */
	__u64 ip, cs, flags, sp, ss;
	__u64 fs_base, gs_base;
	__u64 ds, es, fs, gs;
};

enum vmview_thread_flag {
	VMVIEW_THREAD_ON_CPU = 1 << 0, /* captured on its own CPU, within one interrupt */
	VMVIEW_THREAD_UNSTABLE = 1 << 1, /* it ran during every try: the parts may disagree */
	VMVIEW_THREAD_32BIT = 1 << 2, /* it runs 32-bit code */
	VMVIEW_THREAD_32BIT_SYSCALL = 1 << 3, /* orig_ax is a number from i386's table */
};

/*
 * One thread at one moment, together with the records that follow it. Threads
 * come oldest first. One that has exited is left out, so the answer for a
 * single THREAD may be empty.
 *
 * To go deeper than the stack bytes reach, read `memory`, then ask for the
 * thread's REGISTERS again. It has not run in between if neither record is
 * ON_CPU or UNSTABLE and both have the same `switches`.
 */
struct vmview_thread {
	struct vmview_header header;
	__u32 tid;
	__u32 flags;
	__u32 state; /* the letter of /proc/PID/stat */
	__u32 cpu; /* where it runs, or last ran */
	__u64 switches; /* context switches, voluntary or not */
	char comm[16];
	struct vmview_registers registers;
};

#define VMVIEW_KERNEL_FRAMES_MAX 64

/* Innermost first. A thread that was interrupted in user mode has none. */
struct vmview_kernel_frame {
	struct vmview_header header;
	char symbol[]; /* "name+0xoffset/0xsize" as in /proc/PID/stack, or "?"; NUL-terminated */
};

#define VMVIEW_CHAIN_MAX 1024

enum vmview_chain_end {
	VMVIEW_CHAIN_NULL, /* a frame pointer of 0: the outermost frame */
	VMVIEW_CHAIN_MISALIGNED,
	VMVIEW_CHAIN_NOT_RISING, /* below the stack pointer, or not above the frame before */
	VMVIEW_CHAIN_UNREADABLE,
	VMVIEW_CHAIN_TOO_DEEP,
};

struct vmview_link {
	__u64 frame_pointer;
	__u64 return_address; /* the word above the one that frame_pointer points at */
};

/* What following the frame pointer finds, innermost first. Exactly one for each thread. */
struct vmview_chain {
	struct vmview_header header;
	__u32 count;
	__u32 end; /* why there are no more */
	struct vmview_link links[];
};

#define VMVIEW_RED_ZONE 128
#define VMVIEW_STACK_MAX (256 * 1024)

/*
 * The user stack from the red zone up to the end of its VMA, or for STACK_MAX
 * bytes. Ascending, at most a page in a record; pages not in RAM have none.
 */
struct vmview_stack_bytes {
	struct vmview_header header;
	__u64 start, end; /* multiples of 8 */
	__u8 bytes[];
};

#endif
