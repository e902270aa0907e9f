// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/address.h"
#include "cmd/command.h"
#include "cmd/cow_live.h"
#include "cmd/naming.h"
#include "source/relatives.h"
#include "view/cow.h"

enum {
	OPTION_RANGE = 0x300,
	OPTION_ADDR,
	OPTION_WATCH,
	OPTION_SUMMARY,
};

struct request {
	struct options options;
	struct range range;
	const char *address;
	bool all, watch;
	struct cow_live_request live;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPTION_RANGE:
		if (!parse_range(text, &request->range))
			command_misuse("--range takes START-END in hexadecimal, not '%s'", text);
		break;
	case OPTION_ADDR:
		request->address = text;
		break;
	case OPTION_WATCH:
		request->watch = true;
		break;
	case OPTION_SUMMARY:
		request->live.summary_only = true;
		break;
	case 'o':
		request->live.output = text;
		break;
	case 'a':
		request->all = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option cow_options[] = {
	{ "range", OPTION_RANGE, "START-END", .doc = "Only these addresses of the first process" },
	{ "addr", OPTION_ADDR, "ADDRESS|SYMBOL",
	  .doc = "Only this page: its frame and write bit on both sides" },
	{ "all", 'a', .doc = "List every region and every process" },
	{ .doc = "Live, with a command or --watch (needs root):" },
	{ "watch", OPTION_WATCH, .doc = "Follow these running processes, until Ctrl-C" },
	{ "summary", OPTION_SUMMARY, .doc = "Show the ranking alone" },
	{ "output", 'o', "FILE", .doc = "Write to this file" },
	{ 0 },
};

static const struct argp cow_argp = {
	cow_options,
	parse_option,
	"PID [PID]\n--watch PID...\n-- COMMAND...",
	.doc = "Show what two processes share, page by page; or, for one, what its whole family "
	       "really uses. With a command or --watch, show each write that un-shares a page, "
	       "and rank the code responsible.\v"
	       "Examples:\n"
	       "  sudo vmview cow 1234 1240               parent and child\n"
	       "  sudo vmview cow 1234 1240 --addr hits   one variable's frames\n"
	       "  sudo vmview cow 1234                    a server and all its workers\n"
	       "  sudo vmview cow --summary -- ./server   the code that un-shares most",
};

/* A space that is not whole would pass off its missing pages as the other side's own. */
static struct space *load_whole(pid_t pid, enum source_choice choice, GError **error)
{
	AUTO(target) target = target_open(pid, choice, error);
	AUTO(space) space = target ? naming_load(target, VMVIEW_QUERY_FRAMES, error) : NULL;

	return *error ? NULL : g_steal_pointer(&space);
}

/*
 * Adds each relative to the family, and keeps two of them to compare: the eldest, and the one
 * asked about or else the next. Those that cannot be read become notes.
 */
static bool load_family(pid_t pid, enum source_choice choice, struct family *family,
			struct space **first, struct space **second, GError **error)
{
	AUTO(target) target = target_open(pid, choice, error);
	g_autoptr(GArray) relatives = target ? relatives_list(&target->process) : NULL;
	AUTO(space) missing = space_new();

	if (!target)
		return false;
	array_for_each(const pid_t, relative, relatives) {
		g_autoptr(GError) failure = NULL;
		AUTO(space) space = load_whole(*relative, choice, &failure);

		if (!space) {
			space_note(missing, "Left out: %s.", failure->message);
			continue;
		}
		family_add(family, space);
		if (!*first) {
			*first = g_steal_pointer(&space);
		} else if (!*second || *relative == target->process.pid) {
			g_clear_pointer(second, space_free);
			*second = g_steal_pointer(&space);
		}
	}
	if (!*first) {
		fail(error, ESTALE, "process %d and its family exited while they were being read",
		     pid);
		return false;
	}
	space_adopt_notes(*first, missing);
	return true;
}

static bool compare_and_show(struct request *request, const struct space *first,
			     const struct space *second, const struct family *family,
			     GError **error)
{
	AUTO(sharing) sharing = NULL;
	uint64_t address;

	if (request->address) {
		if (!address_resolve(first, request->address, &address, error))
			return false;
		if (!space_region_at(first, address))
			return fail(error, ENOENT, "process %d has nothing mapped at 0x%" PRIx64,
				    first->process.pid, address);
		request->range =
			(struct range){ page_down(address), page_down(address) + PAGE_BYTES };
	}
	if (second)
		sharing = sharing_new(first, second, request->range);
	if (request->options.json) {
		AUTO(json) json = json_new(stdout);

		cow_json(json, first, sharing, family);
	} else {
		AUTO(term) term = options_term(&request->options, stdout);

		cow_show(term, first, sharing, family, request->all);
	}
	return true;
}

static int cow_family(struct request *request, pid_t pid)
{
	AUTO(family) family = family_new();
	AUTO(space) first = NULL;
	AUTO(space) second = NULL;
	g_autoptr(GError) error = NULL;

	if (load_family(pid, request->options.source, family, &first, &second, &error))
		compare_and_show(request, first, second, family, &error);
	return command_status(error);
}

static int cow_pair(struct request *request, pid_t first_pid, pid_t second_pid)
{
	g_autoptr(GError) error = NULL;
	AUTO(space) first = load_whole(first_pid, request->options.source, &error);
	AUTO(space) second = first ? load_whole(second_pid, request->options.source, &error) : NULL;

	if (!second)
		return command_status(error);
	if (first->process.pid == second->process.pid)
		command_misuse("%d and %d are one process, so they share everything", first_pid,
			       second_pid);
	space_adopt_notes(first, second);
	compare_and_show(request, first, second, NULL, &error);
	return command_status(error);
}

static int cow_run(int argc, char **argv)
{
	struct request request = { .range = RANGE_ALL };
	char **args;
	pid_t pid;

	request.options = options_parse(&cow_argp, &request, argc, argv);
	args = request.options.args;
	if (request.watch || request.options.command) {
		if (request.address || request.range.start || request.range.end != UINT64_MAX)
			command_misuse("--range and --addr are for comparing, not for watching");
		if (request.watch && request.options.command)
			command_misuse("give either --watch PID... or -- COMMAND; see --help");
		request.live.all = request.all;
		return cow_live_run(&request.options, &request.live);
	}
	if (request.live.output || request.live.summary_only)
		command_misuse("-o and --summary go with --watch or a command");
	pid = options_pid(args[0]);
	if (!args[1])
		return cow_family(&request, pid);
	options_expect_end(args + 2);
	return cow_pair(&request, pid, options_pid(args[1]));
}

const struct command cow_command = { "cow", "What do they still share, and who un-shared it?",
				     cow_run };
