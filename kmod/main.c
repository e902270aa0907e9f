// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/module.h>

#include "binary.h"
#include "text.h"

static struct dentry *directory;

/* Under integrity lockdown, debugfs opens only files with no write bit, ioctl or mmap. */
static int __init vmview_init(void)
{
	directory = debugfs_create_dir("vmview", NULL);
	if (IS_ERR(directory))
		return PTR_ERR(directory);

	text_create_files(directory);
	debugfs_create_file("records", 0400, directory, NULL, &binary_records_fops);
	debugfs_create_file("memory", 0400, directory, NULL, &binary_memory_fops);
	return 0;
}

/* Each open file pins the module, so none is left by now. */
static void __exit vmview_exit(void)
{
	debugfs_remove(directory);
}

module_init(vmview_init);
module_exit(vmview_exit);

MODULE_DESCRIPTION("Shows processes' layout, page tables and stacks in debugfs");
MODULE_LICENSE("GPL");
