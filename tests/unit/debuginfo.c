// SPDX-License-Identifier: GPL-2.0
#include "elf/debuginfo.h"

#include <setjmp.h>

#include "elf/binary.h"

/* Last, since it makes fail() a macro. */
#include <cmocka.h>

/* This program's own, with that byte at the end of .debug_str. */
static Dwarf *dwarf_ending_in(char last)
{
	size_t size, names;
	GElf_Shdr header;
	char *bytes;
	Elf *elf;

	assert_true(g_file_get_contents("/proc/self/exe", &bytes, &size, NULL));
	elf_version(EV_CURRENT);
	elf = elf_memory(bytes, size);
	assert_int_equal(elf_getshdrstrndx(elf, &names), 0);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);)
		if (g_str_equal(elf_strptr(elf, names, header.sh_name), ".debug_str"))
			bytes[header.sh_offset + header.sh_size - 1] = last;
	elf_end(elf);
	return debuginfo_open(binary_open_memory(bytes, size, NULL));
}

static void strings_that_do_not_end_are_kept_from_libdw(void **state G_GNUC_UNUSED)
{
	assert_non_null(dwarf_ending_in('\0'));
	assert_null(dwarf_ending_in('x'));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(strings_that_do_not_end_are_kept_from_libdw),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
