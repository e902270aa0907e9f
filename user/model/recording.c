// SPDX-License-Identifier: GPL-2.0
#include "model/recording.h"

/* A field's number is its place in its list, for good: add at the end, and remove nothing. */
/* clang-format off */
#define FIELD(member, kind, limit) \
	{ offsetof(struct event, member), G_SIZEOF_MEMBER(struct event, member), kind, limit }
#define NUMBER(member) FIELD(member, FIELD_NUMBER, 0)
#define CHOICE(member, limit) FIELD(member, FIELD_NUMBER, limit)
#define TRUTH(member) FIELD(member, FIELD_TRUTH, 0)
#define NAME(member) FIELD(member, FIELD_NAME, 0)
#define TEXT(member) FIELD(member, FIELD_TEXT, 0)
#define LIST(...) { (const struct field[]){ __VA_ARGS__ }, \
		    sizeof((const struct field[]){ __VA_ARGS__ }) / sizeof(struct field) }

/* These two are frozen: a new member of theirs goes at the end of each list that has them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a member. */
#define SITE(site) NUMBER(site.ip), NUMBER(site.offset), NAME(site.object), NAME(site.function), \
	NAME(site.file), NUMBER(site.line)
#define LABEL(label) CHOICE(label.role, ROLE_COUNT), NAME(label.object), NAME(label.section), \
	NAME(label.symbol), NUMBER(label.symbol_offset), NAME(label.name), NAME(label.creator), \
	NUMBER(label.tid), TRUTH(label.guess)
/* NOLINTEND(bugprone-macro-parentheses) */

const struct fields recording_common_fields = LIST(
	NUMBER(pid), NUMBER(tid), NUMBER(time), NAME(program), TRUTH(descendant),
	CHOICE(phase, PHASES));

const struct fields recording_own_fields[EVENT_TYPES] = {
	[EVENT_START] = LIST(NAME(start.kernel), NAME(start.huge_pages), TRUTH(start.attached)),
	[EVENT_END] = LIST(NUMBER(end.dropped), NUMBER(end.unseen), NUMBER(end.unfollowed),
		TRUTH(end.cut_short)),
	[EVENT_NOTE] = LIST(TEXT(note)),
	[EVENT_FAULT] = LIST(NUMBER(fault.address), NUMBER(fault.ns), NUMBER(fault.pages),
		NUMBER(fault.page_size), NUMBER(fault.old_frame), NUMBER(fault.new_frame),
		CHOICE(fault.cause, CAUSES), CHOICE(fault.access, ACCESSES),
		CHOICE(fault.mode, MODES), TRUTH(fault.major), LABEL(fault.label), SITE(fault.code),
		NAME(fault.syscall), SITE(fault.caller)),
	[EVENT_SYSCALL] = LIST(NAME(syscall.name), NUMBER(syscall.args[0]), NUMBER(syscall.args[1]),
		NUMBER(syscall.args[2]), NUMBER(syscall.args[3]), NUMBER(syscall.args[4]),
		NUMBER(syscall.args[5]), TEXT(syscall.texts[0]), TEXT(syscall.texts[1]),
		NUMBER(syscall.result), NUMBER(syscall.ns), TRUTH(syscall.compat),
		TRUTH(syscall.entered), TRUTH(syscall.returned), SITE(syscall.code)),
	[EVENT_PHASE] = LIST(SITE(began.code), TRUTH(began.inferred)),
	[EVENT_EXEC] = LIST(TEXT(exec.path), TEXT(exec.command), NUMBER(exec.entry), NUMBER(exec.sp),
		NUMBER(exec.word_size)),
	[EVENT_MAP] = LIST(NUMBER(map.start), NUMBER(map.end), NUMBER(map.offset), NUMBER(map.flags),
		CHOICE(map.change, MAP_CHANGES), LABEL(map.label)),
	[EVENT_FORK] = LIST(NUMBER(fork.pid), NUMBER(fork.tid), TRUTH(fork.shares_memory)),
	[EVENT_EXIT] = LIST(NUMBER(exit.status), NUMBER(exit.before.minor), NUMBER(exit.before.major),
		NUMBER(exit.kernel.minor), NUMBER(exit.kernel.major), NUMBER(exit.traced.minor),
		NUMBER(exit.traced.major)),
	[EVENT_BIND] = LIST(NAME(bind.symbol), NAME(bind.version), NAME(bind.object),
		NUMBER(bind.slot), NUMBER(bind.before), SITE(bind.after), SITE(bind.caller)),
};
/* clang-format on */
