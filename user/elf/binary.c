// SPDX-License-Identifier: GPL-2.0
#include "elf/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf/bounds.h"
#include "elf/cfi.h"
#include "elf/dynamic.h"
#include "model/descriptors.h"
#include "model/x86.h"

#define DEBUG_DIRECTORY "/usr/lib/debug/.build-id"

/* Far above what any linker writes; tiling costs their product. */
#define SEGMENTS_MAX 256
#define SECTIONS_MAX 65536

/* libelf takes 10 KiB for a file. Past this many, it has one only once more than its layout is
 * needed. */
#define FILES_KEPT_PARSED 128

/* No address or size in a real file comes near this, so sums of a few cannot overflow. */
#define ADDRESS_LIMIT (UINT64_C(1) << 57)

static GHashTable *images;
/* Of debug files, by Elf: libelf neither closes its descriptor nor tells it. */
static GHashTable *descriptors;

static void descriptor_keep(Elf *elf, int fd)
{
	if (!descriptors)
		descriptors = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(descriptors, elf, GINT_TO_POINTER(fd));
}

void binary_end(Elf *elf)
{
	void *fd;

	if (elf && descriptors && g_hash_table_steal_extended(descriptors, elf, NULL, &fd))
		close(GPOINTER_TO_INT(fd));
	elf_end(elf);
}

static bool segment_is_sound(const GElf_Phdr *header, const GArray *earlier)
{
	return (header->p_vaddr | header->p_memsz | header->p_offset) < ADDRESS_LIMIT &&
	       header->p_filesz <= header->p_memsz && earlier->len < SEGMENTS_MAX &&
	       (!earlier->len ||
		header->p_vaddr >= g_array_index(earlier, struct segment, earlier->len - 1).start);
}

static bool read_segments(Elf *elf, struct image *image)
{
	size_t count;

	if (elf_getphdrnum(elf, &count))
		return false;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf, (int)i, &header))
			return false;
		if (header.p_type == PT_GNU_RELRO)
			image->relro =
				(struct range){ header.p_vaddr, header.p_vaddr + header.p_memsz };
		if (header.p_type != PT_LOAD || !header.p_memsz)
			continue;
		if (!segment_is_sound(&header, image->segments))
			return false;
		g_array_append_vals(image->segments,
				    &(struct segment){ header.p_vaddr, header.p_memsz,
						       header.p_offset, header.p_filesz,
						       header.p_flags },
				    1);
	}
	return true;
}

static enum role section_role(const struct image *image, const GElf_Shdr *header, const char *name)
{
	if (header->sh_flags & SHF_EXECINSTR)
		return ROLE_TEXT;
	if (header->sh_addr >= image->relro.start && header->sh_addr < page_down(image->relro.end))
		return ROLE_RELRO;
	if (header->sh_type == SHT_NOBITS)
		return ROLE_BSS;
	if (header->sh_flags & SHF_WRITE)
		return ROLE_DATA;
	if (header->sh_type == SHT_PROGBITS && !g_str_equal(name, ".interp"))
		return ROLE_RODATA;
	return g_str_has_prefix(name, ".eh_frame") ? ROLE_RODATA : ROLE_HEADER;
}

static bool read_sections(Elf *elf, struct image *image)
{
	size_t count, names;

	if (elf_getshdrnum(elf, &count) || !count || count > SECTIONS_MAX ||
	    elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(scn, &header))
			return false;
		/* .tbss has an address but takes no room: it is a pattern for each thread. */
		if (!(header.sh_flags & SHF_ALLOC) || !header.sh_size ||
		    (header.sh_type == SHT_NOBITS && (header.sh_flags & SHF_TLS)))
			continue;
		name = elf_strptr(elf, names, header.sh_name);
		if (!name || header.sh_size >= ADDRESS_LIMIT ||
		    !image_segment_at(image, header.sh_addr))
			return false;
		g_array_append_vals(image->sections,
				    &(struct section){ header.sh_addr,
						       header.sh_addr + header.sh_size,
						       intern(name), header.sh_type,
						       section_role(image, &header, name) },
				    1);
	}
	g_array_sort(image->sections, ranges_compare);
	return image->sections->len;
}

/* Takes over the handle. */
static struct image *image_read(Elf *elf, GError **error)
{
	struct image *image;
	GElf_Ehdr header;

