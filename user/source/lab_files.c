// SPDX-License-Identifier: GPL-2.0
#include "source/lab_files.h"

#include <errno.h>
#include <sys/stat.h>

#include "source/invoker.h"

#define TEXT_BYTES_MAX MIB

/* Beside the command in a build tree, and in ../lib once installed. */
static char *labs_directory(GError **error)
{
	static const char *const places[] = { "../labs", "../../lib/vmview/labs" };
	g_autofree char *command = g_file_read_link("/proc/self/exe", error);

	for (size_t i = 0; command && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_canonicalize_filename(places[i], command);

		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			return g_steal_pointer(&path);
		if (i + 1 == G_N_ELEMENTS(places))
			fail(error, ENOTDIR, "no labs in %s: run 'make', then 'make install'",
			     path);
	}
	return NULL;
}

char *lab_files_read(const char *directory, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	struct stat status;
	char *text = NULL;
	size_t size = 0;

	invoker_enter();
	if (stat(path, &status))
		fail_errno(error, "cannot read %s", path);
	else if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > TEXT_BYTES_MAX)
		fail(error, EFBIG, "%s is not a regular file of at most 1M", path);
	else
		g_file_get_contents(path, &text, &size, error);
	invoker_leave();
	if (text && strlen(text) != size) {
		fail(error, EILSEQ, "%s has a NUL byte, as UTF-16 does; save it as UTF-8 text",
		     path);
		g_clear_pointer(&text, g_free);
	}
	return text;
}

static struct lesson *lesson_read(const char *name, const char *parent, GError **error)
{
	g_autofree char *directory = g_canonicalize_filename(name, parent);
	g_autofree char *text = lab_files_read(directory, "lesson", error);

	return text ? lesson_parse(directory, text, error) : NULL;
}

static int lessons_compare(const void *first, const void *second)
{
	const struct lesson *a = *(struct lesson *const *)first;
	const struct lesson *b = *(struct lesson *const *)second;

	return (a->order > b->order) - (a->order < b->order) ?: strcmp(a->name, b->name);
}

GPtrArray *lab_files_list(GError **error)
{
	g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
	g_autofree char *parent = labs_directory(error);
	g_autoptr(GDir) entries = parent ? g_dir_open(parent, 0, error) : NULL;

	if (!entries)
		return NULL;
	for (const char *name; (name = g_dir_read_name(entries));) {
		struct lesson *lesson = lesson_read(name, parent, error);

		if (!lesson)
			return NULL;
		g_ptr_array_add(lessons, lesson);
	}
	g_ptr_array_sort(lessons, lessons_compare);
	return g_steal_pointer(&lessons);
}

bool lab_files_is_path(const char *name)
{
	return *name == '.' || strchr(name, '/');
}

struct lesson *lab_files_open(const char *name, GError **error)
{
	g_autofree char *parent = NULL;
	g_autofree char *lower = NULL;

	if (lab_files_is_path(name))
		return lesson_read(name, NULL, error);
	parent = labs_directory(error);
	lower = g_strstrip(g_ascii_strdown(name, -1));
	return parent ? lesson_read(lower, parent, error) : NULL;
}

static bool is_source(const char *name)
{
	static const char *const patterns[] = { "*.c",	"*.cc", "*.cpp",    "*.S",   "*.h",
						"*.py", "*.mk", "Makefile", "lesson" };

	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		if (g_pattern_match_simple(patterns[i], name))
			return true;
	return false;
}

static bool directory_prepare(const char *directory, GError **error)
{
	g_autoptr(GDir) entries = NULL;

	if (g_mkdir_with_parents(directory, ACCESSPERMS))
		return fail_errno(error, "cannot make the directory %s", directory);
	entries = g_dir_open(directory, 0, error);
	if (entries && g_dir_read_name(entries))
		return fail(error, EEXIST, "%s is not empty; give a new directory", directory);
	return entries;
}

static bool file_copy(const char *from, const char *name, const char *to, GError **error)
{
	g_autofree char *text = lab_files_read(from, name, error);
	g_autofree char *path = g_build_filename(to, name, NULL);
	bool copied;

	invoker_enter();
	copied = text && g_file_set_contents(path, text, -1, error);
	invoker_leave();
	return copied;
}

bool lab_files_copy(const struct lesson *lesson, const char *directory, GError **error)
{
	g_autoptr(GDir) entries = NULL;

	invoker_enter();
	if (directory_prepare(directory, error))
		entries = g_dir_open(lesson->directory, 0, error);
	invoker_leave();
	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (is_source(name) && !file_copy(lesson->directory, name, directory, error))
			return false;
	return entries;
}
