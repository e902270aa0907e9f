// SPDX-License-Identifier: GPL-2.0
#include "elf/got_slots.h"

#include "elf/place.h"
#include "model/pages.h"

#define CONSTANTS_MAX (1 << 20)

/* A definition, and whose it is. */
struct match {
	struct linked *linked; /* NULL if there is none */
	struct dynamic_symbol symbol;
};

static struct match find_in(const GPtrArray *scope, unsigned int first, const struct wanted *wanted)
{
	struct match match = { 0 };

	for (unsigned int i = first; !match.linked && i < scope->len; i++)
		if (dynamic_find(linked_at(scope, i)->dynamic, wanted, &match.symbol))
			match.linked = linked_at(scope, i);
	return match;
}

/* As the loader looks: among the start-up objects, then in the group that dlopen brought. */
static struct match look_up(const struct linkage *linkage, struct linked *user,
			    const struct wanted *wanted)
{
	struct match match = { 0 };

	if (!user->namespace)
		match = find_in(linkage->global, 0, wanted);
	while (user->origin == ORIGIN_NEEDED)
		user = user->parent;
	return match.linked ? match : find_in(linkage_scope(user), 0, wanted);
}

static uint64_t slot_wrap(const struct got_slot *slot, uint64_t value)
{
	return slot->relocation.type->size == 4 ? (uint32_t)value : value;
}

static void name_pointee(const struct linkage *linkage, struct got_slot *slot)
{
	struct place place;

	slot->holder = linkage_holder(linkage, slot->value);
	if (!slot->holder)
		return;
	place = place_at(linkage->space, slot->value);
	slot->pointee = place.symbol ? place.symbol->name : NULL;
	slot->pointee_offset =
		place.symbol ? place.symbol_offset : slot->value - slot->holder->object->bias;
}

/* An IFUNC chooses code of its own object, or, as glibc's time does, the kernel's. */
static bool may_be_choice(const struct linkage *linkage, const struct linked *chooser,
			  uint64_t value)
{
	const struct region *region = space_region_at(linkage->space, value);

	return region && (region->object == chooser->object || region->role == ROLE_VDSO);
}

/* What the value is, supposing that the loader took this definition. */
static enum resolution explain(const struct linkage *linkage, const struct got_slot *slot,
			       const struct match *match)
{
	const struct dynamic_symbol *symbol = &match->symbol;
	const struct relocation *copy;
	uint64_t address;

	if (!match->linked)
		return RESOLUTION_ELSEWHERE;

	if (symbol->type == STT_GNU_IFUNC && symbol->defined)
		return may_be_choice(linkage, match->linked, slot->value) ? RESOLUTION_IFUNC :
									    RESOLUTION_ELSEWHERE;
	address = symbol->value + (symbol->absolute ? 0 : match->linked->object->bias);
	if (slot->value != slot_wrap(slot, address + (uint64_t)slot_addend(slot)))
		return RESOLUTION_ELSEWHERE;
	if (!symbol->defined)
		return RESOLUTION_STUB;
	copy = match->linked->index ? NULL : relocation_at(match->linked->dynamic, symbol->value);
	return copy && copy->type->kind == RELOCATION_COPY ? RESOLUTION_COPY :
							     RESOLUTION_DEFINITION;
}

/* Interposition: the object and its own dependencies would have given another definition. */
static void set_provider(struct got_slot *slot, struct linked *user, const struct linked *provider,
			 struct wanted wanted)
{
	const struct linked *own;

	slot->provider = provider;
	wanted.accepts_stub = false;
	own = provider ? find_in(linkage_scope(user), 0, &wanted).linked : NULL;
	if (own != provider && slot->resolution != RESOLUTION_COPY &&
	    slot->resolution != RESOLUTION_STUB)
		slot->displaced = own;
}

static void predict(const struct linkage *linkage, struct linked *user, struct got_slot *slot)
{
	struct wanted wanted;

	if (!slot->symbol)
		return;
	wanted = dynamic_want(slot->symbol, slot->version);
	set_provider(slot, user, look_up(linkage, user, &wanted).linked, wanted);
	slot->predicted = slot->provider;
}

/* The value leads, since RTLD_GLOBAL, RTLD_DEEPBIND and the like leave no public trace. */
static void resolve_bound(const struct linkage *linkage, struct linked *user, struct got_slot *slot)
{
	struct linked *holder = linkage_holder(linkage, slot->value);
	struct wanted wanted = dynamic_want(slot->symbol, slot->version);
	struct match match = { 0 };

	wanted.accepts_stub = !slot_is(slot, RELOCATION_JUMP_SLOT);
	if (holder && holder->origin != ORIGIN_VDSO &&
	    dynamic_find(holder->dynamic, &wanted, &match.symbol))
		match.linked = holder;
	slot->resolution = explain(linkage, slot, &match);
	if (slot->resolution == RESOLUTION_ELSEWHERE) {
		match = look_up(linkage, user, &wanted);
		slot->resolution = explain(linkage, slot, &match);
	}
	if (slot->resolution != RESOLUTION_ELSEWHERE) {
		set_provider(slot, user, match.linked, wanted);
	} else if (holder && !holder->dynamic) {
		slot->resolution = RESOLUTION_PLAIN;
		slot->provider = holder;
	}
	if (slot->resolution != RESOLUTION_DEFINITION && slot->resolution != RESOLUTION_COPY)
		name_pointee(linkage, slot);
}

