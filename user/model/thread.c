// SPDX-License-Identifier: GPL-2.0
#include "model/thread.h"

static void piece_clear(void *piece)
{
	g_byte_array_unref(((struct stack_piece *)piece)->bytes);
}

struct thread *thread_new(pid_t tid)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->tid = tid;
	thread->registers.orig_ax = UINT64_MAX;
	thread->stack = g_array_new(false, false, sizeof(struct stack_piece));
	g_array_set_clear_func(thread->stack, piece_clear);
	thread->chain = g_array_new(false, false, sizeof(struct vmview_link));
	return thread;
}

void thread_free(struct thread *thread)
{
	g_array_unref(thread->stack);
	g_array_unref(thread->chain);
	g_bytes_unref(thread->vectors);
	if (thread->kernel)
		g_ptr_array_unref(thread->kernel);
	g_free(thread);
}

static const struct stack_piece *last_piece(const struct thread *thread)
{
	return &g_array_index(thread->stack, struct stack_piece, thread->stack->len - 1);
}

uint64_t thread_stack_end(const struct thread *thread)
{
	return thread->stack->len ? last_piece(thread)->start + last_piece(thread)->bytes->len : 0;
}

void thread_add_stack(struct thread *thread, uint64_t start, const void *bytes, size_t size)
{
	if (!size)
		return;
	if (!thread->stack->len || start != thread_stack_end(thread))
		g_array_append_vals(thread->stack,
				    &(struct stack_piece){ start, g_byte_array_new() }, 1);
	g_byte_array_append(last_piece(thread)->bytes, bytes, (unsigned int)size);
}

static int piece_find(const void *key, const void *element)
{
	const struct stack_piece *piece = element;
	const uint64_t *address = key;

	return *address < piece->start ? -1 : *address - piece->start >= piece->bytes->len;
}

size_t thread_read(const struct thread *thread, uint64_t address, void *buffer, size_t size)
{
	const struct stack_piece *piece;

	if (!thread->stack->len)
		return 0;
	piece = bsearch(&address, thread->stack->data, thread->stack->len, sizeof(*piece),
			piece_find);
	if (!piece)
		return 0;
	size = MIN(size, piece->start + piece->bytes->len - address);
	memcpy(buffer, piece->bytes->data + (address - piece->start), size);
	return size;
}

const char *thread_state_words(char state)
{
	switch (state) {
	case 'R':
		return "running";
	case 'S':
		return "asleep";
	case 'D':
		return "in uninterruptible sleep";
	case 'T':
		return "stopped by a signal";
	case 't':
		return "held by a debugger";
	default:
		return "idle";
	}
}
