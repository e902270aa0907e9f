/* SPDX-License-Identifier: GPL-2.0 */
/* What a lab measures or predicts: a number, a text, or nothing known. */
#ifndef MODEL_VALUE_H
#define MODEL_VALUE_H

#include "model/base.h"

struct value {
	enum {
		VALUE_UNKNOWN,
		VALUE_NUMBER,
		VALUE_ADDRESS, /* a number that is shown in hexadecimal */
		VALUE_TEXT,
	} kind;
	int64_t number;
	const char *text; /* interned */
};

/* The ways in which a measurement can stand to a prediction. */
enum standing {
	STANDS_BELOW = 1,
	STANDS_EQUAL = 2,
	STANDS_ABOVE = 4,
	STANDS_UNEQUAL = 8,
	STANDS_NEAR = 16,
	STANDS_CONTAINING = 32,
};

struct value value_of_number(int64_t number);
struct value value_of_text(const char *text);
/* A number if the text is one, in decimal or with 0x. */
struct value value_parse(const char *text);
/* Interned. */
const char *value_text(struct value value);
bool value_is_number(struct value value);

/* By one of + - * / %. An address less an address is a plain number. */
struct value value_combine(struct value left, char sign, struct value right);
/* Both become text if either is text, and stay hexadecimal only if both are. */
void values_make_alike(struct value *a, struct value *b);
/* Every standing that `a` has to `b`, once they are alike; none if either is unknown. */
unsigned int value_standing(struct value a, struct value b);

#endif
