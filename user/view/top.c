// SPDX-License-Identifier: GPL-2.0
#include "view/top.h"

#include "view/event_text.h"
#include "view/table.h"

#define PID_WIDTH 7
#define FIGURE_WIDTH 6
#define COMM_WIDTH 15

static void put_size(struct term *term, uint64_t bytes)
{
	term_right(term,
		   bytes >= KIB ? format_size(bytes).text :
		   bytes	? "<1K" :
				  "-",
		   FIGURE_WIDTH);
}

static void put_usage(struct term *term, const struct vmview_usage *usage)
{
	put_size(term, usage->rss);
	put_size(term, usage->pss);
	put_size(term, usage->unshared);
	put_size(term, usage->swap);
}

static unsigned int comm_width(const struct term *term)
{
	return MIN(term->width - PID_WIDTH - 1 - (4 + GROUPS) * FIGURE_WIDTH - 2, COMM_WIDTH);
}

static void show_process(struct term *term, const char *pid, const char *comm,
			 const struct census_process *process)
{
	term_right(term, pid, PID_WIDTH);
	term_put(term, " ");
	term_left(term, comm, comm_width(term));
	put_usage(term, &process->usage);
	term_put(term, " │");
	for (enum group group = 0; group < GROUPS; group++)
		put_size(term, census_group_pss(process, group));
	term_newline(term);
}

static void show_processes(struct term *term, const struct census *census)
{
	term_style(term, STYLE_DIM);
	term_line(term, "%*s %-*s   RSS   PSS   OWN  SWAP │  CODE  DATA  HEAP STACK  ANON  FILE",
		  PID_WIDTH, "PID", (int)comm_width(term), "COMMAND");
	for (unsigned int i = 0; i < census->processes->len; i++) {
		const struct census_process *process = g_ptr_array_index(census->processes, i);

		show_process(term, format_decimal((uint64_t)process->pid).text, process->comm,
			     process);
	}
	term_style(term, STYLE_BOLD);
	show_process(term, "", "all", &census->total);
}

static void show_libraries(struct term *term, const struct census *census)
{
	struct vmview_usage total = { 0 };

	term_style(term, STYLE_DIM);
	term_line(term, "%*s   RSS   PSS   OWN  SWAP  PROGRAM OR LIBRARY", PID_WIDTH, "USERS");
	for (unsigned int i = 0; i < census->libraries->len; i++) {
		const struct census_library *library = g_ptr_array_index(census->libraries, i);

		term_right(term, format_count(library->processes).text, PID_WIDTH);
		put_usage(term, &library->usage);
		term_put(term, "  ");
		if (term_is_screen(term))
			table_end_with_path(term, library->path);
		else
			term_line(term, "%s", library->path);
		usage_add(&total, &library->usage);
	}
	term_style(term, STYLE_BOLD);
	term_goto(term, PID_WIDTH);
	put_usage(term, &total);
	term_line(term, "  all");
}

static void show_omissions(struct term *term, const struct census *census)
{
	g_autoptr(GString) pids = g_string_new(NULL);

	if (census->denied)
		term_paragraph(term, 1,
			       "Left out: %u process%s that you may not read (run with sudo).",
			       census->denied, census->denied == 1 ? "" : "es");
	array_for_each(const pid_t, pid, census->gone)
		g_string_append_printf(pids, " %d", *pid);
	if (pids->len)
		term_paragraph(term, 1,
			       "Left out, having exited or called execve while being read:%s.",
			       pids->str);
}

void top_show(struct term *term, const struct census *census, bool by_library)
{
	const struct vmview_usage *total = &census->total.usage;
	const unsigned int count = census->processes->len;

	term_style(term, STYLE_BOLD);
	term_paragraph(
		term, 0, "%s process%s: %s of RAM by fair shares (RSS adds up to %s), %s in swap",
		format_count(count).text, count == 1 ? "" : "es", format_size(total->pss).text,
		format_size(total->rss).text, format_size(total->swap).text);
	term_newline(term);
	if (by_library)
		show_libraries(term, census);
	else
		show_processes(term, census);
	term_newline(term);
	if (!term->brief)
		term_paragraph(
			term, 1,
			"RSS counts a shared page in every process, PSS divides it among them, and OWN leaves it out.%s",
			by_library ? "" : " The last six columns split the PSS by role.");
	if (total->hugetlb)
		term_paragraph(term, 1,
			       "They also map %s of hugetlb pages, which these figures leave out.",
			       format_size(total->hugetlb).text);
	show_omissions(term, census);
}

static void json_cost_fields(struct json *json, const struct vmview_usage *usage)
{
	json_number(json, "rss", usage->rss);
	json_number(json, "pss", usage->pss);
	json_number(json, "private", usage->unshared);
	json_number(json, "swap", usage->swap);
}

static void json_process_fields(struct json *json, const struct census_process *process)
{
	json_cost_fields(json, &process->usage);
	json_begin_object(json, "roles");
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		if (!process->roles[role].rss && !process->roles[role].swap)
			continue;
		json_begin_object(json, role_name(role));
		json_cost_fields(json, &process->roles[role]);
		json_end(json);
	}
	json_end(json);
}

static void json_lists(struct json *json, const struct census *census)
{
	json_begin_array(json, "processes");
	for (unsigned int i = 0; i < census->processes->len; i++) {
		const struct census_process *process = g_ptr_array_index(census->processes, i);

		json_begin_object(json, NULL);
		json_signed(json, "pid", process->pid);
		json_number(json, "uid", process->uid);
		json_string(json, "comm", process->comm);
		json_process_fields(json, process);
		json_end(json);
	}
	json_end(json);
	json_begin_array(json, "libraries");
	for (unsigned int i = 0; i < census->libraries->len; i++) {
		const struct census_library *library = g_ptr_array_index(census->libraries, i);

		json_begin_object(json, NULL);
		json_string(json, "path", library->path);
		json_number(json, "processes", library->processes);
		json_cost_fields(json, &library->usage);
		json_end(json);
	}
	json_end(json);
}

void top_json(struct json *json, const struct census *census, const char *source)
{
	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_string(json, "source", source);
	json_number(json, "denied", census->denied);
	json_begin_array(json, "gone");
	array_for_each(const pid_t, pid, census->gone)
		json_signed(json, NULL, *pid);
	json_end(json);
	json_begin_object(json, "totals");
	json_process_fields(json, &census->total);
	json_end(json);
	json_lists(json, census);
	json_end(json);
}
