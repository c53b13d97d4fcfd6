#!/bin/sh
# install.sh install BUILD FILE...   copies files of the built tree to $TARRY_DESTINATION
# install.sh uninstall               removes what was copied there, by the list that came with it
set -eu
umask 022
destination=${TARRY_DESTINATION:?PREFIX is empty}
case $destination in
"~"/*) destination=$HOME/${destination#??} ;; # sh and zsh leave PREFIX=~/x as it is
esac
manifest=share/tarry/installed-files

copy() {
    mkdir -p "$destination/$(dirname "$1")"
    # A new file, never the old one rewritten: running jobs have the libraries mapped.
    rm -f "$destination/$1"
    if [ -L "$build/$1" ]; then
        cp -P "$build/$1" "$destination/$1"
    elif [ -x "$build/$1" ]; then
        install -m 755 "$build/$1" "$destination/$1"
    else
        install -m 644 "$build/$1" "$destination/$1"
    fi
    echo "$1" >> "$destination/$manifest"
}

# Folders that other packages share, such as bin, stay.
remove() {
    rm -f "$destination/$1"
    folder=$(dirname "$1")
    while [ "$folder" != "${folder#*/}" ] && rmdir "$destination/$folder" 2> /dev/null; do
        folder=$(dirname "$folder")
    done
}

remove_all() {
    while IFS= read -r file; do
        remove "$file"
    done < "$destination/$manifest"
    remove "$manifest"
}

if [ "$1" = uninstall ]; then
    if [ ! -f "$destination/$manifest" ]; then
        echo "Tarry is not installed in $destination: give the PREFIX and DESTDIR that make install had" >&2
        exit 1
    fi
    remove_all
    echo "Removed Tarry from $destination"
    exit
fi

build=$2
shift 2
[ ! -f "$destination/$manifest" ] || remove_all
mkdir -p "$destination/$(dirname "$manifest")"
for file in "$@"; do
    [ ! -L "$build/$file" ] || copy "$(dirname "$file")/$(readlink "$build/$file")"
    copy "$file"
done
echo "Installed Tarry in $destination"
