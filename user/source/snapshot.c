// SPDX-License-Identifier: GPL-2.0
#include "source/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "model/pages.h"
#include "model/snapshot.h"
#include "source/invoker.h"
#include "source/whole_file.h"

/* Enough for 256 GiB in 4 KiB pages, no two of them in neighbouring frames. */
#define BODY_MAX GIB

struct header {
	char magic[sizeof(SNAPSHOT_MAGIC) - 1];
	uint32_t version;
	uint32_t checksum; /* CRC-32 of the body */
	uint64_t size;
};

bool snapshot_write(const char *path, struct space *space, GError **error)
{
	g_autoptr(GByteArray) body = snapshot_encode(space);
	struct header header;

	if (!body)
		return fail(error, EAGAIN,
			    "the process changed too much while it was read; try again");
	if (body->len > BODY_MAX)
		return fail(error, EFBIG, "the snapshot would be above the limit of 1 GiB");
	header = (struct header){ SNAPSHOT_MAGIC, SNAPSHOT_VERSION,
				  (uint32_t)crc32(0, body->data, body->len), body->len };
	return whole_file_write(
		path, (struct piece[]){ { &header, sizeof(header) }, { body->data, body->len } }, 2,
		error);
}

bool snapshot_is_ruled_out(int fd)
{
	char magic[sizeof(SNAPSHOT_MAGIC)] = "";

	return pread(fd, magic, sizeof(magic) - 1, 0) >= 0 && !g_str_equal(magic, SNAPSHOT_MAGIC);
}

static bool header_read(FILE *file, const char *path, struct header *header, GError **error)
{
	const size_t size = fread(header, 1, sizeof(*header), file);

	if (ferror(file))
		return fail_errno(error, "cannot read %s", path);
	if (!size || memcmp(header->magic, SNAPSHOT_MAGIC, MIN(size, sizeof(header->magic))) != 0)
		return fail(error, ENOEXEC, "%s is not a snapshot: %s", path,
			    size ? "'vmview save' did not write it, or its start is damaged" :
				   "it is empty");
	if (size < sizeof(*header))
		return fail(error, EBADMSG, "%s is damaged: it is cut short", path);
	if (header->version > SNAPSHOT_VERSION)
		return fail(
			error, EPROTO,
			"%s is from a newer vmview (format %u; this one reads up to %u): upgrade to open it",
			path, header->version, SNAPSHOT_VERSION);
	if (!header->version || header->size > BODY_MAX)
		return fail(error, EBADMSG, "%s is damaged: its header is impossible", path);
	return true;
}

static struct space *body_read(FILE *file, const char *path, const struct header *header,
			       GError **error)
{
	g_autofree uint8_t *body = g_malloc(header->size + 1);
	const size_t size = fread(body, 1, header->size + 1, file);
	struct space *space;

	if (size != header->size) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know g_autofree */
		fail(error, EBADMSG, "%s is damaged: %s", path,
		     size < header->size ? "it is cut short" : "it is longer than it was written");
		return NULL;
	}
	if (crc32_z(0, body, size) != header->checksum) {
		fail(error, EBADMSG, "%s is damaged: its checksum does not match", path);
		return NULL;
	}
	space = snapshot_decode(body, size);
	if (!space)
		fail(error, EBADMSG, "%s is damaged: it describes no possible address space", path);
	return space;
}

struct space *snapshot_read(const char *path, GError **error)
{
	const int fd = invoker_open(path, O_RDONLY, error);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct space *space = NULL;
	struct header header;

	if (!file)
		return NULL;
	if (header_read(file, path, &header, error))
		space = body_read(file, path, &header, error);
	fclose(file);
	return space;
}

static void copy_region(const struct space *saved, const struct region *region, struct space *space)
{
	struct region *copy = space_add_region(space, region);

	copy->role = region->role;
	copy->part_count = region->part_count;
	copy->parts = g_memdup2(region->parts, region->part_count * sizeof(*region->parts));
	if (region->object)
		copy->object = space_object(space, space_object_index(saved, region->object));
}

static bool snapshot_load(struct target *target, struct space *space, enum vmview_query detail,
			  struct range range, GError **error G_GNUC_UNUSED)
{
	const bool runs = detail == VMVIEW_QUERY_RUNS || detail == VMVIEW_QUERY_FRAMES;
	const struct space *saved = target->state;

	space->saved_at = saved->saved_at;
	space_adopt_notes(space, saved);
	for (unsigned int i = 0; i < saved->objects->len; i++)
		g_ptr_array_add(space->objects,
				g_memdup2(space_object(saved, i), sizeof(struct object)));
	for (unsigned int i = space_region_index(saved, range.start);
	     i < saved->regions->len && space_region(saved, i)->start < range.end; i++) {
		const struct region *region = space_region(saved, i);
		struct page_cursor cursor = pages_begin(saved, region_clip(region, range));
		struct run run;

		copy_region(saved, region, space);
		while (runs && pages_next(&cursor, &run))
			if (run.state != VMVIEW_STATE_ABSENT)
				pages_append(space, &run, region->start,
					     detail == VMVIEW_QUERY_FRAMES);
	}
	return true;
}

static void snapshot_close(struct target *target)
{
	space_free(target->state);
}

static const struct source snapshot_source = {
	.name = "snapshot",
	.load = snapshot_load,
	.close = snapshot_close,
};

struct target *snapshot_open(const char *path, GError **error)
{
	struct space *saved = snapshot_read(path, error);
	struct target *target;

	if (!saved)
		return NULL;
	target = g_new(struct target, 1);
	*target = (struct target){ .source = &snapshot_source,
				   .process = saved->process,
				   .tid = saved->process.pid,
				   .proc = -1,
				   .state = saved };
	return target;
}
