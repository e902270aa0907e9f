// SPDX-License-Identifier: GPL-2.0
int counter = 21;

int twice(int n)
{
	return 2 * n;
}
