// SPDX-License-Identifier: GPL-2.0
extern int counter;
int twice(int n);

int *pointer = &counter;

int main(void)
{
	return twice(counter) != 42;
}
