// SPDX-License-Identifier: GPL-2.0
#include "source/x86_machine.h"

#include <sys/mman.h>

#include "model/x86.h"

/* Only a five-level kernel honours a hint above 47 bits; the CPU's flags do not say what it chose.
 */
unsigned int x86_machine_levels(void)
{
	static unsigned int levels;

	if (!levels) {
		void *const hint = (void *)(2 * page_up(x86_user_end(4, 8) + 1));
		void *page = mmap(hint, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		levels = page == hint ? 5 : 4;
		munmap(page, PAGE_BYTES);
	}
	return levels;
}
