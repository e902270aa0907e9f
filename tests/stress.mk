# SPDX-License-Identifier: GPL-2.0
# make stress: races against the module, on every kernel unless KERNEL or QUICK says otherwise.

STRESS_KERNELS := $(if $(filter-out file,$(origin KERNEL)),$(KERNEL),debug \
	$(if $(QUICK),,$(GUEST_KERNELS)))
STRESS_SOURCES := $(wildcard tests/stress/*.c)

# Static, so that a fork or an exec is cheap.
build/stress/races: $(STRESS_SOURCES) tests/stress/races.h $(TARGET_INPUTS)
	$(call step,CC) $(CC) $(target_base_flags) -o $@ $(STRESS_SOURCES) $(TARGET_FLAGS) -static

build/stress/%/vmview.ko: $(MODULE_SOURCES)
	$(call step,KBUILD) tests/guest/kbuild $* $(@D) VMVIEW_RACES=y
	@touch $@

build/kmod/debug/vmview.ko build/stress/debug/vmview.ko: tests/guest/debug.config

.PHONY: stress
stress: packages-build-guest-test
	@$(if $(filter debug,$(STRESS_KERNELS)),$(MAKE) guest KERNEL=debug)
	@$(PARALLEL_MAKE) -s build/stress/races $(STRESS_KERNELS:%=build/stress/%/vmview.ko)
	@tests/stress/run $(STRESS_KERNELS)
