#!/bin/sh
# Usage: deb.sh FOLDER VERSION MAINTAINER. Packs the files in FOLDER/root, and leaves the package
# beside FOLDER.
set -eu
umask 022
cd "$1"
strip --strip-unneeded root/usr/bin/cancelsim root/usr/lib/*/libcancelsim.so.*
gzip -9n root/usr/share/man/man1/cancelsim.1

# A package with no Debian revision has one changelog, in Debian's format.
gzip -9n >root/usr/share/doc/cancelsim/changelog.gz <<END
cancelsim ($2) unstable; urgency=medium

  * See changelog.md in this folder.

 -- $3  $(date --rfc-email --date="@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

# dpkg-shlibdeps works only beside a debian/control.
mkdir debian root/DEBIAN
touch debian/control
depends=$(dpkg-shlibdeps -O root/usr/bin/cancelsim root/usr/lib/*/libcancelsim.so.*)

library=$(basename root/usr/lib/*/libcancelsim.so.*)
echo "libcancelsim ${library##*.} cancelsim (>= $2)" >root/DEBIAN/shlibs
echo 'activate-noawait ldconfig' >root/DEBIAN/triggers
cat >root/DEBIAN/control <<END
Package: cancelsim
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: $3
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: ${depends#*=}
Recommends: python3
Suggests: sqlite3
Section: devel
Priority: optional
Description: deterministic simulator of asyncio's cancellation
 Replays a Python program or a JSON scenario as CPython or MicroPython would
 run it, finds cancellation hazards, and searches every cancel point and timing
 for a counterexample. Includes the C library and its header.
END
dpkg-deb --root-owner-group --build root "$(dirname "$PWD")"
