// SPDX-License-Identifier: GPL-2.0
#include "elf/where.h"

#include <dwarf.h>
#include <errno.h>

#include "elf/binary.h"
#include "elf/code.h"
#include "elf/debuginfo.h"
#include "elf/demangle.h"
#include "elf/spot.h"
#include "elf/symbols.h"
#include "model/x86_calls.h"

#define HOSTS_NAMED_MAX 3
#define SCOPE_DEPTH_MAX 256

/* A row of a line table at which a statement begins. */
struct statement {
	uint64_t address;
	int line;
	const char *file;
	bool ends_prologue;
};

bool where_parse(const char *text, struct where *where, GError **error)
{
	g_autofree char *name = g_strstrip(g_strdup(text));
	char *colon = strrchr(name, ':');
	guint64 line = 0;

	*where = (struct where){ .kind = WHERE_FUNCTION, .text = intern(name) };
	if (!g_ascii_strcasecmp(name, "entry")) {
		where->kind = WHERE_ENTRY;
	} else if (!g_ascii_strcasecmp(name, "exit")) {
		/* All handlers have run by then, and all threads are still alive. */
		*where = (struct where){ .kind = WHERE_EXIT, .text = where->text, .name = "_exit" };
		return true;
	} else if (colon && colon > name && colon[-1] != ':') {
		if (!g_ascii_string_to_unsigned(colon + 1, 10, 1, INT_MAX, &line, NULL))
			return fail(error, EINVAL, "in '%s', no line number follows the colon",
				    name);
		where->kind = WHERE_LINE;
		*colon = '\0';
	} else if (!*name || *name == ':' || g_ascii_isdigit(*name)) {
		return fail(error, EINVAL,
			    "--at takes a function, FILE:LINE, entry or exit; not '%s'", name);
	} else if (g_str_has_suffix(name, "()")) {
		name[strlen(name) - 2] = '\0';
	}
	where->name = intern(name);
	where->line = (int)line;
	return true;
}

static bool statement_read(Dwarf_Lines *lines, size_t index, struct statement *statement)
{
	Dwarf_Line *row = dwarf_onesrcline(lines, index);
	bool begins = false, ends = true;

	dwarf_linebeginstatement(row, &begins);
	dwarf_lineendsequence(row, &ends);
	statement->file = dwarf_linesrc(row, NULL, NULL);
	return begins && !ends && statement->file && !dwarf_lineaddr(row, &statement->address) &&
	       !dwarf_lineno(row, &statement->line) &&
	       !dwarf_lineprologueend(row, &statement->ends_prologue);
}

/*
 * Clang marks the place. With GCC it is the function's second statement, which in optimised
 * code shares the first one's address. Returns 0 if the lines do not tell.
 */
static uint64_t prologue_end(const struct image *image, const struct symbol *function)
{
	uint64_t second = 0;
	unsigned int seen = 0;
	Dwarf_Lines *lines;
	Dwarf_Die unit;
	size_t count;

	if (!debuginfo_unit_at(image, function->start, &unit) ||
	    dwarf_getsrclines(&unit, &lines, &count) ||
	    dwarf_srclang(&unit) == DW_LANG_Mips_Assembler)
		return 0;
	for (size_t i = 0; i < count; i++) {
		struct statement statement;

		if (!statement_read(lines, i, &statement) ||
		    statement.address - function->start >= function->size)
			continue;
		if (statement.ends_prologue)
			return statement.address;
		if (++seen == 2)
			second = statement.address;
	}
	return second;
}

static struct where_spot function_spot(const struct object *object, const struct symbol *function)
{
	struct where_spot spot = { .address = object->bias + function->start,
				   .resolver = function->type == STT_GNU_IFUNC };
	uint8_t code[X86_INSTRUCTION_MAX];
	const size_t setup =
		x86_frame_setup_size(code, code_read(object, spot.address, code, sizeof(code)));
	/* A library with no frame pointers is optimised, and its debug file slow to unpack. */
	const uint64_t end = setup || object->kind == OBJECT_EXECUTABLE ?
				     prologue_end(object->image, function) :
				     0;

	spot.body = end ? object->bias + end : spot.address + setup;
	return spot;
}

static bool is_code(const struct image *image, uint64_t address)
{
	const struct segment *segment = image_segment_at(image, address);

	return segment && (segment->flags & PF_X) &&
	       address >= image_extent(image).start + EI_NIDENT;
}

