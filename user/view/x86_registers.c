// SPDX-License-Identifier: GPL-2.0
#include "view/x86_registers.h"

#include "model/x86_registers.h"

static void show_general(struct term *term, const struct thread *thread)
{
	/* As people list them, which is not as DWARF numbers them. */
	static const uint8_t orders[2][REGISTERS_MAX] = {
		{ 16, 7, 6, 0, 3, 2, 1, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 },
		{ 8, 4, 5, 0, 3, 1, 2, 6, 7 },
	};
	const struct x86_abi *abi = x86_abi(thread_word_size(thread));
	const unsigned int value_columns = 2 * abi->word_size + 2,
			   known = x86_known_registers(thread);

	for (unsigned int i = 0; i < abi->count; i++) {
		const unsigned int number = orders[abi->word_size == 4][i];

		if (!(known >> number & 1))
			continue;
		if (term->column + value_columns + 5 > term->width)
			term_newline(term);
		term_style(term, STYLE_DIM);
		term_printf(term, " %-4s", abi->registers[number].name);
		term_style(term, STYLE_PLAIN);
		term_printf(term, "0x%-*" PRIx64 " ", (int)value_columns - 2,
			    x86_register_value(abi, &thread->registers, number));
	}
	term_newline(term);
}

void x86_registers_show(struct term *term, const struct thread *thread)
{
	const struct vmview_registers *registers = &thread->registers;
	const struct x86_selector selector = x86_selector_decode(registers->cs);
	g_autofree char *flags = x86_flags_describe(registers->flags);

	show_general(term, thread);
	if (!thread_has_all_registers(thread))
		return;
	term_line(term, " flags 0x%llx: %s    fs base 0x%llx    gs base 0x%llx", registers->flags,
		  flags, registers->fs_base, registers->gs_base);
	term_line(term, " cs  0x%llx: ring %u%s, %s entry %u, %u-bit code", registers->cs,
		  selector.ring, selector.ring == 3 ? " (user mode)" : "", selector.table,
		  selector.index, 8 * thread_word_size(thread));
}
