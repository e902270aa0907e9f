# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "Labs check the textbook against this machine. Here is the end of one of them."
show "vmview lab --list"
show "vmview lab cow | tail -n 10"
