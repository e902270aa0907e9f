// SPDX-License-Identifier: GPL-2.0
#include "source/installation.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "model/base.h"

#define DKMS_TREE "/var/lib/dkms/vmview"

G_GNUC_PRINTF(1, 2) static bool exists(const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	return !access(path, F_OK);
}

static bool runs_from_checkout(void)
{
	g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *directory = command ? g_path_get_dirname(command) : NULL;

	return directory && exists("%s/../Kbuild", directory);
}

const char *installation_missing_module(void)
{
	const char *sudo = geteuid() ? "sudo " : "";
	const char *then = geteuid() ? ", then use sudo" : "";
	g_autofree char *text = NULL;
	struct utsname kernel;

	uname(&kernel);
	if (runs_from_checkout())
		text = g_strdup_printf("the module is not loaded (%sinsmod vmview.ko%s)", sudo,
				       then);
	else if (exists(DKMS_TREE "/kernel-%s-%s", kernel.release, kernel.machine))
		text = g_strdup_printf("the module is not loaded (%smodprobe vmview%s)", sudo,
				       then);
	else if (!exists(DKMS_TREE))
		text = g_strdup_printf(
			"the module is not installed (install vmview-dkms, or dkms and then %smake install)",
			sudo);
	else if (!exists("/lib/modules/%s/build", kernel.release))
		text = g_strdup_printf(
			"the module is not built for this kernel (%sapt install linux-headers-%s)",
			sudo, kernel.release);
	else
		text = g_strdup_printf(
			"the module is not built for this kernel (%sdkms autoinstall)", sudo);
	return intern(text);
}

const char *installation_stale_module(void)
{
	return runs_from_checkout() ?
		       "the loaded module is of another version (rmmod vmview, then insmod this one's)" :
		       "the loaded module is of another version (rmmod vmview, then modprobe vmview)";
}