	if (elf && elf_kind(elf) != ELF_K_ELF) {
		elf_end(elf);
		fail(error, ENOEXEC, "it is truncated, corrupt or not an ELF file");
		return NULL;
	}
	image = image_new();
	if (!gelf_getehdr(elf, &header) || !read_segments(elf, image)) {
		image_free(image);
		elf_end(elf);
		fail(error, EBADMSG, "its ELF program headers are truncated or corrupt");
		return NULL;
	}
	if (header.e_shoff && !read_sections(elf, image)) {
		g_array_set_size(image->sections, 0);
		image->defect = "its ELF section table is truncated or corrupt";
	}
	image->word_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	image->relocatable = header.e_type == ET_DYN;
	image->entry = header.e_entry;
	image->binary = g_new0(struct binary, 1);
	image->binary->elf = elf;
	image_tile(image);
	return image;
}

static struct image *image_read_file(int fd, GError **error)
{
	GError *refusal = NULL;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = bounds_begin(fd, &refusal);
	if (!refusal)
		return image_read(elf, error);
	g_propagate_error(error, refusal);
	return NULL;
}

struct image *binary_open(int fd, GError **error)
{
	g_autofree char *key = NULL;
	struct stat status = { 0 };
	struct image *image;

	if (!images)
		images = g_hash_table_new(g_str_hash, g_str_equal);
	fstat(fd, &status);
	/* The time tells a file from itself rewritten, as by a compiler under trace. */
	key = g_strdup_printf("%lx:%lx:%lx.%lx", status.st_dev, status.st_ino,
			      status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	image = g_hash_table_lookup(images, key);
	if (image) {
		image->binary->openers++;
		close(fd);
		return image;
	}
	if (descriptor_can_be_kept(fd))
		image = image_read_file(fd, error);
	else
		fail(error, EMFILE, "more files are mapped than 'ulimit -Hn' lets vmview open");
	if (!image) {
		close(fd);
		return NULL;
	}
	image->binary->openers = 1;
	image->binary->key = g_steal_pointer(&key);
	g_hash_table_insert(images, image->binary->key, image);
	image->binary->fd = fd;
	if (g_hash_table_size(images) > FILES_KEPT_PARSED)
		g_clear_pointer(&image->binary->elf, elf_end);
	return image;
}

void binary_close(struct image *image)
{
	struct binary *binary = image->binary;

	if (--binary->openers)
		return;
	g_hash_table_remove(images, binary->key);
	cfi_forget(image);
	debuginfo_forget(image);
	dynamic_forget(image);
	elf_end(binary->elf);
	close(binary->fd);
	binary_end(binary->debug);
	g_free(binary->key);
	g_free(binary);
	image_free(image);
}

struct image *binary_open_memory(char *bytes, size_t size, GError **error)
{
	struct image *image;

	elf_version(EV_CURRENT);
	image = image_read(elf_memory(bytes, size), error);
	if (!image)
		g_free(bytes);
	return image;
}

Elf *binary_elf(const struct image *image)
{
	struct binary *binary = image->binary;

	if (binary && !binary->elf)
		binary->elf = bounds_begin(binary->fd, NULL);
	return binary ? binary->elf : NULL;
}

Elf *binary_by_build_id(const uint8_t *id, size_t size)
{
	g_autoptr(GString) path = g_string_new(DEBUG_DIRECTORY "/");
	Elf *elf;
	int fd;

	for (size_t i = 0; i < MIN(size, NAME_MAX); i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/", id[i]);
	g_string_append(path, ".debug");
	fd = open(path->str, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	/* With no descriptor to spare, all of it is read now. */
	if (elf && (descriptor_can_be_kept(fd) || elf_cntl(elf, ELF_C_FDREAD)))
		descriptor_keep(elf, fd);
	else
		close(fd);
	return elf;
}

Elf *binary_debug_elf(const struct image *image)
{
	struct binary *binary = image->binary;

	if (!binary)
		return NULL;
	if (!binary->debug_sought) {
		const void *id;
		const ssize_t size = dwelf_elf_gnu_build_id(binary_elf(image), &id);

		binary->debug = size > 0 ? binary_by_build_id(id, (size_t)size) : NULL;
		binary->debug_sought = true;
	}
	return binary->debug;
}

Elf_Scn *binary_section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, header) && header->sh_type == type)
			return scn;
	return NULL;
}
