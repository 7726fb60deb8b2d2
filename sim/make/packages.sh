#!/bin/sh
# Usage: packages.sh check|install GROUP...
# `check` names the system packages that are missing; `install` installs them with apt-get.
set -eu

# The groups that need it, its name on Debian and Ubuntu, and a command that finds it on any system.
packages() {
    cat <<'END'
build       gcc                 command -v ${CC:-cc}
build       libc6-dev           test -e /usr/include/stdio.h
build       pkg-config          command -v pkg-config
build       libglib2.0-dev      pkg-config --atleast-version=2.72 glib-2.0
build       libsqlite3-dev      pkg-config --atleast-version=3.37 sqlite3
build       libcjson-dev        pkg-config --atleast-version=1.7.13 libcjson
build       libxxhash-dev       pkg-config --atleast-version=0.8 libxxhash
demo,test   sqlite3             command -v sqlite3
test        libcriterion-dev    pkg-config criterion
build       python3             python3 -c 'import asyncio'
test        python3-jsonschema  /usr/bin/python3 -c 'import jsonschema'
test        parallel            parallel --version | grep GNU
test        libxml2-utils       command -v xmllint
test        git                 command -v git
test,fuzz   jq                  command -v jq
test        groff-base          command -v groff
test,deb    dpkg-dev            command -v dpkg-shlibdeps
upstream    libpython3.11-testsuite  test -d /usr/lib/python3.11/test/test_asyncio
bench       time                test -x /usr/bin/time
fuzz,ci     clang               command -v clang
fuzz,ci     libclang-rt-dev     ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*
ci          clang-format        command -v clang-format
ci          clang-tidy          command -v clang-tidy
ci          shellcheck          command -v shellcheck
ci          chromium            command -v chromium
ci          firefox-esr         command -v firefox-esr
ci          lintian             command -v lintian
END
}

missing() {
    packages | while read -r groups package probe; do
        for group; do
            case ",$groups," in *",$group,"*)
                (eval "$probe") </dev/null >/dev/null 2>&1 || printf ' %s' "$package"
                break
                ;;
            esac
        done
    done
}

action=$1
shift
wanted=$(missing "$@")
[ -n "$wanted" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo='sudo '
if [ "$action" = check ] || ! command -v apt-get >/dev/null || ! $sudo true; then
    echo "Missing system packages:$wanted" >&2
    echo "On Debian or Ubuntu: ${sudo}apt-get install$wanted" >&2
    exit 1
fi

echo "Installing missing system packages with ${sudo}apt-get:$wanted"
# One unreachable source fails the update, and the others may still have what is wanted.
$sudo apt-get -qq update || true
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends $wanted
