// SPDX-License-Identifier: GPL-2.0
#include "view/verdict.h"

#include "elf/demangle.h"
#include "elf/place.h"
#include "elf/place_words.h"
#include "model/overflow.h"
#include "model/syscall.h"
#include "view/term.h"

/* Linux maps nothing below this (vm.mmap_min_addr), so that NULL plus an offset faults. */
#define NULL_REACH (64 * KIB)
/* Further from a mapping than this, an address is not said to have run off it. */
#define NEAR (64 * KIB)

/* Phrases are short and a crash is judged once, so they are interned rather than owned. */
G_GNUC_PRINTF(1, 2) static const char *phrase(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return intern(text);
}

static void remark(struct crash *crash, const char *text)
{
	g_ptr_array_add(crash->remarks, g_strdup(text));
}

/* `where` follows the address, if there is one: "write to 0x10, where nothing is mapped". */
static void conclude(struct crash *crash, enum verdict verdict, const char *title,
		     const char *account, const char *where)
{
	static const char *const accesses[] = { "read of", "write to", "jump to", "access to" };

	crash->verdict = verdict;
	crash->sentence = g_strdup_printf("%s: %s.", title, account);
	crash->evidence = !crash->attempt.has_address ?
				  g_strdup(where) :
				  g_strdup_printf("%s 0x%" PRIx64 ", %s",
						  crash->returned ? "return to" :
								    accesses[crash->attempt.access],
						  crash->attempt.address, where);
}

static const char *amount(uint64_t bytes)
{
	if (bytes && bytes < GIB && bytes % MIB == 0)
		return phrase("%" PRIu64 "M", bytes / MIB);
	return bytes < 10 * KIB ? phrase("%s B", format_count(bytes).text) :
				  phrase("%s", format_size(bytes).text);
}

static const char *function_phrase(const char *function, const char *otherwise)
{
	return !function ? otherwise : strchr(function, '(') ? function : phrase("%s()", function);
}

/* The code that called the library that failed, if it is another library's; else NULL. */
static const struct code_point *go_between(const struct crash *crash)
{
	const struct object *failed = NULL;

	array_for_each(const struct frame, frame, crash->backtrace->frames) {
		const struct object *object = frame->code->object;

		if (!object || object->kind == OBJECT_VDSO)
			continue;
		if (frame->code->source.file || object->kind == OBJECT_EXECUTABLE)
			break;
		if (failed && object != failed)
			return frame->code;
		failed = object;
	}
	return NULL;
}

/* "called from main()", or "reached from main() through libz". */
static const char *arrival(const struct crash *crash)
{
	const struct code_point *between = go_between(crash);
	const char *own = function_phrase(crash->own.function, "the program");

	return between ? phrase("reached from %s through %s", own,
				object_short_name(between->object)) :
			 phrase("called from %s", own);
}

static const char *actor(const struct crash *crash)
{
	const struct location *inner = &crash->location, *own = &crash->own;
	const char *name = function_phrase(inner->function, inner->object ?: "the program");

	if (own->address == inner->address || !own->function)
		return name;
	return phrase("%s, %s,", inner->object ?: name, arrival(crash));
}

static const char *verb(const struct crash *crash)
{
	static const char *const verbs[] = { "reads", "writes to", "jumps to", "touches" };

	return crash->first_frame || (crash->attempt.access == ACCESS_EXECUTE &&
				      instruction_is(&crash->instruction, "call")) ?
		       "calls" :
		       verbs[crash->attempt.access];
}

/* "main() writes to p->next" or "main() writes to 0x1234". */
static const char *deed(const struct crash *crash)
{
	const struct culprit *culprit = &crash->culprit;
	const char *what = phrase("0x%" PRIx64, crash->attempt.address);

	if (crash->returned)
		return phrase("%s returns to %s",
			      function_phrase(crash->location.function, "a function"), what);
	if (culprit->name && culprit->member)
		what = phrase("%s%s%s", *culprit->member ? "" : "*", culprit->name,
			      culprit->member);
	else if (culprit->name && culprit->value == crash->attempt.address)
		what = phrase("where %s points", culprit->name);
	return phrase("%s %s %s", actor(crash), verb(crash), what);
}

/* Text where an address should be is the mark of a string that ran over its buffer. */
static void remark_on_address(struct crash *crash)
{
	const uint64_t value = crash->culprit.name ? crash->culprit.value : crash->attempt.address;
	char text[sizeof(value) + 1] = "";
	size_t length = 0;

	if (crash->culprit.name)
		remark(crash, phrase("%s is 0x%" PRIx64 ".", crash->culprit.name, value));
	if (crash->returned)
		remark(crash,
		       "The return address on the stack has been overwritten, as by a write past "
		       "the end of a local array.");
	memcpy(text, &value, sizeof(value));
	while (g_ascii_isprint(text[length]))
		length++;
	if (!text[length] && length >= crash->space->process.word_size / 2 + 2 + (length == 6))
		remark(crash, phrase("As text, that address reads \"%s\".", text));
}

