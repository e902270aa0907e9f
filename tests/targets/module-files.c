// SPDX-License-Identifier: GPL-2.0
/* Maps each file named, and 300 times the first. Then the main thread exits, and a worker sleeps.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include "target.h"

static pthread_t main_thread;

static void *outlive_main(void *unused)
{
	(void)unused;
	must(pthread_join(main_thread, NULL) == 0);
	fact_number("worker", gettid());
	say_ready();
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	pthread_t worker;

	for (int i = 1; i < argc; i++) {
		int fd = open(argv[i], O_RDONLY);

		for (int copies = i == 1 ? 300 : 1; copies; copies--)
			must(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0) != MAP_FAILED);
	}
	main_thread = pthread_self();
	must(pthread_create(&worker, NULL, outlive_main, NULL) == 0);
	pthread_exit(NULL);
}
