# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

start_target ballast forked "$(size 1536 16)"
peer 'vmview pages, on one' vmview pages "$PID"
subject 'vmview cow, on both' within=3,peak=64 vmview cow "$PID" "${FACT[child]}"
subject '  --json' - vmview cow --json "$PID" "${FACT[child]}"
subject '  the family' - vmview cow "$PID"
subject 'vmview save, on one' - vmview save "$PID" -o "$TMPDIR/snapshot"
race 'cow: parent and child, 1.5 GiB each, one page in 64 copied'
stop_targets
