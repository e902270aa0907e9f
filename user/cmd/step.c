// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/pursuit.h"
#include "cmd/stepper.h"
#include "cmd/output.h"
#include "elf/x86_disassembler.h"
#include "view/console.h"
#include "view/draft.h"
#include "view/step.h"

#define CONTROL_D 4

enum {
	OPTION_OVER = 0x200
};

struct request {
	struct options options;
	struct destination destination;
	uint64_t count; /* 0: until the function returns */
	enum stride stride;
	const char *path;
};

struct session {
	const struct options *options;
	struct stepper *stepper;
	GPtrArray *steps;
	struct step_screen screen;
};

static error_t step_parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->destination;
		break;
	case 'n':
		request->count = options_count("-n", text);
		break;
	case 'o':
		request->path = text;
		break;
	case OPTION_OVER:
		request->stride = STRIDE_OVER;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option step_options[] = {
	{ "count", 'n', "N",
	  .doc = "List N instructions, rather than all until the function returns" },
	{ "over", OPTION_OVER, .doc = "In a listing, run each call as one step" },
	{ "output", 'o', "FILE", .doc = "Write the listing to this file" },
	{ 0 },
};

static const struct argp step_argp = {
	step_options,
	step_parse,
	"[--at WHERE] -- COMMAND...",
	.children = (const struct argp_child[]){ { .argp = &destination_argp }, { 0 } },
	.doc = "Run a command an instruction at a time, from main or from WHERE, and show what each "
	       "does to the registers, the flags and the stack.\v"
	       "On a terminal, keys drive it: s steps, n steps over a call, o runs out of the "
	       "function, b goes back through what was seen, and q quits. In a pipe, or with -n, "
	       "-o, --over or --json, it writes a listing.\n\n"
	       "Examples:\n"
	       "  vmview step -- ./a.out\n"
	       "  vmview step --at sum --hit 2 -n 10 -- ./a.out\n"
	       "  vmview step --at demo.c:18 --over --json -o steps.json -- ./a.out",
};

static void session_draw(struct session *session)
{
	AUTO(term) term = options_term(session->options, stdout);
	g_autofree char *text = NULL;
	struct draft draft;

	session->screen.height = console_height();
	step_screen_show(draft_begin(&draft, term), &session->screen);
	text = draft_end(&draft);
	console_take(true);
	console_paint(text);
	session->screen.message = NULL;
}

static bool session_advance(struct session *session, enum stride stride, GError **error)
{
	struct step *step;

	if (!stepper_now(session->stepper)) {
		session->screen.message = "It has ended: b goes back, and q quits.";
		return true;
	}
	/* The program prints to the ordinary screen, and reads whole lines as it expects to. */
	if (stepper_may_act(session->stepper, stride))
		console_leave();
	step = stepper_advance(session->stepper, stride, error);
	if (step) {
		g_ptr_array_add(session->steps, step);
		session->screen.shown = session->steps->len;
	} else if ((*error)->code == ENOENT) {
		session->screen.message = intern((*error)->message);
		g_clear_error(error);
	}
	return !*error;
}

/* What was seen is replayed first. A stride that outlasts it stops at the present. */
static bool session_forward(struct session *session, enum stride stride, GError **error)
{
	struct step_screen *screen = &session->screen;
	int depth = stride == STRIDE_OUT;

	if (screen->shown == session->steps->len)
		return session_advance(session, stride, error);
	do
		depth += ((const struct step *)g_ptr_array_index(session->steps, screen->shown++))
				 ->deeper;
	while (stride != STRIDE_INTO && depth > 0 && screen->shown < session->steps->len);
	return true;
}

/* False when it is time to go. */
static bool session_obey(struct session *session, int key, GError **error)
{
	switch (key < CONSOLE_GONE ? g_ascii_tolower((char)key) : key) {
	case 's':
	case ' ':
	case '\n':
	case CONSOLE_FORWARD:
		return session_forward(session, STRIDE_INTO, error);
	case 'n':
		return session_forward(session, STRIDE_OVER, error);
	case 'o':
		return session_forward(session, STRIDE_OUT, error);
	case 'b':
	case CONSOLE_BACK:
		session->screen.shown -= session->screen.shown > 0;
		return true;
	case 'v':
		console_take(false);
		return console_key() != CONSOLE_GONE;
	case 'q':
	case CONTROL_D:
	case CONSOLE_GONE:
		return false;
	default:
		return true;
	}
}

