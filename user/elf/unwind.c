// SPDX-License-Identifier: GPL-2.0
#include "elf/unwind.h"

#include "elf/spot.h"

/* 8 MiB of stack holds a quarter as many. */
#define FRAMES_MAX (1U << 21)

struct unwinder {
	const struct space *space;
	enum debug_reach reach;
	memory_reader *read;
	void *context;
	GHashTable *spots; /* by address */
	struct range hidden;
};

struct walk {
	struct unwinder *unwinder;
	struct backtrace *backtrace;
	const struct x86_abi *abi;
	GHashTable *descents; /* each CFA that lay below the frame before it */
};

struct unwinder *unwinder_new(const struct space *space, enum debug_reach reach,
			      memory_reader *read, void *context)
{
	GHashTable *spots = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)spot_free);

	return g_memdup2(&(struct unwinder){ space, reach, read, context, .spots = spots },
			 sizeof(struct unwinder));
}

void unwinder_free(struct unwinder *unwinder)
{
	g_hash_table_unref(unwinder->spots);
	g_free(unwinder);
}

void unwinder_hide(struct unwinder *unwinder, struct range range)
{
	unwinder->hidden = range;
}

const struct space *unwinder_space(const struct unwinder *unwinder)
{
	return unwinder->space;
}

size_t unwinder_read(const struct unwinder *unwinder, const struct thread *thread, uint64_t address,
		     void *buffer, size_t size)
{
	const struct region *region;
	size_t copied;

	if (address < unwinder->hidden.end)
		size = MIN(size, MAX(address, unwinder->hidden.start) - address);
	copied = thread ? thread_read(thread, address, buffer, size) : 0;
	if (copied == size)
		return size;
	address += copied;
	region = space_region_at(unwinder->space, address);
	if (!region || (region->flags & VMVIEW_VMA_DEVICE))
		return copied;
	return copied + unwinder->read(unwinder->context, address, (char *)buffer + copied,
				       MIN(size - copied, region->end - address));
}

bool unwinder_read_word(const struct unwinder *unwinder, const struct thread *thread,
			uint64_t address, uint64_t *word)
{
	const size_t size = thread ? thread_word_size(thread) : unwinder->space->process.word_size;

	*word = 0;
	return unwinder_read(unwinder, thread, address, word, size) == size;
}

static const struct spot *spot_at(struct unwinder *unwinder, uint64_t address)
{
	struct spot *spot = g_hash_table_lookup(unwinder->spots, GSIZE_TO_POINTER(address));

	if (!spot) {
		spot = spot_new(unwinder->space, address, unwinder->reach);
		g_hash_table_insert(unwinder->spots, GSIZE_TO_POINTER(address), spot);
	}
	return spot;
}

const struct code_point *unwinder_code_at(struct unwinder *unwinder, uint64_t address)
{
	return &spot_at(unwinder, address)->point;
}

/* Returns false. */
G_GNUC_PRINTF(2, 3) static bool cut_short(struct walk *walk, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	walk->backtrace->cut_short = g_strdup_vprintf(format, args);
	va_end(args);
	return false;
}

static void frame_set(struct frame *frame, unsigned int number, uint64_t value)
{
	frame->registers[number] = value;
	frame->known |= 1U << number;
}

static void restore(const struct walk *walk, struct frame *caller, unsigned int number,
		    uint64_t address)
{
	uint64_t word;

	if (unwinder_read_word(walk->unwinder, walk->backtrace->thread, address, &word))
		frame_set(caller, number, word);
}

/* A caller's frame lies higher up, unless it is on another stack. */
static bool accept_cfa(struct walk *walk, struct frame *frame, uint64_t cfa,
		       enum frame_method method)
{
	const struct space *space = walk->unwinder->space;
	const struct region *region = space_region_at(space, cfa - 1);
	const bool rises = cfa > frame->sp || (cfa == frame->sp && frame->is_interrupted);

