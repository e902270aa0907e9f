# SPDX-License-Identifier: GPL-2.0
# Bash completion, as typed into a real shell.

load helpers

# offers LINE...: prints a line for each: what a Tab at its end would list. Readline's
# insert-completions puts them all on the command line, which a function then echoes.
offers() {
	local line keys='' log=$BATS_TEST_TMPDIR/offers

	for line; do
		keys+="$line"$'\e*\001show \n'
	done
	script -qc 'bash --norc' /dev/null >/dev/null <<-EOF
		source /usr/share/bash-completion/bash_completion; source packaging/completion.bash
		cd $BATS_TEST_TMPDIR; touch kept.vms
		show() { echo "\$*" >>$log; }
		$keys
		exit
	EOF
	cat "$log"
}

@test "completion offers commands, options, values, files, pids, roles and labs" {
	start_process sleep infinity
	run -0 offers 'vmview ' 'vmview st' 'vmview link --s' 'vmview top --sort=p' \
		'vmview trace -e fault,sy' 'vmview map --from ke' 'vmview diff a ke' 'vmview heap ' \
		'vmview trace -p ' 'vmview pages --at main he' 'vmview lab lazy' 'vmview why -- readel' \
		'vmview trace --record='
	assert_line -n 0 --regexp '^vmview (--version )?addr cow diff doctor .*why'
	assert_line -n 1 'vmview stack step'
	assert_line -n 2 'vmview link --sections --source='
	assert_line -n 3 'vmview top --sort=pid private pss'
	assert_line -n 4 'vmview trace -e fault,syscall'
	assert_line -n 5 'vmview map --from kept.vms'
	assert_line -n 6 'vmview diff a kept.vms'
	assert_line -n 7 --regexp "^vmview heap 1 (.* )?$PID( |$)"
	# kthreadd has no address space.
	refute_line -n 7 --regexp ' 2 '
	assert_line -n 8 --regexp " $PID( |$)"
	assert_line -n 9 'vmview pages --at main header heap'
	assert_line -n 10 'vmview lab lazy-binding'
	assert_line -n 11 'vmview why -- readelf'
	assert_line -n 12 --partial 'kept.vms'
}