/* GCC's specialised copies, such as sum.constprop.0, are called in the function's place. */
static bool is_copy_of(const char *symbol, const char *name)
{
	const size_t length = strlen(name);

	return !strncmp(symbol, name, length) && symbol[length] == '.' &&
	       (strstr(symbol, ".constprop.") || strstr(symbol, ".isra.") ||
		strstr(symbol, ".lto_priv.")) &&
	       !strstr(symbol, ".cold") && !strstr(symbol, ".part.");
}

/*
 * Whether a C++ symbol is one of the name's overloads. Only in the program itself may the
 * scope be left out: `read` must not find std::istream::read before libc's.
 */
static bool is_overload_of(const char *symbol, const char *name, bool any_scope)
{
	const char *unqualified = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
	const char *plain, *at;

	if (!g_str_has_prefix(symbol, "_Z") ||
	    !strstr(symbol, unqualified + (*unqualified == '~')) || strstr(symbol, ".cold") ||
	    strstr(symbol, ".part."))
		return false;
	plain = demangle(symbol);
	for (at = plain; (at = strstr(at, name)); at++) {
		const char after = at[strlen(name)];
		const bool starts = at == plain || at[-1] == ' ' || (any_scope && at[-1] == ':');
		int depth = 0;

		/* Not among the arguments, of the function or of a template. */
		for (const char *c = plain; c < at; c++)
			depth += (*c == '(' || *c == '<') - (*c == ')' || *c == '>');
		if (starts && !depth && after && strchr("(<[", after) && !strstr(at, ")::") &&
		    !g_str_has_prefix(symbol, "_ZT"))
			return true;
	}
	return false;
}

static void spot_add(GArray *spots, struct where_spot spot)
{
	array_for_each(const struct where_spot, known, spots)
		if (known->address == spot.address)
			return;
	g_array_append_val(spots, spot);
}

static void function_find(const char *name, const struct object *object, GArray *spots)
{
	const struct image *image = symbols_load(object->image);
	const struct symbol *best = image_symbol_named(image, name);

	array_for_each(const struct symbol, symbol, image->symbols) {
		/* Static functions may share a name; old versions of a function rank lower. */
		const bool named =
			best && symbol->rank == best->rank && g_str_equal(symbol->name, name);

		if (symbol->type != STT_TLS && symbol->type != STT_OBJECT &&
		    (named || is_copy_of(symbol->name, name) ||
		     is_overload_of(symbol->name, name, object->kind == OBJECT_EXECUTABLE)) &&
		    is_code(image, symbol->start))
			spot_add(spots, function_spot(object, symbol));
	}
}

/* Whether the name is the path's last components. DWARF's path is relative to `directory`. */
static bool path_matches(const char *directory, const char *path, const char *name)
{
	g_autofree char *whole = NULL;
	g_autofree char *ending = NULL;

	if (!g_str_equal(path_last_part(path), path_last_part(name)))
		return false;
	if (!strchr(name, '/'))
		return true;
	whole = g_canonicalize_filename(path, directory && *directory == '/' ? directory : "/");
	ending = g_canonicalize_filename(name, "/");
	return g_str_has_suffix(whole, ending);
}

/* The function, or the inlined call, that holds the address. */
static Dwarf_Off function_scope(Dwarf_Die *unit, uint64_t address)
{
	g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(Dwarf_Die));

	scopes_find(unit, address, scopes);
	for (unsigned int i = scopes->len; i--;)
		if (dwarf_tag(&g_array_index(scopes, Dwarf_Die, i)) != DW_TAG_lexical_block)
			return dwarf_dieoffset(&g_array_index(scopes, Dwarf_Die, i));
	return 0;
}

/* The statements of the file's first line, from the wanted one on, that has any. */
static bool statements_find(const struct where *where, const struct image *image, Dwarf_Die *unit,
			    GArray *found)
{
	const char *directory = code_unit_directory(unit);
	bool has_file = false;
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(unit, &lines, &count))
		return false;
	for (size_t i = 0; i < count; i++) {
		const int best =
			found->len ? g_array_index(found, struct statement, 0).line : INT_MAX;
		struct statement statement;

		if (!statement_read(lines, i, &statement) || !is_code(image, statement.address) ||
		    !path_matches(directory, statement.file, where->name))
			continue;
		has_file = true;
		if (statement.line < where->line || statement.line > best)
			continue;
		if (statement.line < best)
			g_array_set_size(found, 0);
		g_array_append_val(found, statement);
	}
	return has_file;
}

