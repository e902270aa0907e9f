# SPDX-License-Identifier: GPL-2.0
# For link.bats: compares vmview's claims with readelf -dlrW, objdump -d and LD_DEBUG=bindings,
# which are its arguments, in that order. The last may be left out.

# In decimal, as a string: awk would round a large number in a subscript.
function hex(text, less,    i, value) {
	sub(/^0x/, "", text)
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return sprintf("%.0f", value - less)
}

function differ(words) {
	if (failures++ < 20)
		print words
}

FNR == 1 { part++ }

part == 1 && $1 == "object" {
	file = $2
	bias = hex($3)
	if ($8 == "executable")
		program = file
	opened[$4] = opened[file] = file
	soname[file] = "-"
	now[file] = "false"
	facts[file] = $5 " " $6 " " $7
	next
}

function relocation(address, type, symbol, version) {
	return file " " address " " (type ~ /_RELATIVE/ ? "relative" : type) " " symbol " " version
}

function fills_slot(type) {
	return type ~ /SLOT|GLOB_DAT|IRELATIVE|COPY|TPOFF|DTPMOD/
}

part == 1 {
	symbol = $3 ~ /IRELATIVE/ ? "-" : $4
	fact = relocation(hex($2, bias), $3, symbol, $5)
}

part == 1 && $1 == "relocations" {
	whole[file]
	claimed[fact]
}

part == 1 && $1 == "got" {
	if (fills_slot($3))
		claimed[fact " slot"]
	if ($6 != "-" && symbol != "-")
		claimed[file " " hex($6, bias) " " symbol "@plt"]
	if ($7 ~ /^(changed|unrelocated|-)$/)
		differ("a slot is not explained: " $0)
	if ($7 == "lazy")
		waiting[file " " symbol]
	if (symbol != "-" && $7 ~ /^(symbol|ifunc|copy|stub|tls)$/)
		bound[file " " symbol " " $8]
}

part == 2 && $1 == "File:" { file = $2 }
part == 2 && $1 == "GNU_RELRO" { relro[file] }
part == 2 && $2 == "(SONAME)" { soname[file] = substr($NF, 2, length($NF) - 2) }
part == 2 && $2 ~ /FLAGS|BIND_NOW/ && /NOW/ { now[file] = "true" }
part == 2 && $1 == "Relocation" { packed = /relr/ }

# RELR is a plain list of addresses, or from binutils 2.43 a table with them in a column.
part == 2 && packed && $1 ~ /^[0-9]+:$/ { $0 = $3 }
part == 2 && packed && file in whole && $1 ~ /^[0-9a-f]+$/ && length($1) >= 8 {
	truth[relocation(hex($1), "_RELATIVE", "-", "-")]
}

part == 2 && $3 ~ /^R_/ {
	count = split(NF >= 5 ? $5 : "-", name, /@+/)
	fact = relocation(hex($1), $3, name[1], count > 1 ? name[2] : "-")
	if (file in whole)
		truth[fact]
	if (fills_slot($3))
		truth[fact " slot"]
	if ($3 !~ /SLOT/)
		eager[file " " name[1]]
}

part == 3 && $2 == "file" { file = substr($1, 1, length($1) - 1) }
part == 3 && /@plt>:$/ && !/ABS/ {
	# objdump takes the addend that -z mark-plt leaves for part of the name.
	gsub(/[<>:]|\+0x[0-9a-f]+/, "", $2)
	truth[file " " hex($1) " " $2]
}

# binding file USER [0] to PROVIDER [0]: normal symbol `NAME' [VERSION]
part == 4 && $2 == "binding" && $4 !~ /^linux-(vdso|gate)/ {
	user = $4 in opened ? opened[$4] : program
	symbol = substr($11, 2, length($11) - 2)
	logged[user " " symbol " " ($7 in opened ? opened[$7] : program)]
	# The loader looks up the allocator for its own use, in the program's name.
	if (symbol !~ /^(malloc|calloc|realloc|free|pthread_mutex_(un)?lock)$/ &&
	    (user " " symbol) in waiting && !((user " " symbol) in eager))
		differ("waiting, though the loader bound it: " user " " symbol)
}

END {
	for (file in facts) {
		expected = soname[file] " " now[file] " "
		expected = expected (!(file in relro) ? "none" : now[file] == "true" ? "full" : "partial")
		if (facts[file] != expected)
			differ(file ": " facts[file] ", but readelf has " expected)
	}
	for (fact in truth) {
		compared++
		if (!(fact in claimed))
			differ("only the binutils have: " fact)
	}
	for (fact in claimed)
		if (!(fact in truth))
			differ("only vmview has: " fact)
	for (fact in bound)
		if (ARGC > 4 && !(fact in logged))
			differ("the loader did not bind: " fact)
	if (compared < 20)
		differ("there was too little to compare")
	exit failures > 0
}