static const char *region_phrase(const struct crash *crash, uint64_t address)
{
	const struct place place = place_at(crash->space, address);

	if (place.object)
		return object_short_name(place.object);
	if (place.role == ROLE_HEAP || place.role == ROLE_STACK)
		return phrase("the %s", role_name(place.role));
	if (place.region->path && place.role != ROLE_ANON)
		return path_last_part(place.region->path);
	return phrase("an anonymous mapping of %s",
		      amount(place.region->end - place.region->start));
}

static const char *page_phrase(const struct crash *crash, const struct region *region)
{
	return phrase("in a %.3s page of %s", region_perms(region),
		      region_phrase(crash, crash->attempt.address));
}

static bool judge_overflow(struct crash *crash)
{
	struct overflow overflow;
	const char *name, *stack, *account;

	if (!overflow_find(crash, &overflow))
		return false;
	name = function_phrase(overflow.frame->code->function, "a function with no symbol");
	stack = phrase(overflow.is_main || crash->tid == crash->space->process.pid ?
			       "the %s stack" :
			       "the thread's %s stack",
		       amount(overflow.size));
	if (!overflow.bytes)
		account = phrase("%s is full", stack);
	else if (overflow.calls == 1)
		account = phrase("%s takes %s for its own frame, and %s has no room for it", name,
				 amount(overflow.bytes), stack);
	else
		account = phrase(
			"%s is %s calls deep%s, at %s a call, and %s is full", name,
			format_count(overflow.calls).text,
			overflow.helpers ? phrase(" by way of %u other function%s",
						  overflow.helpers, plural(overflow.helpers)) :
					   "",
			amount((overflow.bytes + overflow.calls / 2) / overflow.calls), stack);
	conclude(crash, VERDICT_STACK_OVERFLOW, "Stack overflow", account,
		 phrase("%s below the stack's limit",
			amount(overflow.floor - crash->attempt.address)));
	if (overflow.calls == 1)
		remark(crash, "Large arrays belong in static storage, or on the heap.");
	return true;
}

static bool is_null(const struct crash *crash)
{
	const uint64_t address = crash->attempt.address;

	return address < NULL_REACH || (crash->culprit.name && !crash->culprit.value) ||
	       bytes_mask(crash->space->process.word_size) - address < PAGE_BYTES - 1;
}

static void judge_null(struct crash *crash)
{
	const struct culprit *culprit = &crash->culprit;
	const uint64_t address = crash->attempt.address;
	const char *account;

	if (crash->returned)
		account = deed(crash);
	else if (!culprit->name && address)
		account = phrase(
			"%s, which is %s %s 0", deed(crash),
			amount(address < NULL_REACH ?
				       address :
				       -address & bytes_mask(crash->space->process.word_size)),
			address < NULL_REACH ? "past" : "before");
	else if (!culprit->name)
		account = phrase("%s %s address 0", actor(crash), verb(crash));
	else if (culprit->value)
		account = phrase("%s is %" PRId64 ", a small number rather than an address, and %s",
				 culprit->name,
				 sign_extend(culprit->value, crash->space->process.word_size),
				 deed(crash));
	else if (culprit->member && *culprit->member && address)
		account = phrase("%s is 0, and %s%s is %s into the %s", culprit->name,
				 culprit->name, culprit->member, amount(address),
				 *culprit->member == '[' ? "array" : "struct");
	else if (culprit->member)
		account = phrase("%s is 0, and %s", culprit->name, deed(crash));
	else
		account = phrase("%s is 0, and %s %s %s", culprit->name, actor(crash), verb(crash),
				 crash->attempt.access == ACCESS_EXECUTE ? "it" :
									   "what it points at");
	conclude(crash, VERDICT_NULL_POINTER, "NULL pointer", account, "where nothing is mapped");
	if (crash->returned)
		remark_on_address(crash);
}

static const char *neighbour_phrase(const struct crash *crash)
{
	const struct space *space = crash->space;
	const uint64_t address = crash->attempt.address;
	const unsigned int index = space_region_index(space, address);
	const uint64_t past = index ? address - space_region(space, index - 1)->end : UINT64_MAX;
	const uint64_t before = index < space->regions->len ?
					space_region(space, index)->start - address :
					UINT64_MAX;

	if (MIN(past, before) >= NEAR)
		return NULL;
	if (before < past)
		return phrase("%s below the start of %s", amount(before),
			      region_phrase(crash, address + before));
	return phrase("%s past the end of %s", past ? amount(past) : "just",
		      region_phrase(crash, address - past - 1));
}

