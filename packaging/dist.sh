#!/bin/sh
# dist.sh NAME BUILD   packs the sources as BUILD/NAME.tar.gz, in one folder called NAME
set -eu
name=$1
build=$2
archive=$build/$name.tar.gz

# An unpacked archive has no .git, and git refuses another user's checkout.
list_sources() {
    if [ -e .git ] && git rev-parse 2> /dev/null; then
        git ls-files -z
    else
        find . \( -path ./build -o -samefile "$build" -o -name .git -o -name __pycache__ \) -prune \
            -o ! -type d -printf '%P\0'
    fi
}

mkdir -p "$build"
trap 'rm -f "$archive.list" "$archive.part"' EXIT
list_sources > "$archive.list"
LC_ALL=C sort -z "$archive.list" |
    tar --create --gzip --file "$archive.part" --owner=0 --group=0 --numeric-owner --mode=go=u,go-w \
        --transform "s,^,$name/,S" --null --files-from -
mv "$archive.part" "$archive"
echo "$archive"
