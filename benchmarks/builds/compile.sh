#!/usr/bin/env bash
# Usage: compile.sh COMPILER FLAGS...
# Compiles the example scene into build/$FRAMEGATE_VARIANT, with its flags recorded in the binary.
set -euo pipefail

top=../..
folder=build/${FRAMEGATE_VARIANT:?framegate builds sets it}
read -ra recipe < <(MAKEFLAGS='' make -s -C "$top" print-scene-recipe SCENE_TOP="$top")

mkdir -p "$folder"
"$@" -frecord-gcc-switches "${recipe[@]}" -lm -o "$folder/scene"