static void judge_unmapped(struct crash *crash)
{
	const unsigned int levels = crash->space->process.levels ?: VMVIEW_MAX_LEVELS - 1;
	const uint64_t address = crash->attempt.address;
	const char *neighbour = neighbour_phrase(crash);

	if (!x86_is_canonical(address, levels))
		conclude(crash, VERDICT_NON_CANONICAL, "Non-canonical address",
			 phrase("%s, and no program can have such an address", deed(crash)),
			 phrase("whose top %u bits are not all alike",
				65 - PAGE_BITS - levels * TABLE_INDEX_BITS));
	else if (address >= x86_kernel_start(levels))
		conclude(crash, VERDICT_KERNEL_ADDRESS, "Kernel address",
			 phrase("%s, in the half of the address space that is the kernel's",
				deed(crash)),
			 "which user code may not touch");
	else
		conclude(crash, VERDICT_UNMAPPED, "Unmapped address",
			 phrase("%s, %s", deed(crash),
				neighbour ?: "which is in no mapping, nor near one"),
			 "where nothing is mapped");
	remark_on_address(crash);
}

/* "motto is in .rodata", or failing a symbol, what was done. */
static const char *datum_phrase(const struct crash *crash, const struct place *place)
{
	const char *home =
		place->section ? place->section->name : region_phrase(crash, place->address);

	if (place->symbol)
		return phrase("%s is in %s", demangle(place->symbol->name), home);
	return phrase("%s, in %s", deed(crash), home);
}

static void judge_readonly(struct crash *crash, const struct place *place)
{
	const char *title = place->role == ROLE_TEXT   ? "Write to code" :
			    place->role == ROLE_RODATA ? "Write to a constant" :
							 "Write to read-only memory";

	conclude(crash, VERDICT_WRITE_TO_READONLY, title,
		 phrase("%s, which %s", datum_phrase(crash, place),
			place->role == ROLE_RELRO ?
				"was made read-only once the loader had filled it in" :
			place->role == ROLE_TEXT ? "may only be read and run" :
						   "may only be read"),
		 page_phrase(crash, place->region));
	if (place->role == ROLE_RODATA && !place->symbol)
		remark(crash,
		       "String literals live there. To change one, copy it: char s[] = \"...\".");
}

static void judge_bus(struct crash *crash, const struct region *region)
{
	const uint64_t offset = region->offset + crash->attempt.address - region->start;
	const char *name = region_phrase(crash, crash->attempt.address);
	const char *title = "Past the end of a file";

	if (!(region->flags & VMVIEW_VMA_FILE) || (region->flags & VMVIEW_VMA_HUGETLB) ||
	    crash->signal.si_code != BUS_ADRERR ||
	    (crash->file_size != UNKNOWN && offset < crash->file_size))
		conclude(
			crash, VERDICT_BUS_ERROR, "Bus error",
			phrase("%s, and the kernel cannot supply the page: a full disk, a failed read or no huge page",
			       deed(crash)),
			page_phrase(crash, region));
	else if (crash->file_size == UNKNOWN)
		conclude(
			crash, VERDICT_PAST_END_OF_FILE, "Past the end of a file, most likely",
			phrase("%s has no page for byte %s, and without root its size cannot be learned",
			       name, format_count(offset).text),
			page_phrase(crash, region));
	else
		conclude(crash, VERDICT_PAST_END_OF_FILE, title,
			 phrase("%s has %s byte%s, and %s %s byte %s of its mapping", name,
				format_count(crash->file_size).text, plural(crash->file_size),
				actor(crash), verb(crash), format_count(offset).text),
			 page_phrase(crash, region));
}

static void judge_mapped(struct crash *crash, const struct place *place)
{
	const struct region *region = place->region;

	if (crash->signal.si_signo == SIGBUS) {
		judge_bus(crash, region);
	} else if (crash->signal.si_code == SI_KERNEL) {
		conclude(crash, VERDICT_MISALIGNED, "Misaligned access",
			 phrase("%s uses %s, which needs an address that is a multiple of %u",
				actor(crash), crash->instruction.name,
				crash->instruction.operands[MAX(crash->attempt.operand, 0)].size),
			 page_phrase(crash, region));
	} else if (region_is_accessible(region) && crash->attempt.access == ACCESS_EXECUTE) {
		conclude(crash, VERDICT_EXECUTE_DATA, "Executing data",
			 phrase("%s, which may not be run", datum_phrase(crash, place)),
			 page_phrase(crash, region));
		remark_on_address(crash);
	} else if (crash->signal.si_code == SEGV_ACCERR && (region->flags & VMVIEW_VMA_READ) &&
		   !(region->flags & VMVIEW_VMA_WRITE)) {
		crash->attempt.access = ACCESS_WRITE;
		judge_readonly(crash, place);
	} else {
		conclude(crash, VERDICT_NO_ACCESS, "No access",
			 phrase("%s, which is %s", deed(crash),
				!region_is_accessible(region) ?
					"mapped PROT_NONE, as guards and reservations are" :
				crash->signal.si_code == SEGV_MAPERR ?
					"a guard page inside a mapping" :
					"locked by a protection key"),
			 page_phrase(crash, region));
		remark_on_address(crash);
	}
}

