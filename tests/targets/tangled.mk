# SPDX-License-Identifier: GPL-2.0
# It writes its own DWARF.
build/targets/tangled: TARGET_FLAGS += -g0
