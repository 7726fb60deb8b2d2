#!/bin/sh
# From a clone of this repository's last commit: `make demo`, then the package. Root installs and
# removes the package for real, unless cancelsim is installed already; others unpack it.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
git clone --quiet "file://$PWD" "$folder/clone"
make --silent -C "$folder/clone" demo >"$folder/demo.txt"
grep TimeoutError "$folder/demo.txt"
make --silent -C "$folder/clone" deb
mv "$folder"/clone/build/cancelsim_*.deb "$folder/cancelsim.deb"
rm -rf "$folder/clone"

cd "$folder"
# The project has no licence to put in a copyright file.
lintian --fail-on error --suppress-tags no-copyright-file cancelsim.deb
if [ "$(id -u)" = 0 ] && [ ! -e /usr/bin/cancelsim ]; then
    trap 'dpkg --purge cancelsim; rm -rf "$folder"' EXIT
    dpkg --install cancelsim.deb
    prefix=/usr
else
    dpkg-deb --extract cancelsim.deb root
    prefix=$folder/root/usr
fi
"$prefix/bin/cancelsim" check "$prefix/share/cancelsim/scenarios" --db trace.db
test "$(sqlite3 trace.db "SELECT count(*) > 0 FROM events WHERE kind = 'timeout_translated'")" = 1