static void judge_memory(struct crash *crash)
{
	const struct place place = place_at(crash->space, crash->attempt.address);

	if (crash->signal.si_code != SI_KERNEL && judge_overflow(crash))
		return;
	if (place.region)
		judge_mapped(crash, &place);
	else if (is_null(crash))
		judge_null(crash);
	else
		judge_unmapped(crash);
}

static const char *arithmetic_account(const struct crash *crash)
{
	if (!instruction_is(&crash->instruction, "div idiv"))
		return phrase("%s meets a floating-point exception that it asked to trap",
			      actor(crash));
	return phrase(crash->operand_value ?
			      "%s gets a quotient too large to hold, as INT_MIN / -1 is" :
			      "%s divides an integer by zero",
		      actor(crash));
}

static void judge_instruction(struct crash *crash)
{
	const struct instruction *instruction = &crash->instruction;
	const char *signal = signal_name(crash->signal.si_signo);

	if (crash->signal.si_signo == SIGFPE)
		conclude(crash, VERDICT_ARITHMETIC, "Arithmetic error", arithmetic_account(crash),
			 signal);
	else if (crash->signal.si_signo == SIGILL)
		conclude(
			crash, VERDICT_ILLEGAL_INSTRUCTION, "Illegal instruction",
			phrase(instruction_is(instruction, "ud*") ?
				       "%s reaches a trap that the compiler put there, for __builtin_trap() or undefined behaviour" :
				       "%s runs bytes that are no instruction of this CPU",
			       actor(crash)),
			signal);
	else
		conclude(
			crash, VERDICT_PROTECTION_FAULT, "Protection fault",
			instruction_class(instruction) == CLASS_SYSTEM ?
				phrase("%s uses %s, which only the kernel may", actor(crash),
				       instruction->name) :
				phrase("the CPU or the kernel refuses what %s does, and names no address",
				       actor(crash)),
			signal);
}

static const char *libc_finding(const char *words)
{
	if (strstr(words, "overflow detected"))
		return "a buffer about to overflow";
	if (strstr(words, "free") || strstr(words, "alloc") || strstr(words, "corrupt") ||
	    strstr(words, "chunk"))
		return "the heap misused or damaged";
	return "something badly wrong";
}

static const char *abort_account(const struct crash *crash, const char *caller)
{
	const struct code_point *between = go_between(crash);
	const char *words = crash->last_words;
	const char *checked =
		between ? function_phrase(between->function, object_short_name(between->object)) :
			  caller;

	array_for_each(const struct frame, frame, crash->backtrace->frames)
		if (!g_strcmp0(frame->code->function, "__cxa_throw"))
			return phrase("a C++ exception is thrown under %s, and nothing catches it",
				      caller);
	if (!words)
		return phrase("%s gives up, by abort() or a call that leads to it", caller);
	if (strstr(words, "stack smashing"))
		return phrase("%s wrote past the end of a local array, and over its stack canary",
			      checked);
	if (strstr(words, "Assertion"))
		return phrase("an assertion in %s does not hold", checked);
	return phrase("the C library, %s, finds %s", arrival(crash), libc_finding(words));
}

static void judge_signal(struct crash *crash)
{
	const siginfo_t *signal = &crash->signal;
	const char *name = signal_name(signal->si_signo);
	const char *caller = function_phrase(crash->own.function, "the program");
	const bool is_own = signal->si_code <= 0 && signal->si_pid == crash->space->process.pid;

	if (is_own && signal->si_signo == SIGABRT)
		conclude(crash, VERDICT_ABORT, "Abort", abort_account(crash, caller),
			 crash->last_words ?: name);
	else if (is_own)
		conclude(crash, VERDICT_SIGNAL, "Signal",
			 phrase("the program sends itself %s", name), "no fault");
	else if (signal->si_code <= 0)
		conclude(crash, VERDICT_SIGNAL, "Signal",
			 phrase("process %d sent %s; the program itself did nothing wrong",
				signal->si_pid, name),
			 "no fault");
	else
		conclude(crash, VERDICT_SIGNAL, "Signal",
			 phrase(signal->si_signo == SIGSYS ?
					"%s makes a system call that a seccomp filter forbids" :
					"%s reaches a breakpoint, with no debugger there",
				actor(crash)),
			 name);
}

void verdict_reach(struct crash *crash)
{
	if (crash->attempt.has_address)
		judge_memory(crash);
	else if (signal_is_fault(&crash->signal))
		judge_instruction(crash);
	else
		judge_signal(crash);
}
