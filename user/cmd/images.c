// SPDX-License-Identifier: GPL-2.0
#include "cmd/images.h"

#include <fcntl.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "elf/binary.h"
#include "elf/objects.h"
#include "source/mapped_file.h"

struct file {
	uint64_t inode;
	uint32_t major, minor;
	uint64_t version;
	bool sought;
	struct image *image;
};

struct images {
	GHashTable *files;
	const struct process *asking;
};

static guint file_hash(const void *key)
{
	return (guint)((const struct file *)key)->inode;
}

static gboolean file_equal(const void *first, const void *second)
{
	const struct file *a = first, *b = second;

	return a->inode == b->inode && a->major == b->major && a->minor == b->minor;
}

struct images *images_new(void)
{
	struct images *images = g_new0(struct images, 1);

	images->files = g_hash_table_new_full(file_hash, file_equal, g_free, NULL);
	return images;
}

void images_free(struct images *images)
{
	g_hash_table_unref(images->files);
	g_free(images);
}

static struct file *file_of(struct images *images, const struct region *region)
{
	const struct file key = { region->inode, region->major, .minor = region->minor };
	struct file *file = g_hash_table_lookup(images->files, &key);

	if (!file) {
		file = g_memdup2(&key, sizeof(key));
		g_hash_table_add(images->files, file);
	}
	return file;
}

void images_expect(struct images *images, const struct region *region, uint64_t version)
{
	struct file *file = file_of(images, region);

	file->sought &= file->version == version;
	file->version = version;
}

static struct image *image_open(pid_t pid, const struct region *region, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d", pid);
	const int proc = open(path, O_PATH | O_CLOEXEC);
	const int fd = mapped_file_open(proc, region, error);

	if (proc >= 0)
		close(proc);
	return fd < 0 ? NULL : binary_open(fd, error);
}

static struct image *image_find(const struct region *region, void *context, GError **error)
{
	struct images *images = context;
	struct file *file;

	if (!(region->flags & VMVIEW_VMA_FILE))
		return images->asking->word_size == sizeof(void *) ? naming_own_vdso() : NULL;
	file = file_of(images, region);
	if (!file->sought)
		file->image = image_open(images->asking->pid, region, error);
	file->sought = true;
	return file->image;
}

struct space *images_name(struct images *images, struct layout *layout)
{
	if (layout->unnamed.start < layout->unnamed.end) {
		images->asking = &layout->space->process;
		objects_name(layout->space, layout->unnamed, image_find, images);
		layout->unnamed = (struct range){ 0 };
	}
	return layout->space;
}
