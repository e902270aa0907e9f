// SPDX-License-Identifier: GPL-2.0
#include "cmd/naming.h"

#include <errno.h>
#include <sys/auxv.h>

#include "elf/binary.h"
#include "elf/objects.h"
#include "source/mapped_file.h"

/* As much of the image as is in RAM from its start, which for a file is at least its headers. */
static struct image *image_from_memory(struct target *target, uint64_t address, size_t size)
{
	char *bytes = g_malloc0(size);

	target_read(target, address, bytes, size);
	return binary_open_memory(bytes, size, NULL);
}

/* The kernel has one vDSO for each word size; vmview's own copy is never absent. */
static struct image *vdso_image(struct target *target, const struct region *region)
{
	static struct image *own;
	const void *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (target->process.word_size != sizeof(void *) || !header)
		return image_from_memory(target, region->start, region->end - region->start);
	if (!own) {
		const Elf64_Ehdr *elf = header;
		const size_t size = elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize;

		own = binary_open_memory(g_memdup2(header, size), size, NULL);
	}
	return own;
}

static struct image *find_image(const struct region *region, void *context, GError **error)
{
	struct target *target = context;
	g_autoptr(GError) failure = NULL;
	struct image *image;
	int fd;

	if (!(region->flags & VMVIEW_VMA_FILE))
		return vdso_image(target, region);
	fd = mapped_file_open(target->proc, region, &failure);
	if (fd >= 0)
		return binary_open(fd, error);
	image = failure->code == ENOEXEC ? NULL :
					   image_from_memory(target, region->start, PAGE_BYTES);
	if (image)
		image->defect = g_intern_string(failure->message);
	else
		g_propagate_error(error, g_steal_pointer(&failure));
	return image;
}

void naming_objects(struct target *target, struct space *space)
{
	objects_name(space, RANGE_ALL, find_image, target);
}

struct space *naming_load(struct target *target, enum vmview_query detail, GError **error)
{
	struct space *space = target_load(target, detail, RANGE_ALL, error);

	/* A snapshot comes with its names. */
	if (target->proc < 0)
		return space;
	naming_objects(target, space);
	return space;
}
