/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as text or as JSON Lines: its events as they come, then its summary. */
#ifndef VIEW_TRACE_H
#define VIEW_TRACE_H

#include "model/tally.h"
#include "view/json.h"
#include "view/term.h"

#define SHOW(type) (1U << (type))
#define SHOW_ALL (SHOW(EVENT_TYPES) - 1)

struct trace_style {
	unsigned int shown; /* the types of event to print */
	enum tally_by by;
};

/* It takes over the terminal. */
struct sink *trace_text_new(struct term *term, struct trace_style style);
struct sink *trace_json_new(FILE *out, struct trace_style style);

/* The parts that other views of a trace use too. */
void trace_summary_print(struct term *term, const struct tally *tally);
void trace_start_print(struct term *term, const struct event *start);
/* What happened in a phase of the first program. The caller frees it. */
char *trace_phase_story(const struct tally *tally, enum phase phase);
/* What --brief leaves out. */
void trace_remarks_print(struct term *term, const struct tally *tally);
/* What was lost, if anything, and the notes. */
void trace_losses_print(struct term *term, const struct tally *tally);
void trace_event_json(struct json *json, const struct event *event);
/* Adds fields to an open object. */
void trace_figures_json(struct json *json, const struct figures *figures);
/* Begins the object, with the totals. The caller adds to it and ends it. */
void trace_summary_json_begin(struct json *json, const struct event *end,
			      const struct tally *tally);

#endif
