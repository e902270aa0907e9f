/* SPDX-License-Identifier: GPL-2.0 */
/* What an ELF file says about its own layout. Addresses are the file's, before any load bias. */
#ifndef MODEL_IMAGE_H
#define MODEL_IMAGE_H

#include "model/base.h"
#include "model/role.h"

/* A PT_LOAD. */
struct segment {
	uint64_t start, memory_size;
	uint64_t offset, file_size;
	uint32_t flags; /* PF_R, PF_W, PF_X */
};

/* A section that occupies memory. */
struct section {
	uint64_t start, end;
	const char *name; /* interned */
	uint32_t type; /* SHT_* */
	enum role role;
};

struct symbol {
	uint64_t start, size;
	const char *name; /* without @version; lives as long as the image */
	uint8_t type; /* STT_*; the start of an STT_TLS is an offset into the TLS block */
	uint8_t rank; /* the higher, the better a name for its address */
};

/* Bytes with one role. The spans of an image tile the pages of its segments. */
struct span {
	uint64_t start, end;
	enum role role;
};

struct image {
	unsigned int word_size; /* 4 or 8 */
	bool relocatable; /* ET_DYN */
	uint64_t entry;
	struct range relro;
	GArray *segments, *sections, *spans; /* each ascending */
	GArray *symbols; /* ascending, TLS last; NULL until symbols_load() */
	unsigned int symbol_scans; /* made by symbols_find() until then */
	GStringChunk *names; /* image_keep_name()'s */
	const char *defect; /* what is wrong with the file, or NULL */
	struct binary *binary; /* the open file; NULL for an image from a snapshot */
};

struct image *image_new(void);
void image_free(struct image *image);
/* Derives the spans from the segments, the sections and relro. */
void image_tile(struct image *image);
/* The pages that the segments cover. */
struct range image_extent(const struct image *image);

const struct segment *image_segment_at(const struct image *image, uint64_t address);
const struct section *image_section_at(const struct image *image, uint64_t address);
const struct section *image_section_named(const struct image *image, const char *name);

/* A copy that lives as long as the image. Symbols are too many to intern. */
const char *image_keep_name(struct image *image, const char *name, size_t length);
void image_sort_symbols(struct image *image);
const struct symbol *image_symbol_at(const struct image *image, uint64_t address);
const struct symbol *image_symbol_named(const struct image *image, const char *name);

#endif