/* A line's code may be in several pieces, as a for's is. Each copy of it starts at the lowest. */
static void statements_to_spots(const GArray *statements, const struct object *object,
				GArray *spots)
{
	g_autoptr(GHashTable) scopes = g_hash_table_new(NULL, NULL);

	array_for_each(const struct statement, statement, statements) {
		const uint64_t address = object->bias + statement->address;
		const struct symbol *function =
			image_symbol_at(symbols_load(object->image), statement->address);
		struct where_spot spot = { .address = address, .body = address };
		Dwarf_Die unit;

		if (!debuginfo_unit_at(object->image, statement->address, &unit) ||
		    !g_hash_table_add(scopes,
				      GSIZE_TO_POINTER(function_scope(&unit, statement->address))))
			continue;
		if (function && function->start == statement->address)
			spot.body = function_spot(object, function).body;
		spot.line = statement->line;
		spot_add(spots, spot);
	}
}

static bool line_find(const struct where *where, const struct object *object, GArray *spots,
		      GError **error)
{
	g_autoptr(GArray) statements = g_array_new(false, false, sizeof(struct statement));
	Dwarf *dwarf = debuginfo_open(object->image);
	bool has_file = false;
	Dwarf_CU *next = NULL;
	Dwarf_Die unit;

	while (dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL))
		has_file |= statements_find(where, object->image, &unit, statements);
	if (has_file && !statements->len)
		return fail(error, ENOENT, "%s has no code at or after line %d", where->name,
			    where->line);
	statements_to_spots(statements, object, spots);
	return true;
}

bool where_find(const struct where *where, const struct object *object, GArray *spots,
		GError **error)
{
	if (where->kind == WHERE_LINE)
		return line_find(where, object, spots, error);
	function_find(where->name, object, spots);
	return true;
}

static void hosts_find(Dwarf_Die *scope, const char *name, const char *host, GPtrArray *hosts,
		       unsigned int depth, uintptr_t *last_seen)
{
	if (depth > SCOPE_DEPTH_MAX)
		return;
	die_for_each_child(child, scope) {
		const int tag = dwarf_tag(&child);

		if (hosts->len > HOSTS_NAMED_MAX || !die_is_unseen(&child, last_seen))
			return;
		if (tag == DW_TAG_inlined_subroutine && host &&
		    !g_strcmp0(dwarf_diename(&child), name) &&
		    !g_ptr_array_find_with_equal_func(hosts, host, g_str_equal, NULL))
			g_ptr_array_add(hosts, (void *)host);
		hosts_find(&child, name, tag == DW_TAG_subprogram ? dwarf_diename(&child) : host,
			   hosts, depth + 1, last_seen);
	}
}

char *where_inlined(const struct where *where, const struct object *object)
{
	g_autoptr(GPtrArray) hosts = g_ptr_array_new();
	Dwarf *dwarf = where->kind == WHERE_FUNCTION ? debuginfo_open(object->image) : NULL;
	const char *scope_end = dwarf ? strrchr(where->name, ':') : NULL;
	Dwarf_CU *next = NULL;
	Dwarf_Die unit;

	while (dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL))
		hosts_find(&unit, scope_end ? scope_end + 1 : where->name, NULL, hosts, 0,
			   &(uintptr_t){ 0 });
	if (!hosts->len)
		return NULL;
	if (hosts->len > HOSTS_NAMED_MAX) {
		g_ptr_array_set_size(hosts, HOSTS_NAMED_MAX);
		g_ptr_array_add(hosts, "and others");
	}
	g_ptr_array_add(hosts, NULL);
	return g_strjoinv(", ", (char **)hosts->pdata);
}

bool where_may_appear(const struct object *object)
{
	Elf *elf = binary_elf(object->image);
	GElf_Shdr header;
	Elf_Data *table = elf_getdata(binary_section_of_type(elf, SHT_DYNSYM, &header), NULL);
	GElf_Sym entry;

	for (int i = 1; table && gelf_getsym(table, i, &entry); i++) {
		const char *name = elf_strptr(elf, header.sh_link, entry.st_name);

		if (name && entry.st_shndx == SHN_UNDEF &&
		    (g_str_equal(name, "dlopen") || g_str_equal(name, "dlmopen") ||
		     g_str_equal(name, "fexecve") || g_str_has_prefix(name, "execv") ||
		     g_str_has_prefix(name, "execl")))
			return true;
	}
	return false;
}
