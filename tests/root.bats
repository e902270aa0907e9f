# SPDX-License-Identifier: GPL-2.0
# The rules for running as root, on every command that they concern.

load helpers

SUDO=(env SUDO_UID=4242 SUDO_GID=4242)
OWN=/scratch/student/root-tests
CLOSED=/scratch/root-tests

setup() {
	skip_tracing_helpers
	install -d -o student $OWN
	install -d -m 700 $CLOSED
}

teardown() {
	rm -rf $OWN $CLOSED /scratch/forged.c /scratch/planted
	clean_up
}

credentials() {
	grep -E '^(Uid|Gid|Groups|Cap(Inh|Prm|Eff|Amb)):' "/proc/$1/status"
}

# inheritable PID...: the descriptors of each that an execve would pass on. O_CLOEXEC is 02000000.
inheritable() {
	local pid found files=()

	for pid; do
		files+=("/proc/$pid"/fdinfo/*)
	done
	found=$(grep -sLE '^flags:\s[0-7]*[2367][0-7]{6}$' "${files[@]}") || true
	echo "${found//\/proc\/+([0-9])\/fdinfo\//}"
}

@test "root: under sudo a command has the user's rights and no descriptor of vmview's" {
	local user descriptors command child

	shopt -s extglob
	start_target setpriv --reuid student --regid student --init-groups "$TARGETS/tour"
	user=$(credentials "$PID") descriptors=$(inheritable "$PID" "$PID")
	stop_targets
	# The other commands take --at as these do, and open nothing more.
	for command in {stack,'heap --source=procfs',"save -o $OWN/save"}' --at main --finish' \
		"step -n 1 --finish -o $OWN/step" "why -o $OWN/why" "cow -o $OWN/cow" watch \
		"trace -o $OWN/trace --record $OWN/recording"; do
		# shellcheck disable=SC2086
		start_process "${SUDO[@]}" vmview $command -- "$TARGETS/tour"
		# shellcheck disable=SC2154
		grep -qx ready <&"${target_output[$PID]}"
		read -r child <"/proc/$PID/task/$PID/children" || true
		assert_equal "$command: $(credentials "$child")" "$command: $user"
		assert_equal "$command: $(inheritable "$PID" "$child")" "$command: $descriptors"
		stop_targets
	done
	run -0 stat -c '%U:%G %a' $OWN/{save,step,why,cow,trace,recording}
	assert_equal "$(sort -u <<<"$output")" 'student:student 600'
}

@test "root: under sudo an old file becomes private, and none is written where the user may not" {
	local command

	umask 0
	as_user touch $OWN/{save,why}
	"${SUDO[@]}" vmview save $$ -o $OWN/save
	"${SUDO[@]}" vmview why -o $OWN/why -- true
	assert_equal "$(stat -c %a $OWN/{save,why})" $'600\n600'

	echo precious >$CLOSED/file
	ln -s $CLOSED/file $OWN/link
	for command in 'save --at entry -o' {why,step,trace,cow}' -o' 'trace --record'; do
		# shellcheck disable=SC2086
		run -1 "${SUDO[@]}" vmview $command $OWN/link -- true
		assert_output "vmview: cannot write $OWN/link: Permission denied"
	done
	run -1 "${SUDO[@]}" vmview lab heap --copy /etc/vmview-new
	assert_output 'vmview: cannot make the directory /etc/vmview-new: Permission denied'
	run -1 "${SUDO[@]}" vmview save $$ -o /etc/vmview-new
	assert_output 'vmview: cannot write /etc/vmview-new: Permission denied'
	assert_equal "$(<$CLOSED/file)" precious
}

@test "root: under sudo it reads only the user's files, and alone follows no planted link" {
	local command

	vmview save $$ -o $CLOSED/snapshot
	for command in 'map --from' report "diff $CLOSED/snapshot"; do
		# shellcheck disable=SC2086
		run -1 "${SUDO[@]}" vmview $command $CLOSED/snapshot
		assert_output "vmview: cannot open $CLOSED/snapshot: Permission denied"
	done

	run -1 "${SUDO[@]}" vmview lab $CLOSED
	assert_output "vmview: cannot read $CLOSED/lesson: Permission denied"

	set_kernel /proc/sys/fs/protected_symlinks 1
	echo precious >$CLOSED/file
	as_user ln -s $CLOSED/file /scratch/planted
	for command in "save $$ -o" "report $CLOSED/snapshot --"{html,folded}; do
		# shellcheck disable=SC2086
		run -1 vmview $command /scratch/planted
		assert_output 'vmview: cannot write /scratch/planted: Permission denied'
	done
	assert_equal "$(<$CLOSED/file)" precious
}

# assert_source EXPECTED [PREFIX]...: what step shows of /etc/shadow and of /scratch/forged.c.
assert_source() {
	run -0 "${@:2}" vmview step --json --at forged -- "$TARGETS/walk"
	assert_json '[.steps[0].file, ([.steps[] | select(.offset <= 4) | .source] | first, last)]' \
		"[\"/etc/shadow\",null,$1]"
}

@test "root: no source file is shown that the program's user may not read" {
	echo secret >/scratch/forged.c
	assert_source '"secret"'
	chmod 640 /scratch/forged.c
	assert_source null "${SUDO[@]}"
	chown student /scratch/forged.c
	assert_source '"secret"' "${SUDO[@]}"

	# All may read this one, but only root may get to it.
	mkdir $CLOSED/open
	echo secret >$CLOSED/open/file
	start_target env -C $CLOSED/open "$TARGETS/tour"
	ln -sf "/proc/$PID/cwd/file" /scratch/forged.c
	assert_source null "${SUDO[@]}"

	rm /scratch/forged.c
	mkfifo /scratch/forged.c
	run -0 vmview step --at forged -- "$TARGETS/walk"
	assert_output --partial 'forged.c:1  (no source: not a regular file)'
}

@test "root: no debug file is looked for by a path that the program gives" {
	local program

	for program in secrets-linked secrets-split; do
		run -0 strace -o $CLOSED/calls -e trace=%file \
			vmview stack --at keep_everywhere -- "$TARGETS/$program" word
		assert_output --partial keep_everywhere
		assert grep -q map_files/ $CLOSED/calls
		run -1 grep -E 'bait|\.dw[op]' $CLOSED/calls
	done
}

@test "root: saved files hold no memory, environment or buffer" {
	local program=("$TARGETS/secrets" yromem-ni) file

	export CANARY=in-the-environment
	run -0 vmview save -o $CLOSED/snapshot --at exit --finish -- "${program[@]}"
	assert_line in-memory
	run -0 vmview trace --json -o $CLOSED/trace --record $CLOSED/recording -- "${program[@]}"
	for file in $CLOSED/{snapshot,recording}; do
		# The page carries its data packed.
		vmview report "$file" --html - | sed -n '/^H4sI/,/</{s/<.*//;p}' | base64 -d |
			gunzip >"$file.page"
		vmview report "$file" --folded "$file.folded"
	done
	assert_equal "$(grep -aL secrets $CLOSED/*)" ''
	# As text, as bytes in hexadecimal, or as a word.
	run -1 grep -ailE 'in-memory|696e2d6d656d|6f6d656d2d6e69|in-the-env|696e2d746865' $CLOSED/*
}
