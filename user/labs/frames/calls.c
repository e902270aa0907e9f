// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

static int sum(int x, int y)
{
	int result = x + y;

	return result;
}

__attribute__((noinline)) int total(int a, int b)
{
	int answer = sum(a, b);

	return answer;
}

int main(void)
{
	printf("%d\n", total(11, 22));
}
