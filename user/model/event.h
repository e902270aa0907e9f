/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a trace is made of: events that carry their own names, so that they mean the same
 * live and from a recording. Recordings hold the numbers of these enums: add at the end.
 */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "model/base.h"
#include "model/role.h"

enum event_type {
	EVENT_START,
	EVENT_END,
	EVENT_NOTE,
	EVENT_FAULT,
	EVENT_SYSCALL,
	EVENT_PHASE,
	EVENT_EXEC,
	EVENT_MAP,
	EVENT_FORK,
	EVENT_EXIT,
	EVENT_BIND,
	EVENT_TYPES,
};

enum cause {
	CAUSE_OTHER,
	CAUSE_DEMAND_ZERO,
	CAUSE_ZERO_PAGE,
	CAUSE_FILE_CACHED,
	CAUSE_FILE_READ,
	CAUSE_FILE_COPY,
	CAUSE_SHMEM,
	CAUSE_COW_COPY,
	CAUSE_COW_REUSE,
	CAUSE_SHARED_WRITE,
	CAUSE_SWAP_IN,
	CAUSE_STACK_GROWTH,
	CAUSE_NUMA_HINT,
	CAUSE_SEGV,
	CAUSE_BUS,
	CAUSES,
};

/* In the order in which a program passes through them. */
enum phase {
	PHASE_RUNNING, /* it began before the trace */
	PHASE_EXECVE,
	PHASE_LOADER,
	PHASE_LIBRARIES,
	PHASE_RELOCATE,
	PHASE_INITIALISERS,
	PHASE_ENTRY,
	PHASE_CONSTRUCTORS,
	PHASE_MAIN,
	PHASE_EXIT,
	PHASES,
};

enum access {
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_EXECUTE,
	ACCESSES
};

enum mode {
	MODE_USER,
	MODE_KERNEL,
	MODE_ON_BEHALF, /* nothing touched the page: the kernel fetched it ahead */
	MODES,
};

enum map_change {
	MAP_CHANGE_NEW,
	MAP_CHANGE_PROTECT,
	MAP_CHANGE_MOVE,
	MAP_CHANGES
};

/* Below, names are interned, or NULL if there is none. Texts last only as long as the event. */

/* An instruction. */
struct site {
	uint64_t ip; /* UNKNOWN if there is none */
	uint64_t offset; /* the address that the object's file gives it */
	const char *object, *function, *file;
	uint32_t line;
};

/* What some memory is. */
struct label {
	enum role role;
	const char *object; /* a path, or the kernel's name, such as "[vdso]" */
	const char *section, *symbol;
	uint64_t symbol_offset;
	const char *name; /* "large malloc block", or one given through prctl */
	const char *creator; /* the function that asked for an anonymous mapping */
	pid_t tid; /* whose stack, guard or TLS; else 0 */
	bool guess;
};

struct counts {
	uint64_t minor, major;
};

struct start_event {
	const char *kernel, *huge_pages; /* names: the release; the THP mode */
	bool attached; /* to processes that were running already */
};

struct end_event {
	uint64_t dropped; /* events that there was no room for */
	uint64_t unseen; /* faults that the kernel counted and no probe saw */
	uint64_t unfollowed; /* tasks */
	bool cut_short; /* the events stop before the tasks did, and not by request */
};

struct fault_event {
	uint64_t address;
	uint64_t ns; /* or UNKNOWN */
	uint64_t pages; /* of 4 KiB that had no entry before and have one now; or UNKNOWN */
	uint64_t page_size; /* or UNKNOWN */
	uint64_t old_frame, new_frame; /* or UNKNOWN */
	enum cause cause;
	enum access access;
	enum mode mode;
	bool major;
	struct label label;
	struct site code;
	const char *syscall; /* that the kernel was serving */
	struct site caller; /* of that call's wrapper */
};

#define SYSCALL_ARGS 6
#define SYSCALL_TEXTS 2

struct syscall_event {
	const char *name;
	uint64_t args[SYSCALL_ARGS];
	const char *texts[SYSCALL_TEXTS]; /* its string arguments, in order */
	int64_t result;
	uint64_t ns; /* or UNKNOWN */
	bool compat; /* it came in by the 32-bit way */
	bool entered, returned; /* whether the arguments, and the result, are known */
	struct site code;
};

struct phase_event {
	struct site code; /* where it begins */
	bool inferred; /* it may have begun a little earlier or later */
};

struct exec_event {
	const char *path, *command; /* texts */
	uint64_t entry, sp;
	uint32_t word_size;
};

/* The VMA as it now is. */
struct map_event {
	uint64_t start, end, offset;
	uint32_t flags; /* enum vmview_vma_flag */
	enum map_change change;
	struct label label;
};

struct fork_event {
	pid_t pid, tid;
	bool shares_memory;
};

struct exit_event {
	uint32_t status; /* as from wait() */
	struct counts before; /* the kernel's count when the trace began */
	struct counts kernel, traced; /* since then */
};

/* A GOT slot has been filled, on the first call through it. */
struct bind_event {
	const char *symbol, *version;
	const char *object; /* whose slot it is */
	uint64_t slot, before;
	struct site after, caller;
};

struct event {
	enum event_type type;
	pid_t pid, tid;
	uint64_t time; /* nanoseconds from the start of the trace to the end of the event */
	const char *program; /* a name */
	bool descendant; /* the program is not the first one, but one exec'd later */
	enum phase phase;
	union {
		struct start_event start;
		struct end_event end;
		const char *note; /* a sentence: what is unknown, and why */
		struct fault_event fault;
		struct syscall_event syscall;
		struct phase_event began;
		struct exec_event exec;
		struct map_event map;
		struct fork_event fork;
		struct exit_event exit;
		struct bind_event bind;
	};
};

/* Takes a trace: EVENT_START, the rest, EVENT_END. It is the first member of its owner. */
struct sink {
	void (*take)(struct sink *sink, const struct event *event);
	void (*free)(struct sink *sink);
	struct sink *next;
};

/* These two act on a whole list. */
void sink_send(struct sink *sink, const struct event *event);
void sink_free(struct sink *sink);
DEFINE_CLEANUP(sink)

const char *event_type_name(enum event_type type);
const char *cause_name(enum cause cause);
const char *phase_name(enum phase phase);
const char *access_name(enum access access);
/* Its name, section or role; NULL if the object's name says it all. */
const char *label_part(const struct label *label);

/* Whether the kernel counts it: one that ends in a signal is neither minor nor major. */
static inline bool fault_is_counted(const struct fault_event *fault)
{
	return fault->cause != CAUSE_SEGV && fault->cause != CAUSE_BUS;
}

static inline uint64_t fault_bytes_copied(const struct fault_event *fault)
{
	return fault->cause == CAUSE_COW_COPY || fault->cause == CAUSE_FILE_COPY ?
		       fault->page_size :
		       0;
}

/* The code to hold responsible: for a system call, that which called the wrapper. */
static inline const struct site *fault_culprit(const struct fault_event *fault)
{
	return fault->caller.object ? &fault->caller : &fault->code;
}

#endif
