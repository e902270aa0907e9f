// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "lab.h"

_Alignas(PAGE) char pages[4][PAGE];

int main(void)
{
	memset(pages, 'A', sizeof(pages));
	printf("first = %p\nend = %p\n", pages, pages + 4);
	checkpoint("before fork");

	pid_t child = fork();

	if (child == 0) {
		printf("child = %d\n", getpid());
		checkpoint("after fork");
		pages[0][0] = 'C';
		checkpoint("the child has written");
		raise(SIGSTOP); /* stay alive, and let the parent go on */
	}
	waitpid(child, NULL, WUNTRACED);
	pages[0][0] = 'P';
	checkpoint("the parent has written");
	kill(child, SIGKILL);
}
