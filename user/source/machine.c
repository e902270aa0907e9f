// SPDX-License-Identifier: GPL-2.0
#include "source/machine.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "source/process.h"

/* The kernel gives the initial user namespace this fixed inode number. */
#define INITIAL_USER_NAMESPACE 0xEFFFFFFDU

const char *machine_choice(const char *path)
{
	g_autofree char *text = proc_read(AT_FDCWD, path, NULL);
	char *word = text ? strchr(text, '[') : NULL;

	if (!word)
		return NULL;
	word[strcspn(word, "]")] = '\0';
	return intern(word + 1);
}

bool machine_is_confidential(void)
{
	return !g_strcmp0(machine_choice(LOCKDOWN_SETTING), "confidentiality");
}

bool machine_has_btf(void)
{
	return !access("/sys/kernel/btf/vmlinux", R_OK);
}

bool machine_has_debugfs(void)
{
	struct statfs filesystem;

	return !statfs(DEBUGFS, &filesystem) && filesystem.f_type == DEBUGFS_MAGIC;
}

bool machine_has_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct stat namespace;

	if (!stat("/proc/self/ns/user", &namespace) && namespace.st_ino != INITIAL_USER_NAMESPACE)
		return false;
	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}
