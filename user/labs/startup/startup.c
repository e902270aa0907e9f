// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

static int turn;

__attribute__((constructor)) static void before(void)
{
	printf("constructor = %d\n", ++turn);
}

__attribute__((destructor)) static void after(void)
{
	printf("destructor = %d\n", ++turn);
}

static void handler(void)
{
	printf("handler = %d\n", ++turn);
}

int main(void)
{
	atexit(handler);
	printf("main = %d\n", ++turn);
}
