// SPDX-License-Identifier: GPL-2.0
#include "model/origins.h"

#include <asm/prctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "model/ration.h"
#include "model/syscall.h"

struct origin {
	struct part part; /* ROLE_ANON leaves the role to the region */
	const char *creator;
	uint64_t tls; /* in a thread's block, where its TLS starts; else 0 */
	uint64_t time;
};

struct origins {
	GTree *tree; /* they never overlap */
};

static int end_compare(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
	const struct origin *a = first, *b = second;

	return (a->part.end > b->part.end) - (a->part.end < b->part.end);
}

struct origins *origins_new(void)
{
	struct origins *origins = g_new(struct origins, 1);

	origins->tree = g_tree_new_full(end_compare, NULL, g_free, NULL);
	return origins;
}

void origins_free(struct origins *origins)
{
	g_tree_unref(origins->tree);
	g_free(origins);
}

static void insert(struct origins *origins, struct origin origin, uint64_t start, uint64_t end)
{
	origin.part.start = start;
	origin.part.end = end;
	if (start < end)
		g_tree_replace(origins->tree, g_memdup2(&origin, sizeof(origin)), NULL);
}

struct origins *origins_copy(const struct origins *origins)
{
	struct origins *copy = origins_new();

	for (GTreeNode *node = g_tree_node_first(origins->tree); node;
	     node = g_tree_node_next(node))
		g_tree_insert(copy->tree, g_memdup2(g_tree_node_key(node), sizeof(struct origin)),
			      NULL);
	return copy;
}

/* The first that ends above the address. */
static struct origin *origin_from(const struct origins *origins, uint64_t address)
{
	GTreeNode *node =
		g_tree_upper_bound(origins->tree, &(struct origin){ .part.end = address });

	return node ? g_tree_node_key(node) : NULL;
}

static struct origin *origin_at(const struct origins *origins, uint64_t address)
{
	struct origin *origin = origin_from(origins, address);

	return origin && origin->part.start <= address ? origin : NULL;
}

/* Spares what was made later than `time`: see layout_unmap(). */
static void forget(struct origins *origins, uint64_t start, uint64_t end, uint64_t time)
{
	const struct origin *found;

	for (uint64_t at = start;
	     start < end && (found = origin_from(origins, at)) && found->part.start < end;) {
		const struct origin old = *found;

		at = old.part.end;
		if (old.time > time)
			continue;
		g_tree_remove(origins->tree, &old);
		insert(origins, old, old.part.start, start);
		insert(origins, old, end, old.part.end);
	}
}

static void remember(struct origins *origins, struct origin origin, uint64_t start, uint64_t size)
{
	forget(origins, start, start + page_up(size), UINT64_MAX);
	insert(origins, origin, start, start + page_up(size));
}

void origins_adopt(struct origins *origins, const struct space *space)
{
	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);

		for (const struct part *part = region->parts;
		     part < region->parts + region->part_count; part++) {
			struct origin origin = { .part = *part };

			/* An arena will grow into the room that it has reserved. */
			if (part->role == ROLE_RESERVED && part->name) {
				origin.part.role = ROLE_HEAP;
				origin.part.name = intern("thread arena");
			}
			if (!(region->flags & VMVIEW_VMA_FILE) && (part->name || part->tid))
				insert(origins, origin, part->start, part->end);
		}
	}
}

static struct origin origin_of_mmap(const struct syscall_event *call, struct requester requester)
{
	struct origin origin = { .part.role = ROLE_ANON, .creator = requester.name };

	if (call->args[3] & MAP_STACK) {
		/* Until a thread starts on it. */
		origin.part = (struct part){ .role = ROLE_STACK, .guess = true };
	} else if (requester.is_malloc) {
		origin.part.role = ROLE_HEAP;
		origin.part.name =
			intern(call->args[2] == PROT_NONE ? "thread arena" : "large malloc block");
		/* An arena serves everyone, whoever came first. */
		origin.creator = call->args[2] == PROT_NONE ? NULL : requester.name;
	}
	return origin;
}

static struct origin origin_or_blank(const struct origins *origins, uint64_t address)
{
	const struct origin *old = origin_at(origins, address);

	return old ? *old : (struct origin){ .part.role = ROLE_ANON };
}

static void follow_mapping(struct origins *origins, const struct syscall_event *call,
			   uint64_t began, struct requester requester)
{
	const uint64_t *args = call->args, result = (uint64_t)call->result;
	struct origin origin;

	if (g_str_equal(call->name, call->compat ? "mmap2" : "mmap")) {
		origin = origin_of_mmap(call, requester);
		origin.time = began + call->ns;
		if (args[3] & MAP_ANONYMOUS)
			remember(origins, origin, result, args[1]);
		else
			forget(origins, result, result + page_up(args[1]), UINT64_MAX);
	} else if (g_str_equal(call->name, "munmap")) {
		forget(origins, args[0], args[0] + page_up(args[1]), began);
	} else if (g_str_equal(call->name, "mremap")) {
		origin = origin_or_blank(origins, args[0]);
		origin.time = began + call->ns;
		if (!(args[3] & MREMAP_DONTUNMAP))
			forget(origins, args[0], args[0] + page_up(args[1]), began);
		remember(origins, origin, result, args[2]);
	}
}

void origins_follow_call(struct origins *origins, const struct syscall_event *call, uint64_t began,
			 struct requester requester)
{
	const uint64_t *args = call->args;

	if (!call->entered || !call->returned)
		return;
	/* A kernel that keeps no names refuses this call, but the name is no less true. */
	if (args[0] == PR_SET_VMA && g_str_equal(call->name, "prctl") &&
	    (call->texts[0] || !args[4])) {
		struct origin origin = origin_or_blank(origins, args[2]);

		origin.part.name = ration_name(call->texts[0]);
		remember(origins, origin, args[2], args[3]);
	} else if (args[0] == ARCH_SET_FS && g_str_equal(call->name, "arch_prctl")) {
		struct origin *origin = origin_at(origins, args[1]);

		/* The loader keeps other things in the same mapping. */
		if (origin && origin->part.role == ROLE_ANON) {
			origin->part.role = ROLE_TLS;
			origin->part.tid = requester.tid;
			origin->part.guess = true;
		}
	} else if (call->name[0] == 'm' && !syscall_error(call->result)) {
		follow_mapping(origins, call, began, requester);
	}
}

void origins_follow_thread(struct origins *origins, pid_t tid, uint64_t sp)
{
	struct origin *origin = origin_at(origins, sp - 1);

	if (!origin || origin->part.role != ROLE_STACK)
		return;
	origin->part.tid = tid;
	origin->part.guess = false;
	origin->tls = sp;
}

void origins_label(const struct origins *origins, uint64_t address, struct label *label)
{
	const enum role plain = label->role;
	const struct origin *origin;

	/* Not the loader's mapping of a library's bss, for one. */
	if (plain != ROLE_ANON && plain != ROLE_RESERVED && plain != ROLE_SHARED)
		return;
	origin = origin_at(origins, address);
	if (!origin)
		return;
	label->name = origin->part.name;
	label->tid = origin->part.tid;
	label->guess = origin->part.guess;
	label->creator = origin->part.tid ? NULL : origin->creator;
	if (origin->tls && address >= origin->tls)
		label->role = ROLE_TLS;
	else if (plain == ROLE_RESERVED && origin->part.role == ROLE_STACK)
		label->role = ROLE_GUARD;
	else if (origin->part.role == ROLE_GUARD ||
		 (plain == ROLE_ANON && origin->part.role != ROLE_ANON))
		label->role = origin->part.role;
}
