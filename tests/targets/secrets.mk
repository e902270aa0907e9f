# SPDX-License-Identifier: GPL-2.0
build/targets/secrets: TARGET_FLAGS += -O0
$(call target_variant,secrets-linked,secrets.c,-O0 -DDEBUG_LINKS)
$(call target_variant,secrets-split,secrets.c,-O0 -gsplit-dwarf)