static void resolve_symbol(const struct linkage *linkage, struct linked *user,
			   struct got_slot *slot, bool weak)
{
	if (slot_is(slot, RELOCATION_JUMP_SLOT) &&
	    slot->value == slot_wrap(slot, slot->in_file + user->object->bias))
		slot->resolution = RESOLUTION_WAITING;
	else if (weak && user->relocated &&
		 slot->value == slot_wrap(slot, (uint64_t)slot_addend(slot)))
		slot->resolution = RESOLUTION_NOWHERE;
	else if (!user->relocated && slot->value == slot->in_file)
		slot->resolution = RESOLUTION_UNRELOCATED;
	else
		resolve_bound(linkage, user, slot);
}

/* glibc has IFUNCs that it runs only for their effects: they return null. */
static void resolve_own(const struct linkage *linkage, struct linked *user, struct got_slot *slot)
{
	const uint64_t plain = slot_wrap(slot, user->object->bias + slot->relocation.addend);

	if (slot_is(slot, RELOCATION_RELATIVE) && slot->value == plain)
		slot->resolution = RESOLUTION_RELATIVE;
	else if (slot->value == slot->in_file &&
		 (!user->relocated || (slot_is(slot, RELOCATION_IRELATIVE) && slot->value)))
		slot->resolution = RESOLUTION_UNRELOCATED;
	else if (slot_is(slot, RELOCATION_IRELATIVE))
		slot->resolution = RESOLUTION_IFUNC;
	else
		slot->resolution = RESOLUTION_ELSEWHERE;
	if (slot->resolution != RESOLUTION_ELSEWHERE)
		slot->provider = user;
	if (slot->resolution != RESOLUTION_UNRELOCATED)
		name_pointee(linkage, slot);
}

static void resolve(const struct linkage *linkage, struct linked *user, struct got_slot *slot,
		    bool weak)
{
	switch (slot->relocation.type->kind) {
	case RELOCATION_ADDRESS:
	case RELOCATION_GLOB_DAT:
	case RELOCATION_JUMP_SLOT:
		if (slot->symbol)
			resolve_symbol(linkage, user, slot, weak);
		break;
	case RELOCATION_RELATIVE:
	case RELOCATION_IRELATIVE:
		resolve_own(linkage, user, slot);
		break;
	case RELOCATION_COPY:
		slot->resolution = user->relocated ? RESOLUTION_COPY : RESOLUTION_UNRELOCATED;
		break;
	case RELOCATION_OTHER:
		break;
	default:
		slot->resolution = user->relocated ? RESOLUTION_TLS : RESOLUTION_UNRELOCATED;
		slot->provider = slot->symbol ? NULL : user;
	}
}

static struct got_slot slot_read(struct linkage *linkage, const struct linked *user,
				 uint64_t address, unsigned int size)
{
	struct got_slot slot = { .address = user->object->bias + address,
				 .in_file = dynamic_file_word(user->dynamic, address, size) };
	const struct region *region = space_region_at(linkage->space, slot.address);

	slot.writable = region && (region->flags & VMVIEW_VMA_WRITE);
	if (linkage_read(linkage, slot.address, size, &slot.value))
		slot.resolution = RESOLUTION_PLAIN;
	return slot;
}

/* An IRELATIVE has no symbol, but the function that chooses usually bears the name. */
static const char *ifunc_name(const struct linkage *linkage, const struct linked *user,
			      const struct relocation *relocation)
{
	const struct place place =
		place_at(linkage->space, user->object->bias + (uint64_t)relocation->addend);

	return place.symbol && !place.symbol_offset ? place.symbol->name : NULL;
}

static struct got_slot slot_examine(struct linkage *linkage, struct linked *user,
				    const struct relocation *relocation)
{
	const struct dynamic_symbol symbol = dynamic_symbol(user->dynamic, relocation->symbol);
	const bool copy = relocation->type->kind == RELOCATION_COPY;
	struct got_slot slot =
		slot_read(linkage, user, relocation->address,
			  MIN(relocation->type->size, copy ? symbol.size : UINT_MAX));

	slot.relocation = *relocation;
	slot.symbol = symbol.name;
	slot.version = symbol.version;
	if (slot.resolution != RESOLUTION_UNREAD)
		resolve(linkage, user, &slot, symbol.weak);
	if (copy && symbol.name) {
		const struct wanted wanted = dynamic_want(symbol.name, symbol.version);

		slot.size = symbol.size;
		slot.provider = find_in(linkage->global, 1, &wanted).linked;
		slot.predicted = slot.provider;
	} else if (slot.resolution <= RESOLUTION_UNRELOCATED || slot.resolution == RESOLUTION_TLS) {
		predict(linkage, user, &slot);
	}
	if (slot_is(&slot, RELOCATION_IRELATIVE))
		slot.symbol = ifunc_name(linkage, user, relocation);
	return slot;
}

