#!/bin/sh
# Each program's listing must assemble to the very cubin that the program compiles to.
# usage: round_trip.sh KCC SOURCE...
set -eu
kcc=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for source in "$@"; do
    for form in sass bin; do
        "$kcc" --backend=builtin -I "$(dirname "$source")/.." --emit=$form "$source" -o "$work/direct.$form"
    done
    "$kcc" --emit=bin "$work/direct.sass" -o "$work/assembled.bin"
    cmp "$work/direct.bin" "$work/assembled.bin" || { echo "$source differs"; exit 1; }
done
