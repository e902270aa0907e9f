// SPDX-License-Identifier: GPL-2.0
#include "source/startup.h"

#include "source/process.h"

/* Fields of /proc/PID/stat. */
enum {
	STAT_START_STACK = 28,
	STAT_ARG_START = 48,
	STAT_ENV_START = 50
};

/* execve allows 6 MiB of strings and pointers. */
#define BLOCK_MAX (8 * MIB)
#define AUXILIARIES_MAX 64
#define NAME_BYTES_MAX 256

/* All of it, from argc to the end of the strings. */
struct block {
	struct target *target;
	uint64_t start, next;
	size_t size;
	char *bytes;
};

static struct range stat_range(const char *stat, unsigned int field)
{
	return (struct range){ stat_number(stat, field), stat_number(stat, field + 1) };
}

struct range startup_environment_text(const struct target *target)
{
	g_autofree char *stat = proc_read(target->proc, "stat", NULL);

	return stat_range(stat ?: "", STAT_ENV_START);
}

static bool next_word(struct block *block, uint64_t *word)
{
	const size_t size = block->target->process.word_size;

	*word = 0;
	if (block->next - block->start + size > block->size)
		return false;
	memcpy(word, block->bytes + (block->next - block->start), size);
	block->next += size;
	return true;
}

/* A program that sets its title writes on into the environment, so stop where that begins. */
static char *argument_at(const struct block *block, struct range text, uint64_t pointer)
{
	if (pointer < text.start || pointer >= text.end || pointer - block->start >= block->size)
		return NULL;
	return g_strndup(block->bytes + (pointer - block->start),
			 strnlen(block->bytes + (pointer - block->start),
				 MIN(text.end, block->start + block->size) - pointer));
}

/* Text with no "=" may be anything, such as what is left of a value. */
static char *name_at(const struct block *block, uint64_t pointer)
{
	char text[NAME_BYTES_MAX + 1] = "";
	const char *equals;

	if (pointer - block->start < block->size)
		memcpy(text, block->bytes + (pointer - block->start),
		       MIN(NAME_BYTES_MAX, block->size - (pointer - block->start)));
	else
		target_read(block->target, pointer, text, NAME_BYTES_MAX);
	equals = strchr(text, '=');
	return equals ? g_strndup(text, (size_t)(equals - text)) : NULL;
}

static bool read_arguments(struct block *block, struct startup *startup)
{
	uint64_t pointer;

	if (!next_word(block, &startup->argc))
		return false;
	for (uint64_t i = 0; i < startup->argc; i++) {
		struct startup_string argument = { .address = block->next };

		if (!next_word(block, &argument.pointer))
			return false;
		argument.text = argument_at(block, startup->argument_text, argument.pointer);
		g_array_append_val(startup->arguments, argument);
	}
	return next_word(block, &pointer) && !pointer;
}

static void read_environment(struct block *block, struct startup *startup)
{
	struct startup_string variable = { .address = block->next };

	for (; next_word(block, &variable.pointer) && variable.pointer;
	     variable.address = block->next) {
		variable.text = name_at(block, variable.pointer);
		g_array_append_val(startup->environment, variable);
	}
}

/* The kernel's copy says how the vector begins; unsetenv() leaves other things before it. */
static void read_auxiliaries(struct block *block, struct startup *startup)
{
	size_t size = 0;
	g_autofree char *saved = proc_read(block->target->proc, "auxv", &size);
	const size_t offset = block->next - block->start, entry_size = 2 * startup->word_size;
	const char *found =
		saved && size >= entry_size ?
			memmem(block->bytes + offset, block->size - offset, saved, entry_size) :
			NULL;

	if (!found)
		return;
	block->next = block->start + (size_t)(found - block->bytes);
	while (startup->auxiliaries->len < AUXILIARIES_MAX) {
		struct startup_auxiliary entry = { .address = block->next };

		if (!next_word(block, &entry.type) || !entry.type ||
		    !next_word(block, &entry.value))
			break;
		g_array_append_val(startup->auxiliaries, entry);
	}
}

/* Between the pointers and the strings is a random gap, whose pages may be absent. */
static void block_read(struct block *block)
{
	for (size_t at = 0; at < block->size;) {
		at += target_read(block->target, block->start + at, block->bytes + at,
				  block->size - at);
		at = page_down(block->start + at) + PAGE_BYTES - block->start;
	}
}

struct startup *startup_read(struct target *target)
{
	g_autofree char *stat = proc_read(target->proc, "stat", NULL);
	AUTO(startup) startup = startup_new();
	g_autofree char *bytes = NULL;
	struct block block = { .target = target };
	uint64_t first;

	if (!stat)
		return NULL;
	startup->word_size = target->process.word_size;
	startup->address = block.start = block.next = stat_number(stat, STAT_START_STACK);
	startup->argument_text = stat_range(stat, STAT_ARG_START);
	startup->environment_text = stat_range(stat, STAT_ENV_START);
	block.size = startup->environment_text.end - block.start;
	if (block.size > BLOCK_MAX || !target_read(target, block.start, &first, sizeof(first)))
		return NULL;
	bytes = g_malloc0(block.size);
	block.bytes = bytes;
	block_read(&block);
	if (!read_arguments(&block, startup))
		return NULL;
	read_environment(&block, startup);
	read_auxiliaries(&block, startup);
	return g_steal_pointer(&startup);
}
