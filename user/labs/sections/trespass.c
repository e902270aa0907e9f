// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

const char motto[] = "read only";
char in_data[] = "\xc3"; /* the machine code of ret */

int main(int argc, char **argv)
{
	const char *what = argv[argc - 1];
	char on_stack[] = "\xc3";
	char *on_heap = strdup("\xc3");

	if (!strcmp(what, "write-rodata"))
		*(char *)motto = 'R';
	if (!strcmp(what, "write-text"))
		*(char *)main = 0;
	if (!strcmp(what, "run-data"))
		((void (*)(void))in_data)();
	if (!strcmp(what, "run-heap"))
		((void (*)(void))on_heap)();
	if (!strcmp(what, "run-stack"))
		((void (*)(void))on_stack)();
}
