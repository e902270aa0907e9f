# SPDX-License-Identifier: GPL-2.0
# Everything that boots the guest. Each target installs its packages first and builds in a second
# make, which then finds the libraries that the first could not.

PARALLEL_MAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
GUEST_NEEDS = build/vmview build/kmod/$(KERNEL)/vmview.ko

# packages-GROUP-GROUP...
packages-%:
	@tests/guest/install-packages $(subst -, ,$*)

.PHONY: guest shell test test-all
guest: packages-build-guest-test
	@$(PARALLEL_MAKE) -s $(GUEST_NEEDS) $(TARGETS)

shell: packages-build-guest
	@$(PARALLEL_MAKE) -s $(GUEST_NEEDS)
	@echo "Booting Linux $(KERNEL). Only build/out keeps what you write; exit powers off."
	@tests/guest/run -k $(KERNEL) -i bash --rcfile tests/guest/bashrc

test: guest
	@$(if $(filter-out tests/unit/%,$(TESTS)),,$(PARALLEL_MAKE) -s units)
	@KERNEL=$(KERNEL) tests/guest/suite $(TESTS)
