// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <stdlib.h>

#include "lab.h"

int shared;
_Thread_local int own;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void introduce(const char *who)
{
	printf("%s = %d\n", who, gettid());
	printf("%s_shared = %p\n", who, &shared);
	printf("%s_own = %p\n", who, &own);
	printf("%s_stack = %p\n", who, &who);
	printf("%s_block = %p\n", who, malloc(100));
}

static void *work(void *unused)
{
	nice(5);
	introduce("worker");
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	return unused;
}

int main(void)
{
	pthread_t worker;

	introduce("main");
	pthread_mutex_lock(&lock);
	pthread_create(&worker, NULL, work, NULL);
	while (lock.__data.__lock != 2) /* glibc's mark for "a waiter" */
		usleep(1000);
	checkpoint("main holds the lock");
	pthread_mutex_unlock(&lock);
	pthread_join(worker, NULL);
}
