# SPDX-License-Identifier: GPL-2.0
# `make help` lists the targets; docs/development.md explains them.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

CFLAGS ?= -O2 -g
CLANG ?= clang
# Debian keeps bpftool in sbin, which is not on an ordinary user's PATH.
BPFTOOL ?= PATH="$$PATH:/usr/sbin" bpftool

# $(call step,WHAT) opens a recipe line: it shows "WHAT target", or with V=1 the command.
step = @mkdir -p $(@D); $(if $(V),set -x,printf '  %-7s %s\n' $1 $@);
# $(call find,DIRECTORIES,PATTERN) lists matching files at any depth.
find = $(sort $(foreach entry,$(wildcard $(1:=/*)),$(call find,$(entry),$2) $(filter $2,$(entry))))

.PHONY: all
all: build/vmview labs running-kmod

# The command

LINKED_LIBRARIES := glib-2.0 zlib json-c libelf libdw libbpf libseccomp
LOADED_LIBRARIES := capstone ncursesw
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %, \
	$(shell pkg-config --cflags $(LINKED_LIBRARIES) $(LOADED_LIBRARIES) 2>/dev/null))
# Loading shared libraries is most of a short command's time, so these four are built in. Those
# that parse a target's files stay shared, and get the system's security updates.
BUILT_IN := -lglib-2.0 -ljson-c -lbpf -lseccomp
LIBRARY_FLAGS = -Wl,--as-needed,--gc-sections $(BUILT_IN:-l%=-l:lib%.a) $(filter-out $(BUILT_IN), \
	$(shell pkg-config --libs $(LINKED_LIBRARIES); pkg-config --static --libs glib-2.0))

WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes -Wshadow
USER_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -Iuser -Ibuild $(LIBRARY_CFLAGS) $(WARNINGS)
USER_SOURCES := $(filter-out user/labs/%,$(call find,user,%.c))
USER_OBJECTS := $(USER_SOURCES:%.c=build/%.o)

build/vmview: $(USER_OBJECTS)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_FLAGS)

# Without this, one missing library would surface as a missing header of another.
.PHONY: libraries
libraries:
	@pkg-config --print-errors --short-errors --exists $(LINKED_LIBRARIES) $(LOADED_LIBRARIES) || \
		{ echo "On Debian, 'make packages' installs what the build needs." >&2; exit 1; }

build/%.o: %.c | libraries
	$(call step,CC) $(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The report's page is built in, by .incbin, which the compiler does not list as a dependency.
build/user/view/html.o: $(wildcard user/view/html/*)

# The probes: every family is linked into one object, which the command carries as a skeleton.

BPF_FLAGS := -target bpf -mcpu=v3 -std=gnu11 -O2 -g -D__TARGET_ARCH_x86 -Iinclude \
	-idirafter /usr/include/x86_64-linux-gnu -Wall -Wextra -Wshadow -Wno-unused-parameter
BPF_SOURCES := $(wildcard bpf/*.bpf.c)
BPF_OBJECTS := $(BPF_SOURCES:%.c=build/%.o)
SKELETON := $(if $(BPF_SOURCES),build/probes.skel.h)

$(USER_OBJECTS): | $(SKELETON)

build/bpf/%.o: bpf/%.c | libraries
	$(call step,BPF) $(CLANG) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

build/probes.o: $(BPF_OBJECTS)
	$(call step,LD) $(BPFTOOL) gen object $@ $^

build/probes.skel.h: build/probes.o
	$(call step,GEN) $(BPFTOOL) gen skeleton $< name probes >$@

# The module

KERNEL ?= 6.12
GUEST_KERNELS := 6.12 6.1 newest
RUNNING_KERNEL := $(shell uname -r)
MODULE_SOURCES := Kbuild $(wildcard include/vmview/*.h) \
	$(filter-out %.mod.c,$(call find,kmod,%.c %.h))

.PHONY: kmod running-kmod
kmod: packages-guest
	@$(MAKE) build/kmod/$(KERNEL)/vmview.ko

build/kmod/%/vmview.ko: $(MODULE_SOURCES)
	$(call step,KBUILD) tests/guest/kbuild $(if $(filter $(RUNNING_KERNEL),$*),running,$*) $(@D)
	@touch $@

ifneq ($(wildcard /lib/modules/$(RUNNING_KERNEL)/build),)
running-kmod: build/kmod/$(RUNNING_KERNEL)/vmview.ko
else
running-kmod: build/vmview
	@echo "No module built: linux-headers-$(RUNNING_KERNEL) is not installed (make shell needs none)."
endif

include user/labs/labs.mk
include tests/programs.mk
include tests/guest.mk
include tests/stress.mk
include tests/fuzz.mk
include tests/lint.mk
include packaging/install.mk

define HELP
make              build/vmview, the labs, and the running kernel's module if its headers are there
make demo         boot a guest, insmod, and show vmview on real programs   [STEP=name]
make shell        a root shell in the guest, with the module loaded
make test         the whole suite   [TESTS=tests/map.bats] [FILTER=regex] [LEVELS=4|5]
make test-all     the same on all three kernels
make stress       races against the module, on all four kernels   [QUICK=1] [SEED=n] [RACES=names]
make bench        vmview beside its peers   [BENCH=name] [QUICK=1]
make fuzz         bad input for every parser   [FUZZ=target] [RUNS=n] [QUICK=1]
make kmod         build/kmod/KERNEL/vmview.ko
make guest        build all that tests/guest/run needs
make lint         formatting, warnings and static analysis   [FILES=...]
make format       reformat the C sources   [FILES=...]
make packages     install what plain `make` needs; the targets above do so themselves
make install      everything, the module through DKMS   [PREFIX=/usr/local] [DESTDIR=]; also uninstall
make deb          the same as Debian packages, build/*.deb
make test-install install, try and remove both in the guest
make clean        remove build/; kernels and QEMU stay in ~/.cache/vmview

KERNEL=6.1, 6.12 (the default), newest or debug picks the guest's kernel. V=1 shows commands.
endef

.PHONY: help
help:
	@: $(info $(HELP))

.PHONY: clean
clean:
	rm -rf build

-include $(wildcard $(USER_OBJECTS:.o=.d) $(BPF_OBJECTS:.o=.d))
