// SPDX-License-Identifier: GPL-2.0
/* Calls with every kind of variable, which come to rest in pause(). */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

#define FRAME __attribute__((noinline))

enum colour {
	RED,
	GREEN
};

struct point {
	int x, y;
};

struct box {
	struct point corner;
	enum colour colour;
	unsigned int width : 5;
	int depth : 7;
};

static volatile int sink;

static inline __attribute__((always_inline)) void rest(int naps)
{
	say_ready_to_sleep();
	while (sink < naps)
		pause();
}

static FRAME int sum(int x, int y)
{
	int result = x + y;

	sink = result;
	return result;
}

static FRAME long many(long a, long b, long c, long d, long e, long f, long seventh, short eighth)
{
	static int calls;
	double ratio = (double)a / 4;
	char letters[b + 1];

	memset(letters, 'z', sizeof(letters));
	letters[b] = '\0';
	fact_address("letters", letters);
	calls++;
	rest(1000 + calls);
	return (long)ratio + c + d + e + f + seventh + eighth;
}

static FRAME int total(const int *values, int count, const struct box *box)
{
	int so_far = 0;

	for (int i = 0; i < count; i++) {
		so_far = sum(so_far, values[i]);
		if (i == 1)
			sink = (int)many(so_far, count, 3, 4, 5, 6, -7, (short)box->corner.y);
	}
	return so_far;
}

int main(int argc, char **argv)
{
	int values[3] = { 11, 22, 33 };
	struct box box = { { 1, -2 }, GREEN, 17, -3 };
	char name[8] = "tab\t";
	char *small = strdup("hello"), *gone = malloc(100);
	const char *literal = "a literal", *secret = getenv("SECRET");
	bool verbose = argc > 1;

	fact_address("values", values);
	fact_address("name", name);
	fact_address("gone", gone);
	free(gone);
	sink = total(values, 3 + (argc > 100), &box);
	printf("%s %s %s %d %d\n", argv[0], small, literal, verbose, secret != NULL);
	free(small);
}
