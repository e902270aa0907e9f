// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "arch_x86.h"
#include "query.h"
#include "text.h"

#define KIB(bytes) ((bytes) >> 10)

struct text {
	enum vmview_query kind;
	bool gone; /* the process ended before its answer did; the next line says so */
	bool finished;
	pid_t tid; /* of the last thread shown */
	char name[VMA_NAME_MAX]; /* of the last VMA shown */
	struct query query;
};

/* Leaves one word of printable ASCII, whatever the name holds. */
static void show_name(struct seq_file *seq, const char *name)
{
	seq_putc(seq, ' ');
	seq_escape_str(seq, name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static void show_process(struct seq_file *seq, const struct vmview_process *process)
{
	seq_printf(seq, "%u text=%llx-%llx data=%llx-%llx heap=%llx-%llx mmap=%llx stack=%llx",
		   process->pid, process->start_code, process->end_code, process->start_data,
		   process->end_data, process->start_brk, process->brk, process->mmap_base,
		   process->start_stack);
	seq_printf(seq, " tables=%llu", KIB(process->table_bytes));
	show_name(seq, process->comm);
	seq_putc(seq, '\n');
}

static void show_vma(struct seq_file *seq, struct text *text, const struct vmview_vma *vma)
{
	const struct vmview_usage *usage = &vma->usage;

	seq_printf(seq, "%d %08llx-%08llx %c%c%c%c %08llx %02x:%02x %llu", text->query.target.pid,
		   vma->start, vma->end, vma->flags & VMVIEW_VMA_READ ? 'r' : '-',
		   vma->flags & VMVIEW_VMA_WRITE ? 'w' : '-',
		   vma->flags & VMVIEW_VMA_EXEC ? 'x' : '-',
		   vma->flags & VMVIEW_VMA_SHARED ? 's' : 'p', vma->offset, vma->major, vma->minor,
		   vma->inode);
	seq_printf(seq, " rss=%llu pss=%llu private=%llu dirty=%llu referenced=%llu",
		   KIB(usage->rss), KIB(usage->pss), KIB(usage->unshared), KIB(usage->dirty),
		   KIB(usage->referenced));
	seq_printf(seq, " anon=%llu swap=%llu huge=%llu hugetlb=%llu", KIB(usage->anon),
		   KIB(usage->swap), KIB(usage->huge), KIB(usage->hugetlb));

	if (!(vma->flags & VMVIEW_VMA_SAME_NAME))
		strscpy(text->name, vma->name, sizeof(text->name));
	if (*text->name)
		show_name(seq, text->name);
	seq_puts(seq, vma->flags & VMVIEW_VMA_DELETED ? " (deleted)\n" : "\n");
}

/* @names has one for each bit, from the lowest up. */
static void show_flags(struct seq_file *seq, unsigned long flags, const char *const *names,
		       unsigned int count)
{
	const char *separator = " ";
	unsigned int bit;

	for_each_set_bit(bit, &flags, count)
	{
		seq_puts(seq, separator);
		seq_puts(seq, names[bit]);
		separator = ",";
	}
	if (!flags)
		seq_puts(seq, " -");
}

static void show_run(struct seq_file *seq, pid_t pid, const struct vmview_run *run)
{
	static const char *const states[] = { "absent", "anon",	     "file",   "zero",
					      "swap",	"migrating", "marker", "device" };
	static const char *const flags[] = { "write",	 "exec",      "accessed", "dirty",
					     "protnone", "shared",    "ksm",	  "exclusive",
					     "guard",	 "scattered", "shmem" };

	seq_printf(seq, "%d %08llx-%08llx %s frame=%llx size=%lu mapcount=%u", pid, run->start,
		   run->end, states[run->state], run->frame, KIB(BIT(run->page_shift)),
		   run->mapcount);
	show_flags(seq, run->flags, flags, ARRAY_SIZE(flags));
	seq_putc(seq, '\n');
}

static void start_thread_line(struct seq_file *seq, const struct text *text, const char *kind)
{
	seq_printf(seq, "%d %d %s", text->query.target.pid, text->tid, kind);
}

static void show_thread(struct seq_file *seq, struct text *text, const struct vmview_thread *thread)
{
	static const char *const flags[] = { "on-cpu", "unstable", "32-bit", "32-bit-syscall" };
	const u64 *registers = (const u64 *)&thread->registers;

	text->tid = thread->tid;
	start_thread_line(seq, text, "thread");
	seq_printf(seq, " state=%c cpu=%u switches=%llu", thread->state, thread->cpu,
		   thread->switches);
	show_flags(seq, thread->flags, flags, ARRAY_SIZE(flags));
	show_name(seq, thread->comm);
	seq_putc(seq, '\n');

	start_thread_line(seq, text, "registers");
	for (size_t i = 0; i < ARRAY_SIZE(arch_register_names); i++)
		seq_printf(seq, " %s=%llx", arch_register_names[i], registers[i]);
	seq_putc(seq, '\n');
}

static void show_chain(struct seq_file *seq, struct text *text, const struct vmview_chain *chain)
{
	static const char *const ends[] = { "null", "misaligned", "not-rising", "unreadable",
					    "too-deep" };

	for (u32 i = 0; i < chain->count; i++) {
		start_thread_line(seq, text, "frame");
		seq_printf(seq, " at=%llx return=%llx\n", chain->links[i].frame_pointer,
			   chain->links[i].return_address);
	}
	start_thread_line(seq, text, "chain-end");
	seq_printf(seq, " %s\n", ends[chain->end]);
}

/* seq_file shows a record again if it did not fit, so this must not move on. */
static int text_show(struct seq_file *seq, void *record)
{
	struct text *text = seq->private;

	if (text->gone) {
		seq_printf(seq, "%d gone\n", text->query.target.pid);
		return 0;
	}

	switch (((struct vmview_header *)record)->type) {
	case VMVIEW_RECORD_PROCESS:
		show_process(seq, record);
		break;
	case VMVIEW_RECORD_VMA:
		if (text->kind == VMVIEW_QUERY_TOTALS)
			show_vma(seq, text, record);
		break;
	case VMVIEW_RECORD_RUN:
		show_run(seq, text->query.target.pid, record);
		break;
	case VMVIEW_RECORD_THREAD:
		show_thread(seq, text, record);
		break;
	case VMVIEW_RECORD_CHAIN:
		show_chain(seq, text, record);
		break;
	case VMVIEW_RECORD_KERNEL_FRAME:
		start_thread_line(seq, text, "kernel");
		seq_printf(seq, " %s\n", ((struct vmview_kernel_frame *)record)->symbol);
		break;
	}
	return 0;
}

/* Puts the question to the first process from @pid up. */
static int ask_from(struct text *text, pid_t pid)
{
	text->gone = false;
	text->finished = !target_select_from(&text->query.target, pid);
	return text->finished ? 0 : query_start(&text->query, text->kind);
}

/* The record to show now: NULL at the end, or an error pointer. */
static void *current_record(struct text *text)
{
	while (!text->finished) {
		int ret = query_fetch(&text->query);

		if (ret > 0)
			return batch_first(&text->query.batch);
		if (ret == -ESTALE) {
			text->gone = true;
			return SEQ_START_TOKEN;
		}
		ret = ret ?: ask_from(text, text->query.target.pid + 1);
		if (ret)
			return ERR_PTR(ret);
	}
	return NULL;
}

/* seq_file asks only for position 0, or for the one where it stopped. */
static void *text_start(struct seq_file *seq, loff_t *position)
{
	int err = *position ? 0 : ask_from(seq->private, 1);

	return err ? ERR_PTR(err) : current_record(seq->private);
}

static void *text_next(struct seq_file *seq, void *record, loff_t *position)
{
	struct text *text = seq->private;
	int err = 0;

	++*position;
	if (text->gone)
		err = ask_from(text, text->query.target.pid + 1);
	else
		text->query.batch.consumed += ((struct vmview_header *)record)->size;
	return err ? ERR_PTR(err) : current_record(text);
}

/* No lock is held between records. */
static void text_stop(struct seq_file *seq, void *record)
{
}

static const struct seq_operations text_seq_ops = {
	.start = text_start,
	.next = text_next,
	.stop = text_stop,
	.show = text_show,
};

static int text_open(struct inode *inode, struct file *file)
{
	struct text *text;
	int err = target_check_open(file);

	if (err)
		return err;
	text = __seq_open_private(file, &text_seq_ops, sizeof(*text));
	if (!text)
		return -ENOMEM;

	text->kind = (uintptr_t)inode->i_private;
	query_init(&text->query);
	text->query.stack_depth = STACK_FRAMES;
	return 0;
}

static int text_release(struct inode *inode, struct file *file)
{
	struct seq_file *seq = file->private_data;
	struct text *text = seq->private;

	query_destroy(&text->query);
	return seq_release_private(inode, file);
}

static ssize_t text_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	return target_check_access() ?: seq_read(file, to, count, position);
}

static loff_t text_llseek(struct file *file, loff_t offset, int whence)
{
	return target_check_access() ?: seq_lseek(file, offset, whence);
}

static const struct file_operations text_fops = {
	.owner = THIS_MODULE,
	.open = text_open,
	.release = text_release,
	.read = text_read,
	.llseek = text_llseek,
};

void text_create_files(struct dentry *directory)
{
	debugfs_create_file("tasks", 0400, directory, (void *)VMVIEW_QUERY_PROCESS, &text_fops);
	debugfs_create_file("layout", 0400, directory, (void *)VMVIEW_QUERY_TOTALS, &text_fops);
	debugfs_create_file("pages", 0400, directory, (void *)VMVIEW_QUERY_FRAMES, &text_fops);
	debugfs_create_file("stack", 0400, directory, (void *)VMVIEW_QUERY_STACKS, &text_fops);
}
