/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command run under ptrace: all its threads, through every execve, but not its children.
 * Nothing is written to its memory. If vmview dies, however it does, the kernel kills it.
 */
#ifndef SOURCE_TRACEE_H
#define SOURCE_TRACEE_H

#include <signal.h>
#include <vmview/abi.h>

#include "source/x86_debug.h"

enum stop_cause {
	STOP_EXEC, /* a new program, with one thread and no breakpoints */
	STOP_BREAKPOINT,
	STOP_STEP,
	STOP_HANDLER, /* a step has led into a signal's handler instead */
	STOP_SYSCALL, /* on the way in or out */
	STOP_SIGNAL, /* about to be delivered, which the next run or step does */
	STOP_THREAD_END, /* of the thread that was stepped or run to an address */
	STOP_ENDING, /* the process is exiting or has been killed, but still has its memory */
	STOP_ENDED,
};

struct stop {
	enum stop_cause cause;
	pid_t tid;
	struct vmview_registers registers;
	siginfo_t signal; /* for STOP_SIGNAL */
	int status; /* as from wait(), for STOP_ENDING and STOP_ENDED */
};

struct tracee {
	pid_t pid;
	struct stop stop; /* the latest; other threads run on unless they are held */
	bool stop_at_syscalls;
	GHashTable *threads; /* by tid */
	GQueue waiting; /* threads that stopped while being held, and have yet to be reported */
	struct breakpoints breakpoints;
};

/* Runs the command, as the invoking user, up to its first STOP_EXEC. */
struct tracee *tracee_start(char *const *argv, bool stdout_to_stderr, GError **error);
/* The same, on a terminal of its own; see launch_hold_on(). */
struct tracee *tracee_start_on(int terminal, char *const *argv, GError **error);
/* Kills the process, unless it has ended. */
void tracee_free(struct tracee *tracee);
DEFINE_CLEANUP(tracee)

/* Lets every thread run until the next stop. */
const struct stop *tracee_run(struct tracee *tracee);
/* The same, but NULL rather than wait. A SIGCHLD says when to ask again. */
const struct stop *tracee_poll(struct tracee *tracee);
/*
 * As tracee_run(), but the thread of the latest stop executes one instruction, or runs until it
 * is at the address. Other threads' stops are passed over, unless they end the program.
 */
const struct stop *tracee_step(struct tracee *tracee);
const struct stop *tracee_run_to(struct tracee *tracee, uint64_t address);

/* Stops every thread until the next run or step. */
void tracee_hold(struct tracee *tracee);
/* For all threads, and those yet to be born. */
bool tracee_set_breakpoints(struct tracee *tracee, const struct breakpoints *breakpoints,
			    GError **error);
/* Releases the process and waits for its STOP_ENDED. */
void tracee_finish(struct tracee *tracee);

/* A word of the stopped thread's memory. This can fault its page in. */
uint64_t tracee_peek(const struct tracee *tracee, uint64_t address);

#endif
