# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts that run on the build machine share.

set -euo pipefail
shopt -s inherit_errexit

guest_dir=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
checkout=$(realpath "$guest_dir/../..")
cache=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/vmview")
default_kernel=6.12

# Debian's tools only, and sbin too: depmod and mkfs need no privilege to work on plain files.
PATH=/usr/sbin:/usr/bin:/sbin:/bin

say() {
	echo "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "there is no sudo; as root, run: $*"
	fi
}

check_kernel_name() {
	[[ $1 =~ ^(6\.1|6\.12|newest|debug)$ ]] ||
		die "no guest kernel '$1': choose 6.1, 6.12, newest or debug"
}
