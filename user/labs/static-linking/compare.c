// SPDX-License-Identifier: GPL-2.0
/* Lists main.o's relocations, beside the bytes that memory now holds. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "lab.h"

int main(void);

static void print_bytes(const unsigned char *bytes)
{
	printf("   %02x %02x %02x %02x", bytes[0], bytes[1], bytes[2],
	       bytes[3]);
}

static const char *type_name(unsigned long type)
{
	if (type == R_X86_64_PC32)
		return "PC32";
	return type == R_X86_64_PLT32 ? "PLT32" : "other";
}

static void compare(const void *file, const Elf64_Shdr *sections,
		    const Elf64_Shdr *table)
{
	const Elf64_Rela *rows = file + table->sh_offset;
	const Elf64_Shdr *symtab = &sections[table->sh_link];
	const Elf64_Sym *symbols = file + symtab->sh_offset;
	const char *names = file + sections[symtab->sh_link].sh_offset;
	const unsigned char *code = file + sections[table->sh_info].sh_offset;
	const unsigned char *loaded = (const void *)main;

	/* main need not be the first function in main.o. */
	for (size_t i = 0; i < symtab->sh_size / sizeof(*symbols); i++)
		if (!strcmp(names + symbols[i].st_name, "main"))
			loaded -= symbols[i].st_value;

	puts("HOLE AT    TYPE   SYMBOL     ADDEND   IN main.o     IN MEMORY");
	for (size_t i = 0; i < table->sh_size / sizeof(*rows); i++) {
		const Elf64_Rela *row = &rows[i];
		const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(row->r_info)];

		printf(".text+%-4lu %-6s %-10s %6ld", row->r_offset,
		       type_name(ELF64_R_TYPE(row->r_info)),
		       names + symbol->st_name, row->r_addend);
		print_bytes(code + row->r_offset);
		print_bytes(loaded + row->r_offset);
		puts("");
	}
	printf("hole = %p\n", loaded + rows->r_offset);
	printf("addend = %ld\n", rows->r_addend);
	printf("in_object = %d\n", *(const int *)(code + rows->r_offset));
	printf("in_memory = %d\n", *(const int *)(loaded + rows->r_offset));
}

__attribute__((constructor)) static void compare_with_object(void)
{
	const int fd = open("main.o", O_RDONLY);
	const void *file = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ,
				MAP_PRIVATE, fd, 0);
	const Elf64_Ehdr *header = file;
	const Elf64_Shdr *sections;

	if (file == MAP_FAILED) {
		perror("main.o");
		_exit(1);
	}
	sections = file + header->e_shoff;
	for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum;
	     s++)
		if (s->sh_type == SHT_RELA &&
		    sections[s->sh_info].sh_flags & SHF_EXECINSTR)
			compare(file, sections, s);
	checkpoint("about to run main");
}
