/* SPDX-License-Identifier: GPL-2.0 */
/* The files for programs, which abi.h describes. */
#ifndef VMVIEW_BINARY_H
#define VMVIEW_BINARY_H

#include <linux/fs.h>

extern const struct file_operations binary_records_fops;
extern const struct file_operations binary_memory_fops;

#endif
