// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>

#include "cmd/command.h"
#include "source/machine.h"
#include "source/module.h"
#include "view/doctor.h"

static const struct argp doctor_argp = {
	.doc = "Say what works on this machine, and how to mend what does not.\v"
	       "Example:\n"
	       "  sudo vmview doctor",
};

static struct check check_privileges(void)
{
	if (machine_has_capability(CAP_SYS_ADMIN) && machine_has_capability(CAP_SYS_PTRACE))
		return (struct check){ "privileges", true, "CAP_SYS_ADMIN and CAP_SYS_PTRACE" };
	return (struct check){
		"privileges", false,
		"only your own processes, with no frames and no tracing (run with sudo, outside any container)"
	};
}

static struct check check_module(void)
{
	g_autoptr(GError) error = NULL;

	if (module_check(&error))
		return (struct check){ "module", true, "loaded, and of this version" };
	return (struct check){ "module", false, intern(error->message) };
}

static struct check check_debugfs(void)
{
	if (machine_has_debugfs())
		return (struct check){ "debugfs", true, "mounted at " DEBUGFS };
	return (struct check){ "debugfs", false,
			       "not mounted (mount -t debugfs none " DEBUGFS ")" };
}

static struct check check_lockdown(void)
{
	const char *mode = machine_choice(LOCKDOWN_SETTING);

	if (machine_is_confidential())
		return (struct check){
			"lockdown", false,
			"confidentiality, which bars the module and tracing (boot with lockdown=integrity)"
		};
	if (!g_strcmp0(mode, "integrity"))
		return (struct check){
			"lockdown", true,
			"integrity: the module loads only if signed (DKMS signs it; enrol its key once with mokutil --import /var/lib/dkms/mok.pub, and reboot)"
		};
	return (struct check){ "lockdown", true,
			       mode ? mode : "unknown: securityfs does not show it" };
}

static struct check check_btf(void)
{
	if (machine_has_btf())
		return (struct check){ "btf", true, "present, so the probes can load" };
	return (struct check){
		"btf", false,
		"missing, so there is no tracing (boot a kernel built with CONFIG_DEBUG_INFO_BTF)"
	};
}

static struct check check_thp(void)
{
	const char *mode = machine_choice(THP_SETTING);

	if (!g_strcmp0(mode, "always"))
		mode = "always: one fault in a large block maps 2M (for the textbook's 4K, echo madvise >" THP_SETTING
		       ")";
	return (struct check){ "thp", true, mode ? mode : "not in this kernel" };
}

static int doctor_run(int argc, char **argv)
{
	const struct options options = options_parse(&doctor_argp, NULL, argc, argv);
	const struct check checks[] = { check_privileges(), check_module(), check_debugfs(),
					check_lockdown(),   check_btf(),    check_thp() };

	options_expect_end(options.args);
	options_expect_end(options.command);
	if (options.json) {
		AUTO(json) json = json_new(stdout);

		doctor_json(json, checks, G_N_ELEMENTS(checks));
	} else {
		AUTO(term) term = options_term(&options, stdout);

		doctor_show(term, checks, G_N_ELEMENTS(checks));
	}
	return EXIT_SUCCESS;
}

const struct command doctor_command = { "doctor",
					"What works on this machine, and what mends the rest?",
					doctor_run };
