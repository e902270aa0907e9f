// SPDX-License-Identifier: GPL-2.0
#include "source/zero_page.h"

#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <unistd.h>

bool frame_is_zero_page(uint64_t frame)
{
	const int fd = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
	uint64_t flags = 0;
	bool zero;

	if (fd < 0)
		return false;
	zero = pread(fd, &flags, sizeof(flags), (off_t)(frame * sizeof(flags))) > 0 &&
	       (flags >> KPF_ZERO_PAGE & 1);
	close(fd);
	return zero;
}
