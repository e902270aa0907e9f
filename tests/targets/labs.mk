# SPDX-License-Identifier: GPL-2.0
# A copy of each lab with its program changed. They are built here, since the guest compiles slowly.

TARGETS += $(LABS:build/user/labs/%=build/targets/changed-labs/%)

build/targets/changed-labs/%.built: build/user/labs/%.built tests/fixtures/lab-changes
	$(call step,LAB) rm -rf $(basename $@) && cp -a build/labs/$* $(basename $@)
	@grep '^$*|' tests/fixtures/lab-changes | \
		{ IFS='|' read -r lab file change claim && sed -i "$$change" $(basename $@)/$$file; }
	@$(MAKE) -s -C $(basename $@) && touch $@
