/* SPDX-License-Identifier: GPL-2.0 */
/* The files for people: the records of every process, a line each. */
#ifndef VMVIEW_TEXT_H
#define VMVIEW_TEXT_H

#include <linux/debugfs.h>

void text_create_files(struct dentry *directory);

#endif
