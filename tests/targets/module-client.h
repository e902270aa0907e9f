/* SPDX-License-Identifier: GPL-2.0 */
/* A reader of the module's binary files that owes nothing to the command's. */
#ifndef MODULE_CLIENT_H
#define MODULE_CLIENT_H

#include <errno.h>
#include <fcntl.h>
#include <vmview/abi.h>

#include "target.h"

#define RECORDS "/sys/kernel/debug/vmview/records"
#define MEMORY "/sys/kernel/debug/vmview/memory"

#define must_fail(call, error) must((call) < 0 && errno == (error))

struct answer {
	int fd;
	size_t size, at;
	_Alignas(8) char buffer[VMVIEW_READ_MIN];
};

static inline off_t choose(int fd, int selector, uint64_t value)
{
	return lseek(fd, VMVIEW_SEEK(selector, value), SEEK_SET);
}

static inline int open_on(const char *path, pid_t pid)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	must(fd >= 0 && choose(fd, VMVIEW_SEEK_PID, pid) >= 0);
	return fd;
}

static inline void ask(struct answer *answer, enum vmview_query query)
{
	answer->size = answer->at = 0;
	must(choose(answer->fd, VMVIEW_SEEK_QUERY, query) >= 0);
}

/* Valid until the next call. NULL at the end, with errno 0 unless that was an error. */
static inline const void *next_record(struct answer *answer)
{
	const struct vmview_header *header;

	if (answer->at == answer->size) {
		ssize_t size;

		errno = 0;
		size = read(answer->fd, answer->buffer, sizeof(answer->buffer));
		if (size <= 0)
			return NULL;
		answer->size = size;
		answer->at = 0;
	}
	header = (const void *)(answer->buffer + answer->at);
	answer->at += header->size;
	must(header->size >= sizeof(*header) && header->size % 8 == 0 &&
	     answer->at <= answer->size);
	return header;
}

static inline uint32_t type_of(const void *record)
{
	return ((const struct vmview_header *)record)->type;
}

#endif
