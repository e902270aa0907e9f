/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that a page replays, as the elements of one JSON array, which html/history.js reads.
 * A fault is an array of numbers. All else is an object with a `type`, and the objects `space`
 * and `kind` are numbered from 0 for the others to refer to. Addresses are in pages, which keeps
 * them exact in JavaScript.
 */
#ifndef VIEW_HTML_EVENTS_H
#define VIEW_HTML_EVENTS_H

#include "model/event.h"
#include "view/json.h"

/* As many as a browser holds with ease. */
#define HTML_EVENTS_MAX 2000000

struct html_events *html_events_new(struct json *json);
void html_events_free(struct html_events *events);
/* Returns false, and writes nothing, once it has written HTML_EVENTS_MAX. */
bool html_events_add(struct html_events *events, const struct event *event);

#endif
