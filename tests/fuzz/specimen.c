// SPDX-License-Identifier: GPL-2.0
#include "specimen.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "elf/binary.h"
#include "elf/symbols.h"
#include "model/pages.h"
#include "source/mapped_file.h"
#include "source/threads.h"
#include "source/x86_stop.h"

/* An address in memory, or an offset in the file or in the registers; and what is there. */
struct word {
	uint64_t place, value;
};

struct area {
	enum area_kind kind;
	GArray *words;
};

/* As an input spells it. */
struct fault {
	uint8_t area, how;
	uint16_t word, other;
	int8_t amount;
	uint8_t width;
};

struct patch {
	enum area_kind kind;
	struct word word;
	unsigned int size; /* 0 if the page is gone, or the file ends here */
};

static struct specimen *current;
static GArray *patches;
static struct scratch spoiled_file;
static const struct source *real_source;

typeof(target_open) __real_target_open, __wrap_target_open;
typeof(mapped_file_open) __real_mapped_file_open, __wrap_mapped_file_open;
typeof(x86_stop_visit) __real_x86_stop_visit, __wrap_x86_stop_visit;

/* Returns how many of the bytes are left. */
static size_t patches_apply(unsigned int kinds, uint64_t start, void *bytes, size_t size)
{
	array_for_each(const struct patch, patch, patches) {
		const uint64_t place = patch->word.place;
		const uint64_t cut = patch->kind == AREA_FILE ? place : page_down(place);

		if (!(patch->kind & kinds))
			continue;
		if (!patch->size && start < cut + PAGE_BYTES)
			size = MIN(size, MAX(cut, start) - start);
		for (unsigned int i = 0; i < patch->size; i++)
			if (place + i - start < size)
				((uint8_t *)bytes)[place + i - start] = patch->word.value >> 8 * i;
	}
	return size;
}

static size_t read_spoiled(struct target *target, uint64_t address, void *buffer, size_t size)
{
	return patches_apply(AREA_STACK | AREA_HEAP | AREA_DATA, address, buffer,
			     real_source->read(target, address, buffer, size));
}

struct target *__wrap_target_open(pid_t pid, enum source_choice choice, GError **error)
{
	static struct source source;
	struct target *target = __real_target_open(pid, choice, error);

	if (target && patches) {
		real_source = target->source;
		source = *real_source;
		source.read = read_spoiled;
		target->source = &source;
	}
	return target;
}

/* The paths of other targets come from their inputs, and are not opened. */
int __wrap_mapped_file_open(int proc, const struct region *region, GError **error)
{
	if (current && (!current->file || region->path != current->path))
		return __real_mapped_file_open(proc, region, error);
	if (patches)
		return open(spoiled_file.path, O_RDONLY | O_CLOEXEC);
	fail(error, ENOENT, "the file is kept from the fuzzer");
	return -1;
}

static const struct thread *threads_find(const GPtrArray *threads, pid_t tid)
{
	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = g_ptr_array_index(threads, i);

		if (thread->tid == tid)
			return thread;
	}
	return NULL;
}

/* A specimen's registers are read once. Other targets have none but what /proc says. */
void __wrap_x86_stop_visit(int tasks, GPtrArray *threads, thread_visitor *visit, void *context)
{
	if (current && !current->threads) {
		__real_x86_stop_visit(tasks, threads, visit, context);
		return;
	}
	for (unsigned int i = 0; i < threads->len; i++) {
		struct thread *thread = threads->pdata[i];
		const struct thread *saved =
			current ? threads_find(current->threads, thread->tid) : NULL;

		if (saved) {
			thread->registers = saved->registers;
			thread->flags = saved->flags;
			thread->capture = saved->capture;
			patches_apply(AREA_REGISTERS, 0, &thread->registers,
				      sizeof(thread->registers));
		}
		if (thread->capture != CAPTURE_NONE)
			visit(thread, context);
	}
}

