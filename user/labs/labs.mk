# SPDX-License-Identifier: GPL-2.0
# Each lab is copied to build/labs/NAME and built there by its own Makefile, as a student's copy is.

LABS := $(patsubst %/lesson,build/%.built,$(wildcard user/labs/*/lesson))
LAB_COMMON := user/labs/lab.h user/labs/lab.mk

.PHONY: labs
labs: $(LABS)

$(foreach lab,$(LABS),$(eval $(lab): $(wildcard $(lab:build/%.built=%)/*)))

build/user/labs/%.built: $(LAB_COMMON)
	$(call step,LAB) rm -rf build/labs/$* && mkdir -p build/labs/$* && cp $^ build/labs/$*
	@$(MAKE) $(if $(V),,-s) -C build/labs/$* && touch $@

build/lint/user/labs/%.tidy: user/labs/% .clang-tidy user/labs/.clang-tidy
	$(call lint_c,$(CC),-D_GNU_SOURCE -Iuser/labs -Wall -Wextra $(LAB_LENIENCE))

# Reading a variable that was never set is this program's whole point.
build/lint/user/labs/frames/stale.c.tidy: LAB_LENIENCE = -Wno-uninitialized
