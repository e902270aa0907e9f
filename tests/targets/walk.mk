# SPDX-License-Identifier: GPL-2.0
build/targets/walk: TARGET_FLAGS += -O0
$(call target_variant,walk-32,walk.c,-O0 -m32)
