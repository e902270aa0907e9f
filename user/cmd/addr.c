// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/address.h"
#include "cmd/subject.h"
#include "model/pages.h"
#include "model/touch.h"
#include "source/mapped_file.h"
#include "source/sharers.h"
#include "view/addr.h"

static const struct argp addr_argp = {
	.args_doc = "TARGET ADDRESS|SYMBOL[+OFFSET]...",
	.doc = "Follow an address from its symbol, through the page tables, to its bytes.\v"
	       "An ADDRESS is hexadecimal, with or without 0x. A word such as 'add' that could be "
	       "either is a symbol if there is one. An OFFSET is decimal, or hexadecimal with 0x. "
	       "A thread-local variable is shown once for each thread. "
	       "--brief leaves out the search for other processes that map the frame.\n\n"
	       "Examples:\n"
	       "  sudo vmview addr $$ main environ\n"
	       "  sudo vmview addr 1234 table+4096 0x7ffc87b5ca50",
};

static bool is_past_end_of_file(const struct target *target, const struct place *place)
{
	const struct region *region = place->region;
	struct stat status;
	bool past;
	int fd;

	if (target->proc < 0 || !(region->flags & VMVIEW_VMA_FILE))
		return false;
	fd = mapped_file_open(target->proc, region, NULL);
	if (fd < 0)
		return false;
	past = !fstat(fd, &status) && region->offset + page_down(place->address) - region->start >=
					      (uint64_t)status.st_size;
	close(fd);
	return past;
}

static void read_bytes(struct target *target, struct finding *finding)
{
	const struct place *place = &finding->place;
	uint64_t size = MIN(sizeof(finding->bytes), place->region->end - place->address);

	if (place->symbol)
		size = MIN(size, place->symbol->size - place->symbol_offset);
	if (!(place->region->flags & VMVIEW_VMA_DEVICE))
		finding->byte_count = target_read(target, place->address, finding->bytes, size);
}

static bool examine(struct target *target, struct space *space, const struct place *place,
		    struct finding *finding, GError **error)
{
	const uint64_t address = place->address;
	const struct range page = { page_down(address), page_down(address) + PAGE_BYTES };
	bool past_end = false;

	*finding = (struct finding){ *place, .page.frame = UNKNOWN };
	if (finding->place.region) {
		if (!target_load_runs(target, space, VMVIEW_QUERY_FRAMES, page, error))
			return false;
		if (target->source->translate && finding->place.role != ROLE_KERNEL &&
		    !target->source->translate(target, address, &finding->walk, error))
			return false;
		finding->page = pages_at(space, address);
		if (run_has_frame(&finding->page))
			read_bytes(target, finding);
		else
			past_end = is_past_end_of_file(target, &finding->place);
	}
	finding->touch = touch_outcome(space, address, &finding->page, past_end);
	return true;
}

static void finding_clear(void *data)
{
	struct finding *finding = data;

	g_clear_pointer(&finding->others, g_array_unref);
}

static int addr_run(int argc, char **argv)
{
	AUTO(subject) subject = subject_parse(&addr_argp, NULL, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;
	int status = EXIT_SUCCESS;

	g_array_set_clear_func(findings, finding_clear);
	if (!*options->args)
		command_misuse("which address or symbol? See 'vmview addr --help'");
	subject->accepts_snapshot = true;
	space = subject_load(subject, VMVIEW_QUERY_LAYOUT, &error);
	if (error)
		return command_status(error);
	for (char **arg = options->args; *arg; arg++) {
		g_autoptr(GArray) places = address_places(subject->target, space, *arg, &error);

		array_for_each(const struct place, place, places) {
			struct finding finding;

			if (!examine(subject->target, space, place, &finding, &error))
				break;
			if (!options->brief)
				finding.others = sharers_find(subject->target, finding.place.region,
							      &finding.page, options->source);
			g_array_append_val(findings, finding);
		}
		status |= command_status(error);
		g_clear_error(&error);
	}
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		addr_json(json, space, findings);
	} else {
		AUTO(term) term = options_term(options, stdout);

		addr_show(term, space, findings);
	}
	return status;
}

const struct command addr_command = { "addr", "What is this address, from symbol to physical byte?",
				      addr_run };
