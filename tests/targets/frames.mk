# SPDX-License-Identifier: GPL-2.0
build/targets/frames: TARGET_FLAGS += -O0 -fstack-protector-strong
$(call target_variant,frames-O2,frames.c,-O2 -fstack-protector-strong)
$(call target_variant,frames-32,frames.c,-O0 -m32 -fstack-protector-strong)
$(call target_variant,frames-32-O2,frames.c,-O2 -m32 -fstack-protector-strong)
