# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "A program loading: what execve maps, then each page fault with its cause and its code."
show "vmview trace -e phase,exec,map,fault -- /bin/true 2>&1"

explain "Starting Python: which memory costs the faults?"
show "vmview trace --by section -- /usr/bin/python3 -c pass 2>&1"
