// SPDX-License-Identifier: GPL-2.0
#include "model/x86_registers.h"

#include <stddef.h>

#define AT(field) offsetof(struct vmview_registers, field)
#define BIT(number) (1U << (number))

static const struct x86_abi abi_64 = {
	.word_size = 8,
	.count = 17,
	.sp = 7,
	.bp = 6,
	.ip = 16,
	.first_vector = 17,
	.callee_saved = BIT(3) | BIT(6) | BIT(12) | BIT(13) | BIT(14) | BIT(15),
	.red_zone = VMVIEW_RED_ZONE,
	.canary_offset = 0x28,
	.registers = { { "rax", AT(ax) },
		       { "rdx", AT(dx) },
		       { "rcx", AT(cx) },
		       { "rbx", AT(bx) },
		       { "rsi", AT(si) },
		       { "rdi", AT(di) },
		       { "rbp", AT(bp) },
		       { "rsp", AT(sp) },
		       { "r8", AT(r8) },
		       { "r9", AT(r9) },
		       { "r10", AT(r10) },
		       { "r11", AT(r11) },
		       { "r12", AT(r12) },
		       { "r13", AT(r13) },
		       { "r14", AT(r14) },
		       { "r15", AT(r15) },
		       { "rip", AT(ip) } },
};

static const struct x86_abi abi_32 = {
	.word_size = 4,
	.count = 9,
	.sp = 4,
	.bp = 5,
	.ip = 8,
	.first_vector = 21,
	.callee_saved = BIT(3) | BIT(5) | BIT(6) | BIT(7),
	.canary_offset = 0x14,
	.registers = { { "eax", AT(ax) },
		       { "ecx", AT(cx) },
		       { "edx", AT(dx) },
		       { "ebx", AT(bx) },
		       { "esp", AT(sp) },
		       { "ebp", AT(bp) },
		       { "esi", AT(si) },
		       { "edi", AT(di) },
		       { "eip", AT(ip) } },
};

const struct x86_abi *x86_abi(unsigned int word_size)
{
	return word_size == 4 ? &abi_32 : &abi_64;
}

static uint64_t field_value(const struct vmview_registers *registers, size_t offset,
			    unsigned int word_size)
{
	uint64_t value = 0;

	memcpy(&value, (const char *)registers + offset, word_size);
	return value;
}

uint64_t x86_register_value(const struct x86_abi *abi, const struct vmview_registers *registers,
			    unsigned int number)
{
	return field_value(registers, abi->registers[number].offset, abi->word_size);
}

const char *x86_register_name(const struct x86_abi *abi, unsigned int number, uint64_t size)
{
	const char *whole = number < abi->count ? abi->registers[number].name : NULL;
	g_autofree char *name = NULL;

	if (whole && (size > 4 || abi->word_size == 4))
		return whole;
	if (whole && g_ascii_isdigit(whole[1]))
		name = g_strconcat(whole, "d", NULL);
	else if (whole)
		name = g_strconcat("e", whole + 1, NULL);
	else if (number - abi->first_vector < 2 * abi->word_size)
		name = g_strdup_printf("xmm%u", number - abi->first_vector);
	else
		name = g_strdup_printf("register %u", number);
	return intern(name);
}

int x86_argument_register(const struct x86_abi *abi, unsigned int index)
{
	static const int order[] = { 5, 4, 1, 2, 8, 9 };

	return abi->word_size == 8 && index < G_N_ELEMENTS(order) ? order[index] : -1;
}

uint64_t x86_thread_pointer(const struct thread *thread)
{
	return thread_word_size(thread) == 4 ? thread->registers.gs_base :
					       thread->registers.fs_base;
}

unsigned int x86_syscall_word_size(const struct thread *thread)
{
	if (thread->capture == CAPTURE_NONE || (int32_t)thread->registers.orig_ax < 0)
		return 0;
	return thread->flags & VMVIEW_THREAD_32BIT_SYSCALL ? 4 : 8;
}

static size_t argument_offset(const struct thread *thread, unsigned int index)
{
	static const size_t offsets[2][X86_SYSCALL_ARGS] = {
		{ AT(di), AT(si), AT(dx), AT(r10), AT(r8), AT(r9) },
		{ AT(bx), AT(cx), AT(dx), AT(si), AT(di), AT(bp) },
	};

	return offsets[!!(thread->flags & VMVIEW_THREAD_32BIT_SYSCALL)][index];
}

uint32_t x86_known_registers(const struct thread *thread)
{
	const struct x86_abi *abi = x86_abi(thread_word_size(thread));
	uint32_t known = BIT(abi->sp) | BIT(abi->ip);

	if (thread->capture != CAPTURE_PROCFS)
		return thread->capture == CAPTURE_NONE ? 0 : BIT(abi->count) - 1;
	for (unsigned int i = 0; x86_syscall_word_size(thread) && i < X86_SYSCALL_ARGS; i++)
		for (unsigned int number = 0; number < abi->count; number++)
			if (abi->registers[number].offset == argument_offset(thread, i))
				known |= BIT(number);
	return known;
}

uint64_t x86_syscall_argument(const struct thread *thread, unsigned int index)
{
	return field_value(&thread->registers, argument_offset(thread, index),
			   x86_syscall_word_size(thread));
}

void x86_syscall_set_argument(struct thread *thread, unsigned int index, uint64_t value)
{
	memcpy((char *)&thread->registers + argument_offset(thread, index), &value, sizeof(value));
}

const struct x86_flag x86_flags[] = {
	{ BIT(0), "CF", "carry" },
	{ BIT(2), "PF", "parity" },
	{ BIT(4), "AF", "half carry" },
	{ BIT(6), "ZF", "zero" },
	{ BIT(7), "SF", "sign" },
	{ BIT(8), "TF", "single step" },
	{ BIT(9), "IF", "interrupts on" },
	{ BIT(10), "DF", "direction" },
	{ BIT(11), "OF", "overflow" },
	{ BIT(16), "RF", "resume" },
	{ BIT(18), "AC", "alignment check" },
	{ 0 },
};

char *x86_flags_describe(uint64_t flags)
{
	GString *text = g_string_new(NULL);

	for (const struct x86_flag *flag = x86_flags; flag->name; flag++)
		if (flags & flag->mask)
			g_string_append_printf(text, "%s%s", text->len ? " " : "", flag->name);
	return g_string_free(text, false);
}

struct x86_selector x86_selector_decode(uint64_t selector)
{
	return (struct x86_selector){ selector & 3, (selector & UINT16_MAX) >> 3,
				      selector & 4 ? "LDT" : "GDT" };
}