/* A random word is seldom of interest. One that is nearly right, or right elsewhere, is. */
static struct patch patch_for(const struct specimen *specimen, const struct fault *fault)
{
	static const uint64_t extremes[] = { 0,		 1,	    INT8_MAX,	     INT32_MAX,
					     UINT32_MAX, INT64_MAX, UINT64_MAX - 15, UINT64_MAX };
	const struct area *areas = (const struct area *)specimen->areas->data;
	const struct area *area = &areas[fault->area % specimen->areas->len];
	const struct word *words = (const struct word *)area->words->data;
	const struct word other = words[fault->other % area->words->len];
	struct patch patch = { area->kind, words[fault->word % area->words->len],
			       area->kind == AREA_FILE ?
				       1U << "\0\0\0\0\1\2\2\3"[fault->width % 8] :
				       specimen->word_size };
	const uint64_t own = patch.word.value, amount = (uint64_t)fault->amount;
	const uint64_t values[] = {
		own ^ UINT64_C(1) << amount % (8 * patch.size),
		own + amount,
		own + 16 * amount,
		amount,
		fault->other,
		extremes[amount % G_N_ELEMENTS(extremes)],
		other.value,
		other.place,
		patch.word.place + specimen->word_size * (uint64_t)(fault->amount % 4),
		/* As malloc hides its links. */
		(other.place & ~UINT64_C(15)) ^ patch.word.place >> PAGE_BITS,
	};

	patch.word.value = values[fault->how % G_N_ELEMENTS(values)];
	if (fault->how > UINT8_MAX - 4 && area->kind != AREA_REGISTERS)
		patch.size = 0;
	return patch;
}

void specimen_spoil(struct specimen *specimen, struct input faults)
{
	struct fault fault;

	current = specimen;
	patches = g_array_new(false, false, sizeof(struct patch));
	for (size_t at = 0; at + sizeof(fault) <= faults.size; at += sizeof(fault)) {
		struct patch patch;

		memcpy(&fault, faults.bytes + at, sizeof(fault));
		patch = patch_for(specimen, &fault);
		g_array_append_val(patches, patch);
	}
	if (specimen->file)
		scratch_fill(
			&spoiled_file, 0, specimen->file->data,
			patches_apply(AREA_FILE, 0, specimen->file->data, specimen->file->len));
}

/* The file's words begin at every byte. In memory, those that are 0 are mostly unused. */
static void area_add(enum area_kind kind, uint64_t start, const void *bytes, size_t size)
{
	const size_t step = kind == AREA_FILE ? 1 : current->word_size;
	const struct area area = { kind, g_array_new(false, false, sizeof(struct word)) };

	for (size_t at = 0; at < size && area.words->len <= UINT16_MAX; at += step) {
		struct word word = { start + at, 0 };

		memcpy(&word.value, bytes + at, MIN(current->word_size, size - at));
		if (word.value || kind & (AREA_FILE | AREA_REGISTERS))
			g_array_append_val(area.words, word);
	}
	if (area.words->len)
		g_array_append_val(current->areas, area);
}

static void add_file_part(uint64_t start, uint64_t size)
{
	area_add(AREA_FILE, start, current->file->data + start, size);
}

static void add_file(void)
{
	Elf *elf = elf_memory((char *)current->file->data, current->file->len);
	GElf_Ehdr header;
	GElf_Shdr section;

	fuzz_require(gelf_getehdr(elf, &header));
	add_file_part(0, header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize);
	add_file_part(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &section);) {
		const char *name = elf_strptr(elf, header.e_shstrndx, section.sh_name);
		/* Most of the code that reads ELF files is for these two. */
		int shares = g_str_equal(name, ".debug_info")	? 12 :
			     g_str_equal(name, ".debug_abbrev") ? 4 :
								  section.sh_type != SHT_NOBITS;

		while (shares--)
			add_file_part(section.sh_offset, section.sh_size);
	}
	elf_end(elf);
}

