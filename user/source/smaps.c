// SPDX-License-Identifier: GPL-2.0
#include "source/smaps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"

#define FIELD(key, member) key, sizeof(key) - 1, offsetof(struct vmview_usage, member)

static const struct {
	const char *key;
	size_t length, offset;
} fields[] = {
	{ FIELD("Rss", rss) },
	{ FIELD("Pss", pss) },
	{ FIELD("Private_Clean", unshared) },
	{ FIELD("Private_Dirty", unshared) },
	{ FIELD("Private_Dirty", dirty) },
	{ FIELD("Shared_Dirty", dirty) },
	{ FIELD("Referenced", referenced) },
	{ FIELD("Anonymous", anon) },
	{ FIELD("Swap", swap) },
	{ FIELD("AnonHugePages", huge) },
	{ FIELD("ShmemPmdMapped", huge) },
	{ FIELD("FilePmdMapped", huge) },
	{ FIELD("Shared_Hugetlb", hugetlb) },
	{ FIELD("Private_Hugetlb", hugetlb) },
};

static const struct {
	const char *letters;
	uint32_t flag;
} vm_flags[] = {
	{ " gd", VMVIEW_VMA_GROWSDOWN }, { " ht", VMVIEW_VMA_HUGETLB },
	{ " io", VMVIEW_VMA_DEVICE },	 { " pf", VMVIEW_VMA_DEVICE },
	{ " mm", VMVIEW_VMA_DEVICE },	 { " lo", VMVIEW_VMA_LOCKED },
};

static void parse_field(struct region *region, const char *line, GHashTable *merged)
{
	const size_t length = strcspn(line, ":");
	const char *value = line + length + (line[length] != '\0');

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (fields[i].length == length && !memcmp(line, fields[i].key, length))
			G_STRUCT_MEMBER(__u64, &region->usage, fields[i].offset) +=
				strtoull(value, NULL, 10) * KIB;
	if (line[0] == 'K' && !strncmp(line, "KernelPageSize", length))
		region->page_shift = g_bit_storage(strtoull(value, NULL, 10) * KIB) - 1;
	if (line[0] == 'K' && !strncmp(line, "KSM", length) && strtoull(value, NULL, 10))
		g_hash_table_insert(merged, GSIZE_TO_POINTER(region->start),
				    GSIZE_TO_POINTER(strtoull(value, NULL, 10) * KIB));
	if (line[0] == 'V' && !strncmp(line, "VmFlags", length))
		for (size_t i = 0; i < G_N_ELEMENTS(vm_flags); i++)
			region->flags |= strstr(value, vm_flags[i].letters) ? vm_flags[i].flag : 0;
}

/* A path here is ambiguous twice over: a name may really hold "\012" or end in " (deleted)". */
static const char *exact_path(int proc, struct region *region, char *shown)
{
	char link[PATH_MAX + sizeof(DELETED_SUFFIX)] = "";

	if (strstr(shown, "\\012")) {
		g_autofree char *name = g_strdup_printf("map_files/%" PRIx64 "-%" PRIx64,
							region->start, region->end);

		if (readlinkat(proc, name, link, sizeof(link) - 1) > 0)
			shown = link;
	}
	if (g_str_has_suffix(shown, DELETED_SUFFIX)) {
		g_autofree char *name = g_strconcat("root", shown, NULL);
		struct stat status;

		if (fstatat(proc, name, &status, AT_SYMLINK_NOFOLLOW) ||
		    status.st_ino != region->inode) {
			shown[strlen(shown) - strlen(DELETED_SUFFIX)] = '\0';
			region->flags |= VMVIEW_VMA_DELETED;
		}
	}
	return intern(shown);
}

/* Steps over one separator, if the line has not ended. */
static uint64_t next_number(char **cursor, int base)
{
	const uint64_t number = strtoull(*cursor, cursor, base);

	*cursor += **cursor != '\0';
	return number;
}

static bool parse_heading(int proc, char *line, struct region *region)
{
	static const uint32_t letters[] = { VMVIEW_VMA_READ, VMVIEW_VMA_WRITE, VMVIEW_VMA_EXEC,
					    VMVIEW_VMA_SHARED };

	*region = (struct region){ .page_shift = PAGE_BITS };
	region->start = next_number(&line, 16);
	region->end = next_number(&line, 16);
	for (size_t i = 0; i < G_N_ELEMENTS(letters) && *line; i++, line++)
		region->flags |= *line == "rwxs"[i] ? letters[i] : 0;
	region->offset = next_number(&line, 16);
	region->major = (uint32_t)next_number(&line, 16);
	region->minor = (uint32_t)next_number(&line, 16);
	region->inode = next_number(&line, 10);
	line += strspn(line, " ");
	line[strcspn(line, "\n")] = '\0';
	if (region->major || region->minor)
		region->flags |= VMVIEW_VMA_FILE;
	if (*line || (region->flags & VMVIEW_VMA_FILE))
		region->path = exact_path(proc, region, line);
	return region->start < region->end;
}

/* A VMA that grew between two reads is listed again, over what it has swallowed. */
static void drop_overlapped(struct space *space, uint64_t start)
{
	g_ptr_array_set_size(space->regions, (int)space_region_index(space, start));
}

bool smaps_load(int proc, const char *name, struct range range, struct space *space,
		GHashTable *merged)
{
	const int fd = openat(proc, name, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct region heading, *current = NULL;
	g_autofree char *line = NULL;
	size_t capacity = 0;
	int code;

	if (!file)
		return false;
	while (getline(&line, &capacity, file) > 0) {
		if (g_ascii_isupper(line[0])) {
			if (current)
				parse_field(current, line, merged);
			continue;
		}
		current = NULL;
		if (!parse_heading(proc, line, &heading) || heading.end <= range.start)
			continue;
		if (heading.start >= range.end)
			break;
		drop_overlapped(space, heading.start);
		current = space_add_region(space, &heading);
	}
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know g_autofree */
	code = ferror(file) ? errno : 0;
	fclose(file);
	errno = code;
	return !code;
}
