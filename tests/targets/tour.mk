# SPDX-License-Identifier: GPL-2.0
$(call target_variant,tour-32,tour.c,-m32)
