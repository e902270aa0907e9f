/* SPDX-License-Identifier: GPL-2.0 */
/* An address space: what every source fills and every view shows. */
#ifndef MODEL_SPACE_H
#define MODEL_SPACE_H

#include <vmview/abi.h>

#include "model/image.h"
#include "model/x86.h"

/* Numbers are UNKNOWN, or 0 where they are narrower, if the source cannot tell. */
struct process {
	pid_t pid, parent;
	uid_t uid;
	gid_t gid;
	char comm[16];
	char state; /* the letter in /proc/PID/stat */
	bool randomised;
	unsigned int threads;
	unsigned int word_size; /* 4 or 8 */
	unsigned int levels; /* of page tables */
	uint64_t start_brk;
	uint64_t stack_limit; /* UNKNOWN for none */
	uint64_t table_bytes;
	uint64_t entry; /* AT_ENTRY, which lies in the executable */
	uint64_t interpreter_base; /* AT_BASE */
};

enum object_kind {
	OBJECT_LIBRARY,
	OBJECT_EXECUTABLE,
	OBJECT_INTERPRETER,
	OBJECT_VDSO
};

/* An ELF image loaded at an address. */
struct object {
	uint64_t start, end;
	uint64_t bias; /* add it to the image's addresses */
	const char *path; /* interned */
	const char *name; /* the last part of the path */
	enum object_kind kind;
	struct image *image; /* shared; the space does not own it */
};

/* Bytes of one region that have one purpose. */
struct part {
	uint64_t start, end;
	enum role role;
	const char *name; /* interned; NULL if the role says it all */
	pid_t tid; /* whose stack, guard or TLS; else 0 */
	bool guess;
};

/* A VMA. */
struct region {
	uint64_t start, end;
	uint64_t offset, inode;
	uint32_t major, minor;
	uint32_t flags; /* enum vmview_vma_flag */
	uint32_t page_shift;
	const char *path; /* interned; a file, a name such as "[heap]", or NULL */
	struct vmview_usage usage;

	/* Set by objects_name(). */
	enum role role;
	unsigned int part_count;
	struct part *parts; /* they tile the region */
	struct object *object;
};

/* Follows enum vmview_state: the source could not tell. */
#define STATE_UNKNOWN (VMVIEW_STATE_DEVICE + 1)

/* Neighbouring pages of one region that are alike; see struct vmview_run. */
struct run {
	uint64_t start, end;
	uint64_t frame; /* or UNKNOWN */
	uint32_t mapcount; /* 0 if unknown or meaningless */
	uint16_t flags; /* enum vmview_page_flag */
	uint16_t known; /* the flags that the source can tell */
	uint8_t state;
	uint8_t page_shift; /* 0 if unknown */
};

struct space {
	struct process process;
	const char *source; /* "module", "procfs" or "snapshot" */
	int64_t saved_at; /* a snapshot's time, in seconds since 1970; 0 if live */
	GPtrArray *regions; /* ascending */
	GPtrArray *objects; /* ascending */
	GArray *runs; /* ascending; absent pages lie between them */
	GPtrArray *notes; /* sentences: what is unknown, and why */
};

struct space *space_new(void);
void space_free(struct space *space);
DEFINE_CLEANUP(space)

static inline struct region *space_region(const struct space *space, unsigned int index)
{
	return g_ptr_array_index(space->regions, index);
}

static inline struct object *space_object(const struct space *space, unsigned int index)
{
	return g_ptr_array_index(space->objects, index);
}

/* Adds an unnamed copy of the region, which must overlap no other. */
struct region *space_add_region(struct space *space, const struct region *region);
/* The index of the first region that ends above the address; their count if none does. */
unsigned int space_region_index(const struct space *space, uint64_t address);
struct region *space_region_at(const struct space *space, uint64_t address);
unsigned int space_object_index(const struct space *space, const struct object *object);
const struct object *space_executable(const struct space *space);
struct vmview_usage space_usage(const struct space *space);
uint64_t space_size(const struct space *space);
/* Adds a sentence, unless it is there already. */
void space_note(struct space *space, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds the notes of another space. */
void space_adopt_notes(struct space *space, const struct space *other);

/* Makes the region one part. */
void region_reset(struct region *region, enum role role, const char *name);
/* Names the bytes of `part` that lie in the region, over whatever they were called. */
void region_mark(struct region *region, const struct part *part);
const struct part *region_part_at(const struct region *region, uint64_t address);
/* As in /proc/PID/maps: "rw-p". */
const char *region_perms(const struct region *region);
bool region_same_file(const struct region *a, const struct region *b);

static inline struct range region_clip(const struct region *region, struct range range)
{
	return (struct range){ MAX(range.start, region->start), MIN(range.end, region->end) };
}

static inline uint64_t range_pages(struct range range)
{
	return (range.end - range.start) >> PAGE_BITS;
}

static inline bool region_is_accessible(const struct region *region)
{
	return region->flags & (VMVIEW_VMA_READ | VMVIEW_VMA_WRITE | VMVIEW_VMA_EXEC);
}

#define USAGE_UNKNOWN                                                                          \
	((struct vmview_usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, \
				UNKNOWN, UNKNOWN })

const char *path_last_part(const char *path);
void usage_add(struct vmview_usage *sum, const struct vmview_usage *usage);

#endif
