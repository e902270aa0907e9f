// SPDX-License-Identifier: GPL-2.0
#include "cmd/naming.h"

#include <errno.h>
#include <sys/auxv.h>

#include "elf/binary.h"
#include "elf/objects.h"
#include "heap/blocks.h"
#include "heap/scratch.h"
#include "heap/stacks.h"
#include "heap/x86_glibc.h"
#include "model/marks.h"
#include "model/x86_registers.h"
#include "source/mapped_file.h"
#include "source/process.h"
#include "source/threads.h"
#include "source/x86_robust.h"
#include "source/x86_vdso.h"

/* As much of the image as is in RAM from its start, which for a file is at least its headers. */
static struct image *image_from_memory(struct target *target, uint64_t address, size_t size)
{
	/* These are never freed, and watch names the same process again and again. */
	static GHashTable *seen;
	char *bytes = g_malloc0(size);
	g_autoptr(GBytes) key = NULL;
	struct image *image;

	target_read(target, address, bytes, size);
	key = g_bytes_new_take(bytes, size);
	if (!seen)
		seen = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	image = g_hash_table_lookup(seen, key);
	if (!image && (image = binary_open_memory(g_memdup2(bytes, size), size, NULL)))
		g_hash_table_insert(seen, g_steal_pointer(&key), image);
	return image;
}

struct image *naming_own_vdso(void)
{
	static struct image *own;
	const Elf64_Ehdr *elf = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (elf && !own) {
		const size_t size = elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize;

		own = binary_open_memory(g_memdup2(elf, size), size, NULL);
	}
	return own;
}

static struct image *narrow_vdso(void)
{
	static struct image *narrow;
	size_t size;
	char *bytes = narrow ? NULL : x86_vdso_32(&size);

	if (bytes)
		narrow = binary_open_memory(bytes, size, NULL);
	return narrow;
}

/* The kernel has one vDSO for each word size; vmview's own copy is never absent. */
static struct image *vdso_image(struct target *target, const struct region *region)
{
	struct image *image = target->process.word_size == 4 ? narrow_vdso() : naming_own_vdso();

	if (image)
		return image;
	image = image_from_memory(target, region->start, region->end - region->start);
	/* Its section table is in a page that no program touches. */
	if (image)
		image->defect = NULL;
	return image;
}

static unsigned int file_hash(const void *key)
{
	return (unsigned int)((const struct region *)key)->inode;
}

static gboolean file_equal(const void *first, const void *second)
{
	const struct region *a = first, *b = second;

	return region_same_file(a, b) && a->path == b->path;
}

static struct image *find_image(const struct region *region, void *context, GError **error)
{
	/* Most processes map the same libraries. An image holds its file open, and so its inode. */
	static GHashTable *opened;
	struct target *target = context;
	g_autoptr(GError) failure = NULL;
	struct image *image;
	int fd;

	if (!(region->flags & VMVIEW_VMA_FILE))
		return vdso_image(target, region);
	if (!opened)
		opened = g_hash_table_new(file_hash, file_equal);
	image = g_hash_table_lookup(opened, region);
	if (image)
		return image;
	fd = mapped_file_open(target->proc, region, &failure);
	if (fd >= 0) {
		image = binary_open(fd, error);
		if (image)
			g_hash_table_insert(opened, g_memdup2(region, sizeof(*region)), image);
		return image;
	}
	image = failure->code == ENOEXEC ? NULL :
					   image_from_memory(target, region->start, PAGE_BYTES);
	if (image)
		image->defect = intern(failure->message);
	else
		g_propagate_error(error, g_steal_pointer(&failure));
	return image;
}

void naming_objects(struct target *target, struct space *space)
{
	objects_name(space, RANGE_ALL, find_image, target);
	marks_from_prctl(space);
}

struct peek naming_peek(struct target *target)
{
	return (struct peek){ target_peek, target, target->process.word_size };
}

static bool add_tcb(const struct peek *peek, pid_t tid, uint64_t pointer, GArray *tcbs)
{
	struct tcb tcb;

	if (!tcb_read(peek, pointer, &tcb))
		return false;
	tcb.tid = tid;
	g_array_append_val(tcbs, tcb);
	return true;
}

/* The cheap way, which serves for glibc. Returns the set of threads that it did not serve for. */
static GHashTable *find_by_robust_lists(struct target *target, GArray *tcbs)
{
	const struct peek peek = naming_peek(target);
	g_autoptr(GArray) tids =
		target->process.threads > 1 ?
			proc_list(target->proc, "task") :
			g_array_append_val(g_array_new(false, false, sizeof(pid_t)), target->tid);
	GHashTable *others = g_hash_table_new(NULL, NULL);

	array_for_each(const pid_t, tid, tids) {
		const uint64_t head = x86_robust_list(*tid, target->process.word_size);

		if (!head || !add_tcb(&peek, *tid, head - x86_glibc(peek.word).robust_offset, tcbs))
			g_hash_table_add(others, GINT_TO_POINTER(*tid));
	}
	return others;
}

/* Returns a struct stack_hint for each of the others that has no descriptor of glibc's. */
static GArray *find_by_registers(struct target *target, GHashTable *others, GArray *tcbs)
{
	const struct peek peek = naming_peek(target);
	const bool needed = g_hash_table_size(others) && target->process.threads > 1;
	g_autoptr(GPtrArray) threads = needed ? threads_list(target, NULL) : NULL;
	GArray *hints = g_array_new(false, false, sizeof(struct stack_hint));

	for (unsigned int i = 0; threads && i < threads->len; i++) {
		const struct thread *thread = g_ptr_array_index(threads, i);
		const struct stack_hint hint = { thread->tid, thread->registers.sp };

		if (g_hash_table_contains(others, GINT_TO_POINTER(hint.tid)) &&
		    !add_tcb(&peek, hint.tid, x86_thread_pointer(thread), tcbs) &&
		    hint.tid != target->process.pid)
			g_array_append_val(hints, hint);
	}
	return hints;
}

GArray *naming_descriptors(struct target *target)
{
	GArray *tcbs = g_array_new(false, false, sizeof(struct tcb));
	g_autoptr(GHashTable) others = find_by_robust_lists(target, tcbs);

	g_array_unref(find_by_registers(target, others, tcbs));
	return tcbs;
}

GArray *naming_threads(struct target *target, struct space *space)
{
	const struct peek peek = naming_peek(target);
	GArray *tcbs = g_array_new(false, false, sizeof(struct tcb));
	g_autoptr(GHashTable) others = find_by_robust_lists(target, tcbs);
	g_autoptr(GArray) hints = find_by_registers(target, others, tcbs);
	unsigned int missed;

	tcb_add_ended(&peek, space, tcbs);
	stacks_name(&peek, space, tcbs);
	missed = stacks_guess(&peek, space, hints);
	if (missed)
		space_note(
			space,
			"The stack%s of %u thread%s could not be told: no descriptor of glibc's is "
			"in RAM, and no guard page marks one off.",
			plural(missed), missed, plural(missed));
	return tcbs;
}

struct space *naming_load(struct target *target, enum vmview_query detail, GError **error)
{
	struct space *space = target_load(target, detail, RANGE_ALL, error);
	const struct peek peek = naming_peek(target);
	AUTO(glibc) glibc = NULL;

	/* A snapshot comes with its names. */
	if (target->proc < 0)
		return space;
	naming_objects(target, space);
	g_array_unref(naming_threads(target, space));
	glibc = glibc_find(&peek, space);
	if (glibc)
		g_array_unref(blocks_name(&peek, space, glibc, BLOCKS_QUICK));
	scratch_name(&peek, space);
	return space;
}
