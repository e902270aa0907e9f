# SPDX-License-Identifier: GPL-2.0
build/targets/frames: TARGET_FLAGS += -O0 -fstack-protector-strong
$(call target_variant,frames-O2,frames.c,-O2 -fstack-protector-strong)
$(call target_variant,frames-stripped,frames.c,-O2 -fstack-protector-strong -s)
$(call target_variant,frames-32,frames.c,-O0 -m32 -fstack-protector-strong)
$(call target_variant,frames-32-O2,frames.c,-O2 -m32 -fstack-protector-strong)
$(call target_variant,frames-clang,frames.c,-O0,$(CLANG))
$(call target_variant,frames-split,frames.c,-O0 -gsplit-dwarf)
$(call target_variant,frames-no-cfi,frames.c,-O0 -g0 -fno-asynchronous-unwind-tables)

build/targets/predicaments: TARGET_FLAGS += -O0 -fstack-protector-strong
$(call target_variant,predicaments-O2,predicaments.c,-O2)
$(call target_variant,predicaments-32,predicaments.c,-O0 -m32 -fstack-protector-strong)

$(call target_variant,mangled,mangled.cpp,-O0,$(CXX))
