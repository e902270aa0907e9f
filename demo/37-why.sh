# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "Three crashes of tests/targets/crash.c, of which a shell would only say" \
	"'Segmentation fault'. vmview exits as the program did, with 139."
show "vmview why -- build/targets/crash null_member || true"
show "vmview why --brief -- build/targets/crash overflow_thread || true"
show "vmview why --brief -- build/targets/crash write_constant || true"
