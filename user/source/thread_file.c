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

bool thread_file_stat(int tasks, struct thread *thread)
{
	g_autofree char *text = thread_file_read(tasks, thread->tid, "stat");

	if (!text)
		return false;
	stat_name(text, thread->comm, sizeof(thread->comm));
	thread->state = stat_state(text);
	thread->cpu = (unsigned int)stat_number(text, STAT_PROCESSOR);
	return thread->state && thread->state != 'Z' && thread->state != 'X';
}