static void step_by_keys(struct stepper *stepper, const struct options *options, GError **error)
{
	g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
	struct moment *first = g_rc_box_acquire((void *)stepper_now(stepper));
	struct session session = { options, stepper, steps, { steps, .first = first } };

	console_open();
	do
		session_draw(&session);
	while (session_obey(&session, console_key(), error));
	console_leave();
	moment_release(first);
}

struct listing {
	const struct request *request;
	struct stepper *stepper;
	FILE *out;
	uint64_t first_sp;
	bool done;
};

/* NULL when there are no more. */
static struct step *listing_next(struct listing *listing, GError **error)
{
	const struct request *request = listing->request;
	struct step *step;

	if (listing->done || ferror(listing->out))
		return NULL;
	/* What the program prints belongs after the lines that led up to it. */
	if (stepper_may_act(listing->stepper, request->stride))
		fflush(listing->out);
	step = stepper_advance(listing->stepper, request->stride, error);
	if (!step || !step->after)
		listing->done = true;
	else if (request->count)
		listing->done = step->number == request->count;
	else
		listing->done = step->outcome == STEP_DONE &&
				instruction_is(&step->before->instruction, "ret") &&
				step->before->registers.sp >= listing->first_sp;
	return step;
}

static void list_as_text(struct listing *listing, GError **error)
{
	AUTO(term) term = options_term(&listing->request->options, listing->out);
	struct location previous;

	for (struct step *step; (step = listing_next(listing, error)); step_free(step)) {
		step_show_instruction(term, step->before, step->number > 1 ? &previous : NULL,
				      false);
		step_show_effects(term, step);
		previous = step->before->location;
	}
	if (!term->brief)
		step_show_legend(term);
}

static void list_as_json(struct listing *listing, const struct tracee *tracee, GError **error)
{
	AUTO(json) json = json_new(listing->out);

	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_signed(json, "pid", tracee->pid);
	json_signed(json, "tid", tracee->stop.tid);
	json_begin_array(json, "steps");
	for (struct step *step; (step = listing_next(listing, error)); step_free(step))
		step_json(json, step);
	json_end(json);
	json_end(json);
}

static void step_through(const struct request *request, FILE *out, GError **error)
{
	const struct options *options = &request->options;
	const bool by_keys = !request->count && !request->path && !request->stride &&
			     !options->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
			     g_strcmp0(getenv("TERM"), "dumb");
	AUTO(tracee)
	tracee = tracee_start(options->command, options->json && !request->path, error);
	AUTO(stepper)
	stepper = tracee && pursuit_run(tracee, &request->destination, error) ?
			  stepper_new(tracee, by_keys, error) :
			  NULL;
	struct listing listing = { request, stepper, out, .done = false };

	if (!stepper)
		return;
	listing.first_sp = tracee->stop.registers.sp;
	if (by_keys)
		step_by_keys(stepper, options, error);
	else if (options->json)
		list_as_json(&listing, tracee, error);
	else
		list_as_text(&listing, error);
	if (request->destination.finish && !fflush(out))
		tracee_finish(tracee);
}

static int step_run(int argc, char **argv)
{
	struct request request = { .destination.before_prologue = true };
	g_autoptr(GError) error = NULL;
	FILE *out;

	request.options = options_parse_with(&step_argp, &request, argc, argv, ARGP_IN_ORDER);
	pursuit_expect_command(&request.options, "step");
	if (!request.destination.where.text)
		where_parse("main", &request.destination.where, NULL);
	out = disassembler_load(&error) ? output_open(request.path, STDOUT_FILENO, &error) : NULL;
	if (out) {
		step_through(&request, out, &error);
		output_close(out, request.path, &error);
	}
	return command_status(error);
}

const struct command step_command = {
	"step", "What does each instruction do to registers, flags and stack?", step_run
};