	/* After an overflow, the handler's caller has its sp in the guard. */
	if (method != FRAME_SIGNAL && (!region || !(region->flags & VMVIEW_VMA_WRITE)))
		return cut_short(walk,
				 "the next frame would be at 0x%" PRIx64
				 ", where there is no stack: a saved register is corrupt",
				 cfa);
	if (!rises && ((method != FRAME_SIGNAL && region == space_region_at(space, frame->sp)) ||
		       !g_hash_table_add(walk->descents, GSIZE_TO_POINTER(cfa))))
		return cut_short(walk,
				 "the next frame would be at 0x%" PRIx64
				 ", no higher than this one: the stack loops or is corrupt",
				 cfa);
	frame->cfa = cfa;
	frame->method = method;
	return true;
}

static bool lacks_register(struct walk *walk)
{
	if (!thread_has_all_registers(walk->backtrace->thread))
		return cut_short(walk, "going on takes a register that /proc does not give");
	return cut_short(walk, "going on takes a value that is lost or not in RAM");
}

static bool step_by_cfi(struct walk *walk, struct frame *frame, struct frame *caller)
{
	const struct evaluation evaluation = { walk->unwinder, walk->backtrace, frame,
					       .frame_base = UNKNOWN };
	const struct cfi_row *row = spot_of(frame)->row;
	uint64_t cfa;

	if (row->is_outermost)
		return false;
	if (!expression_compute(&evaluation, row->cfa, &cfa))
		return lacks_register(walk);
	if (!accept_cfa(walk, frame, cfa, row->is_signal_frame ? FRAME_SIGNAL : FRAME_CFI))
		return false;
	for (unsigned int i = 0; i < walk->abi->count; i++) {
		const struct location saved = expression_locate(&evaluation, row->rules[i]);

		if (saved.kind == LOCATION_MEMORY)
			restore(walk, caller, i, saved.value);
		else if (saved.kind == LOCATION_VALUE)
			frame_set(caller, i, saved.value);
		else if (saved.kind == LOCATION_REGISTER && frame_knows(frame, saved.value))
			frame_set(caller, i, frame->registers[saved.value]);
		else if (!row->rules[i].count && (walk->abi->callee_saved & frame->known) >> i & 1)
			frame_set(caller, i, frame->registers[i]);
	}
	return true;
}

static int link_find(const void *key, const void *element)
{
	const uint64_t *wanted = key, found = ((const struct vmview_link *)element)->frame_pointer;

	return (*wanted > found) - (*wanted < found);
}

/* The module followed the chain in the same instant as it read the registers. */
static bool follow_module_chain(const struct walk *walk, uint64_t pointer, struct frame *caller)
{
	const GArray *chain = walk->backtrace->thread->chain;
	const struct vmview_link *link;

	if (chain->len < 2)
		return false;
	link = bsearch(&pointer, chain->data, chain->len - 1, sizeof(*link), link_find);
	if (link) {
		frame_set(caller, walk->abi->bp, link[1].frame_pointer);
		frame_set(caller, walk->abi->ip, link->return_address);
	}
	return link;
}

static bool is_entry_point(const struct frame *frame)
{
	const struct object *object = frame->code->object;

	return object && frame->pc == object->bias + object->image->entry;
}

static bool step_by_pointer(struct walk *walk, struct frame *frame, struct frame *caller)
{
	const struct x86_abi *abi = walk->abi;
	const struct space *space = walk->unwinder->space;
	const uint64_t pointer = frame->registers[abi->bp];

	if (!frame_knows(frame, abi->bp))
		return lacks_register(walk);
	/* The ABI marks the outermost frame so. In the innermost, 0 is likelier just a value. */
	if (!pointer && (!frame->is_interrupted || is_entry_point(frame)))
		return false;
	if (pointer % abi->word_size || !space_region_at(space, pointer))
		return cut_short(walk,
				 "this code has no unwind table, and %s (0x%" PRIx64
				 ") is not a frame pointer",
				 abi->registers[abi->bp].name, pointer);
	if (!accept_cfa(walk, frame, pointer + 2 * abi->word_size, FRAME_POINTER))
		return false;
	if (!follow_module_chain(walk, pointer, caller)) {
		restore(walk, caller, abi->bp, pointer);
		restore(walk, caller, abi->ip, pointer + abi->word_size);
	}
	return true;
}

