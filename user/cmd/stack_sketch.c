// SPDX-License-Identifier: GPL-2.0
#include "cmd/stack_sketch.h"

#include "elf/frame_slots.h"
#include "elf/variables.h"

#define FRAMES_DRAWN 4

struct stack_sketch {
	const struct scene *scene;
	const struct thread *thread;
	struct backtrace *backtrace; /* walked when first needed */
	GArray *variables[FRAMES_DRAWN];
	bool variables_sought[FRAMES_DRAWN];
	GHashTable *stores; /* struct memory_use, by address: what the steps wrote */
};

struct stack_sketch *stack_sketch_new(void)
{
	struct stack_sketch *sketch = g_new0(struct stack_sketch, 1);

	sketch->stores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return sketch;
}

void stack_sketch_look(struct stack_sketch *sketch, const struct scene *scene,
		       const struct thread *thread)
{
	for (unsigned int i = 0; i < FRAMES_DRAWN; i++)
		g_clear_pointer(&sketch->variables[i], g_array_unref);
	g_clear_pointer(&sketch->backtrace, backtrace_free);
	*sketch = (struct stack_sketch){ scene, thread, .stores = sketch->stores };
}

void stack_sketch_free(struct stack_sketch *sketch)
{
	stack_sketch_look(sketch, NULL, NULL);
	g_hash_table_unref(sketch->stores);
	g_free(sketch);
}

static const struct frame *sketch_frame(struct stack_sketch *sketch, unsigned int index)
{
	if (!sketch->backtrace)
		sketch->backtrace = unwinder_walk_some(sketch->scene->unwinder, sketch->thread,
						       FRAMES_DRAWN + 1);
	return backtrace_frame(sketch->backtrace, index);
}

static const GArray *sketch_variables(struct stack_sketch *sketch, unsigned int index)
{
	static const GArray none;

	if (!sketch->variables_sought[index] && sketch_frame(sketch, index))
		sketch->variables[index] =
			variables_read(sketch->scene->unwinder, sketch->backtrace, index);
	sketch->variables_sought[index] = true;
	return sketch->variables[index] ?: &none;
}

const struct frame *stack_sketch_caller(struct stack_sketch *sketch)
{
	return sketch_frame(sketch, 1);
}

static char *variable_label(struct stack_sketch *sketch, unsigned int index,
			    const struct variable *variable)
{
	const char *function = index ? sketch_frame(sketch, index)->code->function : NULL;

	return g_strconcat(function ?: "", function ? "'s " : "", variable->name, NULL);
}

const char *stack_sketch_name(struct stack_sketch *sketch, uint64_t address)
{
	if (address + VMVIEW_RED_ZONE < sketch->thread->registers.sp)
		return NULL;
	for (unsigned int i = 0; i < FRAMES_DRAWN; i++) {
		array_for_each(const struct variable, variable, sketch_variables(sketch, i)) {
			const uint64_t offset = address - variable->address;
			g_autoptr(GString) name = NULL;
			g_autofree char *label = NULL;

			if (variable->home != HOME_MEMORY || variable->size == UNKNOWN ||
			    offset >= variable->size)
				continue;
			label = variable_label(sketch, i, variable);
			name = g_string_new(label);
			if (offset)
				g_string_append_printf(name, "+%" PRIu64, offset);
			return intern(name->str);
		}
	}
	return NULL;
}

void stack_sketch_note_store(struct stack_sketch *sketch, const struct memory_use *store)
{
	g_hash_table_insert(sketch->stores, GSIZE_TO_POINTER(store->address),
			    g_memdup2(store, sizeof(*store)));
}

static bool has_slot(const GArray *slots, uint64_t address)
{
	array_for_each(const struct stack_slot, slot, slots)
		if (slot->address == address)
			return true;
	return false;
}

/* Takes over the label. The first name for an address is the one that stays. */
static void word_add(const struct stack_sketch *sketch, GArray *slots, uint64_t address,
		     char *label)
{
	struct stack_slot slot = { .address = address, .label = label };
	uint64_t word;

	if (has_slot(slots, address)) {
		g_free(label);
		return;
	}
	if (scene_read(sketch->scene, address, thread_word_size(sketch->thread), &word))
		slot.value = g_strdup_printf("%#" PRIx64, word);
	g_array_append_val(slots, slot);
}

/* DWARF tells when a line has set a variable; within a line, only the writes seen do. */
static char *variable_value(const struct stack_sketch *sketch, const struct variable *variable)
{
	const bool written =
		g_hash_table_contains(sketch->stores, GSIZE_TO_POINTER(variable->address));

	return g_strdup(variable->is_unset && !written ? "not set yet" : variable->value);
}

static void slot_draw(struct stack_sketch *sketch, unsigned int index, const struct slot *slot,
		      GArray *slots)
{
	if (slot->variable && !has_slot(slots, slot->address))
		g_array_append_vals(
			slots,
			&(struct stack_slot){ slot->address, variable_value(sketch, slot->variable),
					      variable_label(sketch, index, slot->variable) },
			1);
	else if (slot->kind == SLOT_RETURN)
		word_add(sketch, slots, slot->address,
			 g_strconcat("return to ",
				     scene_words(sketch->scene, slot->word) ?: "nowhere", NULL));
	else if (slot->kind == SLOT_SAVED)
		word_add(sketch, slots, slot->address,
			 g_strconcat("saved ", slot->saved_register, NULL));
	else if (slot->kind == SLOT_CANARY)
		word_add(sketch, slots, slot->address, g_strdup("canary"));
}

static void frame_draw(struct stack_sketch *sketch, unsigned int index, GArray *slots)
{
	AUTO(frame_contents)
	contents = frame_slots_read(sketch->scene->unwinder, sketch->backtrace, index);

	array_for_each(const struct slot, slot, contents->slots)
		slot_draw(sketch, index, slot, slots);
}

/* A pushed word keeps its name for as long as it keeps its value, even just after it is popped. */
static void pushes_draw(struct stack_sketch *sketch, GArray *slots)
{
	const uint64_t sp = sketch->thread->registers.sp;
	const struct memory_use *store;
	GHashTableIter each;

	g_hash_table_iter_init(&each, sketch->stores);
	while (g_hash_table_iter_next(&each, NULL, (void **)&store)) {
		const uint64_t reach = store->kind == USE_PUSH ? 2 * store->size : VMVIEW_RED_ZONE;
		uint64_t word;

		if (store->address + reach < sp ||
		    !scene_read(sketch->scene, store->address, store->size, &word) ||
		    word != store->value)
			g_hash_table_iter_remove(&each);
		else if (store->kind == USE_PUSH)
			word_add(sketch, slots, store->address, g_strdup(store->name));
	}
}

void stack_sketch_draw(struct stack_sketch *sketch, struct moment *moment)
{
	const struct vmview_registers *registers = &moment->registers;
	const struct region *stack = space_region_at(sketch->scene->space, registers->sp);

	for (unsigned int i = 0; i < FRAMES_DRAWN && sketch_frame(sketch, i); i++)
		frame_draw(sketch, i, moment->stack);
	pushes_draw(sketch, moment->stack);
	word_add(sketch, moment->stack, registers->sp, NULL);
	if (stack && registers->bp > registers->sp && registers->bp < stack->end)
		word_add(sketch, moment->stack, registers->bp, NULL);
	g_array_sort(moment->stack, ranges_compare);
}
