// SPDX-License-Identifier: GPL-2.0
/* plugins LIBRARY COUNT: makes that many copies in this directory, and opens and closes each. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/sendfile.h>

#include "target.h"

int main(int argc, char **argv)
{
	const int library = argc == 3 ? open(argv[1], O_RDONLY) : -1;

	must(library >= 0);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		char path[NAME_MAX];
		void *handle;
		int copy;

		snprintf(path, sizeof(path), "./plugin-%ld.so", left);
		copy = open(path, O_WRONLY | O_CREAT | O_EXCL, 0700);
		must(copy >= 0 && sendfile(copy, library, &(off_t){ 0 }, INT_MAX) > 0);
		must(close(copy) == 0);
		handle = dlopen(path, RTLD_NOW);
		must(handle && dlclose(handle) == 0);
	}
	return 0;
}
