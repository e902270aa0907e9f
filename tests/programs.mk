# SPDX-License-Identifier: GPL-2.0
# The programs that the tests run.

# Targets: each tests/targets/NAME.c becomes build/targets/NAME. An area's own .mk file there
# changes a target's flags and adds variants:
#
#   build/targets/NAME: TARGET_FLAGS += -O0
#   $(call target_variant,NAME-32,NAME.c,-m32)
#   $(call target_variant,NAME-musl,NAME.c,-static,musl-gcc)
#
# For anything else it writes a rule and adds the result to TARGETS.

TARGET_CC = $(CC)
TARGET_FLAGS := -O1 -g -pthread
TARGET_SOURCES := $(wildcard tests/targets/*.c)
TARGET_INPUTS := $(wildcard tests/targets/*.h tests/targets/*.mk include/vmview/*.h)
TARGETS := $(TARGET_SOURCES:tests/%.c=build/%)

# C++ has no use for the warnings about prototypes, and says so.
target_base_flags = -D_GNU_SOURCE -Iinclude \
	$(filter-out $(if $(filter %.c,$<),,%-prototypes),$(WARNINGS))
compile_target = $(call step,CC) $(TARGET_CC) $(target_base_flags) -o $@ $< $(TARGET_FLAGS)

define target_variant_rule
TARGETS += build/targets/$1
build/targets/$1: private TARGET_FLAGS += $3
build/targets/$1: private TARGET_CC = $(or $4,$(CC))
build/targets/$1: tests/targets/$2 $(TARGET_INPUTS)
	$$(compile_target)
endef
target_variant = $(eval $(target_variant_rule))

build/targets/%: tests/targets/%.c $(TARGET_INPUTS)
	$(compile_target)

include $(wildcard tests/targets/*.mk)

# Unit tests: each tests/unit/NAME.c is a cmocka program that may call any part of the command.

UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNITS := $(UNIT_SOURCES:tests/%.c=build/%)

build/libvmview.a: $(filter-out build/user/main.o,$(USER_OBJECTS))
	$(call step,AR) rm -f $@; $(AR) rcsT $@ $^

build/unit/%: build/tests/unit/%.o build/libvmview.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_FLAGS) -lcmocka

$(UNIT_SOURCES:%.c=build/%.o): | $(SKELETON)
-include $(wildcard build/tests/unit/*.d)

.PHONY: units
units: $(UNITS)
