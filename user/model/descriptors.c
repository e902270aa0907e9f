// SPDX-License-Identifier: GPL-2.0
#include "model/descriptors.h"

#include <sys/resource.h>

#define SPARE_DESCRIPTORS 32

/* Root may pass the hard limit too. */
bool descriptor_can_be_kept(int fd)
{
	const rlim_t needed = (rlim_t)fd + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || needed <= limit.rlim_cur)
		return true;
	limit.rlim_cur = limit.rlim_max = needed <= limit.rlim_max ? limit.rlim_max : 2 * needed;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}
