// SPDX-License-Identifier: GPL-2.0
#include "cmd/images.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "elf/binary.h"
#include "elf/objects.h"
#include "source/mapped_file.h"

/* How much may gather between two sweeps. */
#define SPARE_IMAGES 64
#define SPARE_FILES 16384
#define SPARE_BYTES (32 * MIB)

struct file {
	uint64_t inode;
	uint32_t major, minor;
	uint64_t version;
	bool sought;
	struct image *image;
};

struct images {
	GHashTable *files;
	GPtrArray *opened; /* each image, once for each binary_open() */
	const struct process *asking;
	unsigned int files_kept, images_kept; /* by the last sweep */
	size_t bytes_kept;
	unsigned int images_weighed; /* how many were open when the heap was last measured */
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
	images->opened = g_ptr_array_new();
	return images;
}

void images_free(struct images *images)
{
	g_hash_table_unref(images->files);
	g_ptr_array_unref(images->opened);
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
	if (!file->sought) {
		file->image = image_open(images->asking->pid, region, error);
		if (file->image)
			g_ptr_array_add(images->opened, file->image);
	}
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

/* Most of an image is libelf's and libdw's, and only malloc knows how much that is. */
static size_t heap_bytes(void)
{
	const struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

bool images_are_crowded(struct images *images)
{
	const unsigned int count = images->opened->len;

	if (g_hash_table_size(images->files) > 2 * images->files_kept + SPARE_FILES)
		return true;
	if (count == images->images_weighed)
		return false;
	images->images_weighed = count;
	return count > images->images_kept + SPARE_IMAGES ||
	       heap_bytes() > images->bytes_kept + SPARE_BYTES;
}

/* Adds the space's files and their images to the set. */
static void space_mark_used(struct images *images, const struct space *space, GHashTable *used)
{
	for (unsigned int i = 0; i < space->objects->len; i++)
		g_hash_table_add(used, space_object(space, i)->image);
	for (unsigned int i = 0; i < space->regions->len; i++) {
		if (space_region(space, i)->flags & VMVIEW_VMA_FILE) {
			struct file *file = file_of(images, space_region(space, i));

			g_hash_table_add(used, file);
			g_hash_table_add(used, file->image);
		}
	}
}

static gboolean file_is_idle(void *file, void *value G_GNUC_UNUSED, void *used)
{
	return !g_hash_table_contains(used, file);
}

void images_sweep(struct images *images, GHashTable *layouts, struct sites *sites)
{
	g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
	GHashTableIter iter;
	void *layout;

	g_hash_table_iter_init(&iter, layouts);
	while (g_hash_table_iter_next(&iter, &layout, NULL))
		space_mark_used(images, ((struct layout *)layout)->space, used);
	g_hash_table_foreach_remove(images->files, file_is_idle, used);
	for (unsigned int i = images->opened->len; i--;) {
		if (!g_hash_table_contains(used, g_ptr_array_index(images->opened, i))) {
			struct image *image = g_ptr_array_steal_index_fast(images->opened, i);

			sites_forget(sites, image);
			binary_close(image);
		}
	}
	images->files_kept = g_hash_table_size(images->files);
	images->images_kept = images->images_weighed = images->opened->len;
	images->bytes_kept = heap_bytes();
}
