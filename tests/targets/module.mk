# SPDX-License-Identifier: GPL-2.0

# Static, so that no other process shares its pages and moves its PSS.
build/targets/page-kinds: TARGET_FLAGS += -static

build/targets/module-thread: TARGET_FLAGS += -O0
$(call target_variant,module-thread-32,module-thread.c,-m32 -O0)
