// SPDX-License-Identifier: GPL-2.0
#include "model/value.h"

#define ABOUT_PERCENT 5

struct value value_of_number(int64_t number)
{
	return (struct value){ VALUE_NUMBER, .number = number };
}

struct value value_of_text(const char *text)
{
	return (struct value){ VALUE_TEXT, .text = intern(text) };
}

bool value_is_number(struct value value)
{
	return value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS;
}

struct value value_parse(const char *text)
{
	uint64_t address;
	int64_t number;

	if (!g_ascii_strncasecmp(text, "0x", 2) &&
	    g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &address, NULL))
		return (struct value){ VALUE_ADDRESS, .number = (int64_t)address };
	if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &number, NULL))
		return value_of_number(number);
	return value_of_text(text);
}

const char *value_text(struct value value)
{
	char text[32];

	if (!value_is_number(value))
		return value.text ?: "?";
	g_snprintf(text, sizeof(text), value.kind == VALUE_ADDRESS ? "0x%" PRIx64 : "%" PRId64,
		   value.number);
	return intern(text);
}

/* As C divides, but that an address has no sign and nothing overflows. */
static uint64_t divide(struct value left, char sign, struct value right)
{
	const bool left_is_negative = left.kind == VALUE_NUMBER && left.number < 0;
	const bool right_is_negative = right.kind == VALUE_NUMBER && right.number < 0;
	const uint64_t a = left_is_negative ? -(uint64_t)left.number : (uint64_t)left.number;
	const uint64_t b = right_is_negative ? -(uint64_t)right.number : (uint64_t)right.number;

	if (sign == '%')
		return left_is_negative ? -(a % b) : a % b;
	return left_is_negative != right_is_negative ? -(a / b) : a / b;
}

struct value value_combine(struct value left, char sign, struct value right)
{
	const uint64_t a = (uint64_t)left.number, b = (uint64_t)right.number;
	const bool distance = sign == '-' && right.kind == VALUE_ADDRESS;
	const bool divides = sign == '/' || sign == '%';

	if (!value_is_number(left) || !value_is_number(right) || (divides && !b))
		return (struct value){ 0 };
	left.kind = distance ? VALUE_NUMBER : left.kind;
	left.number = (int64_t)(divides	    ? divide(left, sign, right) :
				sign == '*' ? a * b :
				sign == '-' ? a - b :
					      a + b);
	return left;
}

unsigned int value_standing(struct value a, struct value b)
{
	const double gap = (double)a.number - (double)b.number;
	const bool below = a.kind == VALUE_ADDRESS ? (uint64_t)a.number < (uint64_t)b.number :
						     a.number < b.number;

	if (!a.kind || !b.kind)
		return 0;
	if (!value_is_number(a) || !value_is_number(b))
		return (a.text == b.text ? STANDS_EQUAL : STANDS_UNEQUAL) |
		       (strstr(a.text, b.text) ? STANDS_CONTAINING : 0);
	if (a.number == b.number)
		return STANDS_EQUAL | STANDS_NEAR | STANDS_CONTAINING;
	return STANDS_UNEQUAL | (below ? STANDS_BELOW : STANDS_ABOVE) |
	       (ABS(gap) * 100 <= ABS((double)b.number) * ABOUT_PERCENT ? STANDS_NEAR : 0);
}

void values_make_alike(struct value *a, struct value *b)
{
	if (!a->kind || !b->kind || a->kind == b->kind)
		return;
	if (value_is_number(*a) && value_is_number(*b)) {
		a->kind = b->kind = VALUE_NUMBER;
	} else {
		*a = value_of_text(value_text(*a));
		*b = value_of_text(value_text(*b));
	}
}
