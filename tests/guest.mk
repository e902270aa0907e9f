# SPDX-License-Identifier: GPL-2.0
# Everything that boots the guest. Each target installs its packages first and builds in a second
# make, which then finds the libraries that the first could not.

# The + marks the line as recursive, or the second make would not share the jobs of the first.
PARALLEL_MAKE = +$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
GUEST_NEEDS = build/vmview labs build/kmod/$(KERNEL)/vmview.ko

# packages-GROUP-GROUP...
packages-%:
	@tests/guest/install-packages $(subst -, ,$*)

.PHONY: packages guest shell demo test test-all bench
packages: packages-build

guest: packages-build-guest-test
	@$(PARALLEL_MAKE) -s $(GUEST_NEEDS) $(TARGETS)

# Those that docs/tour.md looks at.
TOUR_PROGRAMS := $(addprefix build/targets/,tour frames crash journey prefork)

shell: packages-build-guest
	@$(PARALLEL_MAKE) -s $(GUEST_NEEDS) $(TOUR_PROGRAMS)
	@echo "Booting Linux $(KERNEL). Only build/out keeps what you write; exit powers off."
	@tests/guest/run -k $(KERNEL) -i bash --rcfile tests/guest/bashrc

test: guest
	@$(if $(filter tests/unit/%,$(or $(TESTS),tests/unit/*)),$(PARALLEL_MAKE) -s units)
	@KERNEL=$(KERNEL) tests/guest/suite $(TESTS)

test-all:
	@tests/guest/each-kernel "$(MAKE)" $(GUEST_KERNELS)

# Only the programs that the steps name, so that a first look needs few packages.
DEMO_PROGRAMS = $(sort $(shell grep -oh 'build/targets/[[:alnum:]_-]\+' demo/*.sh))

demo: packages-build-guest
	@$(PARALLEL_MAKE) -s $(GUEST_NEEDS) $(DEMO_PROGRAMS)
	@echo "Booting Linux $(KERNEL)..."
	@tests/guest/run -k $(KERNEL) -n $$([ -t 0 ] && [ -t 1 ] && echo -i) demo/run $(STEP)

bench: packages-build-guest-test-bench
	@$(MAKE) guest
	@rm -f build/out/bench.html
	@page_types=$$(tests/guest/fetch page-types) && tests/guest/run -k $(KERNEL) -t 7200 \
		env QUICK=$(QUICK) PAGE_TYPES="$$page_types/page-types" tests/bench/run $(BENCH)
	@[ ! -e build/out/bench.html ] || node tests/browser/bench.js build/out/bench.html
