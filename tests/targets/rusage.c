// SPDX-License-Identifier: GPL-2.0
/* rusage FILE COMMAND...: writes the command's faults, by wait4(), to the file as JSON. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "target.h"

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	must(argc > 2);
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	must(wait4(-1, &status, 0, &usage) > 0 && status == 0 && freopen(argv[1], "w", stdout));
	printf("[%ld,%ld]\n", usage.ru_minflt, usage.ru_majflt);
	return 0;
}
