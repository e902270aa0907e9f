// SPDX-License-Identifier: GPL-2.0
#include "model/lights.h"

#define BANK_PAGES 64
#define BANK_BYTES (BANK_PAGES * PAGE_BYTES)

/* A cell of a picture can cover a great many banks, and need only ask each for its newest. */
struct bank {
	uint64_t start, end;
	unsigned int newest;
	struct light pages[BANK_PAGES];
};

struct lights {
	GTree *banks; /* each is its own key */
};

static int bank_compare(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
	return ranges_compare(first, second);
}

struct lights *lights_new(void)
{
	struct lights *lights = g_new(struct lights, 1);

	lights->banks = g_tree_new_full(bank_compare, NULL, g_free, NULL);
	return lights;
}

void lights_free(struct lights *lights)
{
	g_tree_unref(lights->banks);
	g_free(lights);
}

static struct range bank_range(uint64_t address)
{
	const uint64_t start = address - address % BANK_BYTES;

	return (struct range){ start, start + BANK_BYTES };
}

static GTreeNode *banks_from(const struct lights *lights, uint64_t address)
{
	const struct range key = bank_range(address);

	return g_tree_lower_bound(lights->banks, &key);
}

struct lights *lights_copy(const struct lights *lights)
{
	struct lights *copy = lights_new();

	for (GTreeNode *node = banks_from(lights, 0); node; node = g_tree_node_next(node)) {
		struct bank *bank = g_memdup2(g_tree_node_key(node), sizeof(*bank));

		g_tree_insert(copy->banks, bank, bank);
	}
	return copy;
}

static struct bank *bank_for(struct lights *lights, uint64_t address)
{
	const struct range range = bank_range(address);
	struct bank *bank = g_tree_lookup(lights->banks, &range);

	if (!bank) {
		bank = g_memdup2(&(struct bank){ .start = range.start, .end = range.end },
				 sizeof(*bank));
		g_tree_insert(lights->banks, bank, bank);
	}
	return bank;
}

void lights_set(struct lights *lights, struct range pages, const struct light *light)
{
	struct bank *bank = NULL;

	for (uint64_t page = pages.start; page < pages.end; page += PAGE_BYTES) {
		if (!bank || page == bank->end)
			bank = bank_for(lights, page);
		bank->newest = (unsigned int)((page - bank->start) >> PAGE_BITS);
		bank->pages[bank->newest] = *light;
	}
}

void lights_trim(struct lights *lights, const struct space *space)
{
	g_autoptr(GPtrArray) unmapped = g_ptr_array_new();

	for (GTreeNode *node = banks_from(lights, 0); node; node = g_tree_node_next(node)) {
		struct bank *bank = g_tree_node_key(node);
		const unsigned int next = space_region_index(space, bank->start);

		if (next == space->regions->len || space_region(space, next)->start >= bank->end)
			g_ptr_array_add(unmapped, bank);
	}
	for (unsigned int i = 0; i < unmapped->len; i++)
		g_tree_remove(lights->banks, g_ptr_array_index(unmapped, i));
}

static const struct light *bank_newest(const struct bank *bank, struct range pages)
{
	const uint64_t first = (MAX(pages.start, bank->start) - bank->start) >> PAGE_BITS;
	const uint64_t end = (MIN(pages.end, bank->end) - bank->start) >> PAGE_BITS;
	const struct light *newest = &bank->pages[first];

	if (first <= bank->newest && bank->newest < end)
		return &bank->pages[bank->newest];
	for (uint64_t i = first; i < end; i++)
		if (bank->pages[i].time > newest->time)
			newest = &bank->pages[i];
	return newest;
}

const struct light *lights_newest(const struct lights *lights, struct range pages, uint32_t since)
{
	const struct light *newest = NULL;

	for (GTreeNode *node = banks_from(lights, pages.start); node;
	     node = g_tree_node_next(node)) {
		const struct bank *bank = g_tree_node_key(node);
		const struct light *light;

		if (bank->start >= pages.end)
			break;
		light = bank_newest(bank, pages);
		if (light->time > (newest ? newest->time : since))
			newest = light;
	}
	return newest;
}

GArray *lights_list(const struct lights *lights, uint32_t since)
{
	GArray *stretches = stretches_new();

	for (GTreeNode *node = banks_from(lights, 0); node; node = g_tree_node_next(node)) {
		const struct bank *bank = g_tree_node_key(node);

		for (uint64_t i = 0; i < BANK_PAGES && bank->pages[bank->newest].time > since; i++)
			if (bank->pages[i].time > since)
				stretches_add(stretches, bank->start + i * PAGE_BYTES,
					      bank->start + (i + 1) * PAGE_BYTES,
					      bank->pages[i].kind);
	}
	return stretches;
}
