// SPDX-License-Identifier: GPL-2.0
static int count_odd(int limit)
{
	int found = 0;

	for (int i = 0; i < limit; i++)
		found += i & 1;
	return found;
}

int main(void)
{
	count_odd(2);
}
