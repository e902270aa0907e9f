/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the probes tell the CLI, in one ring buffer and so in one order. The probes are
 * built into the CLI, so this has no version. Recordings have a format of their own.
 *
 * Ids of tasks are those of the tracer's pid namespace. Times are CLOCK_MONOTONIC.
 */
#ifndef VMVIEW_EVENTS_H
#define VMVIEW_EVENTS_H

#include <linux/types.h>

enum probe_type {
	PROBE_TASK,
	PROBE_EXIT,
	PROBE_EXEC,
	PROBE_FAULT,
	PROBE_SYSCALL,
	PROBE_TEXT,
	PROBE_STACK,
	PROBE_MAP,
	PROBE_MILESTONE,
	PROBE_BIND,
	PROBE_BIRTH,
};

struct probe_header {
	__u16 type;
	__u16 size; /* set by the reader: of the whole event, rounded up to 8 */
	__u32 tid;
	__u64 time; /* when it ended */
};

#define PROBE_COMM_SIZE 16

/* A task is followed from now on. */
struct probe_task {
	struct probe_header header;
	__u32 pid;
	__u32 parent; /* the thread that made it; 0 if it was there before the trace */
	__u32 shares_memory; /* with that thread */
	char comm[PROBE_COMM_SIZE];
};

struct probe_counts {
	__u64 minor, major;
};

struct probe_exit {
	struct probe_header header;
	struct probe_counts first, last; /* the kernel's, when tracing began and now */
	__u32 status; /* as from wait() */
};

#define PROBE_AUXV_WORDS 32

/* Follows two texts: the path, then the arguments. The thread's id is its pid from now on. */
struct probe_exec {
	struct probe_header header;
	__u64 ip, sp;
	__u64 start_brk;
	__u64 auxv[PROBE_AUXV_WORDS]; /* in words of the program's size */
	__u32 word_size;
	char comm[PROBE_COMM_SIZE];
};

enum probe_fault_flag {
	PROBE_FAULT_WRITE = 1 << 0,
	PROBE_FAULT_EXECUTE = 1 << 1,
	PROBE_FAULT_KERNEL = 1 << 2, /* the kernel touched the page */
	PROBE_FAULT_ON_BEHALF = 1 << 3, /* nothing touched it: get_user_pages asked for it */
	PROBE_FAULT_FOREIGN = 1 << 4, /* in another address space than the task's */
	PROBE_FAULT_MAJOR = 1 << 5,
	PROBE_FAULT_SEGV = 1 << 6, /* these two end in a signal, and the kernel counts neither */
	PROBE_FAULT_BUS = 1 << 7,
	PROBE_FAULT_BLIND = 1 << 8, /* its start was missed: `before` and the VMA are unknown */
	PROBE_FAULT_COUNTED = 1 << 9, /* `pages` is known */
	PROBE_FAULT_COMPAT = 1 << 10, /* `syscall` is a 32-bit number */
	/* The VMA; with none of these it is private and anonymous. */
	PROBE_FAULT_FILE = 1 << 11,
	PROBE_FAULT_SHMEM = 1 << 12,
	PROBE_FAULT_SHARED = 1 << 13,
	PROBE_FAULT_SPECIAL = 1 << 14,
};

#define PROBE_NO_SYSCALL 0xffff

struct probe_fault {
	struct probe_header header;
	__u64 started; /* 0 if either end was missed */
	__u64 address;
	__u64 ip; /* in user mode */
	__u64 before, after; /* the page-table entry */
	__u8 before_shift, after_shift; /* how much that entry maps */
	__u16 flags;
	__u16 pages; /* small entries that became present */
	__u16 syscall;
};

#define PROBE_SYSCALL_ARGS 6
#define PROBE_SYSCALL_NUMBERS 512

enum probe_syscall_flag {
	PROBE_SYSCALL_COMPAT = 1 << 0,
	PROBE_SYSCALL_ENTERED = 1 << 1, /* else it began before the trace, or seccomp refused it */
	PROBE_SYSCALL_RETURNED = 1 << 2,
};

