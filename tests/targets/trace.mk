# SPDX-License-Identifier: GPL-2.0

$(call target_variant,phases-32,phases.c,-m32 -DPREINIT)
$(call target_variant,phases-static,phases.c,-static)
$(call target_variant,phases-stripped,phases.c,-s)

build/targets/owners: private TARGET_FLAGS += -Wl,-z,lazy
$(call target_variant,owners-32,owners.c,-m32 -z lazy)
$(call target_variant,early.so,libraries/early.c,-shared -fPIC -z lazy)