static void add_memory(struct target *target, const struct space *space, unsigned int kinds)
{
	array_for_each(const struct run, run, space->runs) {
		const enum role role = space_region_at(space, run->start)->role;
		const enum area_kind kind = role == ROLE_HEAP ? AREA_HEAP : AREA_DATA;
		g_autofree void *bytes = NULL;

		if (run->state != VMVIEW_STATE_ANON || role == ROLE_STACK || !(kinds & kind))
			continue;
		bytes = g_malloc(run->end - run->start);
		area_add(kind, run->start, bytes,
			 target_read(target, run->start, bytes, run->end - run->start));
	}
}

static void add_thread(const struct thread *thread, unsigned int kinds)
{
	fuzz_require(thread_has_all_registers(thread));
	if (kinds & AREA_REGISTERS)
		area_add(AREA_REGISTERS, 0, &thread->registers, sizeof(thread->registers));
	array_for_each(const struct stack_piece, piece, thread->stack)
		if (kinds & AREA_STACK)
			area_add(AREA_STACK, piece->start, piece->bytes->data, piece->bytes->len);
}

/* The same addresses each time, where the machine allows it. */
static void settle_child(void *unused G_GNUC_UNUSED)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	personality(ADDR_NO_RANDOMIZE);
}

static pid_t spawn(const char *command)
{
	g_autofree char *line = g_strconcat("build/targets/", command, NULL);
	g_auto(GStrv) argv = g_strsplit(line, " ", -1);
	char said[PATH_MAX] = "";
	FILE *output;
	pid_t pid;
	int fd;

	if (!g_spawn_async_with_pipes(NULL, argv, (char *[]){ "SECRET=x", NULL },
				      G_SPAWN_DO_NOT_REAP_CHILD, settle_child, NULL, &pid, NULL,
				      &fd, NULL, NULL))
		fuzz_fail("cannot start %s", line);
	output = fdopen(fd, "r");
	fuzz_require(output);
	while (!g_str_equal(said, "ready\n"))
		fuzz_require(fgets(said, sizeof(said), output));
	return pid;
}

static bool is_asleep(struct target *target)
{
	g_autoptr(GPtrArray) threads = threads_list(target, NULL);

	fuzz_require(threads);
	for (unsigned int i = 0; i < threads->len; i++)
		if (((const struct thread *)threads->pdata[i])->state != 'S')
			return false;
	return true;
}

struct specimen *specimen_start(const char *command, unsigned int kinds)
{
	const pid_t pid = spawn(command);
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	g_autofree char *path = g_file_read_link(link, NULL);
	AUTO(target) target = target_open(pid, SOURCE_PROCFS, NULL);
	AUTO(space) space = NULL;
	char *bytes;
	size_t size;

	fuzz_require(target && g_file_get_contents(link, &bytes, &size, NULL));
	while (!is_asleep(target))
		sched_yield();
	fuzz_require(!kill(pid, SIGSTOP) && waitpid(pid, NULL, WUNTRACED) == pid);
	current = g_new(struct specimen, 1);
	*current = (struct specimen){ pid, target->process.word_size, .path = intern(path),
				      .areas = g_array_new(false, false, sizeof(struct area)) };
	if (kinds & AREA_FILE)
		current->file = g_byte_array_new_take((uint8_t *)bytes, size);
	/* What is read of sound files now, no input has to read again. */
	space = naming_load(target, VMVIEW_QUERY_RUNS, NULL);
	for (unsigned int i = 0; i < space->objects->len; i++)
		symbols_load(space_object(space, i)->image);
	current->threads = threads_capture(target, space, 0, NULL);
	fuzz_require(current->threads);
	for (unsigned int i = 0; i < current->threads->len; i++)
		add_thread(current->threads->pdata[i], kinds);
	add_memory(target, space, kinds);
	if (current->file)
		add_file();
	return current;
}
