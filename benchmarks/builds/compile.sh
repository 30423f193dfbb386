#!/usr/bin/env bash
# Compiles the example scene into build/.
set -euo pipefail

top=../..
read -ra recipe < <(MAKEFLAGS='' make -s -C "$top" print-scene-recipe SCENE_TOP="$top")

mkdir -p build
"${CC:-cc}" -O2 -frecord-gcc-switches "${recipe[@]}" -lm -o build/scene
