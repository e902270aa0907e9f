/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzer's targets share. docs/development.md describes them. */
#ifndef FUZZ_H
#define FUZZ_H

#include "cmd/command.h"

struct input {
	const uint8_t *bytes;
	size_t size;
};

struct fuzz_target {
	const char *name;
	void (*prepare)(void); /* once, before any input; may be NULL */
	void (*take)(struct input input);
};

extern const struct fuzz_target snapshot_target, recording_target, records_target, proc_target,
	typed_target, code_target, elf_target, heap_target, stack_target, link_target;

/* Reports a finding, or a fault of the fuzzer's own, and aborts. */
G_GNUC_NORETURN void fuzz_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define fuzz_require(condition) \
	((condition) ? (void)0 : fuzz_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* From now on, too much CPU time is a finding. */
void fuzz_start_clock(void);
/* A number below `count` that any change to the input is likely to change. */
unsigned int input_choose(struct input input, size_t count);

/* A file in memory. `path` opens it afresh. */
struct scratch {
	int fd;
	char path[32];
};

/* Makes the file on first use, and replaces its contents. */
void scratch_fill(struct scratch *scratch, off_t offset, const void *bytes, size_t size);

/* Between these two, what is printed is kept. It must be text that is safe, or else JSON. */
void output_begin(void);
void output_check(bool json);
/* Runs "COMMAND ARGUMENT...", with `subject` for each "@", and returns its exit status. */
int output_of_command(const char *line, const char *subject);
/* Whether the function returned, rather than calling exit(). */
bool survives(void (*function)(void *context), void *context);

#endif
