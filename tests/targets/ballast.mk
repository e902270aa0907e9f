# SPDX-License-Identifier: GPL-2.0
$(call target_variant,ballast-asan,ballast.c,-fsanitize=address)
