# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Targets with known pages, and the kernel's own account of them.

DEBUGFS=/sys/kernel/debug/vmview

# Keeps the kernel's daemons from moving pages between two looks.
hold_pages_still() {
	set_kernel /sys/kernel/mm/transparent_hugepage/enabled madvise
	set_kernel /proc/sys/vm/compaction_proactiveness 0
}

start_page_kinds() {
	hold_pages_still
	set_kernel /sys/kernel/mm/transparent_hugepage/shmem_enabled advise
	set_kernel /proc/sys/vm/nr_hugepages 6
	set_kernel /sys/kernel/mm/ksm/sleep_millisecs 0
	set_kernel /sys/kernel/mm/ksm/run 1
	start_target page-kinds
	echo 0 >/sys/kernel/mm/ksm/run
	wait_asleep "${FACT[child]}"
}

# start_alone PROGRAM ARGUMENT...: runs it from copies of all its files, so that no other process
# shares its pages and moves its PSS.
start_alone() {
	local copies=$BATS_TEST_TMPDIR/${1##*/}.copies word files=("$1")

	for word in $(LD_TRACE_LOADED_OBJECTS=1 "$1"); do
		[[ $word != /* ]] || files+=("$word")
	done
	mkdir "$copies"
	cp "${files[@]}" "$copies"
	# Or writeback would clean them at some moment.
	sync "$copies"/*
	LC_ALL=C start_target "$copies/ld-linux-x86-64.so.2" --library-path "$copies" \
		"$copies/${1##*/}" "${@:2}"
}

start_bash_alone() {
	start_alone /usr/bin/bash -c 'echo sleeps=1; echo ready; read -r <> <(:)'
}

start_python_alone() {
	start_alone /usr/bin/python3 -ISuc \
		'import _signal; x = [[n] for n in range(20000)]; print("sleeps=1\nready"); _signal.pause()'
}

# smaps_as_layout PID: smaps, in the words of debugfs's `layout`.
smaps_as_layout() {
	awk -v pid="$1" '
		$1 !~ /:$/ { vma = $1 " " $2 " " $3 " " $4 " " $5; sub(/^[^ ]+ [^ ]+ [^ ]+ [^ ]+ [^ ]+ */, ""); name = $0; next }
		{ kib[$1] = $2 }
		$1 == "VmFlags:" {
			printf "%d %s rss=%d pss=%d private=%d dirty=%d referenced=%d", pid, vma, kib["Rss:"],
				kib["Pss:"], kib["Private_Clean:"] + kib["Private_Dirty:"],
				kib["Shared_Dirty:"] + kib["Private_Dirty:"], kib["Referenced:"]
			printf " anon=%d swap=%d huge=%d hugetlb=%d%s\n", kib["Anonymous:"], kib["Swap:"],
				kib["AnonHugePages:"] + kib["ShmemPmdMapped:"] + kib["FilePmdMapped:"],
				kib["Shared_Hugetlb:"] + kib["Private_Hugetlb:"], name == "" ? "" : " " name
		}' "/proc/$1/smaps"
}

# assert_same_vmas EXPECTED ACTUAL: lines in those words. It allows for two things. Every process
# that comes or goes moves the PSS of the kernel's own mappings. And 6.1's smaps omits a huge page
# that is PROT_NONE.
assert_same_vmas() {
	local allow='/ \[v[a-z_]*\]$/s/ pss=[0-9]*//'

	if [[ $VMVIEW_KERNEL == 6.1 && -n ${FACT[thp_protnone]:-} ]]; then
		allow+="; /^[0-9]* ${FACT[thp_protnone]#0x}-/d"
	fi
	assert_regex "$1" '\[stack\]'
	diff <(sed "$allow" <<<"$1") <(sed "$allow" <<<"$2")
}
