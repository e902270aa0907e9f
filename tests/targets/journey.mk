# SPDX-License-Identifier: GPL-2.0
build/targets/journey: TARGET_FLAGS += -O0
$(call target_variant,journey-32,journey.c,-O0 -m32)
$(call target_variant,journey-O2,journey.c,-O2)
$(call target_variant,journey-stripped,journey.c,-O0 -s)
$(call target_variant,journey-bare-32,journey.c,-O0 -s -m32 -static -DSTATIC)
$(call target_variant,journey-plugin.so,journey/plugin.c,-shared -fPIC)
