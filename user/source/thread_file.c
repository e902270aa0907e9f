// SPDX-License-Identifier: GPL-2.0
#include "source/thread_file.h"

#include <stdio.h>

#include "source/process.h"

#define STAT_PROCESSOR 39

char *thread_file_read(int tasks, pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "%d/%s", tid, name);
	return proc_read(tasks, path, NULL);
}

uint64_t stat_number(const char *stat, unsigned int field)
{
	/* The name, which is field 2, may hold any character. */
	const char *at = strrchr(stat, ')');

	while (at && field-- > 2)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

bool thread_file_stat(int tasks, struct thread *thread)
{
	g_autofree char *text = thread_file_read(tasks, thread->tid, "stat");
	const char *name = text ? strchr(text, '(') : NULL, *end = text ? strrchr(text, ')') : NULL;

	if (!name || !end || !end[1])
		return false;
	g_strlcpy(thread->comm, name + 1, MIN(sizeof(thread->comm), (size_t)(end - name)));
	thread->state = end[2];
	thread->cpu = (unsigned int)stat_number(text, STAT_PROCESSOR);
	return thread->state != 'Z' && thread->state != 'X';
}
