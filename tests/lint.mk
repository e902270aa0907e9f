# SPDX-License-Identifier: GPL-2.0
# A file that passes leaves a stamp under build/lint, and is not looked at again until it changes.

C_PATTERNS := %.c %.h %.cc %.cpp
ALL_C = $(filter-out %.mod.c,$(call find,user bpf kmod include tests,$(C_PATTERNS)))
ALL_SHELL = $(sort $(call find,tests demo packaging,%.bats %.bash %.sh) \
	$(shell grep -rlE '^.(!/.*sh$$| shellcheck shell=)' .ci tests demo packaging))
FILES ?= $(ALL_C) $(ALL_SHELL) $(call find,user tests,%.js)

LINT_STAMPS = $(patsubst %,build/lint/%.format,$(filter $(C_PATTERNS),$(FILES))) \
	$(patsubst %,build/lint/%.shell,$(filter $(ALL_SHELL),$(FILES))) \
	$(patsubst %,build/lint/%.eslint,$(filter %.js,$(FILES))) \
	$(if $(filter kmod/%,$(FILES)),$(GUEST_KERNELS:%=build/lint/kmod-%.ok)) \
	$(patsubst %,build/lint/%.tidy,$(filter-out %.h,$(filter $(C_PATTERNS),$(FILES))))

.PHONY: lint format
lint: packages-build-guest-test-lint
	@$(PARALLEL_MAKE) -s --keep-going --output-sync $(or $(strip $(LINT_STAMPS)),$(error nothing to lint in $(FILES)))

format: packages-lint
	@clang-format -i $(filter $(C_PATTERNS),$(FILES))

build/lint/%.format: % .clang-format
	@mkdir -p $(@D); clang-format --dry-run --Werror $< && touch $@

build/lint/%.shell: % $(wildcard tests/*.bash tests/guest/*.bash) tests/.shellcheckrc
	$(call step,LINT) shellcheck --external-sources $< && touch $@

# A node that is not Debian's own does not look where Debian keeps eslint's modules.
build/lint/%.eslint: % .eslintrc.json
	$(call step,LINT) NODE_PATH=/usr/share/nodejs eslint --format unix $< && touch $@

# $(call lint_c,COMPILER,FLAGS). Some of gcc's warnings come only from its optimiser.
lint_c = $(call step,LINT) $1 $2 -O2 -Werror -MMD -MP -MT $@ -MF $@.d -S -o /dev/null $< && \
	$(call tidy,$<,$2) && touch $@
# It counts the warnings that it hid in other people's headers, even when told to be quiet.
tidy = clang-tidy --quiet $1 -- $2 -fno-caret-diagnostics

build/lint/%.tidy: % .clang-tidy | $(SKELETON)
	$(call lint_c,$(CC),$(USER_FLAGS))

build/lint/bpf/%.tidy: bpf/% .clang-tidy
	$(call lint_c,$(CLANG),$(BPF_FLAGS))

build/lint/tests/targets/%.tidy: tests/targets/% .clang-tidy
	$(call lint_c,$(CC),$(target_base_flags))

# Success is silence: kbuild only warns when sparse is too old for the headers, and then skips it.
# Debian's sparse is too old for the newest ones.
build/lint/kmod-%.ok: $(MODULE_SOURCES)
	$(call step,LINT) tests/guest/fetch linux-$* >/dev/null && tests/guest/fetch debian13 >/dev/null
	@rm -rf $(basename $@)
	@! { tests/guest/kbuild $* $(basename $@) VMVIEW_RACES=y W=1 \
		$(if $(filter newest,$*),,C=2) 2>&1 || echo "kbuild failed"; } | grep . && touch $@

# The kernel's own macros trip these: READ_ONCE of a pointer, and the paravirt calls.
KERNEL_IDIOMS := -bugprone-sizeof-expression,-clang-analyzer-core.uninitialized.Assign

# With the preprocessor flags that kbuild used. Later headers, configured for gcc, are not for clang.
$(patsubst %,build/lint/%.tidy,$(filter %.c,$(MODULE_SOURCES))): \
		build/lint/kmod/%.c.tidy: kmod/%.c .clang-tidy build/kmod/6.1/vmview.ko
	$(call step,LINT) flags=$$(head -n 1 build/kmod/6.1/kmod/.main.o.cmd | \
		grep -oE -- ' -(nostdinc|std=\S+|include \S+|[ID]\S+)' | tr -d "'\n") && \
		(cd "$$(tests/guest/fetch linux-6.1)/headers" && \
		$(call tidy,$(CURDIR)/$< --checks=$(KERNEL_IDIOMS),$$flags -O2 -w)) && touch $@

-include $(call find,build/lint/user build/lint/bpf build/lint/tests,%.d)
