# SPDX-License-Identifier: GPL-2.0
comma := ,
binder_variant = $(call target_variant,binder-$1,binder.c,$2,$3)

build/targets/binder: TARGET_FLAGS += -z lazy
$(call binder_variant,now,-z now)
$(call binder_variant,norelro,-z now -z norelro)
$(call binder_variant,noplt,-fno-plt)
$(call binder_variant,ibt,-fcf-protection -z ibtplt)
$(call binder_variant,fixed,-fno-pie -no-pie)
$(call binder_variant,relr,-z pack-relative-relocs)
$(call binder_variant,lld,-fuse-ld=lld -Wl$(comma)--hash-style=sysv)
$(call binder_variant,32,-m32 -z pack-relative-relocs)
$(call binder_variant,32-fixed,-m32 -fno-pie -no-pie)
$(call binder_variant,static,-static -DSTATIC)
$(call binder_variant,static-pie,-static-pie -DSTATIC)
$(call binder_variant,musl,,musl-gcc)

$(call target_variant,libinterposer.so,libraries/interposer.c,\
	-shared -fPIC -Wl$(comma)-soname$(comma)libinterposer.so.1)
