/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Open ELF files. They are read, never mapped: a mapping would move the
 * target's PSS, and a file truncated under it would kill vmview.
 */
#ifndef ELF_BINARY_H
#define ELF_BINARY_H

#include <elfutils/libdw.h>

#include "model/image.h"

struct binary {
	int fd; /* unless the image is in memory */
	char *key; /* among the open files */
	unsigned int openers;
	Elf *elf, *debug;
	bool debug_sought;

	/* Each is read on first use, by the part of elf/ that it is named for. */
	Dwarf_CFI *cfi;
	bool cfi_sought;
	struct debuginfo *debuginfo;
	struct dynamic *dynamic;
};

/*
 * Takes over the descriptor. One file gives one image, until all who opened it have closed it.
 * Fails with ENOEXEC if the file is not ELF at all, and EBADMSG if it is damaged.
 */
struct image *binary_open(int fd, GError **error);
/* Only a trace has need to. All that was read from the image goes with it. */
void binary_close(struct image *image);
/* As binary_open(), for an image in memory, such as the vDSO. It takes over the bytes. */
struct image *binary_open_memory(char *bytes, size_t size, GError **error);

/* NULL for an image from a snapshot. */
Elf *binary_elf(const struct image *image);
/* The image's separate debug file, or NULL. */
Elf *binary_debug_elf(const struct image *image);
/* A file in the system's debug directory: the only place where vmview looks for one. */
Elf *binary_by_build_id(const uint8_t *id, size_t size);
/* Closes such a file; NULL is none. */
void binary_end(Elf *elf);

/* The first such section, or NULL. */
Elf_Scn *binary_section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header);

#endif
