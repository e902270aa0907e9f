# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A real terminal, through tmux. A file that loads this calls end_terminal from its teardown.

terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# Leaves the screen in $output.
screen_has() {
	output=$(terminal capture-pane -p)
	[[ $output == *"$1"* ]]
}

await_screen() {
	wait_until screen_has "$1"
}

# press KEYS... EXPECTED
press() {
	terminal send-keys "${@:1:$#-1}"
	await_screen "${!#}"
}

end_terminal() {
	[[ ! -S $BATS_TEST_TMPDIR/tmux ]] || terminal kill-server || true
}
