#!/usr/bin/env bash
# Takes the options that hbbench gives vipsthumbnail, and has hbthumb do the work. It reads no TGA.
# Usage: fake_vipsthumbnail.sh HBTHUMB SIZE ARGUMENT...
# SIZE takes the place of the size among the arguments, unless it is "asked".
set -euo pipefail

size=$2
command=("$1" --filter bilinear)
for argument in "${@:3}"; do
    case $argument in
    --vips-version) exec echo "fake 8.18" ;;
    --size=*) [[ $size != asked ]] || size=${argument#--size=} ;;
    --output=*)
        pattern=${argument#--output=}
        command+=(-o "${pattern%[*}")
        ;;
    -*) ;;
    *.tga)
        echo "not a known file format"
        exit 255
        ;;
    *) command+=("$argument") ;;
    esac
done
exec "${command[@]}" -s "$size"
