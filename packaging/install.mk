# SPDX-License-Identifier: GPL-2.0
# Installing, directly or as Debian packages; see docs/install.md.

PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*define VMVIEW_VERSION "\(.*\)"/\1/p' user/cmd/command.h)

INSTALLED_COMMAND = $(DESTDIR)$(PREFIX)/bin/vmview
INSTALLED_MANUAL = $(DESTDIR)$(PREFIX)/share/man/man1/vmview.1
INSTALLED_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/vmview
INSTALLED_DOCS = $(DESTDIR)$(PREFIX)/share/doc/vmview
INSTALLED_LIBRARY = $(DESTDIR)$(PREFIX)/lib/vmview
SOURCE_TREE = $(DESTDIR)$(PREFIX)/src
INSTALLED_MODULE = $(SOURCE_TREE)/vmview-$(VERSION)

# $(call copy,DIRECTORY,TAR-ARGUMENTS) keeps links, and lets all users read whatever the umask was.
copy = install -d "$1" && tar -c --mode=u+w,go=rX $2 | tar -xp --no-same-owner -C "$1"
# A staged tree is not this machine's, so DKMS is not told of it.
register_module = $(if $(DESTDIR),,@packaging/register-module $1 "$(SOURCE_TREE)" $2)

.PHONY: install uninstall deb test-install

# It uninstalls only once all is built, so that a failed build leaves the old version working.
install: build/vmview labs
	@$(MAKE) -s uninstall
	install -D -m 755 build/vmview "$(INSTALLED_COMMAND)"
	install -D -m 644 docs/vmview.1 "$(INSTALLED_MANUAL)"
	install -D -m 644 packaging/completion.bash "$(INSTALLED_COMPLETION)"
	$(call copy,$(INSTALLED_DOCS),-C docs --exclude='*.1' .)
	$(call copy,$(INSTALLED_LIBRARY),-C build labs)
	@$(call copy,$(INSTALLED_MODULE),dkms.conf $(MODULE_SOURCES))
	sed -i 's/#MODULE_VERSION#/$(VERSION)/' "$(INSTALLED_MODULE)/dkms.conf"
	$(call register_module,add,$(VERSION))

# A directory of sources is ours only with a dkms.conf that is filled in: a checkout may lie beside it.
uninstall:
	$(call register_module,remove)
	rm -f "$(INSTALLED_COMMAND)" "$(INSTALLED_MANUAL)" "$(INSTALLED_COMPLETION)"
	rm -rf "$(INSTALLED_DOCS)" "$(INSTALLED_LIBRARY)"
	@for sources in "$(SOURCE_TREE)"/vmview-*; do \
		! grep -qs '^PACKAGE_VERSION="[0-9]' "$$sources/dkms.conf" || rm -r "$$sources"; \
	done

# In a copy, because Debian's compiler flags differ and its tools write beside the source.
deb: packages-build-deb
	@rm -rf build/deb build/*.deb
	@$(call copy,build/deb/vmview,--anchored --exclude=./build --exclude=./.git .)
	cd build/deb/vmview && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	@mv build/deb/*.deb build
	@echo "To install: sudo apt install" ./build/*.deb

test-install: packages-build-guest-test-deb-install
	@$(MAKE) deb
	@packaging/test $(KERNEL)

# What debian/rules cannot learn from the binary.
.PHONY: print-loaded-libraries print-built-in-archives
print-loaded-libraries:
	@pkg-config --libs $(LOADED_LIBRARIES)

print-built-in-archives:
	@for name in $(BUILT_IN:-l%=%); do $(CC) -print-file-name=lib$$name.a; done