/* False only if no slot has changed, though some must. A weak one need not, nor a lazy one. */
static bool is_relocated(struct linkage *linkage, const struct linked *linked)
{
	const GArray *relocations = relocations_got(linked->dynamic);
	bool overdue = false;

	array_for_each(const struct relocation, relocation, relocations) {
		const struct got_slot slot =
			slot_read(linkage, linked, relocation->address, relocation->type->size);

		if (slot.resolution == RESOLUTION_UNREAD)
			continue;
		if (slot.value != slot.in_file)
			return true;
		overdue |=
			relocation->type->kind == RELOCATION_IRELATIVE ||
			((relocation->type->kind == RELOCATION_GLOB_DAT || linked->object->bias) &&
			 relocation->symbol &&
			 !dynamic_symbol(linked->dynamic, relocation->symbol).weak);
	}
	return !overdue;
}

static GArray *slots_new(unsigned int room)
{
	return g_array_sized_new(false, false, sizeof(struct got_slot), room);
}

static void read_constants(struct linkage *linkage, struct linked *linked, const char *name)
{
	const struct section *section = image_section_named(linked->object->image, name);
	const unsigned int size = linked->object->image->word_size;

	if (!section || section->end - section->start > (uint64_t)CONSTANTS_MAX * size)
		return;
	for (uint64_t address = section->start; address + size <= section->end; address += size) {
		struct got_slot slot;

		if (relocation_at(linked->dynamic, address))
			continue;
		slot = slot_read(linkage, linked, address, size);
		/* The words before the resolver's point at no symbol, so read none for them. */
		if (slot.resolution != RESOLUTION_UNREAD &&
		    address - linked->dynamic->got >= X86_GOT_RESOLVER * size)
			name_pointee(linkage, &slot);
		g_array_append_val(linked->constants, slot);
	}
}

/* Returns whether there is a file to go by. */
static bool prepare(struct linkage *linkage, struct linked *linked)
{
	if (!linked->dynamic) {
		if (linked->origin != ORIGIN_VDSO)
			space_note(
				linkage->space,
				"The GOT and relocations of %s are unknown: its file is not at hand.",
				linked->name);
		return false;
	}
	linked->relocated = is_relocated(linkage, linked);
	if (linked->dynamic->defect)
		space_note(linkage->space, "The GOT and relocations of %s are incomplete: %s.",
			   linked->name, linked->dynamic->defect);
	return true;
}

void slots_read_got(struct linkage *linkage, struct linked *linked)
{
	const GArray *relocations;

	if (!prepare(linkage, linked))
		return;
	relocations = relocations_got(linked->dynamic);
	linked->got = slots_new(relocations->len);
	linked->copies = slots_new(0);
	linked->constants = slots_new(0);
	array_for_each(const struct relocation, relocation, relocations) {
		const struct got_slot slot = slot_examine(linkage, linked, relocation);

		g_array_append_val(slot_is(&slot, RELOCATION_COPY) ? linked->copies : linked->got,
				   slot);
	}
	read_constants(linkage, linked, ".got");
	read_constants(linkage, linked, ".got.plt");
}

void slots_read_relocations(struct linkage *linkage, struct linked *linked)
{
	g_autoptr(GArray) relocations = NULL;

	if (!prepare(linkage, linked))
		return;
	relocations = relocations_all(linked->dynamic);
	linked->relocations = slots_new(relocations->len);
	array_for_each(const struct relocation, relocation, relocations) {
		const struct got_slot slot = slot_examine(
			linkage, linked,
			relocation_at(linked->dynamic, relocation->address) ?: relocation);

		g_array_append_val(linked->relocations, slot);
	}
}

const char *slot_state(const struct got_slot *slot)
{
	if (slot->resolution == RESOLUTION_UNREAD)
		return NULL;
	return slot->resolution <= RESOLUTION_UNRELOCATED ? "waiting" : "bound";
}

const char *slot_obstacle(const struct space *space, const struct got_slot *slot)
{
	if (!space_region_at(space, slot->address))
		return "unmapped";
	switch (pages_at(space, slot->address).state) {
	case VMVIEW_STATE_SWAP:
		return "swapped";
	case VMVIEW_STATE_ABSENT:
		return "absent";
	default:
		return "unreadable";
	}
}
