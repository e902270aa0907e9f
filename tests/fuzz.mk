# SPDX-License-Identifier: GPL-2.0
# `make fuzz`: one libFuzzer program, built of the command and tests/fuzz under ASan and UBSan.

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c) $(filter-out user/main.c,$(USER_SOURCES))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=build/fuzz/%.o)
# Where the kernel has 32 bits of ASLR, a PIE now and then lands on clang 14's ASan heap.
FUZZ_FLAGS := -O1 -gline-tables-only -fno-pie -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_COVERAGE := -fsanitize-coverage=inline-8bit-counters,pc-table
# What tests/fuzz stands in for.
FUZZ_WRAPPED := open lseek exit target_open mapped_file_open x86_stop_visit \
	x86_stop_read_held activity_read
FUZZ_PROGRAMS := $(addprefix build/targets/,module-fuzz frames frames-O2 frames-32 frames-32-O2 \
	frames-clang frames-no-cfi mangled predicaments binder binder-32 binder-lld heaps heaps-32 \
	heaps-static)

build/fuzz/%.o: %.c | libraries $(SKELETON)
	$(call step,CC) $(CLANG) $(USER_FLAGS) -w $(FUZZ_FLAGS) \
		$(if $(filter user/%,$<),$(FUZZ_COVERAGE)) -MMD -MP -c -o $@ $<

build/fuzz/fuzzer: $(FUZZ_OBJECTS)
	$(call step,LD) $(CLANG) $(FUZZ_FLAGS) -no-pie -fsanitize=fuzzer -o $@ $^ \
		$(FUZZ_WRAPPED:%=-Wl,--wrap=%) $(LIBRARY_FLAGS)

.PHONY: fuzz
fuzz: packages-build-guest-test-fuzz
	@$(PARALLEL_MAKE) -s build/fuzz/fuzzer $(FUZZ_PROGRAMS) $(GUEST_NEEDS)
	@KERNEL=$(KERNEL) QUICK=$(QUICK) RUNS=$(RUNS) tests/fuzz/run $(FUZZ)

-include $(wildcard $(FUZZ_OBJECTS:.o=.d))
