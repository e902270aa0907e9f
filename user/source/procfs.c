// SPDX-License-Identifier: GPL-2.0
#include "source/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "source/devices.h"
#include "source/pagemap.h"
#include "source/process.h"
#include "source/smaps.h"

struct procfs {
	struct pagemap pagemap;
	struct devices *devices;
	int memory; /* -1 if the user may not read it */
};

static bool procfs_load(struct target *target, struct space *space, enum vmview_query detail,
			struct range range, GError **error)
{
	struct procfs *procfs = target->state;
	const bool runs = detail == VMVIEW_QUERY_RUNS || detail == VMVIEW_QUERY_FRAMES;
	bool listed;
	int code;

	pagemap_begin(&procfs->pagemap);
	listed = smaps_load(target->proc, detail == VMVIEW_QUERY_LAYOUT ? "maps" : "smaps", range,
			    space, procfs->pagemap.merged);
	code = errno;
	if (!range.start && range.end == RANGE_ALL.end)
		devices_note(procfs->devices, space, detail != VMVIEW_QUERY_LAYOUT);
	for (unsigned int i = 0; runs && i < space->regions->len; i++)
		pagemap_load(&procfs->pagemap, space, space_region(space, i), range,
			     detail == VMVIEW_QUERY_FRAMES);
	/* The files of a process that has gone just end, as if it had nothing more. */
	if (!pagemap_is_alive(&procfs->pagemap))
		return process_fail(&target->process, ESTALE, error);
	return listed || process_fail(&target->process, code, error);
}

/* /proc/PID/mem would fault in what is absent and read devices, so ask about both first. */
static size_t procfs_read(struct target *target, uint64_t address, void *buffer, size_t size)
{
	const struct procfs *procfs = target->state;
	const size_t resident = pagemap_resident(&procfs->pagemap, address, size);
	const size_t safe = devices_distance(procfs->devices, address, resident);
	const ssize_t count = safe ? pread(procfs->memory, buffer, safe, (off_t)address) : 0;

	return count < 0 ? 0 : (size_t)count;
}

static void procfs_close(struct target *target)
{
	struct procfs *procfs = target->state;

	pagemap_close(&procfs->pagemap);
	devices_free(procfs->devices);
	if (procfs->memory >= 0)
		close(procfs->memory);
	g_free(procfs);
}

static const struct source procfs_source = {
	.name = "procfs",
	.load = procfs_load,
	.read = procfs_read,
	.close = procfs_close,
};

bool procfs_attach(struct target *target, const char *remedy, GError **error)
{
	struct procfs procfs;

	if (!pagemap_open(&procfs.pagemap, target->proc))
		return process_fail(&target->process, errno, error);
	procfs.devices = devices_new(target->proc);
	procfs.memory = openat(target->proc, "mem", O_RDONLY | O_CLOEXEC);
	target->source = &procfs_source;
	target->state = g_memdup2(&procfs, sizeof(procfs));
	target->shortfall =
		g_strdup_printf("From /proc, so %s%spage-table entries are unknown: %s.",
				procfs.memory < 0 ? "contents, " : "",
				procfs.pagemap.flags < 0 ? "frames and " : "", remedy);
	return true;
}
