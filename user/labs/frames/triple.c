// SPDX-License-Identifier: GPL-2.0
struct triple {
	long a, b, c;
};

static struct triple make(long seed)
{
	return (struct triple){ seed, seed + 1, seed + 2 };
}

int main(void)
{
	struct triple made = make(7);

	return made.a != 7;
}
