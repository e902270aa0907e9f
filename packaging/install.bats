# SPDX-License-Identifier: GPL-2.0
# Installing and removing vmview, with a real DKMS. `packaging/test` prepares for this and runs it.

load ../tests/helpers

RELEASE=$(uname -r)

setup_file() {
	export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$PWD/tests/guest/bin
	# The headers' package would bring pahole, for the module's BTF.
	export MAKEFLAGS='CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0 PAHOLE=false'
	export LANG=C DEBIAN_FRONTEND=noninteractive
	keep-on-disk /usr/bin/{awk,cat,ccache,dash,find,gcc-12,grep,ls,make,mkdir,readelf,rm,sed,uname} \
		/usr/lib/x86_64-linux-gnu/lib{m.so.6,pcre2-8.so.0,selinux.so.1,z.so.1,zstd.so.1}

	# depmod would read thousands of other modules.
	mount -t tmpfs modules /lib/modules
	mkdir "/lib/modules/$RELEASE"
	cp "$LINUX/usr/lib/modules/$RELEASE"/modules.{builtin,builtin.modinfo,order} "/lib/modules/$RELEASE"
	mount -t tmpfs dpkg /var/lib/dpkg
	tar -xf "$WORK/dpkg.tar" -C /var/lib/dpkg
	# Nor are this machine's DKMS modules, or its key, any business of the guest's.
	mkdir -p /var/lib/dkms
	mount -t tmpfs dkms /var/lib/dkms
	dpkg --install "$DKMS"/*.deb
	# DKMS deletes its build directory anyway.
	echo CLEAN=true >/etc/dkms/vmview.conf
	[[ ! $(command -v vmview) ]] || fail "uninstall this machine's own vmview first: the guest sees it"
}

setup() {
	CHECKOUT=$PWD
	cd "$BATS_TEST_TMPDIR" || return
	rm -f "/lib/modules/$RELEASE/build"
	# Without it, DKMS 3.2 takes the kernel for removed, and skips depmod.
	touch "/lib/modules/$RELEASE/modules.dep"
}

add_headers() {
	ln -s "$LINUX/usr/src/linux-headers-$RELEASE" "/lib/modules/$RELEASE/build"
}

assert_advice() {
	run -0 vmview doctor --json
	assert_json '.checks[] | select(.name == "module").detail' "$1"
}

# assert_works PREFIX: with the checkout hidden, so that nothing can come from there.
assert_works() {
	assert_equal "$(command -v vmview)" "$1/bin/vmview"
	assert [ ! -e /sys/module/vmview ]
	assert_advice 'the module is not loaded (modprobe vmview)'
	run -0 modinfo --field signer vmview
	assert_output 'DKMS module signing key'
	# Neither an alias nor a line in modules-load.d can load it at boot.
	run -0 modinfo --field alias vmview
	assert_output ''
	run grep -rls vmview /etc/modules /{etc,usr/lib,usr/local/lib}/{modules-load,modprobe}.d
	assert_output ''

	modprobe vmview
	start_process sleep infinity
	wait_asleep
	run -0 away vmview --json "$PID"
	assert_json '[.source, (.regions | length)]' "[\"module\",$(wc -l <"/proc/$PID/maps")]"
	run -0 away vmview trace -- /bin/true
	assert_output --partial 'demand-zero'
	run -0 away vmview step -n 1 --at entry -- /bin/true
	assert_output --partial 'xor'
	run -0 away vmview lab cow
	run -0 away "${AS_USER[@]}" vmview lab sections

	run -0 man --where vmview
	assert_output --regexp "^$1/(share/)?man/man1/vmview.1"
	run -0 bash -c 'source /usr/share/bash-completion/bash_completion
		_completion_loader vmview; complete -p vmview'
	assert_output 'complete -F _vmview vmview'
}

# shellcheck disable=SC2016
away() {
	unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$CHECKOUT" "$@"
}

installed_files() {
	shopt -s nullglob globstar
	echo /usr/{,local/}{bin,lib,src,share,share/{doc,man/man1,bash-completion/completions}}/*vmview* \
		{/lib/modules,/var/lib/dkms,/var/lib/dpkg/info}/**/*vmview*
}

# assert_removed_by COMMAND...
assert_removed_by() {
	run -0 installed_files
	assert_output --regexp 'bin/vmview .*/vmview.ko'
	"$@"
	assert [ ! -e /sys/module/vmview ]
	run -1 modprobe vmview
	run -0 installed_files
	assert_output ''
}

# bats test_tags=deb
@test "the packages install, work away from the checkout, and purge" {
	run -0 dpkg-deb --field "$CHECKOUT"/build/vmview_*.deb Depends
	assert_output --regexp 'libcapstone[0-9].*libdw.*libncursesw'

	dpkg --install "$CHECKOUT"/build/vmview_*.deb
	assert_advice 'the module is not installed (install vmview-dkms, or dkms and then make install)'
	add_headers
	dpkg --install "$CHECKOUT"/build/vmview-dkms_*.deb
	assert_works /usr

	# The package's module is not make's to remove.
	"$CHECKOUT/packaging/register-module" remove /usr/local/src
	assert [ -e /sys/module/vmview ]
	assert_removed_by dpkg --purge vmview vmview-dkms
}

# bats test_tags=clone
@test "make install in a clone does the same, and the module follows a kernel's headers" {
	(umask 077 && make -s -C "$WORK/clone" install)
	assert_advice "the module is not built for this kernel (apt install linux-headers-$RELEASE)"
	# What installing the headers' package does.
	add_headers
	/etc/kernel/header_postinst.d/dkms "$RELEASE"
	assert_works /usr/local
	assert_removed_by make -s -C "$WORK/clone" uninstall
}

# bats test_tags=clone
@test "DESTDIR and PREFIX are honoured, and DKMS is then left alone" {
	local staged=(-s -C "$WORK/clone" DESTDIR="$PWD/a stage" PREFIX=/opt/v)

	make "${staged[@]}" install
	assert [ ! -e /var/lib/dkms/vmview ]
	run -0 "a stage/opt/v/bin/vmview" lab --list
	assert_line --regexp '^cow '
	make "${staged[@]}" uninstall
	run -0 find "a stage" ! -type d
	assert_output ''
}
