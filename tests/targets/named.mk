# SPDX-License-Identifier: GPL-2.0
$(call target_variant,named-32,named.c,-m32)
$(call target_variant,named-static,named.c,-static)
$(call target_variant,named-musl,named.c,-static,musl-gcc)
$(call target_variant,reloaded.so,reloaded.c,-shared -fPIC -DLIBRARY)