/* Sent when the call ends, after a text for each of its strings. */
struct probe_syscall {
	struct probe_header header;
	__u64 started;
	__u64 ip;
	__u64 args[PROBE_SYSCALL_ARGS];
	__s64 result;
	__s32 number;
	__u32 flags;
};

#define PROBE_TEXTS 2
#define PROBE_TEXT_SIZE 4096

struct probe_text {
	struct probe_header header;
	__u32 slot; /* below PROBE_TEXTS */
	__u32 length;
	char text[PROBE_TEXT_SIZE]; /* only `length` bytes are sent */
};

#define PROBE_STACK_SIZE 1024

/* The top of the user stack, which holds the caller: for mmap, and for a call that faults. */
struct probe_stack {
	struct probe_header header;
	__u8 bytes[PROBE_STACK_SIZE]; /* fewer are sent if the page ends first */
};

#define PROBE_NAME_SIZE 256

enum probe_map_kind {
	PROBE_MAP_ANON,
	PROBE_MAP_HEAP,
	PROBE_MAP_STACK,
	PROBE_MAP_SPECIAL, /* one name: the kernel's */
	PROBE_MAP_FILE, /* the names of the path, last first */
};

/* A VMA as it is after mmap, mprotect, brk or stack growth. */
struct probe_map {
	struct probe_header header;
	__u64 start, end;
	__u64 offset;
	__u64 inode;
	__u64 version; /* differs if the inode has been reused or the file rewritten */
	__u32 major, minor;
	__u32 flags; /* enum vmview_vma_flag */
	__u16 syscall; /* in progress */
	__u8 compat;
	__u8 kind;
	__u16 length; /* bytes of `names` that are sent */
	char names[PROBE_TEXT_SIZE + PROBE_NAME_SIZE]; /* each ends in a NUL */
};

enum probe_milestone_kind {
	PROBE_AT_ENTRY,
	PROBE_AT_START_MAIN,
	PROBE_AT_MAIN,
	PROBE_AT_EXIT,
	PROBE_MILESTONES,
};

/* A hardware breakpoint was reached. */
struct probe_milestone {
	struct probe_header header;
	__u64 ip;
	__u32 kind;
};

/* The loader's resolver has filled a GOT slot. */
struct probe_bind {
	struct probe_header header;
	__u64 dynamic; /* the address of the asking object's dynamic section */
	__u64 index; /* as its PLT stub pushed it */
	__u64 value;
	__u64 return_address;
};

/* A new task is about to run its first instruction. */
struct probe_birth {
	struct probe_header header;
	__u64 sp;
};

/* SIGURG, which is ignored by default, so it is harmless if its ptracer has died meanwhile. */
#define PROBE_HOLD_SIGNAL 23

/* Page tables are counted in chunks of this many entries. */
#define PROBE_CHUNK_ENTRIES 16

/* In `string_args`, above the bits for paths. */
#define PROBE_WANT_VMA_NAME (1 << 4) /* prctl's last argument, if the first is PR_SET_VMA */
#define PROBE_WANT_STACK (1 << 7)

/* Memory that the probes and the CLI share. */
struct probe_control {
	/* From the CLI. */
	__u64 milestones[PROBE_MILESTONES]; /* the address of each breakpoint */
	__u32 target; /* the process to follow */
	__u32 wait_for_exec;
	__u32 anon_chunks; /* what an anonymous fault can map; 0 for one page or one huge entry */
	__u32 around_chunks; /* the same for fault-around */
	__u8 string_args[2][PROBE_SYSCALL_NUMBERS]; /* by ABI and number: a bit for each path */

	/* From the probes. */
	__u64 direct_map; /* 0 if it was not found */
	__u64 levels;
	__u64 tasks; /* being followed */
	__u64 dropped; /* events that the ring had no room for */
	__u64 unseen; /* faults that the kernel counted and no probe saw */
	__u64 unfollowed; /* tasks that the table had no room for */
	__u64 root; /* the tracer's root directory */
	__u32 pid_level; /* the depth of the tracer's pid namespace */
};

#endif
