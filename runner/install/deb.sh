#!/usr/bin/env bash
# Usage: deb.sh VERSION
# Packs what `make install` installs, for the release of Debian or Ubuntu that it runs on.
set -euo pipefail
umask 022

version=$1 architecture=$(dpkg --print-architecture)
package=$PWD/build/framegate_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

make --no-print-directory install PREFIX=/usr ZSH_FOLDER=vendor-completions DESTDIR="$work/root"
install -m 644 LICENSE "$work/root/usr/share/doc/framegate/copyright"
cd "$work"
strip root/usr/bin/* root/usr/lib/framegate/*.so
gzip -9n root/usr/share/man/man1/*
mkdir debian root/DEBIAN
touch debian/control
depends=$(dpkg-shlibdeps -O root/usr/bin/* 2>/dev/null | sed 's/^shlibs:Depends=//')

cat >root/DEBIAN/control <<END
Package: framegate
Version: $version
Architecture: $architecture
Maintainer: The framegate authors
Section: devel
Priority: optional
Depends: $depends
Recommends: git
Suggests: postgresql
Description: performance-regression gate for games, renderers and simulators
 Fails a pull request that makes frames slower, and names the block that did it.
END
cat >root/DEBIAN/postinst <<'END'
#!/bin/sh
if command -v systemd-sysusers >/dev/null; then systemd-sysusers framegate.conf; fi
END
chmod 755 root/DEBIAN/postinst
dpkg-deb --root-owner-group --build root "$package"