static bool step_by_guess(struct walk *walk, struct frame *frame, struct frame *caller)
{
	if (!accept_cfa(walk, frame, frame->sp + walk->abi->word_size, FRAME_GUESS))
		return false;
	memcpy(caller->registers, frame->registers, sizeof(caller->registers));
	caller->known = frame->known & walk->abi->callee_saved;
	restore(walk, caller, walk->abi->ip, frame->sp);
	return true;
}

static bool step(struct walk *walk, struct frame *frame, struct frame *caller)
{
	const struct spot *spot = spot_of(frame);

	if (spot->row)
		return step_by_cfi(walk, frame, caller);
	/* Just called, be it through a wild pointer: nothing has been pushed since. */
	if (frame->is_interrupted && !is_entry_point(frame) &&
	    (!spot->is_executable || frame->pc == spot->point.function_start))
		return step_by_guess(walk, frame, caller);
	return step_by_pointer(walk, frame, caller);
}

/* A return address follows its call, which may be the last instruction of its function. */
static void frame_locate(const struct walk *walk, struct frame *frame)
{
	const struct spot *spot;

	frame->pc = frame->registers[walk->abi->ip];
	frame->sp = frame->registers[walk->abi->sp];
	frame->cfa = UNKNOWN;
	spot = spot_at(walk->unwinder, frame->pc - !frame->is_interrupted);
	/* But a signal handler returns to the start of code that never called it. */
	if (!spot->row || spot->row->is_signal_frame) {
		const struct spot *start = spot_at(walk->unwinder, frame->pc);

		if (start->row && start->row->is_signal_frame)
			spot = start;
	}
	frame->code = &spot->point;
}

static bool find_caller(struct walk *walk, struct frame *frame, struct frame *caller)
{
	const struct x86_abi *abi = walk->abi;

	*caller = (struct frame){ 0 };
	if (!step(walk, frame, caller))
		return false;
	if (!frame_knows(caller, abi->ip))
		return cut_short(walk, "the return address cannot be read: it is not in RAM, or "
				       "the stack is corrupt");
	if (!frame_knows(caller, abi->sp))
		frame_set(caller, abi->sp, frame->cfa);
	caller->is_interrupted = frame->method == FRAME_SIGNAL;
	frame_locate(walk, caller);
	if (caller->is_interrupted || spot_of(caller)->is_executable)
		return true;
	if (!caller->pc)
		return cut_short(walk, "the return address is 0: this is the first frame on its "
				       "stack, or it was overwritten");
	return cut_short(
		walk, "the return address, 0x%" PRIx64 ", is not in any code: %s", caller->pc,
		frame->method == FRAME_CFI ? "the stack is corrupt" :
					     "there is no unwind table here, and no frame pointer");
}

struct backtrace *unwinder_walk_some(struct unwinder *unwinder, const struct thread *thread,
				     unsigned int limit)
{
	g_autoptr(GHashTable) descents = g_hash_table_new(NULL, NULL);
	struct backtrace *backtrace = backtrace_new(thread);
	struct walk walk = { unwinder, backtrace, backtrace->abi, descents };
	struct frame frame = { .known = x86_known_registers(thread), .is_interrupted = true };

	if (!frame.known)
		return backtrace;
	for (unsigned int i = 0; i < walk.abi->count; i++)
		frame.registers[i] = x86_register_value(walk.abi, &thread->registers, i);
	frame_locate(&walk, &frame);
	for (bool more = true; more && backtrace->frames->len < limit;) {
		struct frame caller;

		more = find_caller(&walk, &frame, &caller);
		g_array_append_val(backtrace->frames, frame);
		if (more && backtrace->frames->len == FRAMES_MAX)
			more = cut_short(&walk, "vmview follows at most %u frames", FRAMES_MAX);
		frame = caller;
	}
	return backtrace;
}

struct backtrace *unwinder_walk(struct unwinder *unwinder, const struct thread *thread)
{
	return unwinder_walk_some(unwinder, thread, UINT_MAX);
}
