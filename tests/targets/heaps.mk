# SPDX-License-Identifier: GPL-2.0
# With no built-ins, the compiler keeps every malloc.
HEAPS_FLAGS := -O0 -fno-builtin
build/targets/heaps: TARGET_FLAGS += $(HEAPS_FLAGS)
$(call target_variant,heaps-32,heaps.c,$(HEAPS_FLAGS) -m32)
$(call target_variant,heaps-static,heaps.c,$(HEAPS_FLAGS) -static -s)
$(call target_variant,heaps-static-32,heaps.c,$(HEAPS_FLAGS) -static -s -m32)

# Libraries to preload.
build/targets/bump build/targets/heap_witness: TARGET_FLAGS += -shared -fPIC
