# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The commands that run a program themselves, beside gdb doing the same; then those with no peer.

gdb=(gdb -batch -nx -iex 'set debuginfod enabled off')
steps=$(size 500 20)

peer 'gdb: break, run, bt full' "${gdb[@]}" -ex 'break many' -ex run -ex 'bt full' "$TARGETS/frames"
subject 'vmview stack --at' faster=2 vmview stack --at many -- "$TARGETS/frames"
subject '  --json' faster=2 vmview stack --json --at many -- "$TARGETS/frames"
race 'launch: stop in a function' 5

# shellcheck disable=SC2016
peer 'gdb: stepi, x/i' "${gdb[@]}" -ex 'break Py_BytesMain' -ex run -ex 'display/i $pc' \
	-ex "python [gdb.execute('stepi') for _ in range($steps)]" /usr/bin/python3
subject 'vmview step' faster=2 vmview step -n "$steps" --at Py_BytesMain -- /usr/bin/python3
subject '  --json' faster=2 vmview step --json -n "$steps" --at Py_BytesMain -- /usr/bin/python3
race "launch: $steps instructions of python3" 3

# why ends as its command did, so a shell turns the status round.
# shellcheck disable=SC2016
crashes=(sh -c '"$@"; [ $? = 139 ]' sh vmview why)
peer 'gdb: run, bt' "${gdb[@]}" -ex run -ex bt --args "$TARGETS/crash" null_member
subject 'vmview why' faster=2 "${crashes[@]}" -- "$TARGETS/crash" null_member
subject '  --json' faster=2 "${crashes[@]}" --json -- "$TARGETS/crash" null_member
race 'launch: a crash' 5

start_process python3 -c 'import signal; signal.pause()'
wait_asleep "$PID"
subject 'vmview watch -n 1 --poll' - vmview watch -n 1 --poll "$PID"
subject '  --json' - vmview watch -n 1 --poll --json "$PID"
subject 'vmview watch -n 1' - vmview watch -n 1 "$PID"
subject 'vmview doctor' - vmview doctor
subject 'vmview lab cow' - vmview lab cow
race 'launch: a first picture of python3, doctor and a lab' 3
