# SPDX-License-Identifier: GPL-2.0
build/targets/crash: TARGET_FLAGS += -O0
$(call target_variant,crash-32,crash.c,-O0 -m32)
$(call target_variant,crash-O2,crash.c,-O2)
