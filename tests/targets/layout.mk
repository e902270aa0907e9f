# SPDX-License-Identifier: GPL-2.0
$(call target_variant,layout-norelro,layout.c,-z norelro -z separate-code)
$(call target_variant,layout-packed,layout.c,-z noseparate-code -z max-page-size=0x200000)
$(call target_variant,layout-lld,layout.c,-fuse-ld=lld)
$(call target_variant,layout-nopie,layout.c,-no-pie)
$(call target_variant,layout-static,layout.c,-static -DSTATIC)
$(call target_variant,layout-static-pie,layout.c,-static-pie -DSTATIC)
$(call target_variant,layout-musl,layout.c,,musl-gcc)
$(call target_variant,layout-32,layout.c,-m32)
$(call target_variant,layout-stripped,layout.c,-s)

TARGETS += build/targets/layout-go
build/targets/layout-go: tests/targets/layout.go
	$(call step,GO) GOCACHE=$(CURDIR)/build/go-cache CGO_ENABLED=0 /usr/bin/go build -o $@ $<
