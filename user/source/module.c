// SPDX-License-Identifier: GPL-2.0
#include "source/module.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "source/installation.h"
#include "source/machine.h"
#include "source/process.h"
#include "source/record.h"

#define SEEK_VALUE_MAX ((UINT64_C(1) << VMVIEW_SEEK_SHIFT) - 1)

struct module {
	int records;
	int memory; /* -1 until the first read */
};

struct loading {
	struct space *space;
	const char *path; /* of the VMA before */
};

static bool seek(int fd, enum vmview_selector selector, uint64_t value)
{
	return lseek(fd, VMVIEW_SEEK(selector, MIN(value, SEEK_VALUE_MAX)), SEEK_SET) >= 0;
}

static int open_versioned(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || seek(fd, VMVIEW_SEEK_VERSION, VMVIEW_ABI_VERSION))
		return fd;
	close(fd);
	errno = EPROTO;
	return -1;
}

static const char *refusal(int code)
{
	if (machine_is_confidential())
		return "confidentiality lockdown bars the module (boot with lockdown=integrity)";
	if (access("/sys/module/vmview", F_OK))
		return installation_missing_module();
	if (geteuid())
		return "the module serves only root (run with sudo)";
	if (code == EPROTO)
		return installation_stale_module();
	if (!machine_has_debugfs())
		return "debugfs is not mounted (mount -t debugfs none " DEBUGFS ")";
	if (code == EPERM || code == EACCES)
		return "the module needs CAP_SYS_ADMIN and CAP_SYS_PTRACE (run as the host's root)";
	return g_strerror(code);
}

bool module_check(GError **error)
{
	static int code = -1;

	if (code < 0) {
		const int fd = open_versioned(DEBUGFS "/vmview/records");

		code = fd < 0 ? errno : 0;
		if (fd >= 0)
			close(fd);
	}
	return !code || fail(error, code, "%s", refusal(code));
}

bool module_select(struct target *target, enum vmview_selector selector, uint64_t value,
		   GError **error)
{
	const struct module *module = target->state;

	return seek(module->records, selector, value) ||
	       process_fail(&target->process, errno, error);
}

bool module_query(struct target *target, enum vmview_query query, record_handler *handle,
		  void *context, GError **error)
{
	static uint64_t buffer[VMVIEW_READ_MIN / sizeof(uint64_t)];
	const struct module *module = target->state;
	struct record_order order = { 0 };
	ssize_t size;

	if (!module_select(target, VMVIEW_SEEK_QUERY, query, error))
		return false;
	while ((size = read(module->records, buffer, sizeof(buffer))) > 0) {
		for (size_t at = 0; at < (size_t)size;) {
			const struct vmview_header *record = (void *)((char *)buffer + at);

			if (!record_is_sound(record, (size_t)size - at, &order))
				return fail(error, EPROTO, "the module sent a damaged record");
			handle(record, context);
			at += record->size;
		}
	}
	return !size || process_fail(&target->process, errno, error);
}

static void load_vma(struct loading *loading, const struct vmview_vma *vma)
{
	if (!(vma->flags & VMVIEW_VMA_SAME_NAME))
		loading->path =
			vma->header.size > sizeof(*vma) && vma->name[0] ? intern(vma->name) : NULL;
	space_add_region(loading->space, &(struct region){
						 .start = vma->start,
						 .end = vma->end,
						 .offset = vma->offset,
						 .inode = vma->inode,
						 .major = vma->major,
						 .minor = vma->minor,
						 .flags = vma->flags & ~VMVIEW_VMA_SAME_NAME,
						 .page_shift = vma->page_shift,
						 .path = loading->path,
						 .usage = vma->usage,
					 });
}

static void load_record(const struct vmview_header *record, void *context)
{
	struct loading *loading = context;

	if (record->type == VMVIEW_RECORD_VMA) {
		load_vma(loading, (const struct vmview_vma *)record);
	} else if (record->type == VMVIEW_RECORD_RUN) {
		const struct vmview_run *run = (const struct vmview_run *)record;

		g_array_append_vals(loading->space->runs,
				    &(struct run){ run->start, run->end, run->frame, run->mapcount,
						   run->flags, UINT16_MAX, run->state,
						   run->page_shift },
				    1);
	}
}

static bool module_load(struct target *target, struct space *space, enum vmview_query detail,
			struct range range, GError **error)
{
	struct loading loading = { space, NULL };

	return module_select(target, VMVIEW_SEEK_START, range.start, error) &&
	       module_select(target, VMVIEW_SEEK_END, range.end, error) &&
	       module_query(target, detail, load_record, &loading, error);
}

static size_t module_read(struct target *target, uint64_t address, void *buffer, size_t size)
{
	struct module *module = target->state;
	size_t done = 0;

	if (module->memory < 0) {
		module->memory = open_versioned(DEBUGFS "/vmview/memory");
		seek(module->memory, VMVIEW_SEEK_PID, (uint64_t)target->tid);
	}
	while (done < size && address <= SEEK_VALUE_MAX) {
		const ssize_t count = pread(module->memory, (char *)buffer + done, size - done,
					    (off_t)(address + done));

		if (count <= 0)
			break;
		done += (size_t)count;
	}
	return done;
}

static void copy_translation(const struct vmview_header *record, void *context)
{
	if (record->type == VMVIEW_RECORD_TRANSLATION)
		*(struct vmview_translation *)context = *(const struct vmview_translation *)record;
}

static bool module_translate(struct target *target, uint64_t address,
			     struct vmview_translation *translation, GError **error)
{
	return module_select(target, VMVIEW_SEEK_START, address, error) &&
	       module_query(target, VMVIEW_QUERY_TRANSLATE, copy_translation, translation, error);
}

static void module_close(struct target *target)
{
	struct module *module = target->state;

	close(module->records);
	if (module->memory >= 0)
		close(module->memory);
	g_free(module);
}

const struct source module_source = {
	.name = "module",
	.load = module_load,
	.read = module_read,
	.translate = module_translate,
	.close = module_close,
};

bool module_attach(struct target *target, GError **error)
{
	const struct module module = { open_versioned(DEBUGFS "/vmview/records"), -1 };

	if (module.records < 0)
		return fail(error, errno, "%s", refusal(errno));
	target->source = &module_source;
	target->state = g_memdup2(&module, sizeof(module));
	return module_select(target, VMVIEW_SEEK_PID, (uint64_t)target->tid, error);
}
