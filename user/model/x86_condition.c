// SPDX-License-Identifier: GPL-2.0
#include "model/x86_condition.h"

#include "model/x86_registers.h"

enum operands_seen_as {
	AS_BITS,
	AS_SIGNED,
	AS_UNSIGNED
};

/* In the order of their encoding, where each is followed by its opposite. */
static const struct condition {
	const char *suffix, *meaning, *rule;
	enum operands_seen_as view;
} conditions[] = {
	{ "o", "overflow", "OF=1", AS_BITS },
	{ "no", "no overflow", "OF=0", AS_BITS },
	{ "b", "below", "CF=1", AS_UNSIGNED },
	{ "ae", "above or equal", "CF=0", AS_UNSIGNED },
	{ "e", "equal", "ZF=1", AS_SIGNED },
	{ "ne", "not equal", "ZF=0", AS_SIGNED },
	{ "be", "below or equal", "CF=1 or ZF=1", AS_UNSIGNED },
	{ "a", "above", "CF=0 and ZF=0", AS_UNSIGNED },
	{ "s", "negative", "SF=1", AS_BITS },
	{ "ns", "not negative", "SF=0", AS_BITS },
	{ "p", "parity even", "PF=1", AS_BITS },
	{ "np", "parity odd", "PF=0", AS_BITS },
	{ "l", "less", "SF!=OF", AS_SIGNED },
	{ "ge", "greater or equal", "SF=OF", AS_SIGNED },
	{ "le", "less or equal", "ZF=1 or SF!=OF", AS_SIGNED },
	{ "g", "greater", "ZF=0 and SF=OF", AS_SIGNED },
};

static bool flag_is_set(uint64_t flags, const char *name)
{
	const struct x86_flag *flag = x86_flags;

	while (!g_str_equal(flag->name, name))
		flag++;
	return flags & flag->mask;
}

static bool condition_holds(size_t code, uint64_t flags)
{
	const bool carry = flag_is_set(flags, "CF"), zero = flag_is_set(flags, "ZF");
	const bool sign = flag_is_set(flags, "SF"), overflow = flag_is_set(flags, "OF");
	const bool plain[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       flag_is_set(flags, "PF"),
			       sign != overflow,
			       zero || sign != overflow };

	return plain[code / 2] != (code & 1);
}

static void append_comparison(GString *text, const struct comparison *comparison,
			      enum operands_seen_as view)
{
	const uint64_t sides[] = { comparison->left, comparison->right };
	int64_t order[2];

	for (size_t i = 0; i < 2; i++)
		order[i] = view == AS_SIGNED ?
				   sign_extend(sides[i], comparison->size) :
				   (int64_t)((sides[i] & bytes_mask(comparison->size)) ^ INT64_MIN);
	for (size_t i = 0; i < 2; i++) {
		const uint64_t bits = sides[i] & bytes_mask(comparison->size);

		if (view == AS_SIGNED && order[i] == (int32_t)order[i])
			g_string_append_printf(text, "%" PRId64, order[i]);
		else
			g_string_append_printf(text, bits > UINT32_MAX ? "%#" PRIx64 : "%" PRIu64,
					       bits);
		if (!i)
			g_string_append(text, order[0] < order[1] ? " < " :
					      order[0] > order[1] ? " > " :
								    " = ");
	}
	g_string_append(text, ", so ");
}

static char *flags_explain(size_t code, uint64_t flags, const struct comparison *comparison)
{
	const struct condition *condition = &conditions[code];
	GString *text = g_string_new(NULL);

	if (comparison->size && condition->view != AS_BITS)
		append_comparison(text, comparison, condition->view);
	for (const struct x86_flag *flag = x86_flags; flag->name; flag++)
		if (strstr(condition->rule, flag->name))
			g_string_append_printf(text, "%s=%d ", flag->name, !!(flags & flag->mask));
	g_string_append_printf(text, "('%s' needs %s)", condition->meaning, condition->rule);
	return g_string_free(text, false);
}

/* jrcxz and the loops, which look at the count register. */
static char *count_explain(const struct instruction *instruction,
			   const struct vmview_registers *registers, bool *holds)
{
	const bool loops = instruction_is(instruction, "loop*");
	const bool zero = flag_is_set(registers->flags, "ZF");
	const char *name = instruction_is(instruction, "jcxz") ? "cx" :
			   instruction_is(instruction, "jecxz") || instruction->word_size == 4 ?
								 "ecx" :
								 "rcx";
	uint64_t count = 0;

	x86_register_read(registers, name, &count);
	*holds = loops ? count != 1 : count == 0;
	if (!loops)
		return g_strdup_printf("%s=%" PRIu64 " (it needs 0)", name, count);
	if (instruction_is(instruction, "loop"))
		return g_strdup_printf("%s counts down to %" PRIu64 " (it loops until 0)", name,
				       count - 1);
	*holds &= zero == instruction_is(instruction, "loope");
	return g_strdup_printf("%s counts down to %" PRIu64
			       " and ZF=%d (it loops until 0, while ZF=%d)",
			       name, count - 1, zero, instruction_is(instruction, "loope"));
}

char *x86_condition_explain(const struct instruction *instruction,
			    const struct vmview_registers *registers,
			    const struct comparison *comparison, bool *holds)
{
	static const char *const families[] = { "j", "cmov", "set" };

	if (instruction_is(instruction, "loop* jcxz jecxz jrcxz"))
		return count_explain(instruction, registers, holds);
	for (size_t family = 0; family < G_N_ELEMENTS(families); family++) {
		if (!g_str_has_prefix(instruction->name, families[family]))
			continue;
		for (size_t code = 0; code < G_N_ELEMENTS(conditions); code++) {
			if (g_str_equal(instruction->name + strlen(families[family]),
					conditions[code].suffix)) {
				*holds = condition_holds(code, registers->flags);
				return flags_explain(code, registers->flags, comparison);
			}
		}
	}
	return NULL;
}

bool x86_keeps_flags(const struct instruction *instruction)
{
	return instruction_is(instruction, "mov* cmov* set* j* lea nop push pop xchg endbr*");
}
