// SPDX-License-Identifier: GPL-2.0
static int calls = 0; /* the library's alone */
int total = 100; /* any module may name this one */

void tally(void)
{
	calls++;
	total++;
}
